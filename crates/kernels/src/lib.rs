//! Building blocks that several zcodecs formats share. Internal: this crate has no stable API.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod bits;
pub mod copy;
pub mod crc;
pub mod elements;
pub mod greedy;
pub mod huffman;
pub mod matching;
pub mod numbers;
pub mod output;
pub mod vectors;
