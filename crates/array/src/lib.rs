//! Selections of Zarr arrays as keys and byte ranges, with no I/O and without `std`.
//!
//! A [`Job`] hands out the [`Chunk`]s that a selection touches. A [`ChunkRead`] says which bytes one needs, and you fetch
//! them by any means. With `std`, an `Array` does that over a `Store`, on threads or in async code.
//!
//! ```
//! # use zcodecs_core::{Registry, json::Strictness};
//! use zcodecs_array::{Job, Reply};
//! use zcodecs_core::{ArrayBytes, DataType, Scratch};
//! # let zarray = br#"{"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "|u1", "order": "C",
//! #     "fill_value": 7, "filters": null, "compressor": null}"#;
//! # let metadata = zcodecs_metadata::ArrayMetadata::from_json(zarray, &Registry::new(), Strictness::Strict)?;
//! # let fetch = |key: &str, range: &zcodecs_core::ByteRange| {
//! #     let span = range.within(2);
//! #     (key == "0").then(|| [1, 2][span.start as usize..span.end as usize].to_vec())
//! # };
//!
//! let (mut values, mut scratch) = (ArrayBytes::zeroed(&[2], DataType::UINT8)?, Scratch::new());
//! let mut job = Job::new(&metadata, [1..3].into())?;
//! while let Some(mut read) = job.next_read()? {
//!     while !read.is_done() {
//!         for range in read.needs(&mut scratch)? {
//!             read.supply(&range, fetch(read.chunk().key(), &range).map(Reply::new))?;
//!         }
//!         read.decode_into(&mut values.view_mut(), &mut scratch)?;
//!     }
//!     job.finish_read(&read);
//! }
//! assert_eq!(values.to_vec::<u8>()?, [2, 7]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "std")]
mod array;
#[cfg(feature = "async")]
pub mod asynchronous;
#[cfg(feature = "std")]
pub mod blocking;
mod chunk;
mod chunk_read;
#[cfg(feature = "std")]
mod control;
#[cfg(feature = "std")]
mod folder;
mod index_cache;
mod job;
mod reply;
mod touched;

#[cfg(feature = "std")]
pub use array::Array;
#[cfg(feature = "async")]
pub use asynchronous::AsyncStore;
#[cfg(feature = "std")]
pub use blocking::Store;
pub use chunk::Chunk;
pub use chunk_read::{ChunkRead, ReadOptions};
#[cfg(feature = "std")]
pub use control::{Control, Progress};
#[cfg(feature = "std")]
pub use folder::{Folder, rename};
pub use index_cache::{IndexCache, ShardIndex};
pub use job::{DEFAULT_MEMORY, Job};
pub use reply::Reply;
pub use touched::ChainOf;
pub use zcodecs_core::codec::Coalescing;
