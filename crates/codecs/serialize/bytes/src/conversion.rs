//! How stored elements differ from those in memory.

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::{DataType, Endian};

/// A change to elements in place. The same change serves both directions.
#[derive(Debug, PartialEq)]
pub(crate) enum Conversion {
    None,
    /// Reverses each group of this many bytes.
    Swap(usize),
    /// Any byte but 0 is true.
    Bool,
    /// The bits above this many are arbitrary in the store.
    Unsigned(u32),
    /// The same, and in memory they repeat the sign.
    Signed(u32),
    /// A struct of `size` bytes, and the place of each field that needs a change.
    Fields {
        size: usize,
        fields: Vec<(Range<usize>, Conversion)>,
    },
}

impl Conversion {
    /// `next_endian` gives the byte order of each scalar field in turn.
    pub fn of(data_type: &DataType, next_endian: &mut dyn FnMut() -> Endian) -> Self {
        let (bits, signed) = match data_type {
            DataType::Struct(members) => {
                let (mut size, mut fields) = (0, Vec::new());
                for member in members {
                    let start = size;
                    size += member.data_type().size().unwrap_or(0);
                    fields.push((start..size, Self::of(member.data_type(), next_endian)));
                }
                fields.retain(|(_, conversion)| *conversion != Self::None);
                return if fields.is_empty() { Self::None } else { Self::Fields { size, fields } };
            }
            DataType::NdArray(array) => return Self::of(array.scalar(), next_endian),
            DataType::Custom(custom) => return Self::of(custom.storage(), next_endian),
            DataType::Bool => (1, false),
            DataType::Int(int) => (int.bits(), int.is_signed()),
            DataType::Float(float) | DataType::Complex(float) => (float.bits(), false),
            DataType::FixedUtf32(_) => (32, false),
            DataType::DateTime(_) | DataType::TimeDelta(_) => (64, true),
            _ => (8, false),
        };
        match (bits, next_endian()) {
            (1, _) => Self::Bool,
            (2..=7, _) if signed => Self::Signed(bits),
            (2..=7, _) => Self::Unsigned(bits),
            (9.., Endian::Big) => Self::Swap(bits as usize / 8),
            _ => Self::None,
        }
    }

    pub fn swaps(&self) -> bool {
        match self {
            Self::Fields { fields, .. } => fields.iter().any(|(_, field)| field.swaps()),
            other => matches!(other, Self::Swap(_)),
        }
    }

    pub fn apply(&self, bytes: &mut [u8]) {
        match *self {
            Self::None => {}
            Self::Swap(2) => swap(bytes, |unit| u16::from_be_bytes(unit).to_le_bytes()),
            Self::Swap(4) => swap(bytes, |unit| u32::from_be_bytes(unit).to_le_bytes()),
            Self::Swap(_) => swap(bytes, |unit| u64::from_be_bytes(unit).to_le_bytes()),
            Self::Bool => bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0)),
            Self::Unsigned(bits) => bytes.iter_mut().for_each(|byte| *byte &= (1 << bits) - 1),
            Self::Signed(bits) => {
                bytes.iter_mut().for_each(|byte| *byte = ((*byte << (8 - bits)) as i8 >> (8 - bits)) as u8);
            }
            Self::Fields { size, ref fields } => {
                for element in bytes.chunks_exact_mut(size) {
                    fields.iter().for_each(|(range, field)| field.apply(&mut element[range.clone()]));
                }
            }
        }
    }
}

fn swap<const N: usize>(bytes: &mut [u8], reversed: impl Fn([u8; N]) -> [u8; N]) {
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            for unit in bytes.as_chunks_mut().0 {
                *unit = reversed(*unit);
            }
        },
    );
}
