//! Building blocks that several zcodecs formats share. Internal: this crate has no stable API.
//!
//! ```
//! // A match of 5 bytes from 2 back, which overlaps itself.
//! let mut output = *b"ab.....";
//! zcodecs_kernels::copy::copy_match(&mut output, 2, 2, 5);
//! assert_eq!(&output, b"abababa");
//! ```
#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod bits;
pub mod blocks;
pub mod copy;
pub mod crc;
pub mod elements;
pub mod greedy;
pub mod huffman;
pub mod logarithm;
pub mod matching;
#[cfg(feature = "alloc")]
pub mod memory;
#[cfg(feature = "numbers")]
pub mod numbers;
pub mod output;
pub mod pieces;
pub mod vectors;
