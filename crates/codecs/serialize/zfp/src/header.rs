//! The optional header, which gives a stream's type, shape and mode: "Header" in FORMAT.md.

use alloc::format;

use zcodecs_kernels::bits::{BitReader, BitWriter};

use crate::budget::{Budget, MAX_MIN_BITS};
use crate::{Error, ErrorKind, NumberType, Result};

/// The magic, the type and shape, and a mode in its long form.
pub const MAX_BITS: u64 = 32 + 52 + 64;

const MAGIC: u64 = u32::from_le_bytes(*b"zfp\0") as u64;
const VERSION: u64 = 5;
/// In the order of their codes.
const TYPES: [NumberType; 4] = [NumberType::I32, NumberType::I64, NumberType::F32, NumberType::F64];

/// The 12-bit codes at which each kind of mode starts. Those of a fixed rate come first.
const PRECISION: u32 = 2048;
const REVERSIBLE: u32 = 2176;
const ACCURACY: u32 = 2177;
const LONG: u32 = 4095;
/// What the long form adds to `minexp`, to store it without a sign.
const LONG_EXPONENT_BIAS: i32 = 16495;

/// A header's fields, which may not make sense together.
pub struct Header {
    pub number_type: NumberType,
    /// In C order. The first `rank` count.
    pub shape: [usize; 4],
    pub rank: usize,
    pub budget: Budget,
}

/// The bits that hold each length of a shape.
pub fn length_bits(rank: usize) -> u32 {
    48 / rank as u32
}

/// The limits that a reader of the header gets, which the encoder must therefore use.
pub fn representable(budget: Budget) -> Budget {
    Budget {
        min_bits: budget.min_bits.max(1),
        max_bits: budget.max_bits.clamp(1, MAX_MIN_BITS),
        min_exponent: budget.min_exponent.clamp(-LONG_EXPONENT_BIAS, 0x7fff - LONG_EXPONENT_BIAS),
        ..budget
    }
}

/// The 12-bit code that stands for all four limits, if the C library would use one.
fn short_code(budget: Budget) -> Option<u32> {
    let Budget { min_bits, max_bits, max_precision, min_exponent } = budget;
    let any_size = min_bits == 1 && max_bits >= Budget::OPEN.max_bits;
    match (max_precision, min_exponent - Budget::OPEN.min_exponent) {
        _ if budget == Budget::OPEN => None,
        (64, 0) if min_bits == max_bits => Some(max_bits - 1).filter(|&code| code < PRECISION),
        _ if !any_size => None,
        (_, 0) => Some(PRECISION + max_precision - 1),
        (64, ..0) => Some(REVERSIBLE),
        (64, excess) => Some(ACCURACY + excess as u32).filter(|&code| code < LONG),
        _ => None,
    }
}

/// The shape must fit [`length_bits`], and the budget be [`representable`].
pub fn write(writer: &mut BitWriter, number_type: NumberType, shape: &[usize], budget: Budget) {
    let rank = shape.len();
    writer.write(MAGIC | VERSION << 24, 32);
    writer.write(TYPES.iter().take_while(|&&other| other != number_type.stored()).count() as u64, 2);
    writer.write(rank as u64 - 1, 2);
    for &length in shape.iter().rev() {
        writer.write(length as u64 - 1, length_bits(rank));
    }
    let code = short_code(budget);
    writer.write(code.unwrap_or(LONG).into(), 12);
    if code.is_none() {
        writer.write((budget.min_bits - 1).into(), 15);
        writer.write((budget.max_bits - 1).into(), 15);
        writer.write((budget.max_precision - 1).into(), 7);
        writer.write((budget.min_exponent + LONG_EXPONENT_BIAS) as u64, 15);
    }
}

pub fn read(reader: &mut BitReader) -> Result<Header> {
    // Past the end every field reads as zero, so a short stream is reported below, as cut.
    let (magic, version) = (reader.read(24), reader.read(8));
    if !reader.overran() && magic != MAGIC {
        return Err(Error::new(ErrorKind::Corrupt, "the stream does not start with `zfp`").at_byte(0));
    }
    if !reader.overran() && version != VERSION {
        let message = format!("the stream has codec version {version}, and only {VERSION} is supported");
        return Err(Error::new(ErrorKind::Unsupported, message).at_byte(3));
    }
    let number_type = TYPES[reader.read(2) as usize];
    let rank = reader.read(2) as usize + 1;
    let mut shape = [0; 4];
    for length in shape[..rank].iter_mut().rev() {
        *length = usize::try_from(reader.read(length_bits(rank)) + 1).unwrap_or(usize::MAX);
    }
    let budget = read_budget(reader);
    if reader.overran() {
        return Err(Error::new(ErrorKind::Truncated, "the stream ends in its header").at_byte(0));
    }
    Ok(Header { number_type, shape, rank, budget })
}

fn read_budget(reader: &mut BitReader) -> Budget {
    let mut field = |bits| reader.read(bits) as u32;
    let open = Budget::OPEN;
    match field(12) {
        code @ ..PRECISION => Budget { min_bits: code + 1, max_bits: code + 1, ..open },
        code @ PRECISION..REVERSIBLE => Budget { max_precision: code - PRECISION + 1, ..open },
        REVERSIBLE => Budget::REVERSIBLE,
        code @ ACCURACY..LONG => {
            Budget { min_exponent: open.min_exponent + (code - ACCURACY) as i32, ..open }
        }
        _ => Budget {
            min_bits: field(15) + 1,
            max_bits: field(15) + 1,
            max_precision: field(7) + 1,
            min_exponent: field(15) as i32 - LONG_EXPONENT_BIAS,
        },
    }
}
