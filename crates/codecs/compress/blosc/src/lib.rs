//! Blosc: data is cut into blocks, and each is shuffled and then compressed with blosclz, LZ4, Snappy, zlib
//! or zstd.
//!
//! ```
//! use zcodecs_blosc::{Compressor, Decoder, Settings, Shuffle};
//!
//! let data: Vec<u8> = (0..100_000_u32).flat_map(u32::to_le_bytes).collect();
//! let settings = Settings::new(Compressor::Lz4, 5)?.with_shuffle(Shuffle::Bytes, 4);
//! let frame = zcodecs_blosc::compress(&data, settings)?;
//! assert!(frame.len() < data.len() / 10);
//! assert_eq!(zcodecs_blosc::decompress(&frame, 1 << 20)?, data);
//!
//! let mut item = [0; 4];
//! Decoder::new().decompress_range(&frame, 4 * 777, &mut item, 1 << 20)?;
//! assert_eq!(u32::from_le_bytes(item), 777);
//! # Ok::<(), zcodecs_blosc::Error>(())
//! ```
//!
//! A frame here is the buffer with a 16-byte header that Zarr stores, which Blosc2 calls a chunk. This crate
//! writes frames that c-blosc 1.21 reads, and reads those of every c-blosc 1.x and of Blosc2. `FORMAT.md`
//! describes them. Each compressor is a default feature, named as in [`Compressor::name`].
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;
mod format;
mod settings;

use alloc::vec::Vec;

use zcodecs_stream::memory;
pub use zcodecs_stream::{Error, ErrorKind, Hints, Result};

#[cfg(feature = "codec")]
pub use codec::BloscCodec;
pub use decode::Decoder;
pub use encode::Encoder;
pub use format::MAX_LEN;
pub use settings::{Compressor, Settings, Shuffle};

const NAME: &str = "blosc";

/// Compresses up to [`MAX_LEN`] bytes into one frame.
pub fn compress(data: &[u8], settings: Settings) -> Result<Vec<u8>> {
    let room = max_compressed_len(data.len().min(MAX_LEN));
    memory::encode_to_vec(room, |output| Encoder::new().compress(data, output, settings))
}

/// Decompresses the frame that `data` starts with, unless it holds more than `limit` bytes.
pub fn decompress(data: &[u8], limit: usize) -> Result<Vec<u8>> {
    let declared = Some(decompressed_len(data)? as u64);
    let mut decoder = Decoder::new();
    memory::decode_to_vec(data.len(), declared, limit, |output| decoder.decompress(data, output))
        .map_err(|error| error.in_codec(NAME))
}

/// How many bytes the frame that `data` starts with holds, once its blocks are seen to be able to.
pub fn decompressed_len(data: &[u8]) -> Result<usize> {
    let frame = decode::Frame::parse(data)?;
    frame.check_blocks(0..frame.block_count())?;
    Ok(frame.len)
}

/// The longest frame for `len` bytes: data that does not shrink is stored after the header.
pub const fn max_compressed_len(len: usize) -> usize {
    len.saturating_add(format::HEADER_LEN)
}
