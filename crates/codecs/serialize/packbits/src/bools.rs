//! Eight bools to a byte, with the first in the highest bit or in the lowest.

#[cfg(target_arch = "x86_64")]
use zcodecs_simd::Avx2 as Cpu;
#[cfg(target_arch = "aarch64")]
use zcodecs_simd::Neon as Cpu;

/// `packed` has one byte for each eight of `bools`, rounded up. Any byte but 0 is true.
pub(crate) fn pack(bools: &[u8], packed: &mut [u8], high_first: bool) {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let Some(cpu) = Cpu::detect() {
        let done = pack_vectors(cpu, bools, packed, high_first);
        return pack_portable(&bools[8 * done..], &mut packed[done..], high_first);
    }
    pack_portable(bools, packed, high_first);
}

/// The reverse of [`pack`], to bytes of 0 or 1.
pub(crate) fn unpack(packed: &[u8], bools: &mut [u8], high_first: bool) {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let Some(cpu) = Cpu::detect() {
        let done = unpack_vectors(cpu, packed, bools, high_first);
        return unpack_portable(&packed[done..], &mut bools[8 * done..], high_first);
    }
    unpack_portable(packed, bools, high_first);
}

fn pack_portable(bools: &[u8], packed: &mut [u8], high_first: bool) {
    for (group, byte) in bools.chunks(8).zip(packed) {
        let bits = group.iter().rev().fold(0, |bits, &value| bits << 1 | u8::from(value != 0));
        *byte = if high_first { bits.reverse_bits() } else { bits };
    }
}

fn unpack_portable(packed: &[u8], bools: &mut [u8], high_first: bool) {
    for (group, &byte) in bools.chunks_mut(8).zip(packed) {
        let bits = if high_first { byte.reverse_bits() } else { byte };
        group.iter_mut().enumerate().for_each(|(index, value)| *value = bits >> index & 1);
    }
}

// Each returns how many packed bytes it has dealt with.
#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    fn pack_vectors(_cpu: Avx2, bools: &[u8], packed: &mut [u8], high_first: bool) -> usize {
        use zcodecs_simd::{arch::*, load};

        let flip = if high_first { 7 } else { 0 };
        let order = load(&core::array::from_fn::<u8, 32, _>(|lane| (lane as u8 % 16) ^ flip));
        for (from, to) in bools.as_chunks::<32>().0.iter().zip(packed.as_chunks_mut::<4>().0) {
            let zeros = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(load(from), order), _mm256_setzero_si256());
            *to = (!_mm256_movemask_epi8(zeros)).to_le_bytes();
        }
        bools.len() / 32 * 4
    }

    fn unpack_vectors(_cpu: Avx2, packed: &[u8], bools: &mut [u8], high_first: bool) -> usize {
        use zcodecs_simd::{arch::*, load, store};

        let flip = if high_first { 7 } else { 0 };
        let spread = load(&core::array::from_fn::<u8, 32, _>(|lane| lane as u8 / 8));
        let bits = load(&core::array::from_fn::<u8, 32, _>(|lane| 1 << ((lane % 8) ^ flip)));
        for (to, from) in bools.as_chunks_mut::<32>().0.iter_mut().zip(packed.as_chunks::<4>().0) {
            let bytes = _mm256_shuffle_epi8(_mm256_set1_epi32(i32::from_le_bytes(*from)), spread);
            store(to, _mm256_min_epu8(_mm256_and_si256(bytes, bits), _mm256_set1_epi8(1)));
        }
        bools.len() / 32 * 4
    }
}

#[cfg(target_arch = "aarch64")]
zcodecs_simd::kernel! {
    fn pack_vectors(_cpu: Neon, bools: &[u8], packed: &mut [u8], high_first: bool) -> usize {
        use zcodecs_simd::{arch::*, load, store};

        let flip = if high_first { 7 } else { 0 };
        let bits = load(&core::array::from_fn::<u8, 16, _>(|lane| 1 << ((lane % 8) ^ flip)));
        for (from, to) in bools.as_chunks::<64>().0.iter().zip(packed.as_chunks_mut::<8>().0) {
            let [a, b, c, d] = load::<[uint8x16_t; 4]>(from).map(|bools| vandq_u8(vtstq_u8(bools, bools), bits));
            // Three rounds of pairwise sums join each eight lanes.
            let fours = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
            store(to, vget_low_u8(vpaddq_u8(fours, fours)));
        }
        bools.len() / 64 * 8
    }

    fn unpack_vectors(_cpu: Neon, packed: &[u8], bools: &mut [u8], high_first: bool) -> usize {
        use zcodecs_simd::{arch::*, load, store};

        let flip = if high_first { 7 } else { 0 };
        let spreads: [uint8x16_t; 4] = load(&core::array::from_fn::<u8, 64, _>(|lane| lane as u8 / 8));
        let bits = load(&core::array::from_fn::<u8, 16, _>(|lane| 1 << ((lane % 8) ^ flip)));
        for (to, from) in bools.as_chunks_mut::<64>().0.iter_mut().zip(packed.as_chunks::<8>().0) {
            let bytes = vcombine_u8(load(from), vdup_n_u8(0));
            store(to, spreads.map(|spread| vminq_u8(vandq_u8(vqtbl1q_u8(bytes, spread), bits), vdupq_n_u8(1))));
        }
        bools.len() / 64 * 8
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    #[test]
    fn the_vector_paths_equal_the_portable_ones() {
        for (len, high_first) in (0..200usize).flat_map(|len| [(len, false), (len, true)]) {
            let bools: alloc::vec::Vec<u8> =
                zcodecs_test_support::noise(7, len).iter().map(|byte| byte % 3).collect();
            let (mut fast, mut plain) = (vec![1; len.div_ceil(8)], vec![2; len.div_ceil(8)]);
            pack(&bools, &mut fast, high_first);
            pack_portable(&bools, &mut plain, high_first);
            assert_eq!(fast, plain);

            let (mut fast, mut slow) = (vec![3; len], vec![4; len]);
            unpack(&plain, &mut fast, high_first);
            unpack_portable(&plain, &mut slow, high_first);
            assert_eq!(fast, slow);
        }
    }
}
