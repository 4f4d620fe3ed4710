//! From the bytes of numbers to their primary and secondary values: the reverse of the table of modes in
//! FORMAT.md's "Model".

use zcodecs_kernels::bits::mask;

use crate::NumberType;
use crate::format::Mode;
use crate::width::{Width, for_width};

/// Adding this to a smaller positive `f64` rounds it to a whole number.
pub const ROUNDER: f64 = (1u64 << 52) as f64;

/// `secondary` is only written in the modes that have it.
pub fn split(bytes: &[u8], of: NumberType, mode: Mode, primary: &mut [u64], secondary: &mut [u64]) {
    let (width, flip) = (of.width(), of.integer_flip());
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            for_width!(width in [8, 16, 32] => {
                let numbers = bytes.chunks_exact(width.size()).map(|bytes| width.load(bytes)).zip(primary);
                match mode {
                    Mode::IntMult { base } => {
                        for ((number, quotient), remainder) in numbers.zip(secondary) {
                            (*quotient, *remainder) = ((number ^ flip) / base, (number ^ flip) % base);
                        }
                    }
                    // No float has 8 bits, so the guards only leave those loops out of the program.
                    Mode::FloatMult { base } if width.0 > 8 => {
                        let inverse = 1.0 / width.value_of(base);
                        for ((float, factor), error) in numbers.zip(secondary) {
                            *factor = nearest_factor(float, inverse, width);
                            let near = width.rank_of_float(width.multiple(*factor, base));
                            *error = width.centred_difference(width.rank_of_float(float), near);
                        }
                    }
                    Mode::FloatQuant { low_bits } if width.0 > 8 => {
                        for ((float, high), low) in numbers.zip(secondary) {
                            (*high, *low) = (width.rank_of_float(float) >> low_bits, float & mask(low_bits));
                        }
                    }
                    _ if width.0 > 8 && of.is_float() => {
                        for (float, rank) in numbers {
                            *rank = width.rank_of_float(float);
                        }
                    }
                    _ => {
                        for (integer, rank) in numbers {
                            *rank = integer ^ flip;
                        }
                    }
                }
            })
        },
    );
}

/// The rank among the whole floats of one near `float` times the positive `inverse`. Any rank would be right,
/// as the secondary value makes up the difference.
#[inline(always)]
fn nearest_factor(float: u64, inverse: f64, width: Width) -> u64 {
    let magnitude = width.magnitude(float);
    let quotient = width.value_of(magnitude) * inverse;
    let index = if magnitude >= width.infinity() {
        magnitude - width.sparse_offset()
    } else if quotient < ROUNDER.min(width.dense_limit() as f64) {
        (quotient + ROUNDER).to_bits() - ROUNDER.to_bits()
    } else {
        width.float_near(quotient) - width.sparse_offset()
    };
    (index | width.middle()) ^ width.top_mask(float)
}
