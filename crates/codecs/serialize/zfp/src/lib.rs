//! [zfp](https://zfp.io), the lossy or lossless compressor for arrays of one to four dimensions, bit for bit
//! with the C library. `FORMAT.md` describes the stream.
//!
//! Arrays are little-endian bytes in C order, with no alignment.
//!
//! ```
//! use zcodecs_zfp::{Mode, NumberType, Settings};
//!
//! let heights: Vec<f32> = (0..600).map(|index| (index as f32 / 50.0).sin()).collect();
//! let bytes: Vec<u8> = heights.iter().flat_map(|height| height.to_le_bytes()).collect();
//!
//! let settings = Settings::new(NumberType::F32, &[20, 30], Mode::FixedAccuracy(0.001))?;
//! let stream = zcodecs_zfp::compress(&bytes, settings)?;
//! assert!(stream.len() < bytes.len() / 2);
//!
//! let decoded = zcodecs_zfp::decompress(&stream, settings, 1 << 20)?;
//! for (bytes, height) in decoded.as_chunks().0.iter().zip(heights) {
//!     assert!((f32::from_le_bytes(*bytes) - height).abs() <= 0.001);
//! }
//! # Ok::<(), zcodecs_zfp::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod budget;
mod codec;
mod decode;
mod encode;
mod float;
mod grid;
mod header;
mod number;
mod order;
mod planes;
mod settings;
mod tolerance;
mod transform;
mod word;

use alloc::vec::Vec;

use zcodecs_core::memory;
pub use zcodecs_core::{Error, ErrorKind, Result};

pub use budget::Mode;
pub use codec::{ZfpCodec, ZfpyCodec};
pub use decode::Decoder;
pub use encode::Encoder;
pub use number::NumberType;
pub use settings::Settings;

const NAME: &str = "zfp";

/// Compresses the array that `settings` describes.
pub fn compress(data: &[u8], settings: Settings) -> Result<Vec<u8>> {
    settings.check_array(data)?;
    memory::encode_to_vec(max_compressed_len(settings), |output| {
        Encoder::new().compress(data, output, settings)
    })
}

/// Decompresses a stream to at most `limit` bytes. If it has a header, [`Settings::from_header`] gives
/// the `settings`.
pub fn decompress(data: &[u8], settings: Settings, limit: usize) -> Result<Vec<u8>> {
    let len = decode::open(data, &settings)?.0.array_len();
    memory::decode_to_vec(data.len(), Some(len as u64), limit, |output| {
        Decoder::new().decompress(data, output, settings)
    })
    .map_err(|error| error.in_codec(NAME))
}

/// The most bytes that any array compresses to under `settings`.
pub fn max_compressed_len(settings: Settings) -> usize {
    let block_bits = settings.budget.most_block_bits(settings.number_type, settings.grid.block_len());
    let header_bits = if settings.header { header::MAX_BITS } else { 0 };
    let bits = settings.grid.block_count().saturating_mul(block_bits.into()).saturating_add(header_bits);
    // A stream ends on a multiple of 64 bits.
    usize::try_from(bits.div_ceil(64) * 8).unwrap_or(usize::MAX)
}
