//! How a frame is laid out: its block size, whether blocks are split, and its header.

use crate::format::{
    COMPRESSOR_VERSION, COMPRESSORS, HEADER_LEN, MAX_SPLIT_ITEM_SIZE, VERSION, WORD, can_bitshuffle,
    can_split, check_len, flag,
};
use crate::{Compressor, Hints, Result, Settings, Shuffle};

/// As in c-blosc, a smaller `blocksize` counts as this, and shorter input is stored.
const MIN_BLOCK_LEN: usize = 128;
/// The largest that both c-blosc and c-blosc2 read.
const MAX_BLOCK_LEN: usize = 536_866_816;
const MAX_AUTOMATIC_BLOCK_LEN: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub compressor: Compressor,
    pub level: u8,
    pub shuffle: Shuffle,
    pub item_size: usize,
    /// Of the data before the shuffle.
    pub hints: Hints,
    pub len: usize,
    pub block_len: usize,
    /// The streams in a block of full length.
    pub streams: usize,
}

impl Plan {
    pub fn new(settings: Settings, len: usize) -> Result<Self> {
        check_len(len)?;
        let Settings { compressor, level, shuffle, .. } = settings;
        let item_size = if (1..=255).contains(&settings.item_size) { settings.item_size } else { 1 };
        let hints = if settings.hints == Hints::NONE {
            Hints::for_array(settings.item_size, &[])
        } else {
            settings.hints
        };
        let mut plan = Self { compressor, level, shuffle, item_size, hints, len, block_len: 1, streams: 1 };
        let wants_split = plan.wants_split();
        let block_len = match settings.block_size {
            0 => plan.automatic_block_len(wants_split),
            given => given.clamp(MIN_BLOCK_LEN, MAX_BLOCK_LEN),
        };
        plan.block_len = plan.fitted(block_len);
        if wants_split && can_split(plan.block_len, item_size) {
            plan.streams = item_size;
        }
        Ok(plan)
    }

    /// Planes differ so much that they are best compressed apart, and those of noise are then stored. zstd
    /// gains nothing from it, and without a shuffle it only makes blocks longer.
    fn wants_split(&self) -> bool {
        self.item_size <= MAX_SPLIT_ITEM_SIZE
            && (self.shuffle != Shuffle::None || self.follows_c_blosc())
            && self.compressor != Compressor::Zstd
    }

    /// Whether to cut streams just where c-blosc does, because other cuts would be much better on some data and much worse
    /// on other.
    fn follows_c_blosc(&self) -> bool {
        match (self.compressor, self.shuffle) {
            (Compressor::Snappy | Compressor::Zstd, _) => false,
            // At level 1, one sample of a stream decides whether it is stored. Above, a long last block would have its planes
            // of noise searched, which takes up to three times as long.
            (Compressor::Blosclz, Shuffle::None | Shuffle::Bytes) => self.level == 1,
            // Planes often repeat each other, as those of decimal fractions do. The cuts decide which lie in one stream and
            // within a match's reach, and so up to a fifth of the size.
            (_, Shuffle::Bits) => can_bitshuffle(self.len, self.item_size),
            (_, Shuffle::Bytes) if self.item_size > 1 => true,
            // Streams of over 64 KiB are searched in another way, which makes unshuffled numbers from a twelfth larger to
            // a quarter smaller.
            (Compressor::Lz4, _) => true,
            _ => false,
        }
    }

    /// c-blosc's, or else blocks of equal length, so that what is left for the last, which cannot be split, is next to nothing.
    fn automatic_block_len(&self, split: bool) -> usize {
        if self.follows_c_blosc() {
            return self.c_blosc_block_len();
        }
        // The KiB in a stream at each level. Longer ones compress better, and shorter ones suit partial reads.
        let kib: [usize; 10] = match self.compressor {
            // Level 1 is for speed, and less history has fewer matches to write. c-blosc splits its 64 KiB likewise.
            Compressor::Lz4 if self.level == 1 && split && self.item_size > 1 => [32; 10],
            // libsnappy starts afresh every 64 KiB, and more history is much slower on noise. Bit planes need the length.
            Compressor::Snappy if self.shuffle != Shuffle::Bits => [64; 10],
            Compressor::Blosclz | Compressor::Lz4 | Compressor::Snappy => {
                [64, 64, 64, 64, 128, 128, 256, 256, 256, 256]
            }
            Compressor::Lz4hc | Compressor::Zlib => [64, 64, 64, 128, 256, 256, 256, 256, 256, 256],
            Compressor::Zstd => [64, 64, 128, 256, 512, 512, 1024, 1024, 1024, 1024],
        };
        let stream_len = kib[usize::from(self.level)] << 10;
        let usual = MAX_AUTOMATIC_BLOCK_LEN.min(stream_len * if split { self.item_size } else { 1 });
        // A bit plane is only an eighth of a stream, and one that is shorter than c-blosc's finds less. But a stream
        // of 64 KiB must not grow, or LZ4 would stop looking for the shortest matches. Nor must one of 256 KiB, or its
        // planes would be out of each other's reach. zstd's are long enough anyway.
        let count = if self.shuffle == Shuffle::Bits
            && stream_len == 128 << 10
            && self.compressor != Compressor::Zstd
        {
            self.len / usual
        } else {
            self.len.div_ceil(usual)
        };
        self.len / count.max(self.len.div_ceil(MAX_AUTOMATIC_BLOCK_LEN)).max(1)
    }

    /// Rounds to whole items, and for bitshuffle to groups of eight, without which it does nothing.
    fn fitted(&self, block_len: usize) -> usize {
        let group = self.item_size * if self.shuffle == Shuffle::Bits { 8 } else { 1 };
        if self.len < group { self.len.max(1) } else { (block_len.min(self.len) / group).max(1) * group }
    }

    /// Whether the data is stored without an attempt to compress it.
    pub fn only_stores(&self) -> bool {
        self.level == 0 || self.len < MIN_BLOCK_LEN
    }

    /// Whether to try without the shuffle too. c-blosc skips bitshuffle in a block whose items do not come in eights,
    /// and some data is less than half the size for it.
    pub fn doubts_bitshuffle(&self) -> bool {
        self.shuffle == Shuffle::Bits && !can_bitshuffle(self.len, self.item_size) && !self.only_stores()
    }

    /// The block length that c-blosc 1.21 chooses for a long input, and so where its last block starts.
    pub fn c_blosc_block_len(&self) -> usize {
        let kib: [usize; 10] = match self.compressor {
            Compressor::Blosclz | Compressor::Lz4 | Compressor::Snappy => {
                [8, 16, 32, 64, 128, 128, 256, 256, 256, 256]
            }
            Compressor::Lz4hc | Compressor::Zlib | Compressor::Zstd => {
                [16, 32, 64, 128, 256, 256, 512, 512, 512, 1024]
            }
        };
        let len = kib[usize::from(self.level)] << 10;
        if self.wants_split() {
            (len.min(256 << 10) * self.item_size).clamp(64 << 10, MAX_AUTOMATIC_BLOCK_LEN)
        } else {
            len
        }
    }

    pub fn block_count(&self) -> usize {
        self.len.div_ceil(self.block_len)
    }

    pub fn block<'a>(&self, data: &'a [u8], index: usize) -> &'a [u8] {
        let rest = &data[index * self.block_len..];
        &rest[..rest.len().min(self.block_len)]
    }

    /// Writes the header of `frame`, which has its final length.
    pub fn write_header(&self, frame: &mut [u8], is_stored: bool) {
        let number =
            COMPRESSORS.iter().position(|&compressor| compressor == self.compressor).unwrap_or(1) as u8;
        let shuffle = match self.shuffle {
            Shuffle::None => 0,
            Shuffle::Bytes => flag::BYTE_SHUFFLE,
            Shuffle::Bits => flag::BITSHUFFLE,
        };
        let stored = if is_stored { flag::STORED } else { 0 };
        let unsplit = if self.streams == 1 { flag::UNSPLIT } else { 0 };
        let flags = number << flag::COMPRESSOR_SHIFT | unsplit | stored | shuffle;
        let sizes = [self.len, self.block_len, frame.len()].map(|size| (size as u32).to_le_bytes());
        frame[..WORD].copy_from_slice(&[VERSION, COMPRESSOR_VERSION, flags, self.item_size as u8]);
        frame[WORD..HEADER_LEN].copy_from_slice(sizes.as_flattened());
    }
}
