//! Streams: the interface that every compressor has, its adapters, and a choice of [`Format`] at run time.
//!
//! ```
//! use std::io::Write;
//! use zcodecs::stream::{AnyDecoder, Format, io};
//!
//! let mut writer = io::Writer::with_encoder(Vec::new(), "gzip".parse::<Format>()?.encoder(None)?);
//! writer.write_all(b"hello world")?;
//! let file = writer.finish()?;
//!
//! let reader = io::Reader::with_decoder(&file[..], AnyDecoder::new());
//! assert_eq!(std::io::read_to_string(reader)?, "hello world");
//! # Ok::<(), std::io::Error>(())
//! ```

mod any;
mod file;
mod format;

pub use any::AnyDecoder;
pub use file::FileDecoder;
pub use format::Format;
#[cfg(feature = "embedded-io")]
pub use zcodecs_stream::embedded;
#[cfg(feature = "std")]
pub use zcodecs_stream::io;
pub use zcodecs_stream::{
    Checks, Configure, Decode, Encode, Fault, Flush, Heap, Progress, Status, UseDictionary, Workspace,
    compress, decompress, decompress_into,
};
