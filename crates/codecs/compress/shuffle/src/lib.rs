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

extern crate alloc;

mod arch;
mod bits;
mod bytes;
mod codec;
mod kernels;
#[cfg(test)]
mod tests;

pub use zcodecs_core::{Error, ErrorKind, Result};

pub use codec::{ShuffleCodec, ZeroElementSize};
use kernels::Kernels;

/// Writes the first byte of every item, then the second byte of every item, and so on. A tail shorter than
/// an item is copied.
pub fn shuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    rearrange(data, output, item_size, 1, bytes::shuffle)
}

/// Undoes [`shuffle`].
pub fn unshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    rearrange(data, output, item_size, 1, bytes::unshuffle)
}

/// Undoes [`shuffle`] when the planes lie apart: `planes[b]` holds byte `b` of every item.
#[doc(hidden)]
pub fn unshuffle_planes(planes: &[&[u8]], output: &mut [u8]) -> Result<()> {
    let count = planes.first().map_or(0, |plane| plane.len());
    if planes.iter().any(|plane| plane.len() != count) {
        return Err(Error::new(ErrorKind::Usage, "the planes differ in length").in_codec("shuffle"));
    }
    let output = room(output, count.saturating_mul(planes.len()))?;
    if count > 0 {
        arch::with_best(|kernels| bytes::join(kernels, |byte| planes[byte], output, planes.len()));
    }
    Ok(())
}

/// Writes the lowest bit of the first byte of every item, then the next bit of every item, and so on, eight
/// items to a byte with the first in its lowest bit. What follows the last group of eight items is copied.
pub fn bitshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    rearrange(data, output, item_size, 8, bits::shuffle)
}

/// Undoes [`bitshuffle`].
pub fn bitunshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<()> {
    rearrange(data, output, item_size, 8, bits::unshuffle)
}

/// Rearranges one or more items of the given size, between slices of equal length.
type Transform = fn(&dyn Kernels, &[u8], &mut [u8], usize);

/// Applies `transform` to the whole groups of `group` items, and copies the rest.
fn rearrange(
    data: &[u8],
    output: &mut [u8],
    item_size: usize,
    group: usize,
    transform: Transform,
) -> Result<()> {
    if item_size == 0 {
        return Err(Error::new(ErrorKind::Usage, "the item size is 0").in_codec("shuffle"));
    }
    let (items, tail) = data.split_at(data.len() - data.len() % item_size.saturating_mul(group));
    let (output, output_tail) = room(output, data.len())?.split_at_mut(items.len());
    if !items.is_empty() {
        arch::with_best(|kernels| transform(kernels, items, output, item_size));
    }
    if !tail.is_empty() {
        output_tail.copy_from_slice(tail);
    }
    Ok(())
}

fn room(output: &mut [u8], len: usize) -> Result<&mut [u8]> {
    zcodecs_core::memory::output_prefix(output, len).map_err(|error| error.in_codec("shuffle"))
}
