//! Bitshuffle of items of 2, 4 and 8 bytes with AVX2, in fewer zips than the general way takes.
//!
//! A lane holds 16 bytes of a block of 128 items, so four rounds of zips replace all that a byte's place in it
//! stands for (see [`super::vectors`]). The rounds that move item numbers go with the transposition of bits,
//! and those that move byte numbers go in a pass of their own, which touches few rows at a time.
#![allow(clippy::needless_range_loop, reason = "loops over zipped iterators are not always unrolled")]

use bytemuck::Zeroable;
use zcodecs_simd::{Avx2, arch::*, kernel, load, prefetch, store};

use super::avx2::{from_lanes, lane};
use super::vectors::{PIECE, Vectors, interleave, zip_round};

/// The items in two lanes' blocks.
const BLOCK: usize = 256;

/// The part of a row that a block fills.
const PART: usize = BLOCK / 8;

const CACHE_LINE: usize = 64;

/// Lines this far apart compete for the same few places in the first-level cache.
const SET_PERIOD: usize = 4096;

/// The blocks in a tile. Rows that lie far apart push each other out of the cache, and need longer visits.
const SHORT_TILE: usize = 2;
const LONG_TILE: usize = 8;
const LONG_BYTES: usize = 128 << 10;

/// Defines a function that picks the form of a kernel for the item size and the length.
macro_rules! choose {
    ($name:ident, $kernel:ident) => {
        pub fn $name(cpu: Avx2, source: &[u8], target: &mut [u8], item_size: usize) -> bool {
            match (item_size, source.len() >= LONG_BYTES) {
                _ if source.len() / (SHORT_TILE * BLOCK) < item_size => return false,
                (2, false) => $kernel::<2, SHORT_TILE>(cpu, source, target),
                (4, false) => $kernel::<4, SHORT_TILE>(cpu, source, target),
                (8, false) => $kernel::<8, SHORT_TILE>(cpu, source, target),
                (2, true) => $kernel::<2, LONG_TILE>(cpu, source, target),
                (4, true) => $kernel::<4, LONG_TILE>(cpu, source, target),
                (8, true) => $kernel::<8, LONG_TILE>(cpu, source, target),
                _ => return false,
            }
            true
        }
    };
}
choose!(try_bitshuffle, shuffle);
choose!(try_bitunshuffle, unshuffle);

/// Where a lane's block has the piece `low` of its run of 8 items with the number `high * N + run`.
const fn piece<const N: usize>(high: usize, run: usize, low: usize) -> usize {
    (low + N / 2 * (run + N * high)) * PIECE
}

/// The first items of tiles of `TILE` blocks. The first two overlap by `overlap`, and the last two as they must.
#[inline(always)]
fn tiles<const TILE: usize>(count: usize, overlap: usize) -> impl Iterator<Item = usize> {
    let len = TILE * BLOCK;
    (0..(count + overlap).div_ceil(len))
        .map(move |tile| (tile * len).saturating_sub(overlap).min(count - len))
}

kernel! {
    fn shuffle<const N: usize, const TILE: usize>(cpu: Avx2, items: &[u8], rows: &mut [u8]) {
        let count = items.len() / N;
        let mut tile = [[[__m256i::zeroed(); N]; TILE]; 8];
        // Where it can, a visit writes whole cache lines, since half a line is gone before the next one.
        let aligns = TILE == LONG_TILE && (count / 8).is_multiple_of(CACHE_LINE);
        for start in tiles::<TILE>(count, if aligns { rows.as_ptr().addr() % CACHE_LINE * 8 } else { 0 }) {
            let items = &items[start * N..][..TILE * BLOCK * N];
            for block in 0..TILE {
                for run in 0..N {
                    for line in (0..BLOCK).step_by(CACHE_LINE) {
                        prefetch(items, ((TILE + block) * N + run) * BLOCK + line);
                    }
                    let mut vectors = [Zeroable::zeroed(); 8];
                    for index in 0..8 {
                        let at = block * BLOCK * N + piece::<N>(index / (N / 2), run, index % (N / 2));
                        let (low, high) = (load(&items[at..]), load(&items[at + BLOCK / 2 * N..]));
                        vectors[index] = from_lanes(cpu, low, high);
                    }
                    for _ in 0..(PIECE / N).ilog2() {
                        vectors = zip_round(cpu, vectors);
                    }
                    vectors = cpu.transpose_bits(vectors);
                    for bit in 0..8 {
                        tile[bit][block][run] = vectors[bit];
                    }
                }
            }
            for bit in 0..8 {
                let at = bit * (count / 8) + start / 8;
                for block in 0..TILE {
                    let vectors = interleave(cpu, tile[bit][block]);
                    for byte in 0..N {
                        let parts = &mut rows[byte * count + at..][..TILE * PART];
                        store(&mut parts[block * PART..], vectors[byte]);
                    }
                }
            }
        }
    }

    fn unshuffle<const N: usize, const TILE: usize>(cpu: Avx2, rows: &[u8], items: &mut [u8]) {
        let count = items.len() / N;
        let mut tile = [[[__m256i::zeroed(); N]; 8]; TILE];
        // The CPU does not follow this many rows by itself. If they share a set of the cache, it cannot hold them.
        let ahead = if (count / 8).is_multiple_of(SET_PERIOD) { 0 } else { TILE + 1 };
        for start in tiles::<TILE>(count, 0) {
            for byte in 0..N {
                let mut parts = [&[][..]; 8];
                for bit in 0..8 {
                    parts[bit] = &rows[(byte * 8 + bit) * (count / 8) + start / 8..][..TILE * PART];
                }
                for block in 0..TILE {
                    let mut bits = [Zeroable::zeroed(); 8];
                    for bit in 0..8 {
                        bits[bit] = load(&parts[bit][block * PART..]);
                    }
                    for bit in 0..4 {
                        prefetch(parts[block % 2 * 4 + bit], (ahead + block) * PART);
                    }
                    let by_item = cpu.transpose_bits(bits);
                    let mut vectors = by_item;
                    for index in 0..8 {
                        vectors[index] = by_item[index / (N / 2) + PIECE / N * (index % (N / 2))];
                    }
                    for _ in 0..(PIECE / N).ilog2() {
                        vectors = zip_round(cpu, vectors);
                    }
                    for index in 0..8 {
                        tile[block][index][byte] = vectors[index];
                    }
                }
            }
            let items = &mut items[start * N..][..TILE * BLOCK * N];
            for block in 0..TILE {
                for high in 0..PIECE / N {
                    for low in 0..N / 2 {
                        let vectors = interleave(cpu, tile[block][high + PIECE / N * low]);
                        for run in 0..N {
                            let at = block * BLOCK * N + piece::<N>(high, run, low);
                            store(&mut items[at..], lane::<0>(cpu, vectors[run]));
                            store(&mut items[at + BLOCK / 2 * N..], lane::<1>(cpu, vectors[run]));
                        }
                    }
                }
            }
        }
    }
}
