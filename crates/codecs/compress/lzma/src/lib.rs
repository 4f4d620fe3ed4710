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
//! For many chunks, keep an [`Encoder`] or a [`Decoder`]: once warm, they allocate nothing.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod check;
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

use zcodecs_core::memory;
pub use zcodecs_core::{Error, ErrorKind, Result};

pub use check::Check;
pub use codec::LzmaCodec;
pub use decode::Decoder;
pub use encode::Encoder;
pub use filter::Filter;
pub use settings::{Format, MatchFinder, Mode, Settings};

const NAME: &str = "lzma";

/// Compresses `data`, which must be shorter than 4 GiB.
pub fn compress(data: &[u8], settings: Settings) -> Result<Vec<u8>> {
    let max_len = settings.max_compressed_len(data.len());
    memory::encode_to_vec(max_len, |output| Encoder::new().compress(data, output, settings))
}

/// Decompresses xz or `.lzma` streams that hold at most `limit` bytes in all.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut decoder = Decoder::new();
    memory::decode_to_vec(data.len(), None, limit, |output| decoder.decompress(data, output))
        .map_err(|error| error.in_codec(NAME))
}

/// Like [`decompress`], for the one format that `settings` names. Raw streams need this.
pub fn decompress_as(data: &[u8], settings: Settings, limit: usize) -> Result<Vec<u8>> {
    let mut decoder = Decoder::new();
    memory::decode_to_vec(data.len(), None, limit, |output| decoder.decompress_as(data, output, settings))
        .map_err(|error| error.in_codec(NAME))
}

/// The most that `len` bytes compress to, with any settings. [`Settings::max_compressed_len`] is tighter.
pub const fn max_compressed_len(len: usize) -> usize {
    // LZMA1 cannot store bytes as they are. Our encoder spends at most 14 binary decisions on a byte, and over
    // any sequence an adaptive probability costs under 1.1 bits for each.
    len.saturating_mul(2).saturating_add(format::MAX_FRAMING_LEN)
}
