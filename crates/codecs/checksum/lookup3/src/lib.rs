//! Bob Jenkins's lookup3 hash, and the Zarr `numcodecs.jenkins_lookup3` codec.
//!
//! ```
//! assert_eq!(zcodecs_lookup3::checksum(b"Four score and seven years ago", 0), 0x1777_0551);
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "codec")]
extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod sum;

#[cfg(feature = "codec")]
pub use codec::Lookup3Codec;
pub use sum::checksum;
