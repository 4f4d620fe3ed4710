//! Deflate (RFC 1951), bare or wrapped as zlib (RFC 1950) or gzip (RFC 1952), and the Zarr codecs for them.
//!
//! ```
//! use zcodecs_deflate::{Format, compress, decompress};
//!
//! let data = b"to be or not to be, ".repeat(50);
//! let encoded = compress(&data, Format::Gzip, 6)?;
//! assert!(encoded.len() < 100);
//! assert_eq!(decompress(&encoded, Format::Gzip, 1 << 20)?, data);
//! # Ok::<(), zcodecs_deflate::Error>(())
//! ```
//!
//! [`Encoder`] and [`Decoder`] write into the caller's buffer, and keep their tables between calls.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod decode;
mod encode;
mod format;

use zcodecs_crc32::checksum as crc32;

pub use codec::{GzipCodec, ZlibCodec};
pub use decode::{Decoder, decompress};
pub use encode::{Encoder, compress, max_compressed_len};
pub use format::Format;
pub use zcodecs_core::{Error, ErrorKind, Result};
