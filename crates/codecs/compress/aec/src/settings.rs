//! The parameters that both sides must share, and the sizes that follow from them.

use zcodecs_stream::{Fault, fault};

pub const NAME: &str = "aec";

/// A run of zero blocks ends at a multiple of this many blocks in its interval (section 3.5).
pub const SEGMENT_BLOCKS: usize = 64;
/// The FS code of a run of zero blocks that takes the remainder of its segment.
pub const REMAINDER_OF_SEGMENT: usize = 4;

/// How many samples pass through the coder's stages together. They stay on the stack, and in the fastest cache.
pub const BATCH: usize = 256;
/// Samples are coded this many at a time, so a batch's buffer has as many to spare.
pub const GROUP: usize = 8;
pub type Batch = [u32; BATCH + GROUP];

const MAX_INTERVAL_BLOCKS: u32 = 4096;

/// The parameters of a stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(crate) bits: u32,
    pub(crate) block_len: usize,
    pub(crate) interval_blocks: usize,
    pub(crate) flags: u32,
    /// For szip: each interval holds only this many samples, and is filled up, even the last.
    pub(crate) scanline: Option<usize>,
}

impl Settings {
    /// The flag for samples in two's complement. The flags have libaec's values.
    pub const SIGNED: u32 = 1;
    /// The flag for samples of 17 to 24 bits in three bytes rather than four.
    pub const THREE_BYTES: u32 = 2;
    /// The flag for big-endian samples.
    pub const BIG_ENDIAN: u32 = 4;
    /// The flag for coding differences between neighbours.
    pub const PREPROCESS: u32 = 8;
    /// The flag for the shorter identifiers of samples of up to 4 bits.
    pub const RESTRICTED: u32 = 16;
    /// The flag for filling up the last byte of each interval.
    pub const PAD_INTERVALS: u32 = 32;
    /// The flag that allows any even block size up to 256.
    pub const ANY_BLOCK_SIZE: u32 = 64;

    /// Samples of 1 to 32 bits, in blocks of 8, 16, 32 or 64, with a reference for each 1 to 4096 blocks.
    pub const fn new(bits: u32, block_len: u32, interval_blocks: u32, flags: u32) -> Result<Self, Fault> {
        let is_usual = matches!(block_len, 8 | 16 | 32 | 64);
        let is_allowed = flags & Self::ANY_BLOCK_SIZE != 0
            && block_len.is_multiple_of(2)
            && matches!(block_len as usize, 2..=BATCH);
        let fault = if !matches!(bits, 1..=32) {
            fault!(Config, "a sample must have from 1 to 32 bits", ", not {}", bits)
        } else if !is_usual && !is_allowed {
            fault!(Config, "a block must have 8, 16, 32 or 64 samples", ", not {}", block_len)
        } else if !matches!(interval_blocks, 1..=MAX_INTERVAL_BLOCKS) {
            fault!(Config, "an interval must have from 1 to 4096 blocks", ", not {}", interval_blocks)
        } else if flags >= 2 * Self::ANY_BLOCK_SIZE {
            fault!(Config, "a flag is unknown", ": {x}", flags)
        } else if flags & Self::RESTRICTED != 0 && matches!(bits, 5..=8) {
            fault!(Config, "the restricted options are for samples of up to 4 bits", ", not {}", bits)
        } else {
            let (block_len, interval_blocks) = (block_len as usize, interval_blocks as usize);
            return Ok(Self { bits, block_len, interval_blocks, flags, scanline: None });
        };
        Err(fault.in_codec(&NAME))
    }

    /// The bytes that a sample takes in the decoded data.
    pub const fn sample_size(&self) -> usize {
        match self.bits {
            ..=8 => 1,
            9..=16 => 2,
            17..=24 if self.has(Self::THREE_BYTES) => 3,
            _ => 4,
        }
    }

    pub(crate) const fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The bits of an option's identifier (section 5, table 5-1).
    pub(crate) const fn id_bits(&self) -> u32 {
        match self.bits {
            ..=2 if self.has(Self::RESTRICTED) => 1,
            3..=4 if self.has(Self::RESTRICTED) => 2,
            ..=8 => 3,
            9..=16 => 4,
            _ => 5,
        }
    }

    /// The identifier of a block that is not compressed.
    pub(crate) const fn verbatim_id(&self) -> u32 {
        (1 << self.id_bits()) - 1
    }

    pub(crate) const fn max_sample(&self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    /// What turns a signed sample into an unsigned one of the same rank, when added. Only preprocessing minds signs.
    pub(crate) const fn bias(&self) -> u32 {
        if self.has(Self::SIGNED) && self.has(Self::PREPROCESS) { 1 << (self.bits - 1) } else { 0 }
    }

    /// The samples of the data that an interval holds.
    pub(crate) const fn interval_len(&self) -> usize {
        if let Some(len) = self.scanline { len } else { self.interval_blocks * self.block_len }
    }

    /// The blocks of an interval that holds `count` samples.
    pub(crate) const fn blocks_for(&self, count: usize) -> usize {
        if self.scanline.is_some() { self.interval_blocks } else { count.div_ceil(self.block_len) }
    }
}
