//! CRC-32C and the Zarr `crc32c` codec.
//!
//! ```
//! assert_eq!(zcodecs_crc32c::checksum(b"123456789"), 0xe306_9283);
//! ```
#![no_std]
#![forbid(unsafe_code)]

mod codec;
mod sum;

pub use codec::Crc32cCodec;
pub use sum::checksum;
