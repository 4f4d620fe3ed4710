//! The Zarr codec `n5_default`, for the blocks of N5 in its default mode.
//!
//! ```
//! use zcodecs_core::{ArrayToBytesCodec, ChunkSpec, DataType};
//! use zcodecs_n5::N5Codec;
//!
//! // A block of two elements, at the edge of an array whose chunks have three.
//! let block = [0, 0, 0, 1, 0, 0, 0, 2, 0, 7, 1, 0];
//! let chunk = N5Codec::new(1, None)?.decode(&block, &ChunkSpec::new(&[3], DataType::UINT16, 9u16)?)?;
//! assert_eq!(chunk.to_vec::<u16>()?, [7, 256, 9]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
//!
//! # The format
//!
//! The registry of Zarr extensions specifies it, in `codecs/n5_default`. A block starts with big-endian numbers: the mode
//! and the number of axes in 2 bytes each, and each axis' length in 4. The elements follow, big-endian and in Fortran
//! order, and perhaps compressed. A block at the array's edge may be cut there or padded. We write it padded.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod block;
mod codec;

pub use codec::N5Codec;
