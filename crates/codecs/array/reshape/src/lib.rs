//! The Zarr `reshape` codec: the same elements, in C order, under another shape.
//!
//! ```
//! use zcodecs_core::ArrayToArrayCodec;
//! use zcodecs_reshape::{Length, ReshapeCodec};
//!
//! let codec = ReshapeCodec::new(vec![Length::Axes(vec![0, 1]), Length::Fixed(2), Length::Rest])?;
//! assert_eq!(codec.encoded_shape(&[3, 4, 10])?, [12, 2, 5]);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;

pub use codec::{Length, ReshapeCodec};
