//! CRC-32C, by the fastest path that the CPU has. Each path updates the bare register, without the inversions
//! at both ends.

#[cfg(target_arch = "aarch64")]
mod aarch64;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod fold;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86_64;

#[cfg(target_arch = "aarch64")]
use aarch64::PATHS;
#[cfg(target_arch = "x86_64")]
use x86_64::PATHS;
#[cfg(target_arch = "wasm32")]
const PATHS: [Path; 1] = [|crc, data| Some(zcodecs_kernels::crc::update_crc32c(crc, data))];
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "wasm32")))]
const PATHS: [Path; 0] = [];

/// Gives `None` on a CPU that lacks its instructions. `PATHS` lists the fastest first.
type Path = fn(u32, &[u8]) -> Option<u32>;

/// The CRC-32C (Castagnoli) of `data`, as RFC 3720 defines it.
pub fn checksum(data: &[u8]) -> u32 {
    update(0, data)
}

/// The CRC-32C of the bytes whose checksum is `crc`, followed by `data`.
pub fn update(crc: u32, data: &[u8]) -> u32 {
    !PATHS.iter().find_map(|path| path(!crc, data)).unwrap_or_else(|| portable::update(!crc, data))
}

/// `value` times x to the `power`, modulo Castagnoli's polynomial. Bits are reflected: the highest stands for
/// x to the 0.
const fn shifted(mut value: u32, mut power: usize) -> u32 {
    while power > 0 {
        value = (value >> 1) ^ ((value & 1) * 0x82f6_3b78);
        power -= 1;
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rfc_3720_examples() {
        assert_eq!(checksum(&[]), 0);
        assert_eq!(checksum(&[0; 32]), 0x8a91_36aa);
        assert_eq!(update(checksum(&[0; 9]), &[0; 23]), 0x8a91_36aa);
        assert_eq!(checksum(&[0xff; 32]), 0x62a8_ab43);
        assert_eq!(checksum(&core::array::from_fn::<u8, 32, _>(|i| i as u8)), 0x46dd_794e);
    }

    #[test]
    fn every_path_agrees_with_the_definition() {
        let noise = zcodecs_test_support::noise(1, 2500);
        for start in [0, 1, 8, 31, 47] {
            let mut expected = !0;
            for end in start..noise.len() {
                let data = &noise[start..end];
                assert_eq!(portable::update(!0, data), expected);
                for (index, path) in PATHS.iter().enumerate() {
                    assert!(path(!0, data).is_none_or(|crc| crc == expected), "path {index}, {start}..{end}");
                }
                expected = shifted(expected ^ u32::from(noise[end]), 8);
            }
        }
    }
}
