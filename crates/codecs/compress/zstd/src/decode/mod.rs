//! Decoding.
//!
//! `whole` and `stream` walk the frames, and hand whole blocks to `block`. That decodes a block's `literals`, reads
//! its FSE `tables`, and then has `execute` turn its `sequences` into bytes. Nothing here allocates but through a
//! workspace, and outside the fast loops nothing indexes, so that a microcontroller's build has no panic.

mod bits;
mod block;
mod copy;
mod cpu;
#[cfg(feature = "alloc")]
mod decoder;
mod execute;
mod fast;
mod flaw;
mod frame;
pub(crate) mod fse;
pub(crate) mod huffman;
mod input;
mod literals;
mod past;
mod repeats;
mod sequences;
mod stream;
mod tables;
mod whole;
mod window;

#[cfg(feature = "alloc")]
pub use decoder::{Decoder, decompress, decompressed_len};
#[cfg(feature = "alloc")]
pub(crate) use past::{Past, PastTables};
pub use stream::{StreamDecoder, stream_decoder_workspace_len};
pub use whole::{decompress_in, decompress_workspace_len};

/// These run one instruction at a time from little flash, so they get the careful loops alone.
const IS_MICROCONTROLLER: bool = cfg!(all(target_os = "none", target_pointer_width = "32"));
