//! What the reader and the writer share. `FORMAT.md` explains it.

use alloc::format;

use crate::{Compressor, Error, ErrorKind, NAME, Result};

pub const HEADER_LEN: usize = 16;

/// The most bytes that a frame holds: 2 GiB less 17, because its sizes are signed 32-bit numbers.
pub const MAX_LEN: usize = i32::MAX as usize - HEADER_LEN;

/// The length of a block's offset, and of a stream's size.
pub const WORD: usize = 4;

/// The format version of every c-blosc 1.x. Later ones are Blosc2's.
pub const VERSION: u8 = 2;
pub const COMPRESSOR_VERSION: u8 = 1;

/// The bits of the header's `flags`.
pub mod flag {
    pub const BYTE_SHUFFLE: u8 = 1;
    pub const STORED: u8 = 2;
    pub const BITSHUFFLE: u8 = 4;
    pub const DELTA: u8 = 8;
    pub const UNSPLIT: u8 = 16;
    pub const COMPRESSOR_SHIFT: u8 = 5;
}

/// The compressors by their number in `flags`. lz4hc has lz4's.
pub const COMPRESSORS: [Compressor; 5] =
    [Compressor::Blosclz, Compressor::Lz4, Compressor::Snappy, Compressor::Zlib, Compressor::Zstd];

pub const MAX_SPLIT_ITEM_SIZE: usize = 16;
pub const MIN_SPLIT_ITEMS: usize = 128;

/// Whether c-blosc 1.x takes a block for one stream per byte of an item, when the flags allow it.
pub fn can_split(block_len: usize, item_size: usize) -> bool {
    item_size <= MAX_SPLIT_ITEM_SIZE && block_len / item_size >= MIN_SPLIT_ITEMS
}

/// Whether c-blosc 1.x bitshuffles a block. It leaves alone one whose items do not come in eights.
pub fn can_bitshuffle(block_len: usize, item_size: usize) -> bool {
    (block_len / item_size).is_multiple_of(8)
}

pub fn check_len(len: usize) -> Result<()> {
    if len > MAX_LEN {
        let message = format!("a frame holds at most {MAX_LEN} bytes, not {len}");
        return Err(Error::new(ErrorKind::Limit, message).in_codec(NAME));
    }
    Ok(())
}

/// How many threads a frame of `len` bytes in this many blocks is worth.
#[cfg(feature = "codec")]
pub fn threads_for(len: usize, blocks: usize, scratch: &zcodecs_core::Scratch) -> usize {
    /// Less than this is done sooner than a thread wakes.
    const MIN_SHARE: usize = 128 << 10;
    match blocks.min(len / MIN_SHARE) {
        0 | 1 => 1,
        most => most.min(scratch.threads()),
    }
}

#[cold]
pub fn compiled_out(compressor: Compressor) -> Error {
    let name = compressor.name();
    let message = format!("{name} was left out of this build; turn on the feature `{name}` of zcodecs-blosc");
    Error::new(ErrorKind::Unsupported, message).in_codec(NAME)
}
