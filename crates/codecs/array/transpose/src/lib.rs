//! The Zarr `transpose` codec. In a chain it only reorders strides, and the next stage's copy is tiled.
//!
//! ```
//! use zcodecs_core::{ArrayBytes, ArrayToArrayCodec, ChunkSpec, DataType};
//! use zcodecs_transpose::TransposeCodec;
//!
//! let spec = ChunkSpec::new(&[2, 3], DataType::UINT8, 0u8)?;
//! let chunk = ArrayBytes::from_slice(&[2, 3], &[1u8, 2, 3, 4, 5, 6])?;
//! let encoded = TransposeCodec::new(&[1, 0])?.encode(&chunk, &spec)?;
//! assert_eq!(encoded.to_vec::<u8>()?, [1, 4, 2, 5, 3, 6]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;

pub use codec::TransposeCodec;
