//! What a frame is written with.

use alloc::format;

use crate::{Error, ErrorKind, Hints, NAME, Result};

/// What compresses each block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Compressor {
    /// Blosc's own LZ77 format.
    Blosclz,
    /// LZ4.
    Lz4,
    /// LZ4 with a slower and stronger encoder.
    Lz4hc,
    /// Snappy, which some builds of c-blosc lack.
    Snappy,
    /// Deflate in the zlib wrapper.
    Zlib,
    /// Zstandard.
    Zstd,
}

impl Compressor {
    /// The `cname` in Zarr metadata, such as `lz4hc`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Blosclz => "blosclz",
            Self::Lz4 => "lz4",
            Self::Lz4hc => "lz4hc",
            Self::Snappy => "snappy",
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }
}

/// How a block is rearranged before it is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shuffle {
    /// Not at all.
    None,
    /// The first byte of every item, then the second, and so on.
    Bytes,
    /// The first bit of every item, then the second, and so on.
    Bits,
}

/// What a frame is written with. Reading needs none of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    pub(crate) compressor: Compressor,
    pub(crate) level: u8,
    pub(crate) shuffle: Shuffle,
    pub(crate) item_size: usize,
    pub(crate) block_size: usize,
    pub(crate) hints: Hints,
}

impl Settings {
    /// A compressor at a level from 1 (fastest) to 9 (smallest), or 0 to store the data as it is. There is no
    /// shuffle, and the block size is automatic.
    pub fn new(compressor: Compressor, level: u8) -> Result<Self> {
        if level > 9 {
            return Err(
                Error::new(ErrorKind::Config, format!("clevel is {level}, not 0 to 9")).in_codec(NAME)
            );
        }
        Ok(Self {
            compressor,
            level,
            shuffle: Shuffle::None,
            item_size: 1,
            block_size: 0,
            hints: Hints::NONE,
        })
    }

    /// Shuffles items of `item_size` bytes. A frame can state 1 to 255, and any other size counts as 1.
    #[must_use]
    pub const fn with_shuffle(self, shuffle: Shuffle, item_size: usize) -> Self {
        Self { shuffle, item_size, ..self }
    }

    /// Asks for blocks of about this many bytes, and at least 128. With 0 the encoder chooses.
    #[must_use]
    pub const fn with_block_size(self, block_size: usize) -> Self {
        Self { block_size, ..self }
    }

    /// Tells the compressor the layout of the array that the data holds, before any shuffle. Any decoder reads the frames.
    #[must_use]
    pub const fn with_hints(self, hints: Hints) -> Self {
        Self { hints, ..self }
    }
}
