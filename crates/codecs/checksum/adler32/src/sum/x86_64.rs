//! SSSE3, AVX2 and AVX-512.
//!
//! A byte's weight is its distance from the end of its pair of vectors, plus a pair's length for each later
//! pair. `earlier` sums the bytes once for each later pair.
//!
//! Within a pair, the weights are lowered by a vector's length, so that half are negative. The products of
//! both vectors can then be added in 16 bits: two neighbours give at most 255 * (32 + 31), and the second
//! vector only takes away.

use zcodecs_simd::arch::*;
use zcodecs_simd::{Avx2, Avx512, Sse42, kernel, load};

use super::{Path, Row};

pub const PATHS: [Path; 3] = [
    |rows| Some(sums_512(Avx512::detect()?, rows)),
    |rows| Some(sums_256(Avx2::detect()?, rows)),
    |rows| Some(sums_128(Sse42::detect()?, rows)),
];

/// From 32 down to -31.
const WEIGHTS: [u8; 64] = {
    let (mut weights, mut index) = ([0; 64], 0);
    while index < 64 {
        weights[index] = 32u8.wrapping_sub(index as u8);
        index += 1;
    }
    weights
};

/// Adds up the lanes, and makes good the weights of vectors of `width` bytes.
#[inline]
#[target_feature(enable = "sse4.2")]
fn total(width: i64, sum: __m128i, earlier: __m128i, weighted: __m128i) -> [u64; 2] {
    let weighted =
        _mm_add_epi64(_mm_cvtepi32_epi64(weighted), _mm_cvtepi32_epi64(_mm_srli_si128::<8>(weighted)));
    let add = |lanes| _mm_extract_epi64::<0>(lanes) + _mm_extract_epi64::<1>(lanes);
    [add(sum) as u64, (width * (2 * add(earlier) + add(sum)) + add(weighted)) as u64]
}

kernel! {
    fn sums_128(_cpu: Sse42, rows: &[Row]) -> [u64; 2] {
        let zero = _mm_setzero_si128();
        let (mut sum, mut earlier, mut weighted) = (zero, zero, zero);
        for pair in rows.as_flattened().as_chunks::<32>().0 {
            let (first, second) = (load(pair), load(&pair[16..]));
            earlier = _mm_add_epi64(earlier, sum);
            sum = _mm_add_epi32(sum, _mm_add_epi64(_mm_sad_epu8(first, zero), _mm_sad_epu8(second, zero)));
            let products = _mm_add_epi16(
                _mm_maddubs_epi16(first, load(&WEIGHTS[16..])),
                _mm_maddubs_epi16(second, load(&WEIGHTS[32..])),
            );
            weighted = _mm_add_epi32(weighted, _mm_madd_epi16(products, _mm_set1_epi16(1)));
        }
        total(16, sum, earlier, weighted)
    }

    fn sums_256(_cpu: Avx2, rows: &[Row]) -> [u64; 2] {
        let zero = _mm256_setzero_si256();
        let (mut sum, mut earlier, mut weighted) = (zero, zero, zero);
        for row in rows {
            let (first, second) = (load(row), load(&row[32..]));
            earlier = _mm256_add_epi64(earlier, sum);
            let row_sum = _mm256_add_epi64(_mm256_sad_epu8(first, zero), _mm256_sad_epu8(second, zero));
            sum = _mm256_add_epi32(sum, row_sum);
            let products = _mm256_add_epi16(
                _mm256_maddubs_epi16(first, load(&WEIGHTS)),
                _mm256_maddubs_epi16(second, load(&WEIGHTS[32..])),
            );
            weighted = _mm256_add_epi32(weighted, _mm256_madd_epi16(products, _mm256_set1_epi16(1)));
        }
        // No 64-bit lane is near 2^31, so 32-bit additions serve for all three.
        let halve = |lanes| _mm_add_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
        total(32, halve(sum), halve(earlier), halve(weighted))
    }

    fn sums_512(_cpu: Avx512, rows: &[Row]) -> [u64; 2] {
        let (ones, weights) = (_mm512_set1_epi8(1), load(&WEIGHTS));
        // A dot product takes several cycles, so four rows are in flight.
        let [mut sums, mut earlier, mut weighted] = [[_mm512_setzero_si512(); 4]; 3];
        // Zeros before the data add nothing to either sum.
        let (spare, groups) = rows.as_rchunks::<4>();
        for (lane, row) in (4 - spare.len()..4).zip(spare) {
            sums[lane] = _mm512_dpbusd_epi32(sums[lane], load(row), ones);
            weighted[lane] = _mm512_dpbusd_epi32(weighted[lane], load(row), weights);
        }
        for group in groups {
            for (lane, row) in group.iter().enumerate() {
                earlier[lane] = _mm512_add_epi32(earlier[lane], sums[lane]);
                sums[lane] = _mm512_dpbusd_epi32(sums[lane], load(row), ones);
                weighted[lane] = _mm512_dpbusd_epi32(weighted[lane], load(row), weights);
            }
        }
        let add = |[a, b, c, d]: [__m512i; 4]| _mm512_add_epi32(_mm512_add_epi32(a, b), _mm512_add_epi32(c, d));
        let total = |lanes| i64::from(_mm512_reduce_add_epi32(lanes));
        let [first, second, third, _] = sums;
        // `earlier` has counted whole groups of four rows. Within a group, 3, 2 and 1 rows follow the first
        // three.
        let before = add([first, first, first, _mm512_add_epi32(_mm512_add_epi32(second, second), third)]);
        let (sum, rows_before) = (total(add(sums)), 4 * total(add(earlier)) + total(before));
        [sum as u64, (64 * rows_before + 32 * sum + total(add(weighted))) as u64]
    }
}
