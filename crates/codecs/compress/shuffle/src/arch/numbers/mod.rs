//! Bitshuffle of items of 2, 4 and 8 bytes, in fewer or cheaper zips than the general way takes.
#![allow(clippy::needless_range_loop, reason = "loops over zipped iterators are not always unrolled")]

pub mod avx2;
pub mod avx512;

const CACHE_LINE: usize = 64;

/// The items in a tile. Rows that lie far apart push each other out of the cache, and need longer visits.
const SHORT_TILE: usize = 512;
const LONG_TILE: usize = 2048;
const LONG_BYTES: usize = 128 << 10;

/// Defines the functions that pick the form of a module's kernels for the item size and the length.
macro_rules! choose {
    ($token:ident) => {
        choose!($token, try_bitshuffle, shuffle);
        choose!($token, try_bitunshuffle, unshuffle);
    };
    ($token:ident, $name:ident, $kernel:ident) => {
        pub fn $name(cpu: $token, source: &[u8], target: &mut [u8], item_size: usize) -> bool {
            const SHORT: usize = super::SHORT_TILE / BLOCK;
            const LONG: usize = super::LONG_TILE / BLOCK;
            match (item_size, source.len() >= super::LONG_BYTES) {
                _ if source.len() / super::SHORT_TILE < item_size => return false,
                (2, false) => $kernel::<2, SHORT>(cpu, source, target),
                (4, false) => $kernel::<4, SHORT>(cpu, source, target),
                (8, false) => $kernel::<8, SHORT>(cpu, source, target),
                (2, true) => $kernel::<2, LONG>(cpu, source, target),
                (4, true) => $kernel::<4, LONG>(cpu, source, target),
                (8, true) => $kernel::<8, LONG>(cpu, source, target),
                _ => return false,
            }
            true
        }
    };
}
use choose;

/// The first items of tiles of `len`. The first two overlap by `overlap`, and the last two as they must.
#[inline(always)]
fn tiles(count: usize, len: usize, overlap: usize) -> impl Iterator<Item = usize> {
    (0..(count + overlap).div_ceil(len))
        .map(move |tile| (tile * len).saturating_sub(overlap).min(count - len))
}

/// The overlap with which a tile of `len` items fills whole cache lines of each row, if one does.
/// Half a line is gone from the cache before the next visit.
#[inline(always)]
fn overlap(rows: &[u8], count: usize, len: usize) -> usize {
    let aligns = len == LONG_TILE && (count / 8).is_multiple_of(CACHE_LINE);
    if aligns { rows.as_ptr().addr() % CACHE_LINE * 8 } else { 0 }
}
