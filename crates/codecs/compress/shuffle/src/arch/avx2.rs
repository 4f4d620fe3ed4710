//! AVX2. It zips within 16-byte lanes, so the low lanes take the first half of the pieces and the high
//! lanes the second.

use zcodecs_simd::{Avx2, arch::*, kernel, load, store};

use super::lanes::{from_lanes, lane};
use super::numbers::avx2 as numbers;
use super::vectors::{PIECE, Vectors, compile_kernels, transpose_by_swaps};

compile_kernels!(
    Avx2,
    fn try_bitshuffle(&self, items: &[u8], rows: &mut [u8], item_size: usize) -> bool {
        numbers::try_bitshuffle(*self, items, rows, item_size)
    },
    fn try_bitunshuffle(&self, rows: &[u8], items: &mut [u8], item_size: usize) -> bool {
        numbers::try_bitunshuffle(*self, rows, items, item_size)
    }
);

impl Vectors for Avx2 {
    type Vector = __m256i;
    const UNZIP_COST: u32 = 2;

    #[inline(always)]
    fn zip(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        zip(self, a, b)
    }

    #[inline(always)]
    fn unzip(self, a: __m256i, b: __m256i) -> [__m256i; 2] {
        unzip(self, a, b)
    }

    #[inline(always)]
    fn transpose_bits(self, vectors: [__m256i; 8]) -> [__m256i; 8] {
        transpose_by_swaps!(swap_bits, self, vectors)
    }

    #[inline(always)]
    fn gather<const N: usize>(self, bytes: &[u8], stride: usize) -> [__m256i; N] {
        let mut vectors = [bytemuck::Zeroable::zeroed(); N];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = from_lanes(self, load(&bytes[index * stride..]), load(&bytes[(index + N) * stride..]));
        }
        vectors
    }

    #[inline(always)]
    fn scatter<const N: usize>(self, vectors: [__m256i; N], bytes: &mut [u8], stride: usize) {
        if stride == PIECE {
            for index in (0..N).step_by(2) {
                store(&mut bytes[index * PIECE..], lanes::<0x20>(self, vectors[index], vectors[index + 1]));
            }
            for index in (0..N).step_by(2) {
                store(
                    &mut bytes[(index + N) * PIECE..],
                    lanes::<0x31>(self, vectors[index], vectors[index + 1]),
                );
            }
        } else {
            for (index, &vector) in vectors.iter().enumerate() {
                store(&mut bytes[index * stride..], lane::<0>(self, vector));
            }
            for (index, &vector) in vectors.iter().enumerate() {
                store(&mut bytes[(index + N) * stride..], lane::<1>(self, vector));
            }
        }
    }
}

kernel! {
    fn zip(_cpu: Avx2, a: __m256i, b: __m256i) -> [__m256i; 2] {
        [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)]
    }

    fn unzip(_cpu: Avx2, a: __m256i, b: __m256i) -> [__m256i; 2] {
        let even_then_odd = _mm_setr_epi8(0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15);
        let order = _mm256_broadcastsi128_si256(even_then_odd);
        let (a, b) = (_mm256_shuffle_epi8(a, order), _mm256_shuffle_epi8(b, order));
        [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)]
    }

    fn swap_bits<const SHIFT: i32>(_cpu: Avx2, a: __m256i, b: __m256i, mask: i8) -> [__m256i; 2] {
        let difference = _mm256_xor_si256(_mm256_srli_epi16::<SHIFT>(a), b);
        let difference = _mm256_and_si256(difference, _mm256_set1_epi8(mask));
        [_mm256_xor_si256(a, _mm256_slli_epi16::<SHIFT>(difference)), _mm256_xor_si256(b, difference)]
    }

    fn lanes<const CHOICE: i32>(_cpu: Avx2, a: __m256i, b: __m256i) -> __m256i {
        _mm256_permute2x128_si256::<CHOICE>(a, b)
    }
}
