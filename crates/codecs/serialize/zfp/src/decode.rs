//! The decoder: "Blocks" in FORMAT.md.
//!
//! Every sequence of bits is a valid block, so nothing is checked inside one. The reader gives zeros past the
//! end of the stream, and is asked after each block whether it got there.

use alloc::format;

use zcodecs_kernels::bits::BitReader;

use crate::budget::Budget;
use crate::grid::Cursor;
use crate::settings::instance;
use crate::word::{Word, update};
use crate::{Error, ErrorKind, NAME, NumberType, Result, Settings, float, planes, transform};

/// Decompresses arrays. It never allocates.
#[derive(Clone, Debug, Default)]
pub struct Decoder(());

impl Decoder {
    /// A decoder.
    pub const fn new() -> Self {
        Self(())
    }

    /// Decompresses the stream `data` into `output`, and returns the array's length in bytes.
    ///
    /// If `settings` say that there is a header, the shape and the mode are taken from it, and only its
    /// type must agree with them.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8], settings: Settings) -> Result<usize> {
        let (settings, mut reader) = open(data, &settings)?;
        let len = settings.array_len();
        let Some(array) = output.get_mut(..len) else {
            let message = format!("the stream holds {len} bytes, but there is room for {}", output.len());
            return Err(Error::new(ErrorKind::OutputTooSmall, message).in_codec(NAME));
        };
        if len > 0 {
            reader = instance!(decode_blocks, settings)(reader, array, &settings);
        }
        if reader.overran() {
            return Err(truncated(data));
        }
        // Streams have no checksum, so leftovers are the only sign of a wrong shape or mode.
        let end = reader.position().next_multiple_of(64) / 8;
        if data.iter().skip(end as usize).any(|&byte| byte != 0) {
            let message =
                "the stream goes on after its last block: is the shape, the type or the mode wrong?";
            return Err(Error::new(ErrorKind::Corrupt, message).in_codec(NAME).at_byte(end));
        }
        Ok(len)
    }
}

fn truncated(data: &[u8]) -> Error {
    let error = Error::new(ErrorKind::Truncated, "the stream ends before its last block does");
    error.in_codec(NAME).at_byte(data.len() as u64)
}

/// The settings that hold for a stream that is long enough for them, and a reader at its first block.
pub(crate) fn open<'a>(data: &'a [u8], settings: &Settings) -> Result<(Settings, BitReader<'a>)> {
    let (mut settings, mut reader) = (*settings, BitReader::new(data));
    if settings.header {
        let found = Settings::read_header(&mut reader).map_err(|error| error.in_codec(NAME))?;
        let expected = settings.number_type.stored();
        if found.number_type != expected {
            let message = format!("the stream holds {:?} numbers, not {expected:?}", found.number_type);
            return Err(Error::new(ErrorKind::Corrupt, message).in_codec(NAME).at_byte(4));
        }
        settings = Settings { number_type: settings.number_type, ..found };
    }
    // This ties the array's size to the stream's, before a caller allocates for it. Only a `maxbits` of 0
    // lets a block take no bits.
    let least_block_bits = settings.budget.min_bits.max(settings.budget.max_bits.min(1));
    if settings.grid.block_count().saturating_mul(least_block_bits.into()) > reader.remaining() {
        return Err(truncated(data));
    }
    Ok((settings, reader))
}

/// Decodes blocks of `N` words until the array is full or the stream is over. The reader goes by value, to
/// stay in registers.
fn decode_blocks<'a, W: Word, const N: usize>(
    reader: BitReader<'a>,
    array: &mut [u8],
    settings: &Settings,
) -> BitReader<'a> {
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            let (mut reader, Settings { number_type, budget, .. }) = (reader, *settings);
            // Unsigned numbers are coded as signed ones, so a loss can take one below zero, where it would
            // read as huge.
            let may_undershoot =
                matches!(number_type, NumberType::U32 | NumberType::U64) && !budget.is_reversible();
            let mut cursor = Cursor::<N>::new(&settings.grid);
            let (mut block, mut coefficients) = ([W::ZERO; N], [W::ZERO; N]);
            loop {
                let start = reader.position();
                decode_block(&mut reader, &mut block, &mut coefficients, number_type.is_float(), &budget);
                // The padding up to `minbits`.
                reader.skip(budget.min_bits.saturating_sub((reader.position() - start) as u32));
                if W::BITS == 32 && number_type.size() < 4 {
                    number_type.demote(&mut block);
                } else if may_undershoot {
                    update(&mut block, |word| word & !word.sign_mask());
                }
                match number_type.size() {
                    _ if W::BITS == 64 => cursor.scatter::<W, 8>(&block, array),
                    1 => cursor.scatter::<W, 1>(&block, array),
                    2 => cursor.scatter::<W, 2>(&block, array),
                    _ => cursor.scatter::<W, 4>(&block, array),
                }
                if reader.overran() || !cursor.advance() {
                    return reader;
                }
            }
        },
    )
}

/// Reads a block's preamble, by the table in "Preambles", and then its planes.
#[inline(always)]
fn decode_block<W: Word, const N: usize>(
    reader: &mut BitReader,
    block: &mut [W; N],
    coefficients: &mut [W; N],
    is_float: bool,
    budget: &Budget,
) {
    let (start, reversible) = (reader.position(), budget.is_reversible());
    // Floats that have no exponent are coded by their bits.
    let (mut precision, mut exponent) = (budget.max_precision, None);
    if is_float {
        if reader.read(1) == 0 {
            return block.fill(W::ZERO);
        }
        if !reversible || reader.read(1) == 0 {
            let field = reader.read(W::EXPONENT_BITS) as u32;
            (precision, exponent) = (budget.precision(field as i32 - W::BIAS, N), Some(field));
        }
    }
    if reversible {
        precision = reader.read(W::BITS.ilog2()) as u32 + 1;
    }
    let limit = budget.plane_limit(reader.position() - start);
    planes::decode(reader, coefficients, precision, limit);
    transform::inverse(coefficients, block, reversible);
    match exponent {
        Some(0) if reversible => block.fill(W::ZERO),
        Some(exponent) => float::from_integers(block, exponent),
        None if is_float => float::reinterpret(block),
        None => {}
    }
}
