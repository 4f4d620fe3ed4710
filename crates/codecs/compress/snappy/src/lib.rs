//! The raw Snappy format, as Blosc stores it: a length, then literals and copies. The framing format
//! that `.sz` files hold is in [`frame`].
//!
//! ```
//! let data = b"zarr ".repeat(100);
//! let encoded = zcodecs_snappy::compress(&data)?;
//! assert!(encoded.len() < 50);
//! assert_eq!(zcodecs_snappy::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_snappy::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;
pub mod frame;

#[cfg(feature = "codec")]
pub use codec::SnappyCodec;
#[cfg(feature = "alloc")]
pub use decode::{Decoder, decompress};
pub use decode::{decompress_in, decompress_workspace_len};
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{compress_in, compress_workspace_len, max_compressed_len};
pub use zcodecs_stream::{Decode, Encode, ErrorKind, Fault, Flush, Hints, Progress, Status};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};

const NAME: &str = "snappy";

// The low two bits of an element's tag. Copies are named by the bytes in their offset.
const LITERALS: u8 = 0;
const COPY_1: u8 = 1;
const COPY_2: u8 = 2;

/// The most literals that a tag counts by itself. Higher codes say how many bytes hold the count.
const MAX_SHORT_LITERALS: usize = 60;
const MAX_COPY_LEN: usize = 64;
