//! Comparing the input with itself.

use core::hint::cold_path;

use zcodecs_kernels::vectors::{Vectors, WIDTH};
use zcodecs_simd::window;

use crate::format::MAX_MATCH;

/// How many bytes from `position` on, up to a whole match, equal those `distance` before.
#[inline(always)]
pub fn match_len(cpu: impl Vectors, data: &[u8], position: usize, distance: usize) -> usize {
    let mut len = 0;
    if let (Some(a), Some(b)) = (window(data, position - distance), window(data, position)) {
        len = cpu.common_prefix(a, b);
        if len < WIDTH {
            return len;
        }
    }
    while let (Some(a), Some(b)) = (window(data, position + len - distance), window(data, position + len)) {
        let equal = cpu.common_prefix(a, b);
        len += equal;
        if equal < WIDTH || len >= MAX_MATCH {
            return len.min(MAX_MATCH);
        }
    }
    cold_path();
    while len < MAX_MATCH
        && data.get(position + len).is_some_and(|&byte| byte == data[position + len - distance])
    {
        len += 1;
    }
    len
}

#[inline(always)]
pub fn read_u32(data: &[u8], position: usize) -> u32 {
    u32::from_le_bytes(*window(data, position).expect("no search starts in the tail"))
}
