//! Zstandard.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod decode;
mod dictionary;
mod encode;
mod format;

pub use decode::{Decoder, decompress, decompressed_len};
pub use dictionary::Dictionary;
#[allow(unused_imports)]
pub use encode::*;
pub use zcodecs_core::{Error, ErrorKind, Result};
