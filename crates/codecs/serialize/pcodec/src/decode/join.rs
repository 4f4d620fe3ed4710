//! From a batch's primary and secondary values to the bytes of its numbers, by the table of modes in
//! FORMAT.md's "Model".

use zcodecs_kernels::bits::mask;

use super::Batch;
use super::model::Model;
use crate::NumberType;
use crate::format::Mode;
use crate::width::{Width, for_width};

/// Fills `output`, which has at most a batch of numbers. The values' bits above their width are arbitrary.
pub fn join(
    model: &Model,
    of: NumberType,
    primary: &Batch,
    secondary: &Batch,
    output: &mut [u8],
) -> Result<(), &'static str> {
    let (width, flip, dictionary) = (of.width(), of.integer_flip(), &model.dictionary[..]);
    let indexes = &primary[..output.len() / of.size()];
    // Checked apart, so that the loops below cannot fail.
    if model.mode == Mode::Dict && indexes.iter().any(|&index| index as u32 as usize >= dictionary.len()) {
        return Err("an index is outside the dictionary");
    }
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            macro_rules! write_each {
                ($width:ident in $widths:tt, |$first:pat_param, $second:pat_param| $number:expr) => {
                    for_width!($width in $widths => {
                        let values = primary.iter().zip(secondary);
                        for (bytes, (&$first, &$second)) in output.chunks_exact_mut($width.size()).zip(values) {
                            $width.store(bytes, $number);
                        }
                    })
                };
            }
            match model.mode {
                Mode::Classic if of.is_float() => {
                    write_each!(width in [16, 32], |rank, _| width.float_of_rank(rank))
                }
                Mode::Classic => write_each!(width in [8, 16, 32], |rank, _| rank ^ flip),
                Mode::Dict => write_each!(width in [8, 16, 32], |index, _| dictionary[index as u32 as usize]),
                Mode::IntMult { base } => write_each!(width in [8, 16, 32], |quotient, remainder| {
                    quotient.wrapping_mul(base).wrapping_add(remainder) ^ flip
                }),
                Mode::FloatMult { base } => write_each!(width in [16, 32], |factor, error| {
                    let near = width.rank_of_float(width.multiple(factor, base));
                    width.float_of_rank(near.wrapping_add(error) ^ width.middle())
                }),
                Mode::FloatQuant { low_bits } => write_each!(width in [16, 32], |high, low| {
                    // The low bits are the float's own, which a negative float's rank would have inverted.
                    let rank = high << low_bits;
                    width.float_of_rank(rank) & !mask(low_bits) ^ low
                }),
            }
        },
    );
    Ok(())
}
