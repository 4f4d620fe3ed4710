//! numcodecs' filters on NumPy types: `delta`, `fixedscaleoffset`, `quantize`, `astype` and `categorize`.
//!
//! They give numcodecs' results bit for bit, but refuse to encode a value that it would wrap or lose.
//! `docs/codecs/numcodecs-filters.md` in the repository describes each.
//!
//! ```
//! use zcodecs_core::{ArrayBytes, ArrayToArrayCodec, ChunkSpec, DataType};
//! use zcodecs_numcodecs_filters::NumcodecsFilterCodec;
//!
//! let delta = NumcodecsFilterCodec::delta(DataType::INT32, DataType::INT8)?;
//! let spec = ChunkSpec::new(&[3], DataType::INT32, 0)?;
//! let chunk = ArrayBytes::from_slice(&[3], &[100, 200, 199])?;
//! assert_eq!(delta.encode(&chunk, &spec)?.to_vec::<i8>()?, [100, 100, -1]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod categorize;
mod codec;
mod delta;
mod range;
mod scaling;
mod time;
mod types;

pub use categorize::CategorizeCodec;
pub use codec::NumcodecsFilterCodec;
