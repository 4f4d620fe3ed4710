//! The Zarr `scale_offset` codec: `(value - offset) * scale`, in the array's own arithmetic.
//!
//! ```
//! use zcodecs_core::{ArrayBytes, ArrayToArrayCodec, ChunkSpec, DataType};
//! use zcodecs_scale_offset::ScaleOffsetCodec;
//!
//! let spec = ChunkSpec::new(&[2], DataType::FLOAT32, f32::NAN)?;
//! let chunk = ArrayBytes::from_slice(&[2], &[273.5f32, 300.0])?;
//! assert_eq!(ScaleOffsetCodec::new(10, 273).encode(&chunk, &spec)?.to_vec::<f32>()?, [5.0, 270.0]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod transform;

pub use codec::ScaleOffsetCodec;
