//! Bitshuffle of numbers in AVX2.
//!
//! A lane holds 16 bytes of a block of 128 items, so four rounds of zips replace all that a byte's place in it
//! stands for (see [`crate::arch::vectors`]). The rounds that move item numbers go with the transposition of bits,
//! and those that move byte numbers go in a pass of their own, which touches few rows at a time.

use bytemuck::Zeroable;
use zcodecs_simd::{Avx2, arch::*, kernel, load, prefetch, store};

use super::{CACHE_LINE, choose, overlap, tiles};
use crate::arch::lanes::{from_lanes, lane};
use crate::arch::vectors::{PIECE, Vectors, interleave, zip_round};

/// The items in two lanes' blocks.
const BLOCK: usize = 256;

/// The part of a row that a block fills.
const PART: usize = BLOCK / 8;

/// Lines this far apart compete for the same few places in the first-level cache.
const SET_PERIOD: usize = 4096;

choose!(Avx2);

/// Where a lane's block has the piece `low` of its run of 8 items with the number `high * N + run`.
const fn piece<const N: usize>(high: usize, run: usize, low: usize) -> usize {
    (low + N / 2 * (run + N * high)) * PIECE
}

kernel! {
    fn shuffle<const N: usize, const TILE: usize>(cpu: Avx2, items: &[u8], rows: &mut [u8]) {
        let count = items.len() / N;
        let mut tile = [[[__m256i::zeroed(); N]; TILE]; 8];
        for start in tiles(count, TILE * BLOCK, overlap(rows, count, TILE * BLOCK)) {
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
        for start in tiles(count, TILE * BLOCK, 0) {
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
