//! Reading and comparing words, for the match finders.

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
