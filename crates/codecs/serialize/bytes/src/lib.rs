//! The Zarr `bytes` codec: fixed-size elements side by side, in either byte order.
//!
//! ```
//! use zcodecs_bytes::BytesCodec;
//! use zcodecs_core::{ArrayBytes, ArrayToBytesCodec, ChunkSpec, DataType};
//!
//! let spec = ChunkSpec::new(&[2], DataType::UINT16, 0u16)?;
//! let chunk = ArrayBytes::from_slice(&[2], &[0x0102u16, 0x0304])?;
//! assert_eq!(BytesCodec::big().encode(&chunk, &spec)?, [1, 2, 3, 4]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bound;
mod codec;
mod conversion;

pub use codec::BytesCodec;
