//! Decoding.
//!
//! `one_shot` and `stream` walk the frames, and hand whole blocks to `block`. That decodes a block's
//! `literals`, reads its FSE `tables`, and then has `execute` turn its `sequences` into bytes.

mod bits;
mod block;
mod cpu;
mod execute;
mod fast;
mod fault;
mod frame;
pub(crate) mod fse;
pub(crate) mod huffman;
mod input;
mod literals;
mod one_shot;
#[cfg(feature = "std")]
mod reader;
mod repeats;
mod ring;
mod sequences;
mod stream;
mod tables;

pub use one_shot::{Decoder, decompress, decompressed_len};
#[cfg(feature = "std")]
pub use reader::Reader;
pub use stream::StreamDecoder;
