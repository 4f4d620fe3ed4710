//! Byte shuffle of a whole buffer.

use core::ops::Range;

use crate::kernels::{Kernels, MAX_PLANES};

/// Items longer than [`MAX_PLANES`] are visited several times, so this many at once, which stay in cache.
const BATCH: usize = 512;

/// Calls `visit` for each span of up to `step` items, and each group of their planes, in the order that the
/// kernels ask for.
#[inline(always)]
pub fn for_each_part(
    count: usize,
    step: usize,
    item_size: usize,
    mut visit: impl FnMut(Range<usize>, Range<usize>),
) {
    let mut start = 0;
    while start < count {
        let end = start + step.min(count - start);
        for group in (0..item_size.div_ceil(MAX_PLANES)).rev() {
            visit(start..end, group * MAX_PLANES..item_size.min((group + 1) * MAX_PLANES));
        }
        start = end;
    }
}

fn batch(item_size: usize) -> usize {
    if item_size <= MAX_PLANES { usize::MAX } else { BATCH }
}

/// Lists up to [`MAX_PLANES`] planes without allocating. Empty ones fill the rest.
#[inline(always)]
pub fn listed<P: Default>(count: usize, planes: impl Iterator<Item = P>) -> [P; MAX_PLANES] {
    let mut list: [P; MAX_PLANES] = Default::default();
    list[..count].iter_mut().zip(planes).for_each(|(slot, plane)| *slot = plane);
    list
}

pub fn shuffle(kernels: &dyn Kernels, items: &[u8], output: &mut [u8], item_size: usize) {
    if item_size == 1 {
        return output.copy_from_slice(items);
    }
    let count = items.len() / item_size;
    for_each_part(count, batch(item_size), item_size, |span, group| {
        let planes = output[group.start * count..].chunks_mut(count);
        let mut planes = listed(group.len(), planes.map(|plane| &mut plane[span.clone()]));
        kernels.split_bytes(
            &items[span.start * item_size + group.start..],
            item_size,
            &mut planes[..group.len()],
        );
    });
}

pub fn unshuffle(kernels: &dyn Kernels, planes: &[u8], items: &mut [u8], item_size: usize) {
    let count = items.len() / item_size;
    join(kernels, |byte| &planes[byte * count..][..count], items, item_size);
}

/// Fills `items` from the planes that `plane` gives by number.
pub fn join<'a>(
    kernels: &dyn Kernels,
    plane: impl Fn(usize) -> &'a [u8],
    items: &mut [u8],
    item_size: usize,
) {
    // The usual sizes skip the lists below, which take a twentieth of the time on a small chunk.
    match item_size {
        1 => return items.copy_from_slice(plane(0)),
        2 => return kernels.join_bytes(&[plane(0), plane(1)], items, 2),
        4 => return kernels.join_bytes(&[plane(0), plane(1), plane(2), plane(3)], items, 4),
        _ => {}
    }
    for_each_part(plane(0).len(), batch(item_size), item_size, |span, group| {
        let planes = listed(group.len(), group.clone().map(|byte| &plane(byte)[span.clone()]));
        kernels.join_bytes(
            &planes[..group.len()],
            &mut items[span.start * item_size + group.start..],
            item_size,
        );
    });
}
