//! numcodecs' `json2` and `msgpack2`, for arrays of objects, and its `base64`.
//!
//! An element is the JSON text or the MessagePack bytes of one object, in the data type `zcodecs.json` or
//! `zcodecs.msgpack`. The codecs find where each starts and ends, and never change one.
//!
//! ```
//! use zcodecs_core::{ArrayBytes, ArrayToBytesCodec, ChunkSpec};
//! use zcodecs_objects::{ObjectCodec, Syntax};
//!
//! let objects = ArrayBytes::from_elements(&[2], Syntax::Json.data_type(), &[r#"{"a":1}"#, "NaN"])?;
//! let spec = ChunkSpec::new(&[2], Syntax::Json.data_type(), "null")?;
//! assert_eq!(ObjectCodec::new(Syntax::Json).encode(&objects, &spec)?, br#"[{"a":1},NaN,"|O",[2]]"#);
//! # Ok::<(), zcodecs_core::Error>(())
//! ```
//!
//! # The format
//!
//! A chunk is one list: the entries along its first axis, then NumPy's name for its type, and then its shape. Each further
//! axis is one more level of lists. The JSON is Python's, which also has `NaN`, `Infinity` and `-Infinity`.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod base64_codec;
mod chunk;
mod codec;
mod json;
mod lists;
mod msgpack;
mod syntax;

pub use base64_codec::Base64Codec;
pub use codec::ObjectCodec;
pub use syntax::Syntax;
