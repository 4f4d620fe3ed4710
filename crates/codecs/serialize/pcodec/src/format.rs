//! What the encoder and the decoder share of the format.

pub const MAGIC: u64 = u32::from_le_bytes(*b"pco!") as u64;
pub const STANDALONE_VERSION: u64 = 3;
pub const MAJOR_VERSION: u64 = 4;
pub const MINOR_VERSION: u64 = 1;

pub const MAX_PAGE_LEN: usize = 1 << 24;
pub const BATCH_LEN: usize = 256;
pub const MAX_ORDER: usize = 7;
/// The count of interleaved ANS states.
pub const LANES: usize = 4;

/// How a number is made from its primary and secondary values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Classic,
    IntMult {
        base: u64,
    },
    /// The base is a float's bits.
    FloatMult {
        base: u64,
    },
    FloatQuant {
        low_bits: u32,
    },
    Dict,
}

impl Mode {
    pub fn has_secondary(self) -> bool {
        !matches!(self, Self::Classic | Self::Dict)
    }
}

/// How each value is predicted from earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delta {
    #[default]
    None,
    Consecutive {
        order: usize,
    },
    Lookback {
        window_log: u32,
        state_log: u32,
    },
    Conv {
        order: usize,
    },
}

impl Delta {
    /// The count of values that a page stores whole, before its batches.
    pub fn state_len(self) -> usize {
        match self {
            Self::None => 0,
            Self::Consecutive { order } | Self::Conv { order } => order,
            Self::Lookback { state_log, .. } => 1 << state_log,
        }
    }
}

/// The values from `lower` up to, but without, `lower + 2^offset_bits`.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    pub lower: u64,
    pub offset_bits: u32,
    /// The bin's count of ANS states.
    pub weight: u32,
}

/// Gives each ANS state the index of its bin. The weights must add up to the count of states.
pub fn spread(bins: &[Bin], owners: &mut [u16]) {
    let (stride, mut state) = ((3 * owners.len() / 5) | 1, 0);
    for (index, bin) in bins.iter().enumerate() {
        for _ in 0..bin.weight {
            owners[state] = index as u16;
            state = (state + stride) & (owners.len() - 1);
        }
    }
}
