//! CRC-32C and the Zarr `crc32c` and `numcodecs.crc32c` codecs.
//!
//! ```
//! assert_eq!(zcodecs_crc32c::checksum(b"123456789"), 0xe306_9283);
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "codec")]
mod codec;
#[cfg(feature = "codec")]
mod numcodecs;
mod sum;

#[cfg(feature = "codec")]
pub use codec::Crc32cCodec;
#[cfg(feature = "codec")]
pub use numcodecs::NumcodecsCrc32cCodec;
pub use sum::{checksum, update};
#[cfg(feature = "codec")]
pub use zcodecs_core::codec::Location;
