//! Match extension for every encoder: how far the bytes at two positions agree, forwards and backwards.

use core::hint::cold_path;

pub use zcodecs_simd::window;

use crate::output::CAREFUL_ONLY;
pub use crate::vectors::common_prefix;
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

/// How many bytes from `position` on equal those from `earlier` on.
#[inline(always)]
pub fn match_len(cpu: impl Vectors, bytes: &[u8], earlier: usize, position: usize) -> usize {
    match_len_up_to(cpu, bytes, earlier, position, usize::MAX)
}

/// [`match_len`], or `limit` if that is less.
#[inline(always)]
pub fn match_len_up_to(
    cpu: impl Vectors,
    bytes: &[u8],
    earlier: usize,
    position: usize,
    limit: usize,
) -> usize {
    extend(
        bytes,
        earlier,
        position,
        limit,
        #[inline(always)]
        |a, b| cpu.common_prefix(a, b),
    )
    .unwrap_or_else(|len| limit.min(len + match_len_near_end(bytes, earlier + len, position + len)))
}

/// [`match_len_up_to`] for matches that are mostly short, where a word gives its answer sooner than a vector.
#[inline(always)]
pub fn match_len_by_words(bytes: &[u8], earlier: usize, position: usize, limit: usize) -> usize {
    let compare = |a: &[u8; 8], b: &[u8; 8]| (read_u64(a, 0) ^ read_u64(b, 0)).trailing_zeros() as usize / 8;
    extend(bytes, earlier, position, limit, compare)
        .unwrap_or_else(|len| limit.min(len + match_len_near_end(bytes, earlier + len, position + len)))
}

/// The length of a match, up to `limit`, in steps of `N` bytes whose common prefix `compare` gives. Where the bytes left
/// are too few for a step, the length so far is the error. It neither calls a function nor panics.
#[inline(always)]
pub(crate) fn extend<const N: usize>(
    bytes: &[u8],
    earlier: usize,
    position: usize,
    limit: usize,
    compare: impl Fn(&[u8; N], &[u8; N]) -> usize,
) -> Result<usize, usize> {
    let mut len = 0;
    while let Some(a) = window(bytes, earlier + len)
        && let Some(b) = window(bytes, position + len)
    {
        let shared = compare(a, b);
        if shared < N {
            return Ok(limit.min(len + shared));
        }
        len += N;
        if len >= limit {
            return Ok(limit);
        }
    }
    Err(len)
}

#[cold]
#[inline(never)]
fn match_len_near_end(bytes: &[u8], earlier: usize, position: usize) -> usize {
    common_prefix(bytes.get(earlier..).unwrap_or_default(), bytes.get(position..).unwrap_or_default())
}

/// How many bytes just before `position`, up to `limit`, equal those just before `earlier`.
#[inline(always)]
pub fn match_len_backwards(bytes: &[u8], earlier: usize, position: usize, limit: usize) -> usize {
    if let Some(a) = window(bytes, earlier.wrapping_sub(8))
        && let Some(b) = window(bytes, position.wrapping_sub(8))
    {
        let len = limit.min((u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b)).leading_zeros() as usize / 8);
        if len < 8 {
            return len;
        }
    }
    cold_path();
    common_suffix(&bytes[..earlier], &bytes[position - limit..position])
}

/// How many bytes `a` and `b` share at their end.
#[inline(never)]
pub fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let mut len = 0;
    if !CAREFUL_ONLY {
        let blocks = a.as_rchunks::<WIDTH>().1.iter().rev().zip(b.as_rchunks::<WIDTH>().1.iter().rev());
        len = WIDTH * blocks.take_while(|(x, y)| x == y).count();
    }
    for (x, y) in a.as_rchunks::<8>().1.iter().rev().zip(b.as_rchunks::<8>().1.iter().rev()).skip(len / 8) {
        let difference = u64::from_le_bytes(*x) ^ u64::from_le_bytes(*y);
        if difference != 0 {
            return len + difference.leading_zeros() as usize / 8;
        }
        len += 8;
    }
    len + a.iter().rev().zip(b.iter().rev()).skip(len).take_while(|(x, y)| x == y).count()
}

#[cfg(test)]
mod tests {
    use zcodecs_test_support::noise;

    use super::*;
    use crate::vectors::Portable;

    #[test]
    fn matches_stop_at_a_difference_a_limit_or_an_end() {
        let half = noise(0, 80);
        for changed in 0..=80 {
            let mut bytes = half.repeat(2);
            bytes.iter_mut().skip(80 + changed).take(1).for_each(|byte| *byte ^= 1);
            for index in 0..80 {
                let forwards = if changed < index { 80 - index } else { changed - index };
                assert_eq!(match_len(Portable, &bytes, index, 80 + index), forwards);
                assert_eq!(crate::with_vectors!(|cpu| match_len(cpu, &bytes, index, 80 + index)), forwards);
                let backwards = if changed < index { index - changed - 1 } else { index };
                for limit in [0, 3, 8, 21, 80] {
                    assert_eq!(
                        match_len_up_to(Portable, &bytes, index, 80 + index, limit),
                        forwards.min(limit)
                    );
                    assert_eq!(match_len_by_words(&bytes, index, 80 + index, limit), forwards.min(limit));
                    assert_eq!(match_len_backwards(&bytes, index, 80 + index, limit), backwards.min(limit));
                }
            }
        }
    }
}
