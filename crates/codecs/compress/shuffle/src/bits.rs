//! Bitshuffle of a whole buffer: a byte shuffle into a tile that stays in the nearest cache, and from there
//! each plane into its eight rows.

use core::ops::Range;

use crate::bytes::{for_each_part, listed};
use crate::kernels::{Kernels, MAX_PLANES};

/// The fewest items in a tile: those that fill a cache line of each row, or few where the stack is small.
const MIN_ITEMS: usize = if cfg!(target_pointer_width = "64") {
    512
} else if cfg!(target_arch = "wasm32") {
    128
} else {
    32
};

#[repr(align(64))]
struct Tile([u8; MAX_PLANES * MIN_ITEMS]);

/// Calls `visit` with the items and the planes of each tile.
#[inline(always)]
fn for_each_tile(count: usize, item_size: usize, mut visit: impl FnMut(Range<usize>, Range<usize>)) {
    let step = MAX_PLANES / item_size.min(MAX_PLANES) * MIN_ITEMS;
    // A short last tile starts early: vectors do some items twice sooner than scalar code does the rest once.
    let latest = count.saturating_sub(MIN_ITEMS);
    for_each_part(count, step, item_size, |span, group| visit(span.start.min(latest)..span.end, group));
}

pub fn shuffle(kernels: &dyn Kernels, items: &[u8], rows: &mut [u8], item_size: usize) {
    let count = items.len() / item_size;
    if item_size == 1 {
        return kernels.split_bits(items, rows, count / 8);
    }
    if kernels.try_bitshuffle(items, rows, item_size) {
        return;
    }
    let tile = &mut Tile([0; _]).0;
    for_each_tile(count, item_size, |span, group| {
        let planes = &mut listed(group.len(), tile.chunks_mut(span.len()))[..group.len()];
        kernels.split_bytes(&items[span.start * item_size + group.start..], item_size, planes);
        for (byte, plane) in group.zip(planes) {
            kernels.split_bits(plane, &mut rows[byte * count + span.start / 8..], count / 8);
        }
    });
}

pub fn unshuffle(kernels: &dyn Kernels, rows: &[u8], items: &mut [u8], item_size: usize) {
    let count = items.len() / item_size;
    if item_size == 1 {
        return kernels.join_bits(rows, count / 8, items);
    }
    if kernels.try_bitunshuffle(rows, items, item_size) {
        return;
    }
    let tile = &mut Tile([0; _]).0;
    for_each_tile(count, item_size, |span, group| {
        for (index, byte) in group.clone().enumerate() {
            let plane = &mut tile[index * span.len()..][..span.len()];
            kernels.join_bits(&rows[byte * count + span.start / 8..], count / 8, plane);
        }
        let planes = &listed(group.len(), tile.chunks(span.len()))[..group.len()];
        kernels.join_bytes(planes, &mut items[span.start * item_size + group.start..], item_size);
    });
}
