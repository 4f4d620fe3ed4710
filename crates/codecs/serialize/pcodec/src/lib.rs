//! [Pco](https://github.com/pcodec/pcodec), the lossless compressor for sequences of numbers, in its
//! standalone format. `FORMAT.md` describes that.
//!
//! Numbers are little-endian bytes, with no alignment.
//!
//! ```
//! use zcodecs_pcodec::{NumberType, Settings};
//!
//! let prices = (0..5000).map(|day| f64::from(1000 + day * day % 37) / 100.0);
//! let bytes: Vec<u8> = prices.flat_map(f64::to_le_bytes).collect();
//!
//! let stream = zcodecs_pcodec::compress(&bytes, NumberType::F64, Settings::default())?;
//! assert_eq!(zcodecs_pcodec::number_type(&stream)?, Some(NumberType::F64));
//! assert!(stream.len() < bytes.len() / 10);
//! assert_eq!(zcodecs_pcodec::decompress(&stream, NumberType::F64, 1 << 20)?, bytes);
//! # Ok::<(), zcodecs_pcodec::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod decode;
mod encode;
mod format;
mod number;
mod settings;
mod width;

use alloc::vec::Vec;

use zcodecs_core::memory;
pub use zcodecs_core::{Error, ErrorKind, Result};

pub use codec::PcodecCodec;
pub use decode::{Decoder, number_type};
pub use encode::Encoder;
pub use number::NumberType;
pub use settings::{DeltaSpec, ModeSpec, Settings};

const NAME: &str = "pcodec";

/// Compresses numbers.
pub fn compress(data: &[u8], number_type: NumberType, settings: Settings) -> Result<Vec<u8>> {
    memory::encode_to_vec(max_compressed_len(data.len(), number_type, settings), |output| {
        Encoder::new().compress(data, output, number_type, settings)
    })
}

/// Decompresses a stream of numbers of this type to at most `limit` bytes.
pub fn decompress(data: &[u8], number_type: NumberType, limit: usize) -> Result<Vec<u8>> {
    memory::filled(|buffer| Decoder::new().decompress_unsized(data, buffer, number_type, limit))
}

/// The most bytes that `len` bytes of numbers compress to.
pub const fn max_compressed_len(len: usize, number_type: NumberType, settings: Settings) -> usize {
    let pages = settings.page_count(len / number_type.size());
    len.saturating_add(pages.saturating_mul(encode::MAX_PAGE_OVERHEAD))
        .saturating_add(encode::MAX_STREAM_OVERHEAD)
}
