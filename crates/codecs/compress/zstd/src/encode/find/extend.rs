//! Measuring a match, with as few branches to miss as can be.

use core::hint::cold_path;

use zcodecs_kernels::matching::{common_suffix, match_len};
use zcodecs_kernels::vectors::{Vectors, WIDTH};

/// The `N` bytes at `position`, if the window has them.
#[inline(always)]
pub fn bytes_at<const N: usize>(window: &[u8], position: u32) -> Option<&[u8; N]> {
    zcodecs_simd::window(window, position as usize)
}

/// Whether the four bytes that start `word`, which lies at `position`, are also `distance` bytes earlier.
#[inline(always)]
pub fn repeats_at(window: &[u8], position: u32, word: u64, distance: u32) -> bool {
    let Some(earlier) = bytes_at(window, position.wrapping_sub(distance)) else {
        cold_path();
        return false;
    };
    u32::from_le_bytes(*earlier) == word as u32
}

/// Whether the eight bytes at `position` are also `distance` earlier.
#[inline(always)]
pub fn goes_on(window: &[u8], position: u32, distance: u32) -> bool {
    match (bytes_at::<8>(window, position), bytes_at(window, position.wrapping_sub(distance))) {
        (Some(here), Some(there)) => here == there,
        _ => false,
    }
}

/// How many bytes before `position`, `limit` at most, and how many from it on, are also `distance` earlier.
/// Any distance is harmless.
#[inline(always)]
pub fn extent(cpu: impl Vectors, window: &[u8], position: u32, distance: u32, limit: u32) -> (u32, u32) {
    let around = |position: u32| bytes_at::<{ 8 + WIDTH }>(window, position.wrapping_sub(8));
    let source = position.wrapping_sub(distance);
    if source < position
        && let Some(here) = around(position)
        && let Some(there) = around(source)
    {
        let word = |bytes: &[u8; 8 + WIDTH]| u64::from_le_bytes(*bytes.first_chunk().unwrap());
        let before = ((word(here) ^ word(there)).leading_zeros() / 8).min(limit);
        if before < 8 {
            let mut after = cpu.common_prefix(here.last_chunk().unwrap(), there.last_chunk().unwrap()) as u32;
            if after == WIDTH as u32 {
                after += forward(cpu, window, position + WIDTH as u32, distance);
            }
            return (before, after);
        }
    }
    cold_path();
    extent_anywhere(cpu, window, position, distance, limit)
}

/// [`extent`] with no quick case. A microcontroller has one copy of it.
#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
fn extent_anywhere(cpu: impl Vectors, window: &[u8], position: u32, distance: u32, limit: u32) -> (u32, u32) {
    if position.wrapping_sub(distance) >= position {
        return (0, 0);
    }
    (backward(window, position, distance, limit), forward(cpu, window, position, distance))
}

/// How many bytes from `position` on are also `distance` earlier, which is in the window.
#[inline(always)]
pub fn forward(cpu: impl Vectors, window: &[u8], position: u32, distance: u32) -> u32 {
    match_len(cpu, window, (position - distance) as usize, position as usize) as u32
}

/// How many bytes before `position`, `limit` at most, are also `distance` earlier, which is in the window.
#[inline(never)]
pub fn backward(window: &[u8], position: u32, distance: u32, limit: u32) -> u32 {
    let here = &window[(position - limit) as usize..position as usize];
    common_suffix(here, &window[..(position - distance) as usize]) as u32
}
