//! Fill values, and the Rust types that stand for elements.

#[cfg(not(target_has_atomic = "ptr"))]
use alloc::boxed::Box as Shared;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;
use alloc::vec;
use alloc::vec::Vec;

use super::DataType;
use crate::Result;

/// One element, as it lies in memory. Equality is bit for bit, since NaN payloads and -0.0 are data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
// Shared, because every stage of a chain has the fill value, and a few bytes of metadata can make it large.
#[allow(clippy::box_collection, reason = "the `Box` stands in for `Arc`")]
pub struct FillValue(Shared<Vec<u8>>);

impl FillValue {
    /// The element with these little-endian bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Shared::new(bytes.into()))
    }

    /// The element whose bytes are all zero, or the empty one if elements vary in length.
    pub fn zero(data_type: &DataType) -> Result<Self> {
        crate::memory::zeroed(data_type.size().unwrap_or(0)).map(Self::from_bytes)
    }

    /// The little-endian bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl<T: Element> From<T> for FillValue {
    fn from(value: T) -> Self {
        let mut bytes = vec![0; size_of::<T>()];
        value.write_le(&mut bytes);
        Self::from_bytes(bytes)
    }
}

impl From<&str> for FillValue {
    fn from(text: &str) -> Self {
        Self::from_bytes(text)
    }
}

/// A Rust type that stands for the elements of one data type. It is sealed.
pub trait Element: Copy + sealed::Bytes {
    /// The data type that it stands for.
    const DATA_TYPE: DataType;
}

mod sealed {
    /// Conversion to and from exactly one element's little-endian bytes.
    pub trait Bytes {
        fn read_le(bytes: &[u8]) -> Self;
        fn write_le(self, bytes: &mut [u8]);
    }
}

macro_rules! numbers {
    ($($rust:ty => $zarr:ident),+) => {$(
        impl Element for $rust {
            const DATA_TYPE: DataType = DataType::$zarr;
        }

        impl sealed::Bytes for $rust {
            #[inline]
            fn read_le(bytes: &[u8]) -> Self {
                Self::from_le_bytes(zcodecs_simd::load(bytes))
            }

            #[inline]
            fn write_le(self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }
        }
    )+};
}

numbers!(i8 => INT8, i16 => INT16, i32 => INT32, i64 => INT64, f32 => FLOAT32, f64 => FLOAT64);
numbers!(u8 => UINT8, u16 => UINT16, u32 => UINT32, u64 => UINT64);

impl Element for bool {
    const DATA_TYPE: DataType = DataType::Bool;
}

impl sealed::Bytes for bool {
    fn read_le(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }

    fn write_le(self, bytes: &mut [u8]) {
        bytes[0] = self.into();
    }
}
