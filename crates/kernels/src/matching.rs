//! Reading and comparing words, for the match finders.

use crate::vectors::{Vectors, WIDTH};

/// The little-endian `u32` at `position`.
#[inline(always)]
pub fn read_u32(bytes: &[u8], position: usize) -> u32 {
    u32::from_le(zcodecs_simd::load(&bytes[position..position + 4]))
}

/// The little-endian `u64` at `position`.
#[inline(always)]
pub fn read_u64(bytes: &[u8], position: usize) -> u64 {
    u64::from_le(zcodecs_simd::load(&bytes[position..position + 8]))
}

/// How many bytes `a` and `b` share at their start.
#[inline(always)]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut len = 0;
    for (x, y) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        let difference = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if difference != 0 {
            return len + difference.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + a[len..].iter().zip(&b[len..]).take_while(|(x, y)| x == y).count()
}

/// The `N` bytes at `position`, if all are there.
#[inline(always)]
pub fn window<const N: usize>(bytes: &[u8], position: usize) -> Option<&[u8; N]> {
    // In a loop, this form leaves a single comparison.
    if position < bytes.len().saturating_sub(N - 1) { bytes[position..].first_chunk() } else { None }
}

/// How many bytes from `position` on equal those from `earlier` on.
#[inline(always)]
pub fn match_len(cpu: impl Vectors, bytes: &[u8], earlier: usize, position: usize) -> usize {
    let mut len = 0;
    while let (Some(a), Some(b)) = (window(bytes, earlier + len), window(bytes, position + len)) {
        let shared = cpu.common_prefix(a, b);
        if shared < WIDTH {
            return len + shared;
        }
        len += WIDTH;
    }
    len + common_prefix(&bytes[earlier + len..], &bytes[position + len..])
}

/// How many bytes just before `position`, up to `limit`, equal those just before `earlier`.
#[inline(always)]
pub fn match_len_backwards(bytes: &[u8], earlier: usize, position: usize, limit: usize) -> usize {
    let mut len = 0;
    let before = |end: usize, len: usize| window::<8>(bytes, (end - len).wrapping_sub(8));
    while let (Some(a), Some(b)) = (before(earlier, len), before(position, len)) {
        let shared = (u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b)).leading_zeros() as usize / 8;
        len = limit.min(len + shared);
        if shared < 8 || len == limit {
            return len;
        }
    }
    while len < limit.min(earlier) && bytes[earlier - len - 1] == bytes[position - len - 1] {
        len += 1;
    }
    len
}
