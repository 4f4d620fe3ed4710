//! AVX-512. VBMI zips whole vectors, and GFNI transposes bits.

use zcodecs_simd::{Avx512, arch::*, kernel, load, store};

use super::numbers::avx512 as numbers;
use super::vectors::{PIECE, Vectors, compile_kernels};

compile_kernels!(
    Avx512,
    fn try_bitshuffle(&self, items: &[u8], rows: &mut [u8], item_size: usize) -> bool {
        numbers::try_bitshuffle(*self, items, rows, item_size)
    },
    fn try_bitunshuffle(&self, rows: &[u8], items: &mut [u8], item_size: usize) -> bool {
        numbers::try_bitunshuffle(*self, rows, items, item_size)
    }
);

impl Vectors for Avx512 {
    type Vector = __m512i;
    const TRANSPOSES_RUNS: bool = true;

    #[inline(always)]
    fn zip(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        zip(self, a, b)
    }

    #[inline(always)]
    fn unzip(self, a: __m512i, b: __m512i) -> [__m512i; 2] {
        unzip(self, a, b)
    }

    #[inline(always)]
    fn transpose_bits(self, vectors: [__m512i; 8]) -> [__m512i; 8] {
        transpose_bits(self, vectors)
    }

    #[inline(always)]
    fn gather<const N: usize>(self, bytes: &[u8], stride: usize) -> [__m512i; N] {
        let mut vectors = [bytemuck::Zeroable::zeroed(); N];
        for (index, vector) in vectors.iter_mut().enumerate() {
            let bytes = &bytes[4 * index * stride..];
            *vector = if stride == PIECE { load(bytes) } else { load_lanes(self, bytes, stride) };
        }
        vectors
    }

    #[inline(always)]
    fn scatter<const N: usize>(self, vectors: [__m512i; N], bytes: &mut [u8], stride: usize) {
        for (index, &vector) in vectors.iter().enumerate() {
            let bytes = &mut bytes[4 * index * stride..];
            if stride == PIECE { store(bytes, vector) } else { store_lanes(self, bytes, stride, vector) }
        }
    }
}

/// Which of the 128 bytes of two vectors goes to each place, when the 7 bits of a place are rotated left.
const fn sources(rotation: u32) -> [u8; 128] {
    let mut sources = [0; 128];
    let mut place = 0;
    while place < 128 {
        sources[place] = ((place >> rotation | place << (7 - rotation)) % 128) as u8;
        place += 1;
    }
    sources
}

kernel! {
    fn zip(cpu: Avx512, a: __m512i, b: __m512i) -> [__m512i; 2] {
        permute(cpu, a, b, &const { sources(1) })
    }

    fn unzip(cpu: Avx512, a: __m512i, b: __m512i) -> [__m512i; 2] {
        permute(cpu, a, b, &const { sources(6) })
    }

    fn permute(_cpu: Avx512, a: __m512i, b: __m512i, sources: &[u8; 128]) -> [__m512i; 2] {
        [_mm512_permutex2var_epi8(a, load(sources), b), _mm512_permutex2var_epi8(a, load(&sources[64..]), b)]
    }

    fn transpose_bits(_cpu: Avx512, vectors: [__m512i; 8]) -> [__m512i; 8] {
        // Multiplying a matrix by each unit vector reads out its columns. GFNI counts rows from the last byte.
        let units = _mm512_set1_epi64(i64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]));
        let reversal = _mm512_broadcast_i32x4(_mm_setr_epi8(7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8));
        let mut vectors = vectors;
        for vector in &mut vectors {
            *vector = _mm512_gf2p8affine_epi64_epi8::<0>(units, _mm512_shuffle_epi8(*vector, reversal));
        }
        vectors
    }

    fn load_lanes(_cpu: Avx512, bytes: &[u8], stride: usize) -> __m512i {
        let vector = _mm512_castsi128_si512(load(bytes));
        let vector = _mm512_inserti32x4::<1>(vector, load(&bytes[stride..]));
        let vector = _mm512_inserti32x4::<2>(vector, load(&bytes[2 * stride..]));
        _mm512_inserti32x4::<3>(vector, load(&bytes[3 * stride..]))
    }

    fn store_lanes(_cpu: Avx512, bytes: &mut [u8], stride: usize, vector: __m512i) {
        store(bytes, _mm512_castsi512_si128(vector));
        store(&mut bytes[stride..], _mm512_extracti32x4_epi32::<1>(vector));
        store(&mut bytes[2 * stride..], _mm512_extracti32x4_epi32::<2>(vector));
        store(&mut bytes[3 * stride..], _mm512_extracti32x4_epi32::<3>(vector));
    }
}
