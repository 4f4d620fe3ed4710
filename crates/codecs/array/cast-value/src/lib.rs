//! The Zarr `cast_value` codec, which converts numbers to another integer or floating-point type.
//!
//! ```
//! use zcodecs_cast_value::{CastValueCodec, OutOfRange};
//! use zcodecs_core::{ArrayBytes, ArrayToArrayCodec, ChunkSpec, DataType};
//!
//! let codec = CastValueCodec::new(DataType::UINT8)?
//!     .with_out_of_range(OutOfRange::Clamp)?
//!     .with_encode_pair(f64::NAN, 0)
//!     .with_decode_pair(0, f64::NAN);
//! let spec = ChunkSpec::new(&[3], DataType::FLOAT32, f32::NAN)?;
//! let chunk = ArrayBytes::from_slice(&[3], &[2.5f32, 300.0, f32::NAN])?;
//! assert_eq!(codec.encode(&chunk, &spec)?.to_vec::<u8>()?, [2, 255, 0]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod cast;
mod codec;
mod exact;

pub use codec::CastValueCodec;
pub use exact::OutOfRange;
