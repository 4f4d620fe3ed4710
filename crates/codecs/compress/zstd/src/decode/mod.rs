//! Decoding.

mod bits;
mod block;
mod cpu;
mod execute;
mod fault;
mod frame;
pub(crate) mod fse;
mod huffman;
mod input;
mod literals;
mod one_shot;
mod sequences;
pub(crate) mod weights;

pub use one_shot::{Decoder, decompress, decompressed_len};
