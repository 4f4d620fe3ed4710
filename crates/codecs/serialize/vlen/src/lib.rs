//! The Zarr codecs for variable-length elements: `vlen-bytes`, `vlen-utf8`, `vlen-ndarray` and numcodecs'
//! `vlen-array`.
//!
//! All share one format: the number of elements, then the length and the bytes of each in C order. Counts
//! and lengths are little-endian `u32`s.
//!
//! ```
//! use zcodecs_core::{ArrayBytes, ArrayToBytesCodec, ChunkSpec, DataType};
//! use zcodecs_vlen::VlenCodec;
//!
//! let spec = ChunkSpec::new(&[2], DataType::String, "")?;
//! let chunk = ArrayBytes::from_elements(&[2], DataType::String, &["hi", ""])?;
//! assert_eq!(VlenCodec::utf8().encode(&chunk, &spec)?, b"\x02\0\0\0\x02\0\0\0hi\0\0\0\0");
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bound;
mod codec;

pub use codec::VlenCodec;
