//! Zstandard and the Zarr codec `zstd`, in safe Rust that needs no `std`.
//!
//! ```
//! let data = b"to be or not to be, ".repeat(50);
//! let frame = zcodecs_zstd::compress(&data, 3)?;
//! assert!(frame.len() < 50);
//! assert_eq!(zcodecs_zstd::decompress(&frame, 1 << 20)?, data);
//! # Ok::<(), zcodecs_zstd::Error>(())
//! ```
//!
//! | For | Compress with | Decompress with |
//! | --- | --- | --- |
//! | One buffer | [`compress`] | [`decompress`] |
//! | Many buffers, with no allocation once warm | [`Encoder`] | [`Decoder`] |
//! | A stream, without `std` | [`StreamEncoder`] | [`StreamDecoder`] |
//! | A stream, through `std::io` | `Writer` | `Reader` |
//! | Zarr chunks | [`ZstdCodec`] | [`ZstdCodec`] |
//!
//! [`Settings`] has the level, the checksum, the window and long-distance matching. Level 0 means 1 there,
//! but 3 in [`ZstdCodec`], as in Zarr metadata. A [`Dictionary`] serves the reusable and the streaming types.
//!
//! The decoders read all that the format allows: several frames, skippable frames, and frames with or without a
//! size or a checksum. No input makes them panic, or allocate for a size that its blocks could not hold.
//!
//! | Feature, on by default | Adds |
//! | --- | --- |
//! | `std` | `Reader` and `Writer` |
//! | `json` | Reading and writing the codec's metadata |
//! | `strong` | Levels 5 to 22, which otherwise compress as level 4 does |
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod codec;
mod decode;
mod dictionary;
mod encode;
mod format;

pub use codec::ZstdCodec;
#[cfg(feature = "std")]
pub use decode::Reader;
pub use decode::{Decoder, StreamDecoder, decompress, decompressed_len};
pub use dictionary::Dictionary;
pub use encode::*;
pub use zcodecs_core::{Error, ErrorKind, Result};
