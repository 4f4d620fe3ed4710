//! Rounding to nearest, with ties to even: "Format and algorithm" in `codecs/bitround` of zarr-extensions.

use zcodecs_core::codec::{Fidelity, Transform};
use zcodecs_core::{IntType, Result, Rounding};
use zcodecs_kernels::numbers::{read_bits, write_bits};

#[derive(Debug)]
pub(crate) enum Round {
    /// `dropped` low bits of the mantissa become zero. `infinity` is the bit pattern of the positive one.
    Float { size: usize, dropped: u32, infinity: u64 },
    /// `least` is the least value that rounding may reach.
    Int { int: IntType, keepbits: u32, least: i128 },
}

/// Rounds bit patterns. A carry out of the mantissa raises the exponent, as it should.
macro_rules! round_floats {
    ($bits:ty, $input:expr, $output:expr, $dropped:expr, $infinity:expr) => {
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                let (mask, under_half) = (<$bits>::MAX << $dropped, (1 << ($dropped - 1)) - 1);
                for (from, to) in $input.as_chunks().0.iter().zip($output.as_chunks_mut().0) {
                    let bits = <$bits>::from_le_bytes(*from);
                    // Rounding could turn a NaN into an infinity, or carry into its sign. Both sides are
                    // positive, and vectors compare signed numbers more cheaply.
                    let is_nan =
                        (bits & <$bits>::MAX >> 1).cast_signed() > ($infinity as $bits).cast_signed();
                    // Just under half carries only past a tie, and the lowest kept bit makes up the rest if
                    // it is odd.
                    let rounded = bits.wrapping_add(under_half + (bits >> $dropped & 1)) & mask;
                    // The largest floats, which often mark missing data, round down rather than to infinity.
                    let overflows = rounded & <$bits>::MAX >> 1 == $infinity as $bits;
                    let finite = if overflows { bits & mask } else { rounded };
                    *to = if is_nan { bits } else { finite }.to_le_bytes();
                }
            },
        )
    };
}

/// Keeps `keepbits` of the magnitude, and rounds towards zero where the nearest would be out of range.
fn round_int(value: i128, int: IntType, keepbits: u32, least: i128) -> i128 {
    let magnitude = value.unsigned_abs() as u64;
    let dropped = (u64::BITS - magnitude.leading_zeros()).saturating_sub(keepbits);
    let round = |rounding: Rounding| {
        value.signum() * (i128::from(rounding.shift_right(false, magnitude, dropped)) << dropped)
    };
    let nearest = round(Rounding::NearestEven);
    if (least..=*int.range().end()).contains(&nearest) { nearest } else { round(Rounding::TowardsZero) }
}

impl Transform for Round {
    fn fidelity(&self) -> Fidelity {
        if matches!(self, Self::Float { dropped: 0, .. }) { Fidelity::Exact } else { Fidelity::Idempotent }
    }

    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        match *self {
            Self::Float { dropped: 0, .. } => encoded.copy_from_slice(decoded),
            Self::Float { size: 1, dropped, infinity } => {
                round_floats!(u8, decoded, encoded, dropped, infinity)
            }
            Self::Float { size: 2, dropped, infinity } => {
                round_floats!(u16, decoded, encoded, dropped, infinity)
            }
            Self::Float { size: 4, dropped, infinity } => {
                round_floats!(u32, decoded, encoded, dropped, infinity)
            }
            Self::Float { dropped, infinity, .. } => round_floats!(u64, decoded, encoded, dropped, infinity),
            Self::Int { int, keepbits, least } => {
                for (from, to) in decoded.chunks_exact(int.size()).zip(encoded.chunks_exact_mut(int.size())) {
                    write_bits(to, round_int(int.value(read_bits(from)), int, keepbits, least) as u64);
                }
            }
        }
        Ok(())
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        decoded.copy_from_slice(encoded);
        Ok(())
    }

    fn decodes_verbatim(&self) -> bool {
        true
    }
}
