//! Adler-32 and the Zarr `numcodecs.adler32` codec.
//!
//! ```
//! assert_eq!(zcodecs_adler32::checksum(b"Wikipedia"), 0x11e6_0398);
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "codec")]
mod codec;
mod sum;

#[cfg(feature = "codec")]
pub use codec::Adler32Codec;
pub use sum::{checksum, update};
#[cfg(feature = "codec")]
pub use zcodecs_core::codec::Location;
