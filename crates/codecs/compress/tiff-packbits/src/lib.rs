//! PackBits, the run-length code of TIFF 6.0, section 9, and the Zarr codec `imagecodecs_packbits`. It has nothing
//! to do with Zarr's `packbits`, which packs bools.
//!
//! ```
//! let encoded = zcodecs_tiff_packbits::compress(b"abcccc")?;
//! assert_eq!(encoded, [1, b'a', b'b', 253, b'c']);
//! assert_eq!(zcodecs_tiff_packbits::decompress(&encoded, 1 << 20)?, b"abcccc");
//! # Ok::<(), zcodecs_tiff_packbits::Error>(())
//! ```
//!
//! # The format
//!
//! A stream is a series of packets, each of which starts with a byte `n`. Below 128, `n + 1` literal bytes follow.
//! Above 128, one byte follows, which stands for `257 - n` of itself. 128 is a packet that stands for nothing.
//!
//! TIFF files end a packet at the end of each row. Decoders do not depend on that, and this encoder knows no rows.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;

#[cfg(feature = "codec")]
pub use codec::TiffPackbitsCodec;
#[cfg(feature = "alloc")]
pub use decode::decompress;
pub use decode::{decompress_in, decompress_workspace_len};
#[cfg(feature = "alloc")]
pub use encode::compress;
pub use encode::{compress_in, compress_workspace_len, max_compressed_len};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};
pub use zcodecs_stream::{ErrorKind, Fault};

const NAME: &str = "packbits";

/// The most bytes that a packet stands for.
const MAX_PACKET: usize = 128;
/// A run's first byte is this less its length.
const RUN_BASE: usize = 257;
