//! The integer types.

use core::ops::RangeInclusive;

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum IntType {
    /// `int2`.
    Int2,
    /// `int4`.
    Int4,
    /// `int8`.
    Int8,
    /// `int16`.
    Int16,
    /// `int32`.
    Int32,
    /// `int64`.
    Int64,
    /// `uint2`.
    UInt2,
    /// `uint4`.
    UInt4,
    /// `uint8`.
    UInt8,
    /// `uint16`.
    UInt16,
    /// `uint32`.
    UInt32,
    /// `uint64`.
    UInt64,
}

/// The name of each type, in the order of the variants.
const TYPES: [(IntType, &str); 12] = [
    (IntType::Int2, "int2"),
    (IntType::Int4, "int4"),
    (IntType::Int8, "int8"),
    (IntType::Int16, "int16"),
    (IntType::Int32, "int32"),
    (IntType::Int64, "int64"),
    (IntType::UInt2, "uint2"),
    (IntType::UInt4, "uint4"),
    (IntType::UInt8, "uint8"),
    (IntType::UInt16, "uint16"),
    (IntType::UInt32, "uint32"),
    (IntType::UInt64, "uint64"),
];

impl IntType {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        TYPES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub(crate) const fn name(self) -> &'static str {
        TYPES[self as usize].1
    }

    /// The width in bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Int2 | Self::UInt2 => 2,
            Self::Int4 | Self::UInt4 => 4,
            Self::Int8 | Self::UInt8 => 8,
            Self::Int16 | Self::UInt16 => 16,
            Self::Int32 | Self::UInt32 => 32,
            Self::Int64 | Self::UInt64 => 64,
        }
    }

    /// Whether it has negative values.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::Int2 | Self::Int4 | Self::Int8 | Self::Int16 | Self::Int32 | Self::Int64)
    }

    /// The bytes that an element takes.
    pub const fn size(self) -> usize {
        self.bits().div_ceil(8) as usize
    }

    /// The values that it holds.
    pub const fn range(self) -> RangeInclusive<i128> {
        let count = 1 << self.bits();
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    /// The value of the low [`bits`](Self::bits) of `bits`.
    pub const fn value(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() {
            ((bits << unused) as i64 >> unused) as i128
        } else {
            (bits << unused >> unused) as i128
        }
    }
}
