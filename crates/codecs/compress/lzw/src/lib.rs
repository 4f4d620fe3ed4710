//! LZW as TIFF has it (TIFF 6.0, section 13), and the Zarr codec `imagecodecs_lzw`.
//!
//! ```
//! let data = b"zarr ".repeat(100);
//! let encoded = zcodecs_lzw::compress(&data)?;
//! assert!(encoded.len() < 100);
//! assert_eq!(zcodecs_lzw::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_lzw::Error>(())
//! ```
//!
//! # The format
//!
//! A stream is a series of codes, with the most significant bit first. Codes below 256 stand for that byte. 256 clears
//! the table and starts every stream, and 257 ends it. Each other code adds an entry to the table, from 258 on: its
//! own string and the first byte of the next code's. Codes have 9 bits after a clear, and one more as soon as the
//! entries up to 510, 1022 and 2046 are complete.
//!
//! Writers from before 1992 stored the least significant bit first, and widened one code later. The decoder knows
//! such a stream by its first code. The encoder never writes one.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;
mod format;

#[cfg(feature = "codec")]
pub use codec::LzwCodec;
#[cfg(feature = "alloc")]
pub use decode::{Decoder, decompress};
pub use decode::{decompress_in, decompress_workspace_len};
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{compress_in, compress_workspace_len, max_compressed_len};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};
pub use zcodecs_stream::{ErrorKind, Fault};
