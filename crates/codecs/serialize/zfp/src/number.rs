//! Number types, and how those that zfp lacks become its own.

use half::{bf16, f16};

use crate::word::{Word, update};

/// The type of an array's elements.
///
/// zfp itself has `I32`, `I64`, `F32` and `F64`. The others are converted as Zarr's `zfp` codec specifies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NumberType {
    /// Zarr's `int8`.
    I8,
    /// Zarr's `int16`.
    I16,
    /// Zarr's `int32`.
    I32,
    /// Zarr's `int64`.
    I64,
    /// Zarr's `uint8`.
    U8,
    /// Zarr's `uint16`.
    U16,
    /// Stored as the `I32` with the same bits.
    U32,
    /// Stored as the `I64` with the same bits.
    U64,
    /// Zarr's `float16`.
    F16,
    /// Zarr's `bfloat16`.
    BF16,
    /// Zarr's `float32`.
    F32,
    /// Zarr's `float64`.
    F64,
}

use NumberType::*;

impl NumberType {
    /// The bytes in one element.
    pub const fn size(self) -> usize {
        match self {
            I8 | U8 => 1,
            I16 | U16 | F16 | BF16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    /// The type that the stream holds.
    #[inline(always)]
    pub(crate) const fn stored(self) -> Self {
        match self {
            I8 | I16 | I32 | U8 | U16 | U32 => I32,
            I64 | U64 => I64,
            F16 | BF16 | F32 => F32,
            F64 => F64,
        }
    }

    #[inline(always)]
    pub(crate) const fn is_float(self) -> bool {
        matches!(self.stored(), F32 | F64)
    }

    /// Turns elements of one or two bytes into the stored type.
    #[inline(always)]
    pub(crate) fn promote<W: Word, const N: usize>(self, block: &mut [W; N]) {
        match self {
            F16 => update(block, |word| W::of(widen_f16(word.wide() as u16).into())),
            BF16 => update(block, |word| word << 16),
            _ => {
                let (bits, offset) = self.narrow_integer();
                // To the top of 31 bits, since the transform needs one to spare.
                update(block, |word| ((word ^ W::of(offset as u64)) << (32 - bits)).signed_shr(1));
            }
        }
    }

    /// Undoes [`Self::promote`], with the nearest value where there is no exact one.
    #[inline(always)]
    pub(crate) fn demote<W: Word, const N: usize>(self, block: &mut [W; N]) {
        if self.is_float() {
            update(block, |word| W::of(narrow_float(word.wide() as u32, self).into()));
        } else {
            let (bits, offset) = self.narrow_integer();
            let half = 1 << (bits - 1);
            update(block, |word| {
                W::of(((word.wide() as i32 >> (31 - bits)).clamp(-half, half - 1) + offset) as u64)
            });
        }
    }

    /// The width, and the value that is stored as zero.
    #[inline(always)]
    fn narrow_integer(self) -> (u32, i32) {
        let bits = 8 * self.size() as u32;
        (bits, i32::from(matches!(self, U8 | U16)) << (bits - 1))
    }
}

/// Unlike a cast, this leaves a signalling NaN as it is, so that reversible mode keeps every bit.
fn widen_f16(bits: u16) -> u32 {
    let (value, bits) = (f16::from_bits(bits), u32::from(bits));
    if value.is_nan() { bits >> 15 << 31 | 0x7f80_0000 | bits << 13 } else { value.to_f32_const().to_bits() }
}

/// Rounds to `F16` or `BF16`. What [`NumberType::promote`] made gets its own bits back, even a NaN.
fn narrow_float(bits: u32, to: NumberType) -> u16 {
    let value = f32::from_bits(bits);
    match to {
        F16 if value.is_nan() && bits & 0x7f_e000 != 0 => (bits >> 31 << 15 | bits >> 13 & 0x7fff) as u16,
        F16 => f16::from_f32_const(value).to_bits(),
        _ if bits as u16 == 0 => (bits >> 16) as u16,
        _ => bf16::from_f32_const(value).to_bits(),
    }
}
