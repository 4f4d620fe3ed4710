//! BloscLZ, the default compressor inside Blosc. This crate codes the bare streams, without Blosc's header.
//! `FORMAT.md` describes them.
//!
//! ```
//! let data = b"zarr ".repeat(100);
//! let encoded = zcodecs_blosclz::compress(&data, 5)?;
//! assert!(encoded.len() < 30);
//! assert_eq!(zcodecs_blosclz::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_blosclz::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod decode;
mod encode;

#[cfg(feature = "alloc")]
pub use decode::{Decoder, decompress};
pub use decode::{decompress_in, decompress_workspace_len};
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{compress_in, compress_workspace_len, max_compressed_len};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};
pub use zcodecs_stream::{ErrorKind, Fault, Hints};

const NAME: &str = "blosclz";

/// The most literals after one control byte.
const MAX_LITERALS: usize = 32;
/// A match is this much longer than its length code.
const LEN_BIAS: usize = 2;
/// The length code that further bytes continue.
const CONTINUED: usize = 7;
/// The shortest distance that takes two more bytes.
const FAR: usize = 8192;
