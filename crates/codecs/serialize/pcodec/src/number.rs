//! The number types.

use crate::width::Width;

/// The type of a stream's numbers.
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
    /// Zarr's `uint32`.
    U32,
    /// Zarr's `uint64`.
    U64,
    /// Zarr's `float16`.
    F16,
    /// Zarr's `float32`.
    F32,
    /// Zarr's `float64`.
    F64,
}

use NumberType::*;

/// In the order of their codes, which start at 1.
const BY_CODE: [NumberType; 11] = [U32, U64, I32, I64, F32, F64, U16, I16, F16, U8, I8];

impl NumberType {
    /// The bytes in one number.
    pub const fn size(self) -> usize {
        match self {
            I8 | U8 => 1,
            I16 | U16 | F16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    pub(crate) fn from_code(code: u64) -> Option<Self> {
        BY_CODE.get((code as usize).wrapping_sub(1)).copied()
    }

    pub(crate) fn code(self) -> u64 {
        1 + BY_CODE.iter().take_while(|&&other| other != self).count() as u64
    }

    pub(crate) fn width(self) -> Width {
        Width(8 * self.size() as u32)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    /// The bits that differ between an integer and its rank.
    pub(crate) fn integer_flip(self) -> u64 {
        if matches!(self, I8 | I16 | I32 | I64) { self.width().middle() } else { 0 }
    }
}
