//! Transposing a plane, in tiles that stay in the first-level cache.

use super::copy::{Axis, Finish};

/// A tile spans this many bytes of each source line: one cache line.
const TILE_WIDTH: usize = 64;
/// And this many bytes of each target line.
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
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = zcodecs_simd::Sse2::detect().filter(|_| row.len.min(column.len) >= LANES) {
        return squares::<SIZE, LANES>(cpu, source, target, row, column);
    }
    for j in 0..column.len {
        let line = target[j * column.to..][..row.len * SIZE].as_chunks_mut::<SIZE>().0;
        for (i, element) in line.iter_mut().enumerate() {
            element.copy_from_slice(&source[i * row.from + j * SIZE..][..SIZE]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    /// Moves a tile in squares of `LANES` by `LANES` elements.
    fn squares<const SIZE: usize, const LANES: usize>(
        _cpu: Sse2, source: &[u8], target: &mut [u8], row: Axis, column: Axis,
    ) {
        use zcodecs_simd::{arch::*, load, prefetch, store, window, window_mut};

        const AHEAD: usize = 2 * TILE_WIDTH;
        const INSIDE: &str = "layouts lie inside their bytes";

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
                let mut lines = [_mm_setzero_si128(); LANES];
                for (k, line) in lines.iter_mut().enumerate() {
                    *line = load(window::<VECTOR>(source, (i + k) * row.from + j * SIZE).expect(INSIDE));
                }
                // Interleaving the two halves log2(LANES) times transposes a square.
                for _ in 0..LANES.ilog2() {
                    let before = lines;
                    for k in 0..LANES / 2 {
                        let (a, b) = (before[k], before[k + LANES / 2]);
                        (lines[2 * k], lines[2 * k + 1]) = match SIZE {
                            1 => (_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)),
                            2 => (_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)),
                            4 => (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)),
                            _ => (_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)),
                        };
                    }
                }
                for (k, line) in lines.into_iter().enumerate() {
                    store(window_mut::<VECTOR>(target, (j + k) * column.to + i * SIZE).expect(INSIDE), line);
                }
            }
        }
    }
}
