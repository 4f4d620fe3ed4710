//! Bitshuffle of numbers in AVX-512.
//!
//! Each lane works on 128 items of its own, 16 at a time. Only the zips that move byte numbers cross lanes.
//! Those that move item numbers stay within them, which is several times cheaper.

use bytemuck::Zeroable;
use zcodecs_simd::{Avx512, arch::*, kernel, load, prefetch, store};

use super::{CACHE_LINE, choose, overlap, tiles};
use crate::arch::vectors::{PIECE, Vectors, deinterleave, interleave};

const LANE_ITEMS: usize = 128;
const BLOCK: usize = 4 * LANE_ITEMS;

/// The part of a row that a block fills.
const PART: usize = BLOCK / 8;

choose!(Avx512);

/// Where a block has the byte `at` of the four lanes' items of one step, taken as one sequence.
const fn place<const N: usize>(step: usize, at: usize) -> usize {
    (at / (PIECE * N) * LANE_ITEMS + step * PIECE) * N + at % (PIECE * N)
}

kernel! {
    fn zip_within_lanes<const ROUNDS: usize>(_cpu: Avx512, vectors: [__m512i; 8]) -> [__m512i; 8] {
        let mut vectors = vectors;
        for _ in 0..ROUNDS {
            let before = vectors;
            for pair in 0..4 {
                vectors[2 * pair] = _mm512_unpacklo_epi8(before[pair], before[pair + 4]);
                vectors[2 * pair + 1] = _mm512_unpackhi_epi8(before[pair], before[pair + 4]);
            }
        }
        vectors
    }

    fn shuffle<const N: usize, const TILE: usize>(cpu: Avx512, items: &[u8], rows: &mut [u8]) {
        let count = items.len() / N;
        let mut tile = [[[__m512i::zeroed(); 8]; TILE]; N];
        for start in tiles(count, TILE * BLOCK, overlap(rows, count, TILE * BLOCK)) {
            for block in 0..TILE {
                let items = &items[(start + block * BLOCK) * N..][..BLOCK * N];
                for step in 0..8 {
                    let mut vectors = [Zeroable::zeroed(); N];
                    for index in 0..N {
                        let [low, high] = [place::<N>(step, 64 * index), place::<N>(step, 64 * index + 32)];
                        prefetch(items, TILE * BLOCK * N + (step * N + index) * CACHE_LINE);
                        vectors[index] = match N {
                            2 => {
                                let low = _mm512_castsi256_si512(load(&items[low..]));
                                _mm512_inserti64x4::<1>(low, load(&items[high..]))
                            }
                            _ => load(&items[low..]),
                        };
                    }
                    vectors = deinterleave(cpu, vectors);
                    for byte in 0..N {
                        tile[byte][block][step] = vectors[byte];
                    }
                }
            }
            for byte in 0..N {
                for block in 0..TILE {
                    let vectors = zip_within_lanes::<4>(cpu, cpu.transpose_bits(tile[byte][block]));
                    for bit in 0..8 {
                        let at = (byte * 8 + bit) * (count / 8) + start / 8;
                        store(&mut rows[at..][..TILE * PART][block * PART..], vectors[bit]);
                    }
                }
            }
        }
    }

    fn unshuffle<const N: usize, const TILE: usize>(cpu: Avx512, rows: &[u8], items: &mut [u8]) {
        let count = items.len() / N;
        let mut tile = [[[__m512i::zeroed(); 8]; TILE]; N];
        for start in tiles(count, TILE * BLOCK, 0) {
            for byte in 0..N {
                for block in 0..TILE {
                    let mut vectors = [Zeroable::zeroed(); 8];
                    for bit in 0..8 {
                        let at = (byte * 8 + bit) * (count / 8) + start / 8;
                        prefetch(rows, at + (TILE + 1 + block) * PART);
                        vectors[bit] = load(&rows[at..][..TILE * PART][block * PART..]);
                    }
                    tile[byte][block] = cpu.transpose_bits(zip_within_lanes::<3>(cpu, vectors));
                }
            }
            for block in 0..TILE {
                let items = &mut items[(start + block * BLOCK) * N..][..BLOCK * N];
                for step in 0..8 {
                    let mut vectors = [Zeroable::zeroed(); N];
                    for byte in 0..N {
                        vectors[byte] = tile[byte][block][step];
                    }
                    vectors = interleave(cpu, vectors);
                    for index in 0..N {
                        let [low, high] = [place::<N>(step, 64 * index), place::<N>(step, 64 * index + 32)];
                        if N == 2 {
                            store(&mut items[low..], _mm512_castsi512_si256(vectors[index]));
                            store(&mut items[high..], _mm512_extracti64x4_epi64::<1>(vectors[index]));
                        } else {
                            store(&mut items[low..], vectors[index]);
                        }
                    }
                }
            }
        }
    }
}
