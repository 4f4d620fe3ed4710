//! Deflate (RFC 1951), bare or wrapped as zlib (RFC 1950) or gzip (RFC 1952), and the Zarr codecs for them.
//!
//! ```
//! use zcodecs_deflate::{Format, compress, decompress};
//!
//! let data = b"to be or not to be, ".repeat(50);
//! let encoded = compress(&data, Format::Gzip, 6)?;
//! assert!(encoded.len() < 100);
//! assert_eq!(decompress(&encoded, Format::Gzip, 1 << 20)?, data);
//! # Ok::<(), zcodecs_deflate::Error>(())
//! ```
//!
//! Streams are gzip unless another format is named:
//!
//! ```
//! use std::io::Write;
//! use zcodecs_deflate::{Reader, Writer};
//!
//! let mut writer = Writer::new(Vec::new(), 6)?;
//! writer.write_all(b"hello world")?;
//! let file = writer.finish()?;
//! assert_eq!(std::io::read_to_string(Reader::new(&file[..]))?, "hello world");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! `Encoder` and `Decoder` write into the caller's buffer, and keep their tables between calls. [`StreamEncoder`]
//! and [`StreamDecoder`] take pieces. With `new_in`, those need no allocator, nor do [`compress_in`] and
//! [`decompress_in`].
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[cfg(feature = "codec")]
mod codec;
mod decode;
mod dictionary;
mod encode;
mod format;
mod gzip_header;
#[cfg(feature = "codec")]
mod raw_codec;

#[cfg(feature = "codec")]
pub use codec::{GzipCodec, ZlibCodec};
#[cfg(feature = "alloc")]
pub use decode::{Decoder, decompress};
pub use decode::{StreamDecoder, decompress_in, decompress_workspace_len, stream_decoder_workspace_len};
pub use dictionary::Dictionary;
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{
    Settings, StreamEncoder, compress_in, compress_workspace_len, max_compressed_len,
    stream_encoder_workspace_len,
};
pub use format::Format;
pub use gzip_header::GzipHeader;
#[cfg(feature = "codec")]
pub use raw_codec::RawDeflateCodec;
pub use zcodecs_stream::{Decode, Encode, ErrorKind, Fault, Flush, Progress, Status, UseDictionary};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};

/// Decompresses what another reader gives: gzip by `new`, and any format by `with_decoder`.
#[cfg(feature = "std")]
pub type Reader<R> = zcodecs_stream::io::Reader<R, StreamDecoder>;
/// Compresses what is written to it into another writer. Call `finish` at the end.
#[cfg(feature = "std")]
pub type Writer<W> = zcodecs_stream::io::Writer<W, StreamEncoder>;

/// Copies as much as both have, and returns how much that is.
#[inline(always)]
fn copy_prefix(target: &mut [u8], source: &[u8]) -> usize {
    let len = target.len().min(source.len());
    if let (Some(target), Some(source)) = (target.get_mut(..len), source.get(..len)) {
        target.copy_from_slice(source);
    }
    len
}
