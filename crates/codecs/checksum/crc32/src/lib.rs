//! CRC-32 and the Zarr `numcodecs.crc32` codec.
//!
//! ```
//! assert_eq!(zcodecs_crc32::checksum(b"123456789"), 0xcbf4_3926);
//! ```
#![no_std]
#![forbid(unsafe_code)]

mod codec;

pub use codec::Crc32Codec;
pub use zcodecs_core::codec::Location;

/// The CRC-32 of `data`, as gzip and zlib's `crc32` compute it.
pub fn checksum(data: &[u8]) -> u32 {
    crc32fast::hash(data)
}
