//! CRC-32 and the Zarr `numcodecs.crc32` codec.
//!
//! ```
//! assert_eq!(zcodecs_crc32::checksum(b"123456789"), 0xcbf4_3926);
//! assert_eq!(zcodecs_crc32::update(zcodecs_crc32::checksum(b"1234"), b"56789"), 0xcbf4_3926);
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "codec")]
mod codec;

#[cfg(feature = "codec")]
pub use codec::Crc32Codec;
#[cfg(feature = "codec")]
pub use zcodecs_core::codec::Location;

/// The CRC-32 of `data`, as gzip and zlib's `crc32` compute it.
pub fn checksum(data: &[u8]) -> u32 {
    update(0, data)
}

/// The CRC-32 of the bytes whose checksum is `crc`, followed by `data`.
pub fn update(crc: u32, data: &[u8]) -> u32 {
    // The tables of crc32fast would add 16 KiB to a download or to flash.
    #[cfg(any(target_arch = "wasm32", target_os = "none"))]
    return !zcodecs_kernels::crc::update_crc32(!crc, data);
    #[cfg(not(any(target_arch = "wasm32", target_os = "none")))]
    {
        let mut hasher = crc32fast::Hasher::new_with_initial(crc);
        hasher.update(data);
        hasher.finalize()
    }
}
