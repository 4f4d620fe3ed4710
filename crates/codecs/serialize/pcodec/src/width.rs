//! Arithmetic on numbers of 8 to 64 bits that are all held in a `u64`.
//!
//! One representation keeps one copy of the entropy coder. The few loops whose speed depends on the width
//! are compiled for each by [`for_width`].

use half::f16;
use zcodecs_kernels::bits::mask;

/// A number's size in bits. Unless a method says otherwise, its arguments have no bits set above that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Width(pub u32);

/// Evaluates `$body` with the variable `$width` turned into a constant.
macro_rules! for_width {
    ($width:ident in [$($bits:literal),+] => $body:expr) => {
        match $width.0 {
            $($bits => {
                let $width = Width($bits);
                $body
            })+
            _ => {
                let $width = Width(64);
                $body
            }
        }
    };
}
pub(crate) use for_width;

impl Width {
    /// The width of lookbacks and dictionary indexes.
    pub const INDEX: Self = Self(32);

    #[inline(always)]
    pub fn size(self) -> usize {
        self.0 as usize / 8
    }

    #[inline(always)]
    pub fn mask(self) -> u64 {
        mask(self.0)
    }

    /// The sign bit, and the value that stands for a difference of zero.
    #[inline(always)]
    pub fn middle(self) -> u64 {
        1 << (self.0 - 1)
    }

    /// The bits of the field that gives a bin's count of offset bits.
    pub fn offset_field_bits(self) -> u32 {
        self.0.ilog2() + 1
    }

    /// `value - base`, moved to the middle so that small differences of either sign are neighbours.
    #[inline(always)]
    pub fn centred_difference(self, value: u64, base: u64) -> u64 {
        (value.wrapping_sub(base) ^ self.middle()) & self.mask()
    }

    #[inline(always)]
    pub fn load(self, bytes: &[u8]) -> u64 {
        let mut word = [0; 8];
        word[..self.size()].copy_from_slice(&bytes[..self.size()]);
        u64::from_le_bytes(word)
    }

    /// Ignores higher bits.
    #[inline(always)]
    pub fn store(self, bytes: &mut [u8], value: u64) {
        bytes[..self.size()].copy_from_slice(&value.to_le_bytes()[..self.size()]);
    }

    /// All ones if the top bit is set. Ignores higher bits.
    #[inline(always)]
    pub fn top_mask(self, value: u64) -> u64 {
        (value >> (self.0 - 1) & 1).wrapping_neg() & self.mask()
    }

    /// A float's place among all floats, in order of value.
    #[inline(always)]
    pub fn rank_of_float(self, float: u64) -> u64 {
        float ^ (self.top_mask(float) | self.middle())
    }

    /// Passes higher bits through.
    #[inline(always)]
    pub fn float_of_rank(self, rank: u64) -> u64 {
        rank ^ (self.top_mask(!rank) | self.middle())
    }

    /// The stored bits of a float's mantissa.
    #[inline(always)]
    pub fn mantissa_bits(self) -> u32 {
        match self.0 {
            16 => 10,
            32 => 23,
            _ => 52,
        }
    }

    #[inline(always)]
    pub fn infinity(self) -> u64 {
        self.middle() - (1 << self.mantissa_bits())
    }

    #[inline(always)]
    pub fn magnitude(self, float: u64) -> u64 {
        float & (self.middle() - 1)
    }

    #[inline(always)]
    pub fn value_of(self, float: u64) -> f64 {
        match self.0 {
            16 => f16::from_bits(float as u16).to_f32_const().into(),
            32 => f32::from_bits(float as u32).into(),
            _ => f64::from_bits(float),
        }
    }

    #[inline(always)]
    pub fn float_near(self, value: f64) -> u64 {
        match self.0 {
            16 => f16::from_f32_const(value as f32).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// Up to this, a float holds every whole number. Above it, every float is whole.
    #[inline(always)]
    pub fn dense_limit(self) -> u64 {
        2 << self.mantissa_bits()
    }

    /// A whole float's bits less its index among the whole floats, from [`Self::dense_limit`] on.
    #[inline(always)]
    pub fn sparse_offset(self) -> u64 {
        self.float_near(self.dense_limit() as f64) - self.dense_limit()
    }

    /// The float `base` times the whole float that has this rank among the whole floats: `whole(p) * base` in
    /// FORMAT.md. Ignores higher bits of `rank`.
    #[inline(always)]
    pub fn multiple(self, rank: u64, base: u64) -> u64 {
        let negative = self.top_mask(!rank);
        let index = self.magnitude(rank ^ negative);
        // A dense index fits 25 bits at these widths, and vectors convert from `i32`. Any other is not used.
        let dense = match self.0 {
            16 => self.float_near((index as i32).into()),
            32 => (index as i32 as f32).to_bits().into(),
            _ => (index as f64).to_bits(),
        };
        let whole = if index < self.dense_limit() { dense } else { index + self.sparse_offset() };
        let whole = whole & self.mask() | negative & self.middle();
        let product = match self.0 {
            32 => (f32::from_bits(whole as u32) * f32::from_bits(base as u32)).to_bits().into(),
            // The product of two `f16` is exact in an `f32`, so it is rounded only once.
            _ => self.float_near(self.value_of(whole) * self.value_of(base)),
        };
        // CPUs differ in which NaN a product is. Streams rely on x86 and Arm, which only make it quiet.
        if self.magnitude(whole) > self.infinity() {
            whole | 1 << (self.mantissa_bits() - 1)
        } else {
            product
        }
    }
}
