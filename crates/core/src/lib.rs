//! The codec traits, codec chains, data types and errors of zcodecs.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod error;
pub mod memory;

pub use error::{Error, ErrorKind, Result};
