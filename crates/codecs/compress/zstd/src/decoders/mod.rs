//! The decoders that callers keep. They give `decode` its memory, its dictionary and its input.

#[cfg(feature = "alloc")]
mod slices;
mod stream;
mod window;

#[cfg(feature = "alloc")]
pub use slices::{Decoder, decompress, decompressed_len};
pub use stream::{StreamDecoder, stream_decoder_workspace_len};
