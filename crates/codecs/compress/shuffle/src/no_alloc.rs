//! The crate's functions with a [`Fault`] for an error, so that they are there without the `alloc` feature.

use zcodecs_stream::{Fault, fault};

use crate::kernels::Kernels;
use crate::{arch, bits, bytes, small};

const NAME: &str = "shuffle";

/// A microcontroller has no vectors and no cache, so the plainest loops serve it best.
const IS_SMALL: bool = cfg!(all(target_os = "none", target_pointer_width = "32"));

/// Writes the first byte of every item, then the second byte of every item, and so on.
pub fn shuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<(), Fault> {
    rearrange(data, output, item_size, 1, small::shuffle, bytes::shuffle)
}

/// Undoes [`shuffle`].
pub fn unshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<(), Fault> {
    rearrange(data, output, item_size, 1, small::unshuffle, bytes::unshuffle)
}

/// Undoes [`shuffle`] when the planes lie apart: `planes[b]` holds byte `b` of every item.
pub fn unshuffle_planes(planes: &[&[u8]], output: &mut [u8]) -> Result<(), Fault> {
    let count = planes.first().map_or(0, |plane| plane.len());
    if planes.iter().any(|plane| plane.len() != count) {
        return Err(fault!(Usage, "the planes differ in length").in_codec(&NAME));
    }
    let output = room(output, count.saturating_mul(planes.len()))?;
    if IS_SMALL {
        planes.iter().enumerate().for_each(|(byte, plane)| small::spread(plane, output, byte, planes.len()));
    } else if count > 0 {
        arch::with_best(|kernels| bytes::join(kernels, |byte| planes[byte], output, planes.len()));
    }
    Ok(())
}

/// Writes the lowest bit of the first byte of every item, then the next bit of every item, and so on.
pub fn bitshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<(), Fault> {
    rearrange(data, output, item_size, 8, small::bitshuffle, bits::shuffle)
}

/// Undoes [`bitshuffle`].
pub fn bitunshuffle(data: &[u8], output: &mut [u8], item_size: usize) -> Result<(), Fault> {
    rearrange(data, output, item_size, 8, small::bitunshuffle, bits::unshuffle)
}

/// Rearranges the whole groups of `group` items, and copies the rest. `plain` takes the items' number and their
/// size, and `quick` only the size.
#[inline(always)]
fn rearrange(
    data: &[u8],
    output: &mut [u8],
    item_size: usize,
    group: usize,
    plain: fn(&[u8], &mut [u8], usize, usize),
    quick: fn(&dyn Kernels, &[u8], &mut [u8], usize),
) -> Result<(), Fault> {
    let count =
        data.len().checked_div(item_size).ok_or(fault!(Usage, "the item size is 0").in_codec(&NAME))?;
    let (count, output) = (count - count % group, room(output, data.len())?);
    let (items, tail) = data.split_at_checked(count * item_size).unwrap_or_default();
    let (output, output_tail) = output.split_at_mut_checked(items.len()).unwrap_or_default();
    if IS_SMALL {
        plain(items, output, count, item_size);
    } else if count > 0 {
        arch::with_best(|kernels| quick(kernels, items, output, item_size));
    }
    output_tail.iter_mut().zip(tail).for_each(|(to, from)| *to = *from);
    Ok(())
}

#[inline(always)]
fn room(output: &mut [u8], len: usize) -> Result<&mut [u8], Fault> {
    output.get_mut(..len).ok_or(Fault::OUTPUT_FULL.in_codec(&NAME))
}
