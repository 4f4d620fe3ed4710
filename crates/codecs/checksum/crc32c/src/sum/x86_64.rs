//! SSE4.2's CRC instruction, and PCLMULQDQ at each width.

use zcodecs_simd::arch::*;
use zcodecs_simd::{Avx2Clmul, Avx512, Clmul, Sse42, kernel, load, store};

use super::{Path, fold};

pub const PATHS: [Path; 4] = [
    |crc, data| Some(fold_512(Avx512::detect()?, crc, data)),
    |crc, data| Some(fold_256(Avx2Clmul::detect()?, crc, data)),
    |crc, data| Some(fold_128(Clmul::detect()?, crc, data)),
    |crc, data| Some(unfolded(Sse42::detect()?, crc, data)),
];

#[inline]
#[target_feature(enable = "sse4.2")]
fn serial(crc: u32, data: &[u8]) -> u32 {
    let (words, rest) = data.as_chunks::<8>();
    let mut wide = u64::from(crc);
    for word in words {
        wide = _mm_crc32_u64(wide, u64::from_le_bytes(*word));
    }
    rest.iter().fold(wide as u32, |crc, &byte| _mm_crc32_u8(crc, byte))
}

#[inline(always)]
fn bytes_of<const LEN: usize>(write: impl FnOnce(&mut [u8])) -> [u8; LEN] {
    let mut bytes = [0; LEN];
    write(&mut bytes);
    bytes
}

kernel! {
    fn unfolded(_cpu: Sse42, crc: u32, data: &[u8]) -> u32 {
        serial(crc, data)
    }

    fn fold_128(_cpu: Clmul, crc: u32, data: &[u8]) -> u32 {
        fold::update::<__m128i, 48, 16>(
            crc,
            data,
            |crc, data| serial(crc, data),
            |bytes, crc| _mm_xor_si128(load(bytes), _mm_cvtsi32_si128(crc as i32)),
            |lane, [low, high], next| {
                let factors = _mm_set_epi64x(high as i64, low as i64);
                let low = _mm_xor_si128(_mm_clmulepi64_si128::<0>(lane, factors), next);
                _mm_xor_si128(_mm_clmulepi64_si128::<0x11>(lane, factors), low)
            },
            |lane| bytes_of(|bytes| store(bytes, lane)),
        )
    }

    fn fold_256(_cpu: Avx2Clmul, crc: u32, data: &[u8]) -> u32 {
        fold::update::<__m256i, 64, 32>(
            crc,
            data,
            |crc, data| serial(crc, data),
            |bytes, crc| _mm256_xor_si256(load(bytes), _mm256_zextsi128_si256(_mm_cvtsi32_si128(crc as i32))),
            |lane, [low, high], next| {
                let factors = _mm256_broadcastsi128_si256(_mm_set_epi64x(high as i64, low as i64));
                let low = _mm256_xor_si256(_mm256_clmulepi64_epi128::<0>(lane, factors), next);
                _mm256_xor_si256(_mm256_clmulepi64_epi128::<0x11>(lane, factors), low)
            },
            |lane| bytes_of(|bytes| store(bytes, lane)),
        )
    }

    // The multiplier does more at this width, so fewer plain bytes keep both units busy.
    fn fold_512(_cpu: Avx512, crc: u32, data: &[u8]) -> u32 {
        fold::update::<__m512i, 80, 64>(
            crc,
            data,
            |crc, data| serial(crc, data),
            |bytes, crc| _mm512_xor_si512(load(bytes), _mm512_zextsi128_si512(_mm_cvtsi32_si128(crc as i32))),
            |lane, [low, high], next| {
                let factors = _mm512_broadcast_i32x4(_mm_set_epi64x(high as i64, low as i64));
                let low = _mm512_xor_si512(_mm512_clmulepi64_epi128::<0>(lane, factors), next);
                _mm512_xor_si512(_mm512_clmulepi64_epi128::<0x11>(lane, factors), low)
            },
            |lane| bytes_of(|bytes| store(bytes, lane)),
        )
    }
}
