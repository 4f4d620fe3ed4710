//! The xz, `.lzma` and raw LZMA formats, and the Zarr codec `numcodecs.lzma`.
//!
//! ```
//! use zcodecs_lzma::{Check, Filter, Format, Settings};
//!
//! let data: Vec<u8> = (0..10_000u32).flat_map(u32::to_le_bytes).collect();
//! let settings = Settings::new(6)?
//!     .with_format(Format::Xz(Check::Sha256))
//!     .with_filter(Filter::Delta { distance: 4 })?;
//! let encoded = zcodecs_lzma::compress(&data, settings)?;
//! assert!(encoded.len() < 400);
//! assert_eq!(zcodecs_lzma::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_lzma::Error>(())
//! ```
//!
//! For many chunks, keep an [`Encoder`] or a [`Decoder`]: once warm, they allocate nothing. For data that comes in
//! pieces there are [`StreamEncoder`] and [`StreamDecoder`].
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod check;
#[cfg(feature = "codec")]
mod codec;
#[cfg(feature = "json")]
mod config;
mod crc64;
mod decode;
mod encode;
mod filter;
mod format;
mod model;
mod settings;

use alloc::vec::Vec;

use zcodecs_kernels::memory;
use zcodecs_stream::memory::{encode_to_vec, filled};
pub use zcodecs_stream::{Decode, Encode, Error, ErrorKind, Fault, Flush, Progress, Result, Status};

pub use check::Check;
#[cfg(feature = "codec")]
pub use codec::LzmaCodec;
pub use decode::{Decoder, StreamDecoder};
pub use encode::{Encoder, StreamEncoder};
pub use filter::Filter;
pub use settings::{Format, MatchFinder, Mode, Settings};

/// Decompresses what it reads from `R`.
#[cfg(feature = "std")]
pub type Reader<R> = zcodecs_stream::io::Reader<R, StreamDecoder>;
/// Compresses what is written to it into `W`.
#[cfg(feature = "std")]
pub type Writer<W> = zcodecs_stream::io::Writer<W, StreamEncoder>;

const NAME: &str = "lzma";

/// Compresses `data`, which must be shorter than 4 GiB.
pub fn compress(data: &[u8], settings: impl Into<Settings>) -> Result<Vec<u8>> {
    let settings = settings.into();
    let max_len = settings.max_compressed_len(data.len());
    encode_to_vec(max_len, |output| Encoder::new().compress(data, output, settings))
}

/// Decompresses xz or `.lzma` streams that hold at most `limit` bytes in all.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    filled(|buffer| Decoder::new().grow(data, buffer, None, limit))
}

/// Like [`decompress`], for the one format that `settings` names. Raw streams need this.
pub fn decompress_as(data: &[u8], settings: Settings, limit: usize) -> Result<Vec<u8>> {
    filled(|buffer| Decoder::new().grow(data, buffer, Some(settings), limit))
}

/// The most that `len` bytes compress to, with any settings. [`Settings::max_compressed_len`] is tighter.
pub const fn max_compressed_len(len: usize) -> usize {
    // LZMA1 cannot store bytes as they are. Our encoder spends at most 14 binary decisions on a byte, and over
    // any sequence an adaptive probability costs under 1.1 bits for each.
    len.saturating_mul(2).saturating_add(format::MAX_FRAMING_LEN)
}
