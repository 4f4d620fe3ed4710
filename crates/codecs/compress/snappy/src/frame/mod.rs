//! Snappy's framing format, which `.sz` files hold: chunks of up to 64 KiB, each with a CRC-32C.
//!
//! Nothing marks the end, so a stream that is cut between two chunks passes for whole, and so does an empty one.
//!
//! ```
//! use zcodecs_snappy::frame;
//!
//! let data = b"zarr ".repeat(100);
//! let encoded = frame::compress(&data)?;
//! assert!(encoded.len() < 60);
//! assert_eq!(frame::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_snappy::Error>(())
//! ```

mod chunk;
mod decode;
mod encode;
mod stream;

#[cfg(feature = "alloc")]
pub use decode::{Decoder, decompress};
pub use decode::{decompress_in, decompress_workspace_len};
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{StreamEncoder, compress_in, max_compressed_len, stream_encoder_workspace_len};
pub use stream::{StreamDecoder, stream_decoder_workspace_len};

pub use crate::compress_workspace_len;

/// Decompresses what it reads from `R`.
#[cfg(feature = "std")]
pub type Reader<R> = zcodecs_stream::io::Reader<R, StreamDecoder>;
/// Compresses what is written to it into `W`. The format has no settings, so those of `Writer::new` are `()`.
#[cfg(feature = "std")]
pub type Writer<W> = zcodecs_stream::io::Writer<W, StreamEncoder>;

const NAME: &str = "snappy-frame";
