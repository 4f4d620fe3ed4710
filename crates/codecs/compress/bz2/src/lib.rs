//! The bzip2 format, and the Zarr codec `numcodecs.bz2`.
//!
//! ```
//! let data = b"a chunk, a chunk, a chunk, a chunk, a chunk, a chunk, a chunk, a chunk";
//! let encoded = zcodecs_bz2::compress(data, 9)?;
//! assert!(encoded.starts_with(b"BZh9"));
//! assert_eq!(zcodecs_bz2::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_bz2::Error>(())
//! ```
//!
//! For many chunks, keep an [`Encoder`] or a [`Decoder`]: once warm, they allocate nothing. For data that comes in
//! pieces there are [`StreamEncoder`] and [`StreamDecoder`].
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;
mod format;

use alloc::vec::Vec;

use zcodecs_stream::memory;
pub use zcodecs_stream::{Decode, Encode, Error, ErrorKind, Fault, Flush, Progress, Result, Status};

#[cfg(feature = "codec")]
pub use codec::Bz2Codec;
pub use decode::{Decoder, StreamDecoder};
pub use encode::{Encoder, StreamEncoder};

/// Decompresses what it reads from `R`.
#[cfg(feature = "std")]
pub type Reader<R> = zcodecs_stream::io::Reader<R, StreamDecoder>;
/// Compresses what is written to it into `W`.
#[cfg(feature = "std")]
pub type Writer<W> = zcodecs_stream::io::Writer<W, StreamEncoder>;

const NAME: &str = "bz2";

/// Compresses `data` at a `level` from 1 to 9, which is the block size in units of 100,000 bytes.
pub fn compress(data: &[u8], level: u8) -> Result<Vec<u8>> {
    memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, level)
    })
}

/// Decompresses one or more streams that hold at most `limit` bytes in all.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    memory::filled(|buffer| Decoder::new().grow(data, buffer, limit))
}

/// The most that `len` bytes compress to.
pub const fn max_compressed_len(len: usize) -> usize {
    // Runs of four grow by a quarter, and a symbol costs at most 9 bits and a fiftieth: 1.41 in all. A block
    // adds under 128 bytes, and a stream 14.
    len.saturating_add(len / 2).saturating_add(160)
}
