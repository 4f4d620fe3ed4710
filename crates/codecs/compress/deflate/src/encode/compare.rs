//! Comparing the input with itself.

use zcodecs_kernels::matching::match_len_up_to;
use zcodecs_kernels::vectors::Vectors;
use zcodecs_simd::window;

use crate::format::MAX_MATCH;

/// How many bytes from `position` on, up to a whole match, equal those `distance` before.
#[inline(always)]
pub fn match_len(cpu: impl Vectors, data: &[u8], position: usize, distance: usize) -> usize {
    match_len_up_to(cpu, data, position - distance, position, MAX_MATCH)
}

#[inline(always)]
pub fn read_u32(data: &[u8], position: usize) -> u32 {
    u32::from_le_bytes(*window(data, position).expect("no search starts in the tail"))
}
