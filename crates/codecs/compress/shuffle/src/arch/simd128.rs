//! The vector operations of the shuffles in WebAssembly's simd128.

use zcodecs_simd::{Simd128, arch::*, kernel};

use super::vectors::{Vectors, compile_kernels, transpose_by_swaps};

compile_kernels!(Simd128);

impl Vectors for Simd128 {
    type Vector = v128;
    // What it costs where the engine runs on x86.
    const UNZIP_COST: u32 = 3;

    #[inline(always)]
    fn zip(self, a: v128, b: v128) -> [v128; 2] {
        zip(self, a, b)
    }

    #[inline(always)]
    fn unzip(self, a: v128, b: v128) -> [v128; 2] {
        unzip(self, a, b)
    }

    #[inline(always)]
    fn transpose_bits(self, vectors: [v128; 8]) -> [v128; 8] {
        transpose_by_swaps!(swap_bits, self, vectors)
    }
}

kernel! {
    fn zip(_cpu: Simd128, a: v128, b: v128) -> [v128; 2] {
        [
            u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b),
            u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b),
        ]
    }

    fn unzip(_cpu: Simd128, a: v128, b: v128) -> [v128; 2] {
        [
            u8x16_shuffle::<0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30>(a, b),
            u8x16_shuffle::<1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31>(a, b),
        ]
    }

    fn swap_bits<const SHIFT: u32>(_cpu: Simd128, a: v128, b: v128, mask: u8) -> [v128; 2] {
        let difference = v128_and(v128_xor(u16x8_shr(a, SHIFT), b), u8x16_splat(mask));
        [v128_xor(a, u16x8_shl(difference, SHIFT)), v128_xor(b, difference)]
    }
}
