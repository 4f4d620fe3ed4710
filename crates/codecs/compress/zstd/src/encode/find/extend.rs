//! Measuring a match, with as few branches to miss as can be.

use zcodecs_kernels::matching::common_prefix;

/// The `N` bytes at `position`, if the window has them. Its being 32 bits wide saves a test for overflow.
#[inline(always)]
pub fn bytes_at<const N: usize>(window: &[u8], position: u32) -> Option<&[u8; N]> {
    let position = position as usize;
    window.get(position..position.checked_add(N)?)?.first_chunk()
}

#[inline(always)]
pub fn word_at(window: &[u8], position: u32) -> Option<u64> {
    bytes_at(window, position).map(|bytes| u64::from_le_bytes(*bytes))
}

/// Whether the four bytes that start `word`, which lies at `position`, are also `distance` bytes earlier.
#[inline(always)]
pub fn repeats_at(window: &[u8], position: u32, word: u64, distance: u32) -> bool {
    bytes_at(window, position.wrapping_sub(distance)).is_some_and(|x| u32::from_le_bytes(*x) == word as u32)
}

#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    fn shared_of_32_sse2(_cpu: Sse2, a: &[u8; 32], b: &[u8; 32]) -> u32 {
        use zcodecs_simd::{arch::*, load};
        let low = _mm_movemask_epi8(_mm_cmpeq_epi8(load(a), load(b)));
        let high = _mm_movemask_epi8(_mm_cmpeq_epi8(load(&a[16..]), load(&b[16..])));
        (low | high << 16).trailing_ones()
    }
}

#[inline(always)]
fn shared_of_32(a: &[u8; 32], b: &[u8; 32]) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = zcodecs_simd::Sse2::detect() {
        return shared_of_32_sse2(cpu, a, b);
    }
    common_prefix(a, b) as u32
}

/// How many bytes from `position` on equal those from `source` on. It is 0 unless `source` comes first.
#[inline(always)]
pub fn forward(window: &[u8], position: u32, source: u32) -> u32 {
    if source >= position {
        return 0;
    }
    let mut len = 0;
    while let (Some(a), Some(b)) = (bytes_at(window, position + len), bytes_at(window, source + len)) {
        let shared = shared_of_32(a, b);
        if shared < 32 {
            return len + shared;
        }
        len += 32;
    }
    len + forward_to_end(window, position + len, source + len)
}

#[cold]
fn forward_to_end(window: &[u8], position: u32, source: u32) -> u32 {
    common_prefix(&window[position as usize..], &window[source as usize..]) as u32
}

/// How many bytes before `position`, `limit` at most, equal those before `source`.
#[inline(always)]
pub fn backward(window: &[u8], position: u32, source: u32, limit: u32) -> u32 {
    let mut len = 0;
    let word_before = |end: u32| word_at(window, end.wrapping_sub(8));
    while let (Some(a), Some(b)) = (word_before(position - len), word_before(source - len)) {
        let shared = ((a ^ b).leading_zeros() / 8).min(limit - len);
        if shared < 8 {
            return len + shared;
        }
        len += 8;
    }
    len
}
