//! The Zarr `packbits` codec, and numcodecs' filter of the same name. They differ in their order of bits.
//!
//! ```
//! use zcodecs_core::{ArrayBytes, ArrayToArrayCodec, ArrayToBytesCodec, ChunkSpec, DataType};
//! use zcodecs_packbits::{NumcodecsPackbitsCodec, PackbitsCodec};
//!
//! let spec = ChunkSpec::new(&[3], DataType::Bool, false)?;
//! let chunk = ArrayBytes::from_slice(&[3], &[true, true, false])?;
//! assert_eq!(PackbitsCodec::new().encode(&chunk, &spec)?, [0b0000_0011]);
//! assert_eq!(NumcodecsPackbitsCodec::new().encode(&chunk, &spec)?.to_vec::<u8>()?, [5, 0b1100_0000]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod bools;
mod bound;
mod codec;
mod numcodecs;

pub use bound::PaddingEncoding;
pub use codec::PackbitsCodec;
pub use numcodecs::NumcodecsPackbitsCodec;
