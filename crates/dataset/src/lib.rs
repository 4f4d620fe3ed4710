//! Whole Zarr hierarchies: copying, choosing codecs and comparing, with the conventions of xarray and OME.
//!
//! The caller finds the files and brings the stores. To recode a dataset:
//! 1. Read each array and group as a [`Node`], and plan their copy as a [`Recoding`].
//! 2. [Copy](Step::copy) each array, and each file whose [`Role`] is that of a side file.
//! 3. Write the [documents](Recoding::documents), and update the [`Consolidated`] metadata of the groups above.
//!
//! [`diff`] compares two datasets. With a [`Cluster`](copy::Cluster), other processes do the work on whole arrays.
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
//! let documents = Recoding::new(&nodes, &Layout::default(), &registry)?.documents()?;
//! assert!(documents[0].0 == "zarr.json" && documents[0].1.contains(r#""version": "0.5""#));
//! # Ok::<(), Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
extern crate std;

mod auto;
mod bits;
pub mod chain;
mod consolidated;
mod conventions;
pub mod copy;
mod diff;
mod files;
mod guard;
mod layout;
mod node;
mod object;
mod options;
mod recode;
mod sample;
mod shape;
mod shard;
mod step;
mod stored;
mod survey;
pub mod task;
mod task_list;
mod tolerance;
mod writer;

use alloc::string::ToString;

use zcodecs_core::{Error, ErrorKind};

pub use consolidated::Consolidated;
pub use diff::{Bounds, Difference, Opener, diff};
pub use files::Role;
pub use layout::NewArray;
pub use node::{NODE_DOCUMENTS, Node, join, relative};
pub use options::{Layout, MaxError, Preference, Readers, Rule, Shards};
pub use recode::Recoding;
pub use sample::Sample;
pub use shape::Shape;
pub use step::Step;
pub use stored::StoredArray;
pub use writer::{Destination, Totals};

/// An error in what the user asked for.
fn usage(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Usage, cause.to_string())
}
