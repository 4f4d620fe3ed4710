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
//! | One buffer, with no allocator | [`compress_in`] | [`decompress_in`] |
//! | A stream between slices, with or without an allocator | [`StreamEncoder`] | [`StreamDecoder`] |
//! | A stream, through `std::io` | [`Writer`] | [`Reader`] |
//! | A file with random access | [`seekable::Writer`] | [`seekable::Reader`], [`seekable::SeekTable`] |
//! | Zarr chunks | [`ZstdCodec`] | [`ZstdCodec`] |
//!
//! [`Settings`] has the level, the checksum, the window and long-distance matching. Level 0 means 1 there,
//! but 3 in [`ZstdCodec`], as in Zarr metadata. A [`Dictionary`], which this crate can train, suits short messages.
//!
//! The decoders read all that the format allows: several frames, skippable frames, and frames with or without a
//! size or a checksum. No input makes them panic, or allocate for a size that its blocks could not hold.
//!
//! | Feature, on by default | Adds |
//! | --- | --- |
//! | `alloc` | All that uses the heap, with dictionaries and long-distance matching |
//! | `std` | The readers and writers |
//! | `codec` | The Zarr codec |
//! | `json` | Reading and writing the codec's metadata |
//! | `strong` | Levels 5 to 22, which otherwise compress as level 4 does |
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod decoders;
#[cfg(feature = "alloc")]
mod dictionary;
mod encode;
mod format;
#[cfg(feature = "alloc")]
pub mod seekable;
#[cfg(feature = "alloc")]
mod train;
mod xxh64;

#[cfg(feature = "codec")]
pub use codec::ZstdCodec;
pub use decode::*;
pub use decoders::*;
#[cfg(feature = "alloc")]
pub use dictionary::Dictionary;
pub use encode::*;
#[cfg(feature = "alloc")]
use zcodecs_stream::memory;
pub use zcodecs_stream::{Decode, Encode, ErrorKind, Fault, Flush, Hints, Progress, Status};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};

/// Decompresses what another reader gives, up to its end. A stream that is empty or cut short is an error.
///
/// ```
/// let frame = zcodecs_zstd::compress(b"hello world", 1)?;
/// assert_eq!(std::io::read_to_string(zcodecs_zstd::Reader::new(&frame[..]))?, "hello world");
/// # Ok::<(), std::io::Error>(())
/// ```
#[cfg(feature = "std")]
pub type Reader<R> = zcodecs_stream::io::Reader<R, StreamDecoder>;

/// Compresses what is written to it into another writer. The frame is whole only after `finish`.
///
/// ```
/// use std::io::Write;
///
/// let mut writer = zcodecs_zstd::Writer::new(Vec::new(), 3)?;
/// writer.write_all(b"hello world")?;
/// assert_eq!(zcodecs_zstd::decompress(&writer.finish()?, 100)?, b"hello world");
/// # Ok::<(), std::io::Error>(())
/// ```
#[cfg(feature = "std")]
pub type Writer<W> = zcodecs_stream::io::Writer<W, StreamEncoder>;
