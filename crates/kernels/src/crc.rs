//! CRCs from one small table, for WebAssembly and microcontrollers: no instruction for them, and little room.
//!
//! Adding a multiple of the polynomial to a message keeps its CRC. A multiple with few terms cancels the
//! message's first word with a few XORs into later ones, and so on until only a short tail is left.

/// A multiple stays one when squared, so a term may stand for a word as well as for a bit.
const WORD: usize = 4;
/// The longest distance, in bytes.
const REACH: usize = 300 * WORD;
/// The bytes that are cancelled at once. Every distance is longer, so none of them depends on another.
const LANE: usize = 16;
/// The bytes between two moves of the last `REACH` to the buffer's start. More would mean fewer moves and
/// more stack. It must hold the tail, which is shorter than `REACH + LANE`.
const BLOCK: usize = 128 * LANE;

/// Updates the bare register of gzip's CRC-32, without the inversions at both ends.
pub fn update_crc32(crc: u32, data: &[u8]) -> u32 {
    // x^300 + x^155 + x^117 + x^89 + 1
    update(crc, data, const { &table(0xedb8_8320) }, [145, 183, 211, 300])
}

/// Updates the bare register of CRC-32C, without the inversions at both ends.
pub fn update_crc32c(crc: u32, data: &[u8]) -> u32 {
    // x^209 + x^144 + x^54 + x^39 + x^14 + 1
    update(crc, data, const { &table(0x82f6_3b78) }, [65, 155, 170, 195, 209])
}

/// What each byte leaves in a reflected register.
const fn table(polynomial: u32) -> [u32; 256] {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        let (mut value, mut bit) = (byte as u32, 0);
        while bit < 8 {
            value = (value >> 1) ^ ((value & 1) * polynomial);
            bit += 1;
        }
        table[byte] = value;
        byte += 1;
    }
    table
}

fn by_bytes(crc: u32, data: &[u8], table: &[u32; 256]) -> u32 {
    data.iter().fold(crc, |crc, &byte| crc >> 8 ^ table[usize::from(crc as u8 ^ byte)])
}

/// `distances` say how far the multiple's other terms lie from its first.
#[inline(always)]
fn update<const N: usize>(crc: u32, data: &[u8], table: &[u32; 256], distances: [usize; N]) -> u32 {
    // A microcontroller has no stack to spare for the buffer.
    if cfg!(target_os = "none") || data.len() < REACH + LANE {
        return by_bytes(crc, data, table);
    }
    let (head, tail) = data.split_at((data.len() - REACH) / LANE * LANE);
    // The bytes that were cancelled last, and then the block at hand.
    let mut buffer = [0; REACH + BLOCK];
    for (index, block) in head.chunks(BLOCK).enumerate() {
        buffer[REACH..][..block.len()].copy_from_slice(block);
        // A CRC that starts from `crc` is one that starts from 0, with `crc` added to the first bytes.
        if index == 0 {
            buffer[REACH..].iter_mut().zip(crc.to_le_bytes()).for_each(|(byte, other)| *byte ^= other);
        }
        for at in (0..block.len().min(BLOCK) / LANE).map(|lane| REACH + lane * LANE) {
            let mut lane: [u8; LANE] = zcodecs_simd::load(&buffer[at..]);
            for distance in distances {
                lane = xor(lane, zcodecs_simd::load(&buffer[at - distance * WORD..]));
            }
            zcodecs_simd::store(&mut buffer[at..], lane);
        }
        buffer.copy_within(block.len()..block.len() + REACH, 0);
    }
    // The tail only takes in what the head has passed on. The head is all zeros now, which leave a register
    // of 0 as it is.
    let (cancelled, rest) = buffer.split_at_mut(REACH);
    let rest = &mut rest[..tail.len()];
    rest.copy_from_slice(tail);
    for distance in distances {
        rest.iter_mut().zip(&cancelled[REACH - distance * WORD..]).for_each(|(byte, other)| *byte ^= other);
    }
    by_bytes(0, rest, table)
}

#[inline(always)]
fn xor(a: [u8; LANE], b: [u8; LANE]) -> [u8; LANE] {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    {
        use zcodecs_simd::{arch::v128_xor, load, store};
        let mut sum = [0; LANE];
        store(&mut sum, v128_xor(load(&a), load(&b)));
        sum
    }
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    (u128::from_ne_bytes(a) ^ u128::from_ne_bytes(b)).to_ne_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancelling_keeps_the_crc() {
        let crc32 = |data: &[u8]| !update_crc32(!0, data);
        let crc32c = |data: &[u8]| !update_crc32c(!0, data);
        assert_eq!((crc32(b"123456789"), crc32c(b"123456789")), (0xcbf4_3926, 0xe306_9283));
        let noise = zcodecs_test_support::noise(1, REACH + 2 * BLOCK + 100);
        for (crc, polynomial) in [(crc32 as fn(&[u8]) -> u32, 0xedb8_8320), (crc32c, 0x82f6_3b78)] {
            let (table, mut expected) = (table(polynomial), !0);
            for len in 0..noise.len() {
                assert_eq!(crc(&noise[..len]), !expected, "{len} bytes");
                expected = by_bytes(expected, &noise[len..=len], &table);
            }
        }
    }
}
