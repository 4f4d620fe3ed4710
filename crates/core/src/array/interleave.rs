//! Transposing a plane that is too narrow for squares of vectors, such as the three channels of a row of pixels.
//!
//! With the count of channels fixed, the compiler turns these loops into shuffles.

use core::array::from_fn;

use bytemuck::Pod;
use zcodecs_simd::{dispatch, load, store};

use super::layout::Axis;

/// Copies a plane whose `row` axis is contiguous in the target, and whose `column` axis in the source, if one of them is
/// a few channels that lie packed. Returns whether it has.
pub(super) fn try_transpose(size: usize, source: &[u8], target: &mut [u8], row: Axis, column: Axis) -> bool {
    // Other CPUs have no shuffles to gain from, or are short of room for the code.
    if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
        return false;
    }
    // Most images have up to four channels. Four of 4 bytes, or two of 8, already fill a square's vector.
    let channels = row.len.min(column.len);
    let copy = match (size, channels) {
        (1, 2) => copy::<u8, 1, 2>,
        (1, 3) => copy::<u8, 1, 3>,
        (1, 4) => copy::<u8, 1, 4>,
        (2, 2) => copy::<u16, 2, 2>,
        (2, 3) => copy::<u16, 2, 3>,
        (2, 4) => copy::<u16, 2, 4>,
        (4, 2) => copy::<u32, 4, 2>,
        (4, 3) => copy::<u32, 4, 3>,
        _ => return false,
    };
    copy(source, target, row, column)
}

fn copy<T: Pod, const SIZE: usize, const N: usize>(
    source: &[u8],
    target: &mut [u8],
    row: Axis,
    column: Axis,
) -> bool {
    if row.len == N && column.to == N * SIZE {
        let planes = from_fn(|channel| &source[channel * row.from..][..column.len * SIZE]);
        dispatch(
            #[inline(always)]
            || interleave::<T, SIZE, N>(planes, &mut target[..column.len * N * SIZE]),
        );
    } else if column.len == N && row.from == N * SIZE {
        let mut lines = target.chunks_mut(column.to);
        let planes =
            from_fn(|_| &mut lines.next().expect("layouts lie inside their bytes")[..row.len * SIZE]);
        dispatch(
            #[inline(always)]
            || deinterleave::<T, SIZE, N>(&source[..row.len * N * SIZE], planes),
        );
    } else {
        return false;
    }
    true
}

#[inline(always)]
fn interleave<T: Pod, const SIZE: usize, const N: usize>(planes: [&[u8]; N], pixels: &mut [u8]) {
    let pixels = pixels.as_chunks_mut::<SIZE>().0.as_chunks_mut::<N>().0;
    let planes: [&[[u8; SIZE]]; N] = from_fn(|channel| &planes[channel].as_chunks().0[..pixels.len()]);
    for (index, pixel) in pixels.iter_mut().enumerate() {
        for (element, plane) in pixel.iter_mut().zip(planes) {
            store(element, load::<T>(&plane[index]));
        }
    }
}

#[inline(always)]
fn deinterleave<T: Pod, const SIZE: usize, const N: usize>(pixels: &[u8], planes: [&mut [u8]; N]) {
    let pixels = pixels.as_chunks::<SIZE>().0.as_chunks::<N>().0;
    let mut planes = planes.map(|plane| &mut plane.as_chunks_mut::<SIZE>().0[..pixels.len()]);
    for (index, pixel) in pixels.iter().enumerate() {
        for (element, plane) in pixel.iter().zip(&mut planes) {
            store(&mut plane[index], load::<T>(element));
        }
    }
}
