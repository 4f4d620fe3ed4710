//! One streaming interface for every compressor, without `std` or an allocator, and the errors of zcodecs.
//!
//! An [`Encode`] or a [`Decode`] takes an input and an output slice of any lengths, and returns its [`Progress`].
//! Its memory is a [`Workspace`]: the [`Heap`], or a slice of the caller's. It fails with a [`Fault`], which is
//! `Copy` and which `?` turns into an `Error`.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(any(feature = "std", feature = "embedded-io"))]
mod adapter;
#[cfg(feature = "alloc")]
mod coder;
mod decode;
#[cfg(feature = "embedded-io")]
pub mod embedded;
mod encode;
#[cfg(feature = "alloc")]
mod error;
mod fault;
mod hints;
#[cfg(feature = "std")]
pub mod io;
#[cfg(feature = "alloc")]
pub mod memory;
mod progress;
#[cfg(feature = "alloc")]
mod whole;
mod workspace;

pub use decode::{Checks, Decode, Tally};
pub use encode::{Configure, Encode, Flush, UseDictionary};
#[cfg(feature = "alloc")]
pub use error::{Error, Result};
pub use fault::{Cause, ErrorKind, Fault};
pub use hints::Hints;
pub use progress::{Progress, Status};
#[cfg(feature = "alloc")]
pub use whole::{compress, decompress, decompress_into};
pub use workspace::{Heap, WORKSPACE_SLACK, Workspace, take, take_slice};
