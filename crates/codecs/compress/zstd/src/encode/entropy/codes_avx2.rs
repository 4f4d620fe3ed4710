//! [`code_sequence`](super::codes) for eight sequences at once.

use zcodecs_simd::{arch::*, kernel, load, store};

use super::distribution::FIRST_SYMBOLS;
use crate::encode::sequences::Slot;

/// For each set of lanes, and each lane, the last lane of the set up to it, or 0x80 if there is none.
static LAST_OF_SET: [[u8; 8]; 256] = {
    let mut rows = [[0x80; 8]; 256];
    let mut cell = 0usize;
    while cell < 8 * 256 {
        let (set, lane) = (cell / 8, cell % 8);
        if let Some(last) = (set & ((2 << lane) - 1)).checked_ilog2() {
            rows[set][lane] = last as u8;
        }
        cell += 1;
    }
    rows
};

kernel! {
    /// Codes all of `groups`.
    pub fn code_groups(_cpu: Avx2, groups: &mut [[Slot; 8]], repeats: &mut [u32; 3]) {
        let mut latest = [all(repeats[0]), all(repeats[1]), all(repeats[2])];
        // Two passes, since one would be a chain too long for the CPU to overlap with the next group's.
        for group in &mut *groups {
            let bytes = bytemuck::bytes_of_mut(group);
            let [literal_len, match_len, distance] = to_fields(load_group(bytes));
            let offset = offset_values(&mut latest, distance, _mm256_cmpeq_epi32(literal_len, all(0)));
            store_group(bytes, [literal_len, match_len, offset]);
        }
        for group in groups {
            let bytes = bytemuck::bytes_of_mut(group);
            let [literal_len, match_len, offset] = load_group(bytes);
            // Without its low bits a large offset cannot be rounded up to the next power of two.
            let offset_code = log2(_mm256_andnot_si256(_mm256_srli_epi32::<1>(offset), offset));
            let offset_bits = low_bits(offset, offset_code);
            let (literal_code, literal_count) = length_codes(literal_len, [16, 24, 32, 48], 64, [0, 7, 12, 15, 17, 0, 18, 18]);
            let match_len = _mm256_sub_epi32(match_len, all(3));
            let (match_code, match_count) = length_codes(match_len, [32, 40, 48, 64, 96], 128, [0, 15, 24, 29, 32, 34, 0, 35]);

            let count = _mm256_add_epi32(literal_count, match_count);
            let match_bits = _mm256_sllv_epi32(low_bits(match_len, match_count), literal_count);
            let length_bits = _mm256_or_si256(low_bits(literal_len, literal_count), match_bits);
            let low = _mm256_or_si256(length_bits, _mm256_sllv_epi32(offset_bits, count));
            let high = _mm256_srlv_epi32(offset_bits, _mm256_sub_epi32(all(32), count));
            let [a, b, c] = FIRST_SYMBOLS;
            let mut symbols = _mm256_add_epi32(literal_code, all(u32::from_le_bytes([a, b, c, 0])));
            symbols = _mm256_add_epi32(symbols, _mm256_slli_epi32::<8>(offset_code));
            symbols = _mm256_add_epi32(symbols, _mm256_slli_epi32::<16>(match_code));
            symbols = _mm256_add_epi32(symbols, _mm256_slli_epi32::<24>(_mm256_add_epi32(count, offset_code)));
            store_group(bytes, to_slots([low, high, symbols]));
        }
        for (repeat, latest) in repeats.iter_mut().zip(latest) {
            *repeat = _mm256_cvtsi256_si32(latest) as u32;
        }
    }
}

#[inline(always)]
fn load_group(bytes: &[u8]) -> [__m256i; 3] {
    [load(bytes), load(&bytes[32..]), load(&bytes[64..])]
}

#[inline(always)]
fn store_group(bytes: &mut [u8], [first, second, third]: [__m256i; 3]) {
    store(bytes, first);
    store(&mut bytes[32..], second);
    store(&mut bytes[64..], third);
}

#[inline]
#[target_feature(enable = "avx2")]
fn all(value: u32) -> __m256i {
    _mm256_set1_epi32(value as i32)
}

#[inline]
#[target_feature(enable = "avx2")]
fn permuted(vector: __m256i, lanes: [u32; 8]) -> __m256i {
    _mm256_permutevar8x32_epi32(vector, bytemuck::cast(lanes))
}

/// Lanes 0, 3 and 6 of the first vector, 1, 4 and 7 of the second, and 2 and 5 of the third.
#[inline]
#[target_feature(enable = "avx2")]
fn woven(a: __m256i, b: __m256i, c: __m256i) -> __m256i {
    _mm256_blend_epi32::<0b0010_0100>(_mm256_blend_epi32::<0b1001_0010>(a, b), c)
}

/// From eight slots to a vector for each of their three words.
#[inline]
#[target_feature(enable = "avx2")]
fn to_fields([a, b, c]: [__m256i; 3]) -> [__m256i; 3] {
    [
        permuted(woven(a, b, c), [0, 3, 6, 1, 4, 7, 2, 5]),
        permuted(woven(c, a, b), [1, 4, 7, 2, 5, 0, 3, 6]),
        permuted(woven(b, c, a), [2, 5, 0, 3, 6, 1, 4, 7]),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn to_slots([a, b, c]: [__m256i; 3]) -> [__m256i; 3] {
    let a = permuted(a, [0, 3, 6, 1, 4, 7, 2, 5]);
    let b = permuted(b, [5, 0, 3, 6, 1, 4, 7, 2]);
    let c = permuted(c, [2, 5, 0, 3, 6, 1, 4, 7]);
    [woven(a, b, c), woven(c, a, b), woven(b, c, a)]
}

/// From a repeat offset after each sequence to the same before each. `carried` holds it between groups.
#[inline]
#[target_feature(enable = "avx2")]
fn delayed(after: __m256i, carried: &mut __m256i) -> __m256i {
    let first = core::mem::replace(carried, permuted(after, [7; 8]));
    _mm256_blend_epi32::<1>(permuted(after, [0, 0, 1, 2, 3, 4, 5, 6]), first)
}

/// A repeat offset before each sequence, when each that does not `keep` it replaces it with `new`.
#[inline]
#[target_feature(enable = "avx2")]
fn tracked(new: __m256i, keep: __m256i, carried: &mut __m256i) -> __m256i {
    let replacing = !_mm256_movemask_ps(_mm256_castsi256_ps(keep)) as u8;
    let lanes =
        _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(LAST_OF_SET[usize::from(replacing)])));
    delayed(
        _mm256_blendv_epi8(_mm256_permutevar8x32_epi32(new, lanes), *carried, _mm256_srai_epi32::<8>(lanes)),
        carried,
    )
}

#[inline]
#[target_feature(enable = "avx2")]
fn offset_values(repeats: &mut [__m256i; 3], distance: __m256i, no_literals: __m256i) -> __m256i {
    let first = delayed(distance, &mut repeats[0]);
    let is_first = _mm256_andnot_si256(no_literals, _mm256_cmpeq_epi32(distance, first));
    let second = tracked(first, is_first, &mut repeats[1]);
    let is_second = _mm256_cmpeq_epi32(distance, second);
    let third = tracked(second, _mm256_or_si256(is_first, is_second), &mut repeats[2]);
    let is_below_first =
        _mm256_and_si256(no_literals, _mm256_cmpeq_epi32(_mm256_add_epi32(distance, all(1)), first));
    let mut value = _mm256_add_epi32(_mm256_andnot_si256(is_below_first, distance), all(3));
    value =
        _mm256_blendv_epi8(value, _mm256_add_epi32(all(3), no_literals), _mm256_cmpeq_epi32(distance, third));
    value = _mm256_blendv_epi8(value, _mm256_add_epi32(all(2), no_literals), is_second);
    _mm256_blendv_epi8(value, all(1), is_first)
}

/// The exponent of each lane as a float.
#[inline]
#[target_feature(enable = "avx2")]
fn log2(values: __m256i) -> __m256i {
    _mm256_sub_epi32(_mm256_srli_epi32::<23>(_mm256_castps_si256(_mm256_cvtepi32_ps(values))), all(127))
}

#[inline]
#[target_feature(enable = "avx2")]
fn low_bits(values: __m256i, counts: __m256i) -> __m256i {
    _mm256_andnot_si256(_mm256_sllv_epi32(all(u32::MAX), counts), values)
}

/// Codes, and their numbers of extra bits. That number grows by one at each of `steps`, and from `regular` on
/// it is the logarithm. A code is the value without its extra bits, plus their number, plus a term for that.
#[inline]
#[target_feature(enable = "avx2")]
fn length_codes<const N: usize>(
    values: __m256i,
    steps: [u32; N],
    regular: u32,
    terms: [u32; 8],
) -> (__m256i, __m256i) {
    let mut counts = all(0);
    for step in steps {
        counts = _mm256_sub_epi32(counts, _mm256_cmpgt_epi32(values, all(step - 1)));
    }
    counts = _mm256_blendv_epi8(counts, log2(values), _mm256_cmpgt_epi32(values, all(regular - 1)));
    let term = _mm256_permutevar8x32_epi32(bytemuck::cast(terms), _mm256_min_epu32(counts, all(7)));
    (_mm256_add_epi32(_mm256_add_epi32(_mm256_srlv_epi32(values, counts), counts), term), counts)
}
