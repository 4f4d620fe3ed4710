//! Adapting all the nodes on a path through the top of a tree at once.

use bytemuck::cast;
use zcodecs_simd::arch::*;

use crate::model::{PROBABILITY_BITS, Probability};

/// For each path through `LEN` nodes: what each node moves towards, and by how many 65,536ths of the way.
const fn paths<const LEN: usize>() -> [[[i16; LEN]; 2]; LEN] {
    let (mut paths, mut path) = ([[[0; LEN]; 2]; LEN], 0);
    while path < LEN {
        let mut child = LEN + path;
        while child > 1 {
            // A step that rounds down towards 31 is one that rounds up towards 0.
            paths[path][0][child / 2] = if child % 2 == 1 { 31 } else { 1 << PROBABILITY_BITS };
            paths[path][1][child / 2] = 1 << 11;
            child /= 2;
        }
        path += 1;
    }
    paths
}

zcodecs_simd::kernel! {
    pub fn adapt_path<const LEN: usize>(_cpu: Sse2, tree: &mut [Probability], path: usize) {
        let [targets, scales] = &const { &paths::<LEN>() }[path];
        let (targets, scales) = (targets.as_chunks::<8>().0, scales.as_chunks::<8>().0);
        for part in 0..LEN / 8 {
            let chances = &mut tree.as_chunks_mut::<8>().0[part];
            let step = _mm_mulhi_epi16(_mm_sub_epi16(cast(targets[part]), cast(*chances)), cast(scales[part]));
            *chances = cast(_mm_add_epi16(cast(*chances), step));
        }
    }
}
