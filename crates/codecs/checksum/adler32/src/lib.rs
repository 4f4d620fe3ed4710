//! Adler-32 and the Zarr `numcodecs.adler32` codec.
//!
//! ```
//! assert_eq!(zcodecs_adler32::checksum(b"Wikipedia"), 0x11e6_0398);
//! ```
#![no_std]
#![forbid(unsafe_code)]

mod codec;
mod sum;

pub use codec::Adler32Codec;
pub use sum::checksum;
pub use zcodecs_core::codec::Location;
