//! Byte shuffle and bitshuffle: they regroup an array's bytes or bits by significance, so that a
//! compressor finds more to remove.
//!
//! ```
//! let items = [1, 10, 2, 20, 3, 30];
//! let (mut planes, mut restored) = ([0; 6], [0; 6]);
//! zcodecs_shuffle::shuffle(&items, &mut planes, 2)?;
//! assert_eq!(planes, [1, 2, 3, 10, 20, 30]);
//! zcodecs_shuffle::unshuffle(&planes, &mut restored, 2)?;
//! assert_eq!(restored, items);
//! # Ok::<(), zcodecs_shuffle::Error>(())
//! ```
//!
//! Every function takes any item size, allocates nothing, and makes one pass over memory with the best of
//! AVX-512, AVX2, SSE2, NEON, WebAssembly's simd128 and portable code. It writes as
//! many bytes as it reads, to the start of `output`.
#![no_std]
#![forbid(unsafe_code)]

#[cfg(any(feature = "codec", test))]
extern crate alloc;

mod arch;
mod bits;
mod bytes;
#[cfg(feature = "codec")]
mod codec;
mod kernels;
pub mod no_alloc;
mod small;
#[cfg(test)]
mod tests;

#[cfg(feature = "codec")]
pub use codec::{ShuffleCodec, ZeroElementSize};
#[cfg(feature = "alloc")]
pub use zcodecs_stream::{Error, Result};
pub use zcodecs_stream::{ErrorKind, Fault};

/// Writes the first byte of every item, then the second byte of every item, and so on. A tail shorter than
/// an item is copied.
#[cfg(feature = "alloc")]
pub fn shuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    Ok(no_alloc::shuffle(data, output, item_size)?)
}

/// Undoes [`shuffle`].
#[cfg(feature = "alloc")]
pub fn unshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    Ok(no_alloc::unshuffle(data, output, item_size)?)
}

/// Undoes [`shuffle`] when the planes lie apart: `planes[b]` holds byte `b` of every item.
#[cfg(feature = "alloc")]
pub fn unshuffle_planes(planes: &[&[u8]], output: &mut [u8]) -> Result<()> {
    Ok(no_alloc::unshuffle_planes(planes, output)?)
}

/// Writes the lowest bit of the first byte of every item, then the next bit of every item, and so on, eight
/// items to a byte with the first in its lowest bit. What follows the last group of eight items is copied.
#[cfg(feature = "alloc")]
pub fn bitshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    Ok(no_alloc::bitshuffle(data, output, item_size)?)
}

/// Undoes [`bitshuffle`].
#[cfg(feature = "alloc")]
pub fn bitunshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    Ok(no_alloc::bitunshuffle(data, output, item_size)?)
}
