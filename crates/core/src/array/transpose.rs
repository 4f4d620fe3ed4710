//! Transposing a plane, in tiles that stay in the first-level cache.

use super::copy::{Axis, Finish};

/// A tile spans this many bytes of each source line: one cache line.
const TILE_WIDTH: usize = 64;
/// And this many bytes of each target line.
const TILE_LENGTH: usize = 256;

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
    let (width, length) = (TILE_WIDTH / size, TILE_LENGTH / size);
    for i in (0..row.len).step_by(length) {
        for j in (0..column.len).step_by(width) {
            let row = Axis { len: length.min(row.len - i), ..row };
            let column = Axis { len: width.min(column.len - j), ..column };
            let target = &mut target[i * size + j * column.to..];
            tile(&source[i * row.from + j * size..], target, row, column);
            if let Some(finish) = finish {
                (0..column.len).for_each(|line| finish(&mut target[line * column.to..][..row.len * size]));
            }
        }
    }
}

/// `LANES` elements of `SIZE` bytes fill a vector.
fn tile<const SIZE: usize, const LANES: usize>(source: &[u8], target: &mut [u8], row: Axis, column: Axis) {
    let (rows, columns) = squares::<SIZE, LANES>(source, target, row, column);
    for j in 0..column.len {
        let first = if j < columns { rows } else { 0 };
        let line = target[j * column.to..][first * SIZE..row.len * SIZE].as_chunks_mut::<SIZE>().0;
        for (i, element) in (first..).zip(line) {
            element.copy_from_slice(&source[i * row.from + j * SIZE..][..SIZE]);
        }
    }
}

/// Moves the whole squares of `LANES` by `LANES` elements, and says how many rows and columns they cover.
#[allow(unused_variables, reason = "not every target has a vector path")]
fn squares<const SIZE: usize, const LANES: usize>(
    source: &[u8],
    target: &mut [u8],
    row: Axis,
    column: Axis,
) -> (usize, usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = zcodecs_simd::Sse2::detect() {
        squares_sse2::<SIZE, LANES>(cpu, source, target, row, column);
        return (row.len / LANES * LANES, column.len / LANES * LANES);
    }
    (0, 0)
}

#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    fn squares_sse2<const SIZE: usize, const LANES: usize>(
        _cpu: Sse2, source: &[u8], target: &mut [u8], row: Axis, column: Axis,
    ) {
        use zcodecs_simd::{arch::*, load, store};

        for i in (0..row.len / LANES).map(|square| square * LANES) {
            for j in (0..column.len / LANES).map(|square| square * LANES) {
                let mut lines = [_mm_setzero_si128(); LANES];
                for (k, line) in lines.iter_mut().enumerate() {
                    let start = (i + k) * row.from + j * SIZE;
                    *line = load(&source[start..start + 16]);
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
                    let start = (j + k) * column.to + i * SIZE;
                    store(&mut target[start..start + 16], line);
                }
            }
        }
    }
}
