//! LZ4 blocks and frames: a decoder, a fast encoder and a high-compression (HC) encoder.
//!
//! A block does not state its decoded length, and is not what `.lz4` files hold: that is a [`frame`].
//! `Lz4Codec` is the Zarr codec, which puts the length in front of a block.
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

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;
pub mod frame;
#[cfg(feature = "codec")]
mod imagecodecs;

#[cfg(feature = "codec")]
pub use codec::Lz4Codec;
#[cfg(feature = "alloc")]
pub use decode::{Decoder, decompress};
pub use decode::{decompress_in, decompress_workspace_len};
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{Mode, compress_in, compress_workspace_len, max_compressed_len};
#[cfg(feature = "codec")]
pub use imagecodecs::{Lz4BlockCodec, Lz4FrameCodec};
pub use zcodecs_stream::{Decode, Encode, ErrorKind, Fault, Flush, Hints, Progress, Status};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};

const NAME: &str = "lz4";

/// A token's half with this value is continued in further bytes.
const CONTINUED: usize = 15;
