//! XXH64 with a seed of 0, from the xxHash specification. The low 32 bits of its content's hash end a frame.

use zcodecs_kernels::pieces::Field;

const PRIMES: [u64; 5] = [
    0x9e37_79b1_85eb_ca87,
    0xc2b2_ae3d_27d4_eb4f,
    0x1656_67b1_9e37_79f9,
    0x85eb_ca77_c2b2_ae63,
    0x27d4_eb2f_1656_67c5,
];
const STRIPE_LEN: usize = 32;

#[derive(Clone, Debug)]
pub struct Xxh64 {
    lanes: [u64; 4],
    len: u64,
    tail: Field<STRIPE_LEN>,
}

/// Each 64-bit product is many instructions on a microcontroller, so there all share this one.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn round(lane: u64, word: u64) -> u64 {
    lane.wrapping_add(word.wrapping_mul(PRIMES[1])).rotate_left(31).wrapping_mul(PRIMES[0])
}

impl Xxh64 {
    pub const fn new() -> Self {
        let lanes = [PRIMES[0].wrapping_add(PRIMES[1]), PRIMES[1], 0, PRIMES[0].wrapping_neg()];
        Self { lanes, len: 0, tail: Field::new() }
    }

    #[cfg(feature = "alloc")]
    pub fn of(data: &[u8]) -> u64 {
        let mut hash = Self::new();
        hash.update(data);
        hash.finish()
    }

    pub fn update(&mut self, data: &[u8]) {
        self.len += data.len() as u64;
        self.tail.cut(data, |stripes| Self::absorb(&mut self.lanes, stripes));
    }

    #[inline(never)]
    fn absorb(state: &mut [u64; 4], stripes: &[[u8; STRIPE_LEN]]) {
        let mut lanes = *state;
        for stripe in stripes {
            for (lane, word) in lanes.iter_mut().zip(stripe.as_chunks().0) {
                *lane = round(*lane, u64::from_le_bytes(*word));
            }
        }
        *state = lanes;
    }

    pub fn finish(&self) -> u64 {
        let mut hash = PRIMES[4];
        if self.len >= STRIPE_LEN as u64 {
            let turned = self.lanes.iter().zip(&[1, 7, 12, 18]).map(|(lane, &bits)| lane.rotate_left(bits));
            hash = turned.fold(0, u64::wrapping_add);
            for &lane in &self.lanes {
                hash = (hash ^ round(0, lane)).wrapping_mul(PRIMES[0]).wrapping_add(PRIMES[3]);
            }
        }
        hash = hash.wrapping_add(self.len);
        let (words, mut bytes) = self.tail.bytes().as_chunks();
        for &word in words {
            hash ^= round(0, u64::from_le_bytes(word));
            hash = hash.rotate_left(27).wrapping_mul(PRIMES[0]).wrapping_add(PRIMES[3]);
        }
        if let Some((&half, rest)) = bytes.split_first_chunk() {
            hash ^= u64::from(u32::from_le_bytes(half)).wrapping_mul(PRIMES[0]);
            (hash, bytes) = (hash.rotate_left(23).wrapping_mul(PRIMES[1]).wrapping_add(PRIMES[2]), rest);
        }
        for &byte in bytes {
            hash = (hash ^ u64::from(byte).wrapping_mul(PRIMES[4])).rotate_left(11).wrapping_mul(PRIMES[0]);
        }
        hash = (hash ^ hash >> 33).wrapping_mul(PRIMES[1]);
        hash = (hash ^ hash >> 29).wrapping_mul(PRIMES[2]);
        hash ^ hash >> 32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_length_in_any_pieces_gives_what_another_implementation_gives() {
        let data = zcodecs_test_support::noise(1, 200);
        for (len, piece_len) in (0..=200).flat_map(|len| [1, 7, 32, 45, 200].map(|piece| (len, piece))) {
            let mut hash = Xxh64::new();
            data[..len].chunks(piece_len).for_each(|piece| hash.update(piece));
            assert_eq!(hash.finish(), twox_hash::XxHash64::oneshot(0, &data[..len]));
        }
    }
}
