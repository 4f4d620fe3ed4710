//! The LZ4 frame format, which `.lz4` files hold: blocks between a header and an end mark, with checksums.
//!
//! ```
//! use zcodecs_lz4::{Mode, frame};
//!
//! let data = b"zarr ".repeat(100);
//! let encoded = frame::compress(&data, frame::Settings::new(Mode::High(9)).with_linked_blocks(true))?;
//! assert!(encoded.len() < 40);
//! assert_eq!(frame::decompress(&encoded, 1 << 20)?, data);
//! # Ok::<(), zcodecs_lz4::Error>(())
//! ```

mod decode;
mod dictionary;
mod encode;
mod header;
mod machine;
mod settings;
mod stream;
mod xxh32;

#[cfg(feature = "alloc")]
pub use decode::{Decoder, decompress};
pub use decode::{decompress_in, decompress_workspace_len};
pub use dictionary::Dictionary;
#[cfg(feature = "alloc")]
pub use encode::{Encoder, compress};
pub use encode::{
    StreamEncoder, compress_in, compress_workspace_len, max_compressed_len, stream_encoder_workspace_len,
};
pub use header::skippable_header;
pub use settings::{BlockSize, Settings};
pub use stream::{StreamDecoder, stream_decoder_workspace_len};

/// Decompresses what it reads from `R`.
#[cfg(feature = "std")]
pub type Reader<R> = zcodecs_stream::io::Reader<R, StreamDecoder>;
/// Compresses what is written to it into `W`.
#[cfg(feature = "std")]
pub type Writer<W> = zcodecs_stream::io::Writer<W, StreamEncoder>;

const NAME: &str = "lz4-frame";

/// How far back a match may reach.
const WINDOW: usize = 64 << 10;
