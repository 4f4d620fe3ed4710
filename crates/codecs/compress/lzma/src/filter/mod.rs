//! The reversible changes that can come before LZMA.

mod branches;
mod pipeline;
mod riscv;

pub use pipeline::{MAX_HELD, Pipeline};

use crate::format::DELTA_ID;

/// A change that keeps the length and makes some kinds of data compress better.
///
/// All but [`Delta`](Self::Delta) are branch filters (BCJ). They make the targets of calls in machine code
/// absolute, so that calls of one function look alike. Their `start_offset` is the address of the first byte:
/// usually 0, and always a multiple of the instructions' alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`start_offset` is described once, above")]
pub enum Filter {
    /// Subtracts an earlier byte from each byte.
    Delta {
        /// How much earlier, from 1 to 256. For an array, this is usually the size of an element.
        distance: u32,
    },
    /// x86, of 32 or 64 bits.
    X86 { start_offset: u32 },
    /// Big-endian PowerPC, aligned to 4.
    PowerPc { start_offset: u32 },
    /// Itanium, aligned to 16.
    Ia64 { start_offset: u32 },
    /// 32-bit ARM, aligned to 4.
    Arm { start_offset: u32 },
    /// ARM's Thumb, as on a Cortex-M, aligned to 2.
    ArmThumb { start_offset: u32 },
    /// SPARC, aligned to 4.
    Sparc { start_offset: u32 },
    /// ARM64, aligned to 4.
    Arm64 { start_offset: u32 },
    /// RISC-V, aligned to 2.
    RiscV { start_offset: u32 },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Encode,
    Decode,
}

/// Filters in the order of encoding.
pub type Chain = [Option<Filter>; 3];

impl Filter {
    /// The branch filter with this id (xz format, 5.3.2).
    pub(crate) fn branch(id: u64, start_offset: u32) -> Option<Self> {
        Some(match id {
            4 => Self::X86 { start_offset },
            5 => Self::PowerPc { start_offset },
            6 => Self::Ia64 { start_offset },
            7 => Self::Arm { start_offset },
            8 => Self::ArmThumb { start_offset },
            9 => Self::Sparc { start_offset },
            10 => Self::Arm64 { start_offset },
            11 => Self::RiscV { start_offset },
            _ => return None,
        })
    }

    /// The id, and the distance or the start offset.
    pub(crate) fn stored(self) -> (u64, u32) {
        match self {
            Self::Delta { distance } => (DELTA_ID, distance),
            Self::X86 { start_offset } => (4, start_offset),
            Self::PowerPc { start_offset } => (5, start_offset),
            Self::Ia64 { start_offset } => (6, start_offset),
            Self::Arm { start_offset } => (7, start_offset),
            Self::ArmThumb { start_offset } => (8, start_offset),
            Self::Sparc { start_offset } => (9, start_offset),
            Self::Arm64 { start_offset } => (10, start_offset),
            Self::RiscV { start_offset } => (11, start_offset),
        }
    }

    /// What the start offset must be a multiple of.
    pub(crate) fn alignment(self) -> u32 {
        match self {
            Self::Delta { .. } | Self::X86 { .. } => 1,
            Self::ArmThumb { .. } | Self::RiscV { .. } => 2,
            Self::PowerPc { .. } | Self::Arm { .. } | Self::Sparc { .. } | Self::Arm64 { .. } => 4,
            Self::Ia64 { .. } => 16,
        }
    }

    pub(crate) fn is_aligned(self) -> bool {
        self.stored().1.is_multiple_of(self.alignment())
    }
}
