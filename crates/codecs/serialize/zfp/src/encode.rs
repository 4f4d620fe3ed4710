//! The encoder: "Blocks" in FORMAT.md. Each block is gathered, widened to the stored type, checked against
//! what the mode can hold, transformed, and written plane by plane.

use alloc::format;

use zcodecs_kernels::bits::BitWriter;

use crate::budget::Budget;
use crate::grid::Cursor;
use crate::settings::instance;
use crate::word::{Word, union};
use crate::{
    Error, ErrorKind, NAME, NumberType, Result, Settings, float, header, planes, tolerance, transform,
};

/// Compresses arrays. It never allocates.
#[derive(Clone, Debug, Default)]
pub struct Encoder(());

impl Encoder {
    /// An encoder.
    pub const fn new() -> Self {
        Self(())
    }

    /// Compresses the array `data` into `output`, and returns the stream's length.
    ///
    /// The lossy modes refuse, with [`ErrorKind::Value`], what they would turn into noise along with its
    /// neighbours: NaN, infinities, and integers of 32 or 64 bits that do not fit in one bit less.
    /// [`Mode::FixedAccuracy`](crate::Mode::FixedAccuracy) also refuses an array that would miss its tolerance.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        settings.check_array(data)?;
        let mut writer = BitWriter::new(output);
        if settings.header {
            header::write(&mut writer, settings.number_type, settings.shape(), settings.budget);
        }
        if !data.is_empty() {
            writer = instance!(encode_blocks, settings)(data, writer, &settings)?;
        }
        writer.align(64);
        writer.written().ok_or_else(|| {
            let message = format!("the stream needs {} bytes of output", writer.position() / 8);
            Error::new(ErrorKind::OutputTooSmall, message).in_codec(NAME)
        })
    }
}

/// Encodes an array that is not empty in blocks of `N` words. The writer goes by value, to stay in registers.
fn encode_blocks<'a, W: Word, const N: usize>(
    data: &[u8],
    writer: BitWriter<'a>,
    settings: &Settings,
) -> Result<BitWriter<'a>> {
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            let (mut writer, Settings { number_type, budget, .. }) = (writer, *settings);
            let mut cursor = Cursor::<N>::new(&settings.grid);
            let (mut block, mut coefficients) = ([W::ZERO; N], [W::ZERO; N]);
            loop {
                match number_type.size() {
                    _ if W::BITS == 64 => cursor.gather::<W, 8>(data, &mut block),
                    1 => cursor.gather::<W, 1>(data, &mut block),
                    2 => cursor.gather::<W, 2>(data, &mut block),
                    _ => cursor.gather::<W, 4>(data, &mut block),
                }
                if W::BITS == 32 && number_type.size() < 4 {
                    number_type.promote(&mut block);
                }
                if let Some(position) = first_unfit(&block, number_type, budget.is_reversible()) {
                    return Err(unfit(settings).at_element(cursor.element(position) as u64));
                }
                if let Some(tolerance) = settings.tolerance
                    && tolerance::may_miss(&block, number_type, &budget)
                {
                    tolerance::check(&block, number_type, &budget, tolerance)
                        .map_err(|(position, error)| error.at_element(cursor.element(position) as u64))?;
                }
                let start = writer.position();
                encode_block(&mut writer, &mut block, &mut coefficients, number_type.is_float(), &budget);
                writer.pad_to(start + u64::from(budget.min_bits));
                if !cursor.advance() {
                    return Ok(writer);
                }
            }
        },
    )
}

/// The position of a value that the mode cannot hold. The lossy transform adds pairs of values, so it needs a
/// bit to spare.
#[inline(always)]
fn first_unfit<W: Word, const N: usize>(block: &[W; N], of: NumberType, reversible: bool) -> Option<usize> {
    /// `flag` sets the sign bit of such a value.
    #[inline(always)]
    fn first<W: Word, const N: usize>(block: &[W; N], flag: impl Fn(W) -> W + Copy) -> Option<usize> {
        if union(block, flag) < W::SIGN { None } else { block.iter().position(|&word| flag(word) >= W::SIGN) }
    }
    let unsigned = matches!(of, NumberType::U32 | NumberType::U64);
    match (reversible, unsigned) {
        (true, _) => None,
        // Either of the top two bits is set.
        (false, true) => first(block, |word| word | word << 1),
        // Only the exponent of NaN and the infinities carries into the sign bit.
        _ if of.is_float() => first(block, |word| (word & !W::SIGN).plus(W::of(1 << W::MANTISSA_BITS))),
        // The top two bits differ.
        _ => first(block, |word| word ^ word << 1),
    }
}

#[cold]
fn unfit(settings: &Settings) -> Error {
    let bits = 8 * settings.number_type.size();
    let message = if settings.number_type.is_float() {
        "only reversible mode can hold NaN or an infinity".into()
    } else {
        format!("the lossy modes hold integers from -2^{0} to 2^{0} - 1", bits - 2)
    };
    Error::new(ErrorKind::Value, message).in_codec(NAME)
}

/// Writes a block's preamble, by the table in "Preambles", and then its planes.
#[inline(always)]
fn encode_block<W: Word, const N: usize>(
    writer: &mut BitWriter,
    block: &mut [W; N],
    coefficients: &mut [W; N],
    is_float: bool,
    budget: &Budget,
) {
    let (start, reversible) = (writer.position(), budget.is_reversible());
    let mut precision = budget.max_precision;
    if is_float {
        let largest = float::largest(block);
        let mut exponent = float::exponent(largest);
        if reversible {
            // -0 has the magnitude 0, and must come back as it was.
            if largest == W::ZERO && union(block, |word| word) == W::ZERO {
                return writer.write(0, 1);
            }
            if !matches!(exponent, Some(exponent) if float::converts_exactly(block, exponent)) {
                exponent = None;
            }
        } else {
            precision = budget.precision(exponent.unwrap_or(0) as i32 - W::BIAS, N);
            if largest == W::ZERO || precision == 0 {
                return writer.write(0, 1);
            }
        }
        if let Some(exponent) = exponent {
            let flag_bits = 1 + u32::from(reversible);
            writer.write(1 | u64::from(exponent) << flag_bits, flag_bits + W::EXPONENT_BITS);
            float::to_integers(block, exponent);
        } else {
            writer.write(0b11, 2);
            float::reinterpret(block);
        }
    }
    transform::forward(block, coefficients, reversible);
    let used = union(coefficients, |word| word);
    if reversible {
        // Planes below the lowest set bit of any coefficient are left out.
        precision = W::BITS.saturating_sub(used.wide().trailing_zeros()).min(precision).max(1);
        writer.write((precision - 1).into(), W::BITS.ilog2());
    }
    let limit = budget.plane_limit(writer.position() - start);
    planes::encode(writer, coefficients, used, precision, limit);
}
