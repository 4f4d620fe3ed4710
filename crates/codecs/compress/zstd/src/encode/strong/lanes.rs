//! The operations on eight words at once that the parsers need, for each kind of CPU.

use zcodecs_kernels::vectors::{Portable, Vectors};

pub const LANES: usize = 8;

pub type Words = [u32; LANES];

/// A match, as an offer to reach the positions at which its lengths end.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    /// What it costs, but for its length.
    pub price: u32,
    pub distance: u32,
    /// The last lane that it reaches, below 2^31.
    pub last: u32,
}

/// A CPU's way to run the operations. All give the same results.
pub trait Lanes: Vectors {
    /// A bit for each of `entries` that is from 1 to `reach` below `entry`.
    fn within_reach(self, entries: &Words, entry: u32, reach: u32) -> u32;

    /// Puts the offer's price and distance in each lane where they are no dearer than `prices`.
    fn undercut(self, offer: Offer, len_prices: &Words, prices: &mut Words, distances: &mut Words);
}

impl Lanes for Portable {
    #[inline(always)]
    fn within_reach(self, entries: &Words, entry: u32, reach: u32) -> u32 {
        let newest = entry.wrapping_sub(1);
        (0..LANES).map(|lane| u32::from(newest.wrapping_sub(entries[lane]) < reach) << lane).sum()
    }

    #[inline(always)]
    fn undercut(self, offer: Offer, len_prices: &Words, prices: &mut Words, distances: &mut Words) {
        for lane in 0..LANES.min(offer.last as usize + 1) {
            let price = offer.price + len_prices[lane];
            if price <= prices[lane] {
                (prices[lane], distances[lane]) = (price, offer.distance);
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use zcodecs_simd::{Avx2, arch::*, kernel};

    use super::{Lanes, Offer, Words};

    kernel! {
        fn within_reach(_cpu: Avx2, entries: &Words, entry: u32, reach: u32) -> u32 {
            // The comparison is signed, so both sides are moved by 2^31.
            let newest = _mm256_set1_epi32(entry.wrapping_add(i32::MAX as u32) as i32);
            let distances = _mm256_sub_epi32(newest, cast(*entries));
            let near = _mm256_cmpgt_epi32(_mm256_set1_epi32(reach as i32 ^ i32::MIN), distances);
            _mm256_movemask_ps(_mm256_castsi256_ps(near)) as u32
        }

        fn undercut(_cpu: Avx2, offer: Offer, len_prices: &Words, prices: &mut Words, distances: &mut Words) {
            let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            let beyond = _mm256_cmpgt_epi32(lanes, _mm256_set1_epi32(offer.last as i32));
            let offered = _mm256_add_epi32(_mm256_set1_epi32(offer.price as i32), cast(*len_prices));
            let offered = _mm256_or_si256(offered, beyond);
            let lowest = _mm256_min_epu32(offered, cast(*prices));
            let taken = _mm256_cmpeq_epi32(offered, lowest);
            let distance = _mm256_set1_epi32(offer.distance as i32);
            *prices = cast(lowest);
            *distances = cast(_mm256_blendv_epi8(cast(*distances), distance, taken));
        }
    }

    impl Lanes for Avx2 {
        #[inline(always)]
        fn within_reach(self, entries: &Words, entry: u32, reach: u32) -> u32 {
            within_reach(self, entries, entry, reach)
        }

        #[inline(always)]
        fn undercut(self, offer: Offer, len_prices: &Words, prices: &mut Words, distances: &mut Words) {
            undercut(self, offer, len_prices, prices, distances);
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use bytemuck::cast;
    use zcodecs_simd::{Neon, arch::*, kernel};

    use super::{Lanes, Offer, Words};

    type Halves = [uint32x4_t; 2];

    kernel! {
        fn within_reach(_cpu: Neon, entries: &Words, entry: u32, reach: u32) -> u32 {
            let (newest, reach) = (vdupq_n_u32(entry.wrapping_sub(1)), vdupq_n_u32(reach));
            let [low, high] = cast::<_, Halves>(*entries).map(|half| vcltq_u32(vsubq_u32(newest, half), reach));
            let near = vuzp1q_u16(cast(low), cast(high));
            vaddvq_u16(vandq_u16(near, cast([1u16, 2, 4, 8, 16, 32, 64, 128]))).into()
        }

        fn undercut(_cpu: Neon, offer: Offer, len_prices: &Words, prices: &mut Words, distances: &mut Words) {
            let (lanes, len_prices): (Halves, Halves) = (cast([0u32, 1, 2, 3, 4, 5, 6, 7]), cast(*len_prices));
            let (mut lowest, mut chosen): (Halves, Halves) = (cast(*prices), cast(*distances));
            for half in 0..2 {
                let offered = vaddq_u32(vdupq_n_u32(offer.price), len_prices[half]);
                let taken = vandq_u32(vcleq_u32(offered, lowest[half]), vcleq_u32(lanes[half], vdupq_n_u32(offer.last)));
                lowest[half] = vbslq_u32(taken, offered, lowest[half]);
                chosen[half] = vbslq_u32(taken, vdupq_n_u32(offer.distance), chosen[half]);
            }
            (*prices, *distances) = (cast(lowest), cast(chosen));
        }
    }

    impl Lanes for Neon {
        #[inline(always)]
        fn within_reach(self, entries: &Words, entry: u32, reach: u32) -> u32 {
            within_reach(self, entries, entry, reach)
        }

        #[inline(always)]
        fn undercut(self, offer: Offer, len_prices: &Words, prices: &mut Words, distances: &mut Words) {
            undercut(self, offer, len_prices, prices, distances);
        }
    }
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
impl Lanes for zcodecs_simd::Simd128 {
    #[inline(always)]
    fn within_reach(self, entries: &Words, entry: u32, reach: u32) -> u32 {
        use zcodecs_simd::arch::*;
        let (newest, reach) = (u32x4_splat(entry.wrapping_sub(1)), u32x4_splat(reach));
        let near = |half| u32::from(i32x4_bitmask(u32x4_lt(i32x4_sub(newest, half), reach)));
        let [low, high]: [v128; 2] = bytemuck::cast(*entries);
        near(low) | near(high) << 4
    }

    #[inline(always)]
    fn undercut(self, offer: Offer, len_prices: &Words, prices: &mut Words, distances: &mut Words) {
        Portable.undercut(offer, len_prices, prices, distances);
    }
}

#[cfg(test)]
mod tests {
    use core::array::from_fn;

    use zcodecs_kernels::with_vectors;
    use zcodecs_test_support::Random;

    use super::*;

    #[test]
    fn every_cpu_scans_as_the_portable_code_does() {
        let mut random = Random(1);
        for entry in [0, 5, i32::MAX as u32, 1 << 31, u32::MAX] {
            let edges = [0, 1, 2, 9, 10, 11, 1 << 31, u32::MAX].map(|distance| entry.wrapping_sub(distance));
            assert_eq!(Portable.within_reach(&edges, entry, 10), 0b1_1110);
            for reach in (0..20).chain([1 << 30]) {
                let entries = from_fn(|_| edges[random.below(LANES)]);
                let hits = with_vectors!(|cpu| cpu.within_reach(&entries, entry, reach));
                assert_eq!(hits, Portable.within_reach(&entries, entry, reach));
            }
        }
    }

    #[test]
    fn every_cpu_undercuts_as_the_portable_code_does() {
        let mut random = Random(2);
        for last in (0..1000).map(|round| round % 12) {
            // Few values, so that ties are common, on both sides of 2^31.
            let mut words = || from_fn(|_| (random.below(4) as u32) << 29);
            let (len_prices, prices, distances): (Words, Words, Words) =
                (words(), words().map(|x| 2 * x), words());
            let offer = Offer { price: words()[0], distance: 7, last };
            let (mut expected, mut found) = ((prices, distances), (prices, distances));
            Portable.undercut(offer, &len_prices, &mut expected.0, &mut expected.1);
            with_vectors!(|cpu| cpu.undercut(offer, &len_prices, &mut found.0, &mut found.1));
            assert_eq!(found, expected);
        }
    }
}
