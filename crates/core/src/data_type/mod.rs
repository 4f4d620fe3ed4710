//! The types of array elements: "Core data types" of Zarr v3, and those in `data-types/` of zarr-extensions.

mod composite;
mod fill;
mod float;
mod int;
mod number;
mod numpy;
mod time;

use alloc::vec::Vec;
use core::fmt;

pub use composite::{CustomType, Field, NdArrayType};
pub use fill::{Element, FillValue};
pub use float::{FloatType, Rounding};
pub use int::IntType;
pub use number::Number;
pub use numpy::{Endian, NumpyType};
pub use time::{TimeScale, TimeUnit};

/// An element of variable length is held as a span of a shared buffer: a start and a length, as two `u64`s.
pub(crate) const SPAN_SIZE: usize = 16;

/// The type of an array's elements.
///
/// In memory, numbers are little-endian, and a type narrower than a byte takes one byte, sign-extended if
/// it is a signed integer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataType {
    /// One byte, 0 or 1.
    Bool,
    /// An integer.
    Int(IntType),
    /// A floating-point number.
    Float(FloatType),
    /// A real part, then an imaginary part.
    Complex(FloatType),
    /// This many opaque bytes: `r8`, `r16` and so on.
    RawBytes(usize),
    /// A byte string of at most this length, padded with zeros: NumPy's `S`.
    FixedBytes(usize),
    /// A string of at most this many UTF-32 code points, padded with zeros.
    FixedUtf32(usize),
    /// `numpy.datetime64`: an `i64` that counts from 1970.
    DateTime(TimeScale),
    /// `numpy.timedelta64`: an `i64`.
    TimeDelta(TimeScale),
    /// UTF-8 of any length.
    String,
    /// Bytes of any length.
    Bytes,
    /// Fixed-size fields, with no padding between them.
    Struct(Vec<Field>),
    /// Each element is itself an array.
    NdArray(NdArrayType),
    /// A type that is defined outside zcodecs.
    Custom(CustomType),
}

impl DataType {
    /// `int8`.
    pub const INT8: Self = Self::Int(IntType::Int8);
    /// `int16`.
    pub const INT16: Self = Self::Int(IntType::Int16);
    /// `int32`.
    pub const INT32: Self = Self::Int(IntType::Int32);
    /// `int64`.
    pub const INT64: Self = Self::Int(IntType::Int64);
    /// `uint8`.
    pub const UINT8: Self = Self::Int(IntType::UInt8);
    /// `uint16`.
    pub const UINT16: Self = Self::Int(IntType::UInt16);
    /// `uint32`.
    pub const UINT32: Self = Self::Int(IntType::UInt32);
    /// `uint64`.
    pub const UINT64: Self = Self::Int(IntType::UInt64);
    /// `float16`.
    pub const FLOAT16: Self = Self::Float(FloatType::Float16);
    /// `float32`.
    pub const FLOAT32: Self = Self::Float(FloatType::Float32);
    /// `float64`.
    pub const FLOAT64: Self = Self::Float(FloatType::Float64);
    /// `complex64`.
    pub const COMPLEX64: Self = Self::Complex(FloatType::Float32);
    /// `complex128`.
    pub const COMPLEX128: Self = Self::Complex(FloatType::Float64);
}

impl DataType {
    /// The type with this Zarr v3 name, among those that need no configuration.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "bool" => Some(Self::Bool),
            "string" => Some(Self::String),
            "bytes" | "variable_length_bytes" => Some(Self::Bytes),
            "complex64" => Some(Self::COMPLEX64),
            "complex128" => Some(Self::COMPLEX128),
            _ if let Some(part) = name.strip_prefix("complex_") => {
                FloatType::from_name(part).map(Self::Complex)
            }
            _ if let Some(digits) = name.strip_prefix('r') => {
                let bits: usize = digits.parse().ok().filter(|_| !digits.starts_with(['+', '0']))?;
                bits.is_multiple_of(8).then_some(Self::RawBytes(bits / 8))
            }
            _ => IntType::from_name(name).map(Self::Int).or(FloatType::from_name(name).map(Self::Float)),
        }
    }

    /// The bytes in one element, unless elements vary in length.
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Bool => Some(1),
            Self::Int(int) => Some(int.size()),
            Self::Float(float) => Some(float.size()),
            Self::Complex(part) => Some(2 * part.size()),
            Self::RawBytes(len) | Self::FixedBytes(len) => Some(*len),
            Self::FixedUtf32(len) => Some(len.saturating_mul(4)),
            Self::DateTime(_) | Self::TimeDelta(_) => Some(8),
            Self::String | Self::Bytes => None,
            Self::Struct(fields) => fields
                .iter()
                .try_fold(0, |sum: usize, field| Some(sum.saturating_add(field.data_type().size()?))),
            Self::NdArray(array) => array.shape().iter().all(Option::is_some).then(|| array.row_size()),
            Self::Custom(custom) => custom.storage().size(),
        }
    }

    /// What an element takes in an array's grid. One of variable length is a span of a shared buffer.
    pub(crate) fn slot_size(&self) -> usize {
        self.size().unwrap_or(SPAN_SIZE)
    }
}

/// The Zarr v3 name, without the configuration.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bool => "bool",
            Self::Int(int) => int.name(),
            Self::Float(float) => float.name(),
            Self::Complex(FloatType::Float32) => "complex64",
            Self::Complex(FloatType::Float64) => "complex128",
            Self::Complex(part) => return write!(f, "complex_{}", part.name()),
            Self::RawBytes(len) => return write!(f, "r{}", (*len as u64).saturating_mul(8)),
            Self::FixedBytes(_) => "null_terminated_bytes",
            Self::FixedUtf32(_) => "fixed_length_utf32",
            Self::DateTime(_) => "numpy.datetime64",
            Self::TimeDelta(_) => "numpy.timedelta64",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Struct(_) => "struct",
            Self::NdArray(_) => "ndarray",
            Self::Custom(custom) => custom.name(),
        })
    }
}
