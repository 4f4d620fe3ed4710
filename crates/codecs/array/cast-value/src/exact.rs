//! Casting one value exactly, with a single rounding: "Procedure" in `codecs/cast_value` of zarr-extensions.

use zcodecs_core::{DataType, FloatType, IntType, Rounding};
use zcodecs_kernels::numbers::{Arithmetic, Double, Scalar};

/// What becomes of a value that is out of range after rounding. Without a choice it is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutOfRange {
    /// The nearest end of the range, which is an infinity if the type has them.
    Clamp,
    /// The integer with the same low bits.
    Wrap,
}

/// An integer or floating-point type. Its values are passed as bit patterns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Real {
    Int(IntType),
    Float(FloatType),
}

impl Real {
    pub fn of(data_type: &DataType) -> Option<Self> {
        match *data_type {
            DataType::Int(int) => Some(Self::Int(int)),
            DataType::Float(float) => Some(Self::Float(float)),
            _ => None,
        }
    }

    pub fn data_type(self) -> DataType {
        match self {
            Self::Int(int) => DataType::Int(int),
            Self::Float(float) => DataType::Float(float),
        }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Int(int) => Scalar::Int(int),
            Self::Float(float) => Scalar::Float(float),
        }
    }

    pub fn size(self) -> usize {
        self.scalar().size()
    }

    /// The nearest `f64`.
    pub fn to_f64(self, bits: u64) -> f64 {
        match self {
            Self::Int(int) => int.value(bits) as f64,
            Self::Float(float) => float.to_f64(bits),
        }
    }

    /// Equal for equal values. All NaNs count as one value, and so do the two zeros.
    pub fn key(self, bits: u64) -> u64 {
        match self {
            Self::Int(int) => int.value(bits) as u64,
            Self::Float(float) if float.to_f64(bits).is_nan() => u64::MAX,
            Self::Float(float) => (float.to_f64(bits) + 0.0).to_bits(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rule {
    pub from: Real,
    pub to: Real,
    pub rounding: Rounding,
    pub out_of_range: Option<OutOfRange>,
}

impl Rule {
    /// `None` if the value has no result in the target type.
    pub fn cast(self, bits: u64) -> Option<u64> {
        match (self.from, self.to) {
            (Real::Int(from), Real::Int(to)) => self.fit_int(from.value(bits), to),
            (Real::Int(from), Real::Float(to)) => {
                let value = from.value(bits);
                to.round(value < 0, value.unsigned_abs() as u64, 0, self.rounding)
                    .or_else(|| self.clamp(value as f64, to))
            }
            (Real::Float(from), Real::Int(to)) => {
                let value = Double.to_integer(from.to_f64(bits), self.rounding);
                // Past this, a float's low 64 bits are all zero, so it wraps and clamps as this does.
                const HUGE: f64 = (1u128 << 120) as f64;
                self.fit_int(value.is_finite().then_some(value.clamp(-HUGE, HUGE) as i128)?, to)
            }
            (Real::Float(from), Real::Float(to)) => {
                let value = from.to_f64(bits);
                to.from_f64(value, self.rounding)
                    .or_else(|| self.clamp(value, to).filter(|_| value.is_finite()))
            }
        }
    }

    fn fit_int(self, value: i128, to: IntType) -> Option<u64> {
        let range = to.range();
        match self.out_of_range {
            Some(OutOfRange::Clamp) => Some(value.clamp(*range.start(), *range.end()) as u64),
            Some(OutOfRange::Wrap) => Some(to.value(value as u64) as u64),
            None => range.contains(&value).then_some(value as u64),
        }
    }

    /// The end of `to`'s range that `value` lies beyond, if clamping is asked for.
    fn clamp(self, value: f64, to: FloatType) -> Option<u64> {
        let largest = to.to_f64(to.max());
        // A type with no sign has its least value at the pattern 0.
        let end =
            || if value > largest { to.max() } else { to.from_f64(-largest, self.rounding).unwrap_or(0) };
        (self.out_of_range == Some(OutOfRange::Clamp)).then(|| to.infinity(value < 0.0).unwrap_or_else(end))
    }
}
