//! The LZ4 block format: a decoder, a fast encoder and a high-compression (HC) encoder.
//!
//! A block does not state its decoded length, and it is not the frame that `.lz4` files hold.
//! [`Lz4Codec`] is the Zarr codec, which puts the length in front.
//!
//! ```
//! use zcodecs_lz4::{Mode, compress, decompress};
//!
//! let data = b"zarr ".repeat(100);
//! for mode in [Mode::Fast(1), Mode::High(9)] {
//!     let block = compress(&data, mode)?;
//!     assert!(block.len() < 20);
//!     assert_eq!(decompress(&block, 1 << 20)?, data);
//! }
//! # Ok::<(), zcodecs_lz4::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod decode;
mod encode;

pub use codec::Lz4Codec;
pub use decode::{Decoder, decompress};
pub use encode::{Encoder, Mode, compress, max_compressed_len};
pub use zcodecs_core::{Error, ErrorKind, Result};

const NAME: &str = "lz4";

/// A token's half with this value is continued in further bytes.
const CONTINUED: usize = 15;
