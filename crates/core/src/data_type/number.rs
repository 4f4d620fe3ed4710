//! Numbers as metadata spells them, before their data type is known.

use alloc::format;
use core::fmt;

use super::{DataType, FillValue, Rounding};
use crate::{Error, ErrorKind, Result};

/// A real number in one of the spellings of a fill value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Number {
    /// A number with no fraction or exponent part.
    Int(i128),
    /// Any other number, an infinity, or `"NaN"`.
    Float(f64),
    /// A float's bit pattern, and how many hexadecimal digits spell it.
    Bits(u64, u8),
}

impl Number {
    /// The element of an integer or floating-point type that this spells. A float rounds to nearest.
    pub fn to_element(self, data_type: &DataType) -> Result<FillValue> {
        let bits = match (data_type, self) {
            (DataType::Int(int), Self::Int(value)) => int.range().contains(&value).then_some(value as u64),
            (DataType::Float(float), Self::Int(value)) => u64::try_from(value.unsigned_abs())
                .ok()
                .and_then(|magnitude| float.round(value < 0, magnitude, 0, Rounding::NearestEven))
                .or_else(|| float.from_f64(value as f64, Rounding::NearestEven))
                .or(float.infinity(value < 0)),
            (DataType::Float(float), Self::Float(value)) => {
                float.from_f64(value, Rounding::NearestEven).or(float.infinity(value < 0.0))
            }
            (DataType::Float(float), Self::Bits(bits, digits)) => {
                let fits = usize::from(digits) == 2 * float.size() && bits >> (float.bits() - 1) <= 1;
                fits.then_some(bits)
            }
            _ => None,
        };
        let refuse = || Error::new(ErrorKind::Config, format!("{self} is not a value of {data_type}"));
        let bytes = bits.ok_or_else(refuse)?.to_le_bytes();
        Ok(FillValue::from_bytes(&bytes[..data_type.slot_size()]))
    }

    /// The plainest spelling of an element. `None` unless `element` is one integer or float of `data_type`.
    pub fn from_element(data_type: &DataType, element: &[u8]) -> Option<Self> {
        let mut bytes = [0; 8];
        bytes.get_mut(..data_type.size().filter(|&size| size == element.len())?)?.copy_from_slice(element);
        let bits = u64::from_le_bytes(bytes);
        match *data_type {
            DataType::Int(int) => Some(Self::Int(int.value(bits))),
            DataType::Float(float) if float.to_f64(bits).is_nan() && Some(bits) != float.nan() => {
                Some(Self::Bits(bits, 2 * float.size() as u8))
            }
            DataType::Float(float) => Some(Self::Float(float.to_f64(bits))),
            _ => None,
        }
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Int(value.into())
    }
}

impl From<i32> for Number {
    fn from(value: i32) -> Self {
        Self::Int(value.into())
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(f64::INFINITY) => f.write_str("Infinity"),
            Self::Float(f64::NEG_INFINITY) => f.write_str("-Infinity"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Bits(bits, digits) => write!(f, "0x{bits:0width$x}", width = usize::from(digits)),
        }
    }
}
