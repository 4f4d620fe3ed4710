//! CRC-32C and the Zarr `crc32c` and `numcodecs.crc32c` codecs.
//!
//! ```
//! assert_eq!(zcodecs_crc32c::checksum(b"123456789"), 0xe306_9283);
//! ```
#![no_std]
#![forbid(unsafe_code)]

mod codec;
mod numcodecs;
mod sum;

pub use codec::Crc32cCodec;
pub use numcodecs::NumcodecsCrc32cCodec;
pub use sum::checksum;
pub use zcodecs_core::codec::Location;
