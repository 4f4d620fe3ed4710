//! The codec traits, codec chains, data types and errors of zcodecs. It knows no codec by name.
//!
//! Work goes in three steps:
//! 1. **Configure** a [`CodecChain`], from typed constructors or from JSON through a `Registry`.
//! 2. **Bind** it to a [`ChunkSpec`]. All validation happens here, and the [`BoundChain`] is immutable.
//! 3. **Run** it with a [`Scratch`] that you keep, one for each thread.
//!
//! Decoded elements are little-endian on every CPU.
//!
//! ```
//! use zcodecs_core::{ArrayBytes, DataType};
//!
//! let chunk = ArrayBytes::from_slice(&[2, 3], &[1u16, 2, 3, 4, 5, 6])?;
//! assert_eq!(chunk.data_type(), &DataType::UINT16);
//!
//! let mut column = ArrayBytes::zeroed(&[2, 1], DataType::UINT16)?;
//! column.view_mut().copy_from(&chunk.view().window(&[0..2, 1..2])?)?;
//! assert_eq!(column.to_vec::<u16>()?, [2, 5]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod array;
mod chain;
pub mod codec;
mod data_type;
#[cfg(feature = "json")]
pub mod json;
mod limits;
mod linked;
mod located_checksum;
mod options;
mod scratch;
mod selection;
mod shape;
mod size;
mod spec;

pub use array::{ArrayBytes, ArrayView, ArrayViewMut, Target, Tile, Tiling};
pub use chain::{BoundChain, CodecChain, EncodedChunk, PartialRead};
pub use codec::{
    ArrayToArrayCodec, ArrayToBytesCodec, ByteRange, BytesToBytesCodec, Codec, DecodeOnly, EncodeOnly,
    NamedCodec, Size,
};
pub use data_type::{
    CustomType, DataType, Element, Endian, Field, FillValue, FloatType, IntType, NdArrayType, Number,
    NumpyType, Rounding, TimeScale, TimeUnit,
};
#[cfg(feature = "json")]
pub use json::Registry;
pub use limits::Limits;
pub use options::CodecOptions;
pub use scratch::Scratch;
pub use selection::{Cell, Indices, Part, Selection, Split};
pub use shape::MAX_RANK;
pub use spec::ChunkSpec;
pub use zcodecs_stream::{Error, ErrorKind, Result, memory};
