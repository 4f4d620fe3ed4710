//! Whole Zarr hierarchies: groups, the conventions of xarray and OME, and copies.
//!
//! The caller finds the files and brings the stores. To recode a dataset:
//! 1. Read each array and group as a [`Node`], and plan their copy as a [`Recoding`].
//! 2. [Copy](Step::copy) each array, and each file whose [`Role`] is that of a side file.
//! 3. Write the [documents](Recoding::documents), and update the [`Consolidated`] metadata of the groups above.
//!
//! ```
//! use zcodecs_core::{Error, Registry, json::Strictness};
//! use zcodecs_dataset::{Layout, Node, Recoding};
//!
//! let fetch = |name: &str| {
//!     Ok::<_, Error>(match name {
//!         ".zgroup" => Some(br#"{"zarr_format": 2}"#.into()),
//!         ".zattrs" => Some(br#"{"well": {"images": [], "version": "0.4"}}"#.into()),
//!         _ => None,
//!     })
//! };
//! let registry = Registry::new();
//! let nodes = Vec::from_iter(Node::read("", fetch, &registry, Strictness::Tolerant)?);
//! let documents = Recoding::new(&nodes, &Layout::default(), &registry)?.documents(&registry)?;
//! assert!(documents[0].0 == "zarr.json" && documents[0].1.contains(r#""version": "0.5""#));
//! # Ok::<(), Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
extern crate std;

pub mod chain;
mod consolidated;
mod conventions;
pub mod copy;
mod files;
mod guard;
mod layout;
mod node;
mod object;
mod recode;
mod shard;
mod stored;
mod writer;

pub use consolidated::Consolidated;
pub use files::Role;
pub use layout::{Layout, NewArray};
pub use node::{NODE_DOCUMENTS, Node, join, relative};
pub use recode::{Recoding, Step};
pub use shard::sharding;
pub use stored::StoredArray;
pub use writer::{Destination, Totals};
