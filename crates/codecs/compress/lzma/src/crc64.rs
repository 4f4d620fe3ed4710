//! CRC-64 with the polynomial of ECMA-182, least significant bit first.

const POLYNOMIAL: u64 = 0xc96c_5795_d787_0f42;

/// Multiplies by x to the `power`. The top bit stands for 1.
const fn shifted(mut value: u64, mut power: usize) -> u64 {
    while power > 0 {
        value = (value >> 1) ^ ((value & 1) * POLYNOMIAL);
        power -= 1;
    }
    value
}

/// `TABLES[k][byte]` is the remainder of `byte` followed by `k` zeros.
static TABLES: [[u64; 256]; 8] = {
    let mut tables = [[0; 256]; 8];
    let mut index = 0;
    while index < 8 * 256 {
        tables[index / 256][index % 256] = shifted(index as u64 % 256, 8 * (index / 256 + 1));
        index += 1;
    }
    tables
};

/// The CRC of `data` after bytes whose CRC is `crc`, which is 0 for none.
pub fn crc64(crc: u64, data: &[u8]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    let cpu = zcodecs_simd::Clmul::detect();
    #[cfg(target_arch = "aarch64")]
    let cpu = zcodecs_simd::NeonClmul::detect();
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if let (Some(cpu), ([first, blocks @ ..], rest)) = (cpu, data.as_chunks()) {
        return !update(update(0, &fold(cpu, !crc, first, blocks)), rest);
    }
    !update(!crc, data)
}

fn update(crc: u64, data: &[u8]) -> u64 {
    let (words, rest) = data.as_chunks();
    let crc = words.iter().fold(crc, |crc, word| {
        let bytes = (crc ^ u64::from_le_bytes(*word)).to_le_bytes();
        (0..8).fold(0, |sum, index| sum ^ TABLES[7 - index][usize::from(bytes[index])])
    });
    rest.iter().fold(crc, |crc, &byte| (crc >> 8) ^ TABLES[0][usize::from(crc as u8 ^ byte)])
}

/// These move each half of a lane 512 bits on. A product of mirrored operands comes out one place further.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const FACTORS: [u64; 2] = [shifted(1 << 63, 512 + 64 - 1), shifted(1 << 63, 512 - 1)];

#[cfg(target_arch = "aarch64")]
zcodecs_simd::kernel! {
    /// 64 bytes with the same remainder as all the blocks, after a register of `crc`.
    fn fold(_cpu: NeonClmul, crc: u64, first: &[u8; 64], blocks: &[[u8; 64]]) -> [u8; 64] {
        use bytemuck::cast;
        use zcodecs_simd::arch::*;
        let mut sums: [uint64x2_t; 4] = cast(*first);
        sums[0] = veorq_u64(sums[0], cast([crc, 0]));
        for block in blocks {
            for (sum, next) in sums.iter_mut().zip(cast::<_, [uint64x2_t; 4]>(*block)) {
                let low = vmull_p64(vgetq_lane_u64::<0>(*sum), FACTORS[0]);
                let high = vmull_high_p64(cast(*sum), cast(FACTORS));
                *sum = veorq_u64(veorq_u64(cast(low), next), cast(high));
            }
        }
        cast(sums)
    }
}

#[cfg(target_arch = "x86_64")]
zcodecs_simd::kernel! {
    /// 64 bytes with the same remainder as all the blocks, after a register of `crc`.
    fn fold(_cpu: Clmul, crc: u64, first: &[u8; 64], blocks: &[[u8; 64]]) -> [u8; 64] {
        use zcodecs_simd::{arch::*, load, store};
        let factors = bytemuck::cast(FACTORS);
        let mut sums: [__m128i; 4] = load(first);
        sums[0] = _mm_xor_si128(sums[0], _mm_set_epi64x(0, crc as i64));
        for block in blocks {
            for (sum, next) in sums.iter_mut().zip(load::<[__m128i; 4]>(block)) {
                let low = _mm_clmulepi64_si128::<0x00>(*sum, factors);
                let high = _mm_clmulepi64_si128::<0x11>(*sum, factors);
                *sum = _mm_xor_si128(_mm_xor_si128(low, next), high);
            }
        }
        let mut bytes = [0; 64];
        store(&mut bytes, sums);
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_matches_the_definition() {
        assert_eq!(crc64(0, b"123456789"), 0x995d_c9bb_df19_39fa);
        let data = zcodecs_test_support::noise(1, 400);
        for data in (0..data.len()).map(|start| &data[start..]) {
            let expected = !data.iter().fold(!0, |crc, &byte| shifted(crc ^ u64::from(byte), 8));
            let (front, back) = data.split_at(data.len() / 3);
            assert_eq!([crc64(crc64(0, front), back), !update(!0, data)], [expected; 2]);
        }
    }
}
