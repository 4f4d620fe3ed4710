//! Adapting all the nodes on a path through the top of a tree at once.

use zcodecs_kernels::vectors::{Portable, Vectors};

use crate::model::{PROBABILITY_BITS, Probability};

pub trait AdaptPath: Vectors {
    /// Without vectors, adapting a path's nodes one by one is faster.
    const HAS_VECTORS: bool = false;

    /// Moves each probability a thirty-second of the way to its target, rounding down, unless its mask is 0.
    #[inline(always)]
    fn approach<const LEN: usize>(
        self,
        chances: &mut [Probability; LEN],
        Path { targets, masks }: &Path<LEN>,
    ) {
        for ((chance, target), mask) in chances.iter_mut().zip(targets).zip(masks) {
            *chance = chance.wrapping_add_signed(target.wrapping_sub_unsigned(*chance) >> 5 & mask);
        }
    }

    /// Adapts those of the first `LEN` nodes, 8 or 16, that lead to the node `LEN + path`.
    #[inline(always)]
    fn adapt_path<const LEN: usize>(self, tree: &mut [Probability], path: usize) {
        self.approach(&mut tree.as_chunks_mut().0[0], &const { &paths::<LEN>() }[path]);
    }
}

#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct Path<const LEN: usize> {
    targets: [i16; LEN],
    /// All ones for the nodes on the path.
    masks: [i16; LEN],
}

const fn paths<const LEN: usize>() -> [Path<LEN>; LEN] {
    let (mut paths, mut path) = ([Path { targets: [0; LEN], masks: [0; LEN] }; LEN], 0);
    while path < LEN {
        let mut child = LEN + path;
        while child > 1 {
            // A step that rounds down towards 31 is one that rounds up towards 0.
            paths[path].targets[child / 2] = if child % 2 == 1 { 31 } else { 1 << PROBABILITY_BITS };
            paths[path].masks[child / 2] = -1;
            child /= 2;
        }
        path += 1;
    }
    paths
}

impl AdaptPath for Portable {}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl AdaptPath for zcodecs_simd::Simd128 {}

/// Defines [`AdaptPath::approach`] on `$lanes` probabilities, from a CPU's four operations.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! approach {
    ($name:ident, $token:ident, $lanes:literal, $sub:ident, $shift:ident, $and:ident, $add:ident) => {
        zcodecs_simd::kernel! {
            fn $name<const LEN: usize>(_cpu: $token, chances: &mut [Probability; LEN], path: &Path<LEN>) {
                use bytemuck::cast;
                use zcodecs_simd::arch::*;
                let (targets, masks) = (path.targets.as_chunks::<$lanes>().0, path.masks.as_chunks::<$lanes>().0);
                for (part, chances) in chances.as_chunks_mut::<$lanes>().0.iter_mut().enumerate() {
                    let steps = $shift::<5>($sub(cast(targets[part]), cast(*chances)));
                    *chances = cast($add(cast(*chances), $and(steps, cast(masks[part]))));
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
impl AdaptPath for zcodecs_simd::Avx2 {
    const HAS_VECTORS: bool = true;

    #[inline(always)]
    fn approach<const LEN: usize>(self, chances: &mut [Probability; LEN], path: &Path<LEN>) {
        approach!(narrow, Avx2, 8, _mm_sub_epi16, _mm_srai_epi16, _mm_and_si128, _mm_add_epi16);
        approach!(wide, Avx2, 16, _mm256_sub_epi16, _mm256_srai_epi16, _mm256_and_si256, _mm256_add_epi16);
        if LEN < 16 { narrow(self, chances, path) } else { wide(self, chances, path) }
    }
}

#[cfg(target_arch = "aarch64")]
impl AdaptPath for zcodecs_simd::Neon {
    const HAS_VECTORS: bool = true;

    #[inline(always)]
    fn approach<const LEN: usize>(self, chances: &mut [Probability; LEN], path: &Path<LEN>) {
        approach!(neon, Neon, 8, vsubq_s16, vshrq_n_s16, vandq_s16, vaddq_s16);
        neon(self, chances, path);
    }
}
