//! Decoding.

mod bits;
mod block;
mod cpu;
mod execute;
mod fault;
mod frame;
pub(crate) mod fse;
pub(crate) mod huffman;
mod input;
mod literals;
mod one_shot;
mod repeats;
mod sequences;
mod tables;

pub use one_shot::{Decoder, decompress, decompressed_len};
