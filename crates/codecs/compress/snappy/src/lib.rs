//! The raw Snappy format, as Blosc stores it: a length, then literals and copies. It is not the framing
//! format that `.sz` files hold.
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

extern crate alloc;

mod decode;
mod encode;

pub use decode::{Decoder, decompress};
pub use encode::{Encoder, compress, max_compressed_len};
pub use zcodecs_core::{Error, ErrorKind, Result};

const NAME: &str = "snappy";

// The low two bits of an element's tag. Copies are named by the bytes in their offset.
const LITERALS: u8 = 0;
const COPY_1: u8 = 1;
const COPY_2: u8 = 2;

/// The most literals that a tag counts by itself. Higher codes say how many bytes hold the count.
const MAX_SHORT_LITERALS: usize = 60;
const MAX_COPY_LEN: usize = 64;
