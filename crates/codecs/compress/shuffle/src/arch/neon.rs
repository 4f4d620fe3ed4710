//! The vector operations of the shuffles in NEON.

use zcodecs_simd::{Neon, arch::*, kernel};

use super::vectors::{Vectors, compile_kernels, transpose_by_swaps};

compile_kernels!(Neon);

impl Vectors for Neon {
    type Vector = uint8x16_t;

    #[inline(always)]
    fn zip(self, a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
        zip(self, a, b)
    }

    #[inline(always)]
    fn unzip(self, a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
        unzip(self, a, b)
    }

    #[inline(always)]
    fn transpose_bits(self, vectors: [uint8x16_t; 8]) -> [uint8x16_t; 8] {
        transpose_by_swaps!(swap_bits, self, vectors)
    }
}

kernel! {
    fn zip(_cpu: Neon, a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
        [vzip1q_u8(a, b), vzip2q_u8(a, b)]
    }

    fn unzip(_cpu: Neon, a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
        [vuzp1q_u8(a, b), vuzp2q_u8(a, b)]
    }

    fn swap_bits<const SHIFT: i32>(_cpu: Neon, a: uint8x16_t, b: uint8x16_t, mask: u8) -> [uint8x16_t; 2] {
        let mask = vdupq_n_u8(mask);
        [vbslq_u8(mask, a, vshlq_n_u8::<SHIFT>(b)), vbslq_u8(mask, vshrq_n_u8::<SHIFT>(a), b)]
    }
}
