//! The two widths that zfp computes in.

use core::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

/// The bits of an integer or a float. All arithmetic wraps.
pub trait Word:
    Copy
    + Ord
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;
    /// The stored mantissa bits of the float of this width.
    const MANTISSA_BITS: u32;
    const EXPONENT_BITS: u32 = Self::BITS - 1 - Self::MANTISSA_BITS;
    const BIAS: i32 = (1 << (Self::EXPONENT_BITS - 1)) - 1;
    const ZERO: Self;
    const SIGN: Self;

    /// The low bits of `value`.
    fn of(value: u64) -> Self;
    fn wide(self) -> u64;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// A right shift that keeps the sign.
    fn signed_shr(self, count: u32) -> Self;
    /// This signed integer times the float `scale`, as a float.
    fn scaled(self, scale: Self) -> Self;

    /// All ones if the sign bit is set, and otherwise zero.
    #[inline(always)]
    fn sign_mask(self) -> Self {
        self.signed_shr(Self::BITS - 1)
    }
}

macro_rules! word {
    ($unsigned:ty, $signed:ty, $float:ty) => {
        impl Word for $unsigned {
            const BITS: u32 = <$unsigned>::BITS;
            const MANTISSA_BITS: u32 = <$float>::MANTISSA_DIGITS - 1;
            const ZERO: Self = 0;
            const SIGN: Self = <$signed>::MIN as Self;

            #[inline(always)]
            fn of(value: u64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn wide(self) -> u64 {
                self.into()
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn signed_shr(self, count: u32) -> Self {
                (self as $signed >> count) as Self
            }
            #[inline(always)]
            fn scaled(self, scale: Self) -> Self {
                (self as $signed as $float * <$float>::from_bits(scale)).to_bits()
            }
        }
    };
}

word!(u32, i32, f32);
word!(u64, i64, f64);

/// Replaces each word of a block, in a loop that the compiler turns into vector code.
#[inline(always)]
pub fn update<W: Word, const N: usize>(block: &mut [W; N], change: impl Fn(W) -> W) {
    for word in block {
        *word = change(*word);
    }
}

/// The bits that are set in `part` of any word of a block.
#[inline(always)]
pub fn union<W: Word, const N: usize>(block: &[W; N], part: impl Fn(W) -> W) -> W {
    let mut all = W::ZERO;
    for &word in block {
        all = all | part(word);
    }
    all
}
