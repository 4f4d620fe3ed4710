//! The Zarr `conditional` codec: bytes-to-bytes codecs that each chunk may apply or skip.
//!
//! A chunk starts with a mask, least significant bit first, in which bit `i` says whether codec `i` was applied.
//!
//! ```
//! use zcodecs_conditional::ConditionalCodec;
//! use zcodecs_core::BytesToBytesCodec;
//! use zcodecs_crc32c::Crc32cCodec;
//!
//! let codec = ConditionalCodec::new(vec![Box::new(Crc32cCodec::new())]);
//! assert_eq!(codec.encode(b"")?, [1, 0, 0, 0, 0]);
//! assert_eq!(codec.with_decision(|_, _| false).encode(b"as it is")?, b"\0as it is");
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod run;

pub use codec::ConditionalCodec;
