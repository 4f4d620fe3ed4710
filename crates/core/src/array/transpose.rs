//! Transposing a plane, in tiles that stay in the first-level cache.

use super::interleave;
use super::layout::{Axis, Finish};

/// A tile spans this many bytes of each source line: one cache line.
const TILE_WIDTH: usize = 64;
/// And this many bytes of each target line. With one-byte elements, the most, a tile then has 16 KiB on each
/// side.
const TILE_LENGTH: usize = 256;
const VECTOR: usize = 16;

/// Copies a plane whose `row` axis is contiguous in the target, and whose `column` axis in the source.
/// `size` is 1, 2, 4, 8 or 16.
pub(super) fn transpose(
    size: usize,
    source: &[u8],
    target: &mut [u8],
    row: Axis,
    column: Axis,
    finish: Finish<'_>,
) {
    if interleave::try_transpose(size, source, target, row, column) {
        if let Some(finish) = finish {
            (0..column.len).for_each(|line| finish(&mut target[line * column.to..][..row.len * size]));
        }
        return;
    }
    let tile = match size {
        1 => tile::<1, 16>,
        2 => tile::<2, 8>,
        4 => tile::<4, 4>,
        8 => tile::<8, 2>,
        _ => tile::<16, 1>,
    };
    let lanes = VECTOR / size;
    for (i, rows) in cuts(row.len, TILE_LENGTH / size, lanes) {
        for (j, columns) in cuts(column.len, TILE_WIDTH / size, lanes) {
            let (row, column) = (Axis { len: rows, ..row }, Axis { len: columns, ..column });
            let target = &mut target[i * size + j * column.to..];
            tile(&source[i * row.from + j * size..], target, row, column);
            if let Some(finish) = finish {
                (0..column.len).for_each(|line| finish(&mut target[line * column.to..][..row.len * size]));
            }
        }
    }
}

/// The start and the length of each piece of `len` elements, up to `most` long. If the last would be shorter than
/// `least`, it starts early: vectors move some elements twice sooner than scalar code moves the rest once.
#[inline(always)]
fn cuts(len: usize, most: usize, least: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..len.div_ceil(most)).map(move |index| {
        let start = (index * most).min(len.saturating_sub(least));
        (start, most.min(len - start))
    })
}

/// `LANES` elements of `SIZE` bytes fill a vector.
fn tile<const SIZE: usize, const LANES: usize>(source: &[u8], target: &mut [u8], row: Axis, column: Axis) {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let Some(cpu) = vectors::Cpu::detect().filter(|_| row.len.min(column.len) >= LANES) {
        return vectors::squares::<SIZE, LANES>(cpu, source, target, row, column);
    }
    for j in 0..column.len {
        let line = target[j * column.to..][..row.len * SIZE].as_chunks_mut::<SIZE>().0;
        for (i, element) in line.iter_mut().enumerate() {
            element.copy_from_slice(&source[i * row.from + j * SIZE..][..SIZE]);
        }
    }
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod vectors {
    #[cfg(target_arch = "aarch64")]
    pub use zcodecs_simd::Neon as Cpu;
    #[cfg(target_arch = "x86_64")]
    pub use zcodecs_simd::Sse2 as Cpu;
    use zcodecs_simd::{arch::*, kernel, load, prefetch, store, window, window_mut};

    use super::{Axis, TILE_LENGTH, TILE_WIDTH, VECTOR, cuts};

    // The elements of `SIZE` bytes of two vectors, in turn.
    #[cfg(target_arch = "x86_64")]
    kernel! {
        fn interleave<const SIZE: usize>(_cpu: Sse2, a: __m128i, b: __m128i) -> (__m128i, __m128i) {
            match SIZE {
                1 => (_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)),
                2 => (_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)),
                4 => (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)),
                _ => (_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)),
            }
        }
    }
    #[cfg(target_arch = "aarch64")]
    kernel! {
        fn interleave<const SIZE: usize>(_cpu: Neon, a: uint8x16_t, b: uint8x16_t) -> (uint8x16_t, uint8x16_t) {
            use bytemuck::cast;
            match SIZE {
                1 => (vzip1q_u8(a, b), vzip2q_u8(a, b)),
                2 => (cast(vzip1q_u16(cast(a), cast(b))), cast(vzip2q_u16(cast(a), cast(b)))),
                4 => (cast(vzip1q_u32(cast(a), cast(b))), cast(vzip2q_u32(cast(a), cast(b)))),
                _ => (cast(vzip1q_u64(cast(a), cast(b))), cast(vzip2q_u64(cast(a), cast(b)))),
            }
        }
    }

    /// Moves a tile in squares of `LANES` by `LANES` elements.
    #[inline(always)]
    pub(super) fn squares<const SIZE: usize, const LANES: usize>(
        cpu: Cpu,
        source: &[u8],
        target: &mut [u8],
        row: Axis,
        column: Axis,
    ) {
        /// How far along a row to prefetch: past the next tile, so that a line has a tile's time to arrive.
        const AHEAD: usize = 2 * TILE_WIDTH;
        const INSIDE: &str = "layouts lie inside their bytes";

        // Both sides are at least `LANES` long, and `cuts` moves a last square back, so every square lies
        // inside the tile.
        for (i, _) in cuts(row.len, LANES, LANES) {
            // The CPU does not follow this many lines by itself, on either side.
            for k in 0..LANES {
                prefetch(source, (i + k) * row.from + AHEAD);
            }
            if (i * SIZE).is_multiple_of(TILE_WIDTH) {
                for j in 0..column.len {
                    prefetch(target, j * column.to + i * SIZE + TILE_LENGTH);
                }
            }
            for (j, _) in cuts(column.len, LANES, LANES) {
                let mut lines = [load(&[0; VECTOR]); LANES];
                for (k, line) in lines.iter_mut().enumerate() {
                    *line = load(window::<VECTOR>(source, (i + k) * row.from + j * SIZE).expect(INSIDE));
                }
                // Interleaving the two halves log2(LANES) times transposes a square.
                for _ in 0..LANES.ilog2() {
                    let before = lines;
                    for k in 0..LANES / 2 {
                        (lines[2 * k], lines[2 * k + 1]) =
                            interleave::<SIZE>(cpu, before[k], before[k + LANES / 2]);
                    }
                }
                for (k, line) in lines.into_iter().enumerate() {
                    store(window_mut::<VECTOR>(target, (j + k) * column.to + i * SIZE).expect(INSIDE), line);
                }
            }
        }
    }
}
