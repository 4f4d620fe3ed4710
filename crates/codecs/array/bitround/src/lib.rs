//! The Zarr `bitround` codec, which rounds numbers to their leading bits so that they compress better.
//!
//! ```
//! use zcodecs_bitround::BitroundCodec;
//! use zcodecs_core::{ArrayBytes, ArrayToArrayCodec, ChunkSpec, DataType};
//!
//! let spec = ChunkSpec::new(&[3], DataType::FLOAT32, 0f32)?;
//! let chunk = ArrayBytes::from_slice(&[3], &[1.1f32, 1.375, 1000.0])?;
//! assert_eq!(BitroundCodec::new(2)?.encode(&chunk, &spec)?.to_vec::<f32>()?, [1.0, 1.5, 1024.0]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod round;

pub use codec::BitroundCodec;
