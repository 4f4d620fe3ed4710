//! CRC-32C and Adler-32.

use crate::MAX_LEN;

/// Returns the number of cases.
pub fn check_all(noise: &[u8]) -> usize {
    // Bytes of 255 bring Adler-32's sums nearest to overflow.
    check_prefixes(noise) + check_prefixes(&[0xff; MAX_LEN][1..])
}

fn check_prefixes(data: &[u8]) -> usize {
    let (mut crc, mut sum, mut sum_of_sums, mut cases) = (u32::MAX, 1, 0, 0);
    for (len, &byte) in data.iter().enumerate() {
        if len < 1100 || len % 509 == 0 {
            assert_eq!(zcodecs_crc32c::checksum(&data[..len]), !crc, "CRC-32C of {len} bytes");
            assert_eq!(
                zcodecs_adler32::checksum(&data[..len]),
                sum_of_sums << 16 | sum,
                "Adler-32 of {len} bytes"
            );
            cases += 2;
        }
        crc = (0..8).fold(crc ^ u32::from(byte), |crc, _| (crc >> 1) ^ ((crc & 1) * 0x82f6_3b78));
        sum = (sum + u32::from(byte)) % 65521;
        sum_of_sums = (sum_of_sums + sum) % 65521;
    }
    cases
}
