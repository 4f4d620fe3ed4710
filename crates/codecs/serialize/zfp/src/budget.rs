//! The compression modes, and the four limits on a block that each of them comes down to: "Limits" in
//! FORMAT.md.

use alloc::format;

use crate::{Error, ErrorKind, NumberType, Result};

/// How much of each block is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mode {
    /// Lossless, for every bit pattern.
    Reversible,
    /// This many bits for each element.
    FixedRate(f64),
    /// This many bit planes of each block. 0 means all.
    FixedPrecision(u32),
    /// An absolute error of at most this, or else the array is refused. Integers keep all their bit planes.
    FixedAccuracy(f64),
    /// zfp's own four limits.
    Expert {
        /// Shorter blocks are padded to this many bits: 32,768 at most.
        min_bits: u32,
        /// Longer blocks are cut to this many bits.
        max_bits: u32,
        /// The most bit planes, from 1 to 64.
        max_precision: u32,
        /// The base-2 exponent of the lowest bit plane. Below -1074 it selects the reversible transform.
        min_exponent: i32,
    },
}

/// The limits on each block: zfp's `minbits`, `maxbits`, `maxprec` and `minexp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub min_bits: u32,
    pub max_bits: u32,
    pub max_precision: u32,
    pub min_exponent: i32,
}

/// The most padding that a header can describe.
pub const MAX_MIN_BITS: u32 = 1 << 15;

impl Budget {
    /// The limits that never take effect, with the values that a header's short codes imply. The least `f64`
    /// is 2 to the -1074.
    pub const OPEN: Self = Self { min_bits: 1, max_bits: 16658, max_precision: 64, min_exponent: -1074 };
    pub const REVERSIBLE: Self = Self { min_exponent: Self::OPEN.min_exponent - 1, ..Self::OPEN };

    pub fn new(mode: Mode, number_type: NumberType, block_len: u32) -> Result<Self> {
        let invalid = |message| Err(Error::new(ErrorKind::Config, message));
        let budget = match mode {
            Mode::Reversible => Self::REVERSIBLE,
            Mode::FixedRate(rate) => {
                let most = MAX_MIN_BITS / block_len;
                if !(0.0..=most.into()).contains(&rate) {
                    return invalid(format!("the rate must be from 0 to {most}, not {rate}"));
                }
                let bits = (rate * f64::from(block_len) + 0.5) as u32;
                // A block of floats needs room for its exponent at any rate.
                let bits = bits.max(preamble_bits(number_type, false));
                Self { min_bits: bits, max_bits: bits, ..Self::OPEN }
            }
            Mode::FixedPrecision(planes @ 1..64) => Self { max_precision: planes, ..Self::OPEN },
            Mode::FixedPrecision(_) => Self::OPEN,
            Mode::FixedAccuracy(tolerance) if !tolerance.is_finite() => {
                return invalid(format!("the tolerance must be finite, not {tolerance}"));
            }
            Mode::FixedAccuracy(..=0.0) => Self::OPEN,
            Mode::FixedAccuracy(tolerance) => Self { min_exponent: floor_log2(tolerance), ..Self::OPEN },
            Mode::Expert { min_bits, max_bits, max_precision, min_exponent } => {
                Self { min_bits, max_bits, max_precision, min_exponent }
            }
        };
        let Self { min_bits, max_bits, max_precision, .. } = budget;
        let most = max_bits.min(MAX_MIN_BITS);
        if min_bits > most {
            return invalid(format!("minbits must be at most maxbits and {MAX_MIN_BITS}, not {min_bits}"));
        }
        if !(1..=64).contains(&max_precision) {
            return invalid(format!("maxprec must be from 1 to 64, not {max_precision}"));
        }
        Ok(budget)
    }

    #[inline(always)]
    pub fn is_reversible(&self) -> bool {
        self.min_exponent < Self::OPEN.min_exponent
    }

    /// The planes to keep of a lossy float block of `block_len` values below 2 to the `exponent`.
    #[inline(always)]
    pub fn precision(&self, exponent: i32, block_len: usize) -> u32 {
        // `E - minexp + 2d + 2` in "Preambles". The inverse transform magnifies an error up to 3.75 times
        // along each axis, which the two more planes for each make up for.
        let planes = (exponent + block_len.ilog2() as i32 + 2).saturating_sub(self.min_exponent);
        self.max_precision.min(planes.max(0) as u32)
    }

    /// The bits left for the planes. As in the C library, a preamble that is over the limit lifts it.
    #[inline(always)]
    pub fn plane_limit(&self, preamble_bits: u64) -> u32 {
        self.max_bits.checked_sub(preamble_bits as u32).unwrap_or(u32::MAX)
    }

    /// The length of the longest block that the encoder can write.
    pub fn most_block_bits(&self, number_type: NumberType, block_len: u32) -> u32 {
        let preamble = preamble_bits(number_type, self.is_reversible());
        let planes = self.max_precision.min(8 * number_type.stored().size() as u32);
        // Beside one bit for each value and plane, each value but the last may cost one more.
        let plane_bits = (planes * block_len + block_len - 1).min(self.plane_limit(preamble.into()));
        (preamble + plane_bits).max(self.min_bits)
    }
}

/// The most bits that come before a block's planes, as the flags, the exponent and the count of planes of
/// "Preambles".
fn preamble_bits(number_type: NumberType, reversible: bool) -> u32 {
    let (lossy, lossless) = match number_type.stored() {
        NumberType::F32 => (1 + 8, 2 + 8 + 5),
        NumberType::F64 => (1 + 11, 2 + 11 + 6),
        NumberType::I32 => (0, 5),
        _ => (0, 6),
    };
    if reversible { lossless } else { lossy }
}

/// Exact for subnormal numbers too, whose bits count in units of 2 to the -1074.
fn floor_log2(positive: f64) -> i32 {
    match positive.to_bits() >> 52 {
        0 => positive.to_bits().ilog2() as i32 - 1074,
        field => field as i32 - 1023,
    }
}
