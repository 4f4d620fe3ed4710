//! What the encoder and the decoder share of the format, which FORMAT.md describes.

pub const MAGIC: u64 = u32::from_le_bytes(*b"pco!") as u64;
/// The newest versions that are read: of the framing, and of the chunks in it.
pub const STANDALONE_VERSION: u64 = 3;
pub const MAJOR_VERSION: u64 = 4;
pub const MINOR_VERSION: u64 = 1;

/// The most numbers in a chunk, whose count has 24 bits.
pub const MAX_PAGE_LEN: usize = 1 << 24;
/// The values of one variable that are coded before the next one's.
pub const BATCH_LEN: usize = 256;
/// The highest order of consecutive differences, which has 3 bits.
pub const MAX_ORDER: usize = 7;
/// The count of interleaved ANS states.
pub const LANES: usize = 4;

/// How a number is made from its primary value `p` and its secondary value `s`: the first table of "Model".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `p` is the number's rank.
    Classic,
    /// The rank is `p * base + s`.
    IntMult { base: u64 },
    /// The number lies `s` floats from a whole multiple of the base, which is a float's bits.
    FloatMult { base: u64 },
    /// `s` is the float's `low_bits`, and `p` the rest of its rank.
    FloatQuant { low_bits: u32 },
    /// `p` is an index into a list of numbers.
    Dict,
}

impl Mode {
    pub fn has_secondary(self) -> bool {
        !matches!(self, Self::Classic | Self::Dict)
    }
}

/// How each value is predicted from earlier ones: "Undoing deltas".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delta {
    #[default]
    None,
    /// By the one before, `order` times over.
    Consecutive { order: usize },
    /// By one that a variable of its own points back to, as in LZ77.
    Lookback { window_log: u32, state_log: u32 },
    /// By a weighted sum of the `order` values before.
    Conv { order: usize },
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

/// Gives each ANS state the index of its bin, as "ANS" has it. The weights must add up to the count of
/// states. That is a power of two and the stride is odd, so each state is met once.
pub fn spread(bins: &[Bin], owners: &mut [u16]) {
    let (stride, mut state) = ((3 * owners.len() / 5) | 1, 0);
    for (index, bin) in bins.iter().enumerate() {
        for _ in 0..bin.weight {
            owners[state] = index as u16;
            state = (state + stride) & (owners.len() - 1);
        }
    }
}
