//! Zarr v2 and v3 metadata as a codec chain, a chunk grid and chunk keys. The caller brings the bytes.
//!
//! ```
//! use zcodecs_core::{Registry, json::Strictness};
//! use zcodecs_metadata::ArrayMetadata;
//!
//! let zarray = br#"{"zarr_format": 2, "shape": [10, 10], "chunks": [4, 5], "dtype": ">i2", "order": "C",
//!     "fill_value": 7, "filters": null, "compressor": null}"#;
//! let array = ArrayMetadata::from_json(zarray, &Registry::new(), Strictness::Strict)?;
//! assert_eq!(array.grid().counts(), [3, 2]);
//! assert_eq!(array.chunk_key(&[2, 1]), "2.1");
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod array;
mod attributes;
mod document;
mod edges;
mod format;
mod grid;
mod group;
mod keys;
mod node;
mod v2;
mod v3;

pub use array::ArrayMetadata;
pub use attributes::Attributes;
pub use edges::Edges;
pub use format::ZarrFormat;
pub use grid::{ChunkGrid, ChunkPart};
pub use group::GroupMetadata;
pub use keys::ChunkKeyEncoding;
pub use node::NodeMetadata;
