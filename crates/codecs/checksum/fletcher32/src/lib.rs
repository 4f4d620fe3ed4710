//! Fletcher-32 as HDF5 computes it, and the Zarr `numcodecs.fletcher32` codec.
//!
//! ```
//! assert_eq!(zcodecs_fletcher32::checksum(b"abcde"), 0x4ff0_29c7);
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "codec")]
mod codec;
mod sum;

#[cfg(feature = "codec")]
pub use codec::Fletcher32Codec;
pub use sum::checksum;
