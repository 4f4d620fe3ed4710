//! The vector operations of the shuffles in SSE2.

use zcodecs_simd::{Sse2, arch::*, kernel};

use super::vectors::{Vectors, compile_kernels, transpose_by_swaps};

compile_kernels!(Sse2);

impl Vectors for Sse2 {
    type Vector = __m128i;
    const UNZIP_COST: u32 = 3;

    #[inline(always)]
    fn zip(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        zip(self, a, b)
    }

    #[inline(always)]
    fn unzip(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        unzip(self, a, b)
    }

    #[inline(always)]
    fn transpose_bits(self, vectors: [__m128i; 8]) -> [__m128i; 8] {
        transpose_by_swaps!(swap_bits, self, vectors)
    }
}

kernel! {
    fn zip(_cpu: Sse2, a: __m128i, b: __m128i) -> [__m128i; 2] {
        [_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)]
    }

    fn unzip(_cpu: Sse2, a: __m128i, b: __m128i) -> [__m128i; 2] {
        let low = _mm_set1_epi16(0xff);
        let even = _mm_packus_epi16(_mm_and_si128(a, low), _mm_and_si128(b, low));
        [even, _mm_packus_epi16(_mm_srli_epi16::<8>(a), _mm_srli_epi16::<8>(b))]
    }

    fn swap_bits<const SHIFT: i32>(_cpu: Sse2, a: __m128i, b: __m128i, mask: i8) -> [__m128i; 2] {
        let difference = _mm_and_si128(_mm_xor_si128(_mm_srli_epi16::<SHIFT>(a), b), _mm_set1_epi8(mask));
        [_mm_xor_si128(a, _mm_slli_epi16::<SHIFT>(difference)), _mm_xor_si128(b, difference)]
    }
}
