//! The CRC instructions, and PMULL.

use zcodecs_simd::arch::*;
use zcodecs_simd::{NeonClmul, NeonCrc, kernel, load};

use super::{Path, fold};

pub const PATHS: [Path; 2] = [
    |crc, data| Some(folded(NeonClmul::detect()?, crc, data)),
    |crc, data| Some(unfolded(NeonCrc::detect()?, crc, data)),
];

#[inline]
#[target_feature(enable = "crc")]
fn serial(mut crc: u32, data: &[u8]) -> u32 {
    let (words, rest) = data.as_chunks::<8>();
    for word in words {
        crc = __crc32cd(crc, u64::from_le_bytes(*word));
    }
    rest.iter().fold(crc, |crc, &byte| __crc32cb(crc, byte))
}

kernel! {
    fn unfolded(_cpu: NeonCrc, crc: u32, data: &[u8]) -> u32 {
        serial(crc, data)
    }

    fn folded(_cpu: NeonClmul, crc: u32, data: &[u8]) -> u32 {
        fold::update::<uint64x2_t, 32, 16>(
            crc,
            data,
            |crc, data| serial(crc, data),
            |bytes, crc| veorq_u64(load(bytes), vsetq_lane_u64::<0>(crc.into(), vdupq_n_u64(0))),
            |lane, [low, high], next| {
                let low = vreinterpretq_u64_p128(vmull_p64(vgetq_lane_u64::<0>(lane), low));
                let high = vreinterpretq_u64_p128(vmull_high_p64(vreinterpretq_p64_u64(lane), vdupq_n_p64(high)));
                veorq_u64(veorq_u64(low, next), high)
            },
            |lane| vreinterpretq_p128_u64(lane).to_le_bytes(),
        )
    }
}
