//! LZF, which is h5py's own filter, and the Zarr codec `imagecodecs_lzf`.
//!
//! ```
//! let data = b"zarr ".repeat(100);
//! let encoded = zcodecs_lzf::compress(&data)?;
//! assert!(encoded.len() < 30);
//! assert_eq!(zcodecs_lzf::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_lzf::Error>(())
//! ```
//!
//! # The format
//!
//! The format is Marc Lehmann's, and liblzf defines it. A stream has no header and no end mark. Each element starts
//! with a control byte, whose top three bits are a code.
//!
//! | Code | Then come | Meaning |
//! | --- | --- | --- |
//! | 0 | 1 to 32 bytes | Literals. The low five bits are their number less 1 |
//! | 1 to 6 | One byte | A match of the code plus 2 bytes |
//! | 7 | Two bytes | A match of the first of them plus 9 bytes |
//!
//! A match's distance, less 1, has 13 bits: the control byte's low five, and then the element's last byte.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod encode;

#[cfg(feature = "codec")]
pub use codec::LzfCodec;
#[cfg(feature = "alloc")]
pub use decode::decompress;
pub use decode::{decompress_in, decompress_workspace_len};
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{compress_in, compress_workspace_len, max_compressed_len};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};
pub use zcodecs_stream::{ErrorKind, Fault};

const NAME: &str = "lzf";

const MAX_LITERALS: usize = 32;
/// A match is this much longer than its code says.
const LEN_BIAS: usize = 2;
/// With this code, a further byte adds to the length.
const CONTINUED: usize = 7;
const MAX_MATCH: usize = CONTINUED + 255 + LEN_BIAS;
