//! The two 16-byte lanes of an AVX2 vector.

use zcodecs_simd::{arch::*, kernel};

kernel! {
    pub fn from_lanes(_cpu: Avx2, low: __m128i, high: __m128i) -> __m256i {
        _mm256_set_m128i(high, low)
    }

    pub fn lane<const LANE: i32>(_cpu: Avx2, vector: __m256i) -> __m128i {
        _mm256_extracti128_si256::<LANE>(vector)
    }
}
