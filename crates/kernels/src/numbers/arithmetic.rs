//! The arithmetic of each floating-point type, in a form that the compiler can vectorise.

use core::ops::{Add, Div, Mul, Neg, Sub};

use zcodecs_core::{FloatType, Rounding};

use super::{read_bits, write_bits};

/// Runs `$body` with `$name` bound to the [`Arithmetic`] of a [`FloatType`], compiled for this CPU.
#[macro_export]
macro_rules! with_arithmetic {
    ($float:expr, |$name:ident| $body:expr) => {
        zcodecs_simd::dispatch(
            #[inline(always)]
            || match $float {
                zcodecs_core::FloatType::Float32 => {
                    let $name = $crate::numbers::Single;
                    $body
                }
                zcodecs_core::FloatType::Float64 => {
                    let $name = $crate::numbers::Double;
                    $body
                }
                other => {
                    let $name = $crate::numbers::Emulated(other);
                    $body
                }
            },
        )
    };
}

/// A floating-point type. Follow each operation on its values with [`fit`](Self::fit).
pub trait Arithmetic: Copy {
    /// A Rust type that holds every value.
    type Value: Copy
        + PartialOrd
        + Add<Output = Self::Value>
        + Sub<Output = Self::Value>
        + Mul<Output = Self::Value>
        + Div<Output = Self::Value>
        + Neg<Output = Self::Value>;

    /// The bytes in an element.
    fn size(self) -> usize;
    /// An element's value.
    fn load(self, element: &[u8]) -> Self::Value;
    /// Sets an element.
    fn store(self, element: &mut [u8], value: Self::Value);
    /// A number as a `Value`, not yet fitted.
    fn constant(self, value: f64) -> Self::Value;
    /// Rounds the result of one operation to this type. Past its range, that gives an infinity.
    fn fit(self, value: Self::Value) -> Self::Value;
    /// Whether it is neither infinite nor NaN.
    fn is_finite(self, value: Self::Value) -> bool;
    /// Rounds to an integer.
    fn to_integer(self, value: Self::Value, rounding: Rounding) -> Self::Value;

    /// Sets each element of `output` from that of `input`.
    #[inline(always)]
    fn map(self, input: &[u8], output: &mut [u8], mut change: impl FnMut(Self::Value) -> Self::Value) {
        for (from, to) in input.chunks_exact(self.size()).zip(output.chunks_exact_mut(self.size())) {
            self.store(to, change(self.load(from)));
        }
    }
}

macro_rules! native {
    ($(#[$doc:meta])* $name:ident, $float:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Arithmetic for $name {
            type Value = $float;

            #[inline(always)]
            fn size(self) -> usize {
                size_of::<$float>()
            }

            #[inline(always)]
            fn load(self, element: &[u8]) -> $float {
                <$float>::from_le_bytes(zcodecs_simd::load(element))
            }

            #[inline(always)]
            fn store(self, element: &mut [u8], value: $float) {
                element.copy_from_slice(&value.to_le_bytes());
            }

            #[inline(always)]
            fn constant(self, value: f64) -> $float {
                value as $float
            }

            #[inline(always)]
            fn fit(self, value: $float) -> $float {
                value
            }

            #[inline(always)]
            fn is_finite(self, value: $float) -> bool {
                value.abs() < <$float>::INFINITY
            }

            #[inline(always)]
            fn to_integer(self, value: $float, rounding: Rounding) -> $float {
                // From here on every value is an integer, so adding this and taking it away rounds to nearest.
                const INTEGERS: $float = 1.0 / <$float>::EPSILON;
                let magnitude = value.abs();
                let nearest = if magnitude < INTEGERS { magnitude + INTEGERS - INTEGERS } else { magnitude };
                let down = if nearest > magnitude { nearest - 1.0 } else { nearest };
                let up = if nearest < magnitude { nearest + 1.0 } else { nearest };
                match rounding {
                    Rounding::NearestAway => if magnitude - down >= 0.5 { up } else { down },
                    Rounding::TowardsZero => down,
                    Rounding::TowardsPositive => if value < 0.0 { down } else { up },
                    Rounding::TowardsNegative => if value < 0.0 { up } else { down },
                    _ => nearest,
                }
                .copysign(value)
            }
        }
    };
}

native!(
    /// `float32`.
    Single, f32
);
native!(
    /// `float64`.
    Double, f64
);

/// A narrower type, worked in `f64`. That is more than twice as precise, so rounding twice gives what
/// rounding once would.
#[derive(Clone, Copy, Debug)]
pub struct Emulated(pub FloatType);

impl Arithmetic for Emulated {
    type Value = f64;

    fn size(self) -> usize {
        self.0.size()
    }

    fn load(self, element: &[u8]) -> f64 {
        self.0.to_f64(read_bits(element))
    }

    fn store(self, element: &mut [u8], value: f64) {
        let overflow = || self.0.infinity(value < 0.0).or(self.0.nan()).unwrap_or(0);
        let mut bits = self.0.from_f64(value, Rounding::NearestEven).unwrap_or_else(overflow);
        if value.is_nan() && value.is_sign_negative() {
            bits |= self.0.infinity(true).unwrap_or(0);
        }
        write_bits(element, bits);
    }

    fn constant(self, value: f64) -> f64 {
        value
    }

    fn fit(self, value: f64) -> f64 {
        // Past the range, the product is an infinity of the value's sign. NaN stays NaN.
        let fitted = self.0.from_f64(value, Rounding::NearestEven).filter(|_| !value.is_nan());
        fitted.map_or(value * f64::INFINITY, |bits| self.0.to_f64(bits))
    }

    fn is_finite(self, value: f64) -> bool {
        value.is_finite()
    }

    fn to_integer(self, value: f64, rounding: Rounding) -> f64 {
        Double.to_integer(value, rounding)
    }
}
