//! XXH32 with a seed of 0, from the xxHash specification.

use zcodecs_kernels::pieces::Field;

const PRIMES: [u32; 5] = [0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d, 0x27d4_eb2f, 0x1656_67b1];
const STRIPE_LEN: usize = 16;

#[derive(Clone, Debug)]
pub struct Xxh32 {
    lanes: [u32; 4],
    len: u64,
    tail: Field<STRIPE_LEN>,
}

impl Xxh32 {
    pub const fn new() -> Self {
        let lanes = [PRIMES[0].wrapping_add(PRIMES[1]), PRIMES[1], 0, PRIMES[0].wrapping_neg()];
        Self { lanes, len: 0, tail: Field::new() }
    }

    pub fn of(data: &[u8]) -> u32 {
        let mut hash = Self::new();
        hash.update(data);
        hash.finish()
    }

    pub fn update(&mut self, data: &[u8]) {
        self.len += data.len() as u64;
        self.tail.cut(data, |stripes| Self::absorb(&mut self.lanes, stripes));
    }

    #[inline(never)]
    fn absorb(state: &mut [u32; 4], stripes: &[[u8; STRIPE_LEN]]) {
        let mut lanes = *state;
        for stripe in stripes {
            for (lane, word) in lanes.iter_mut().zip(stripe.as_chunks().0) {
                let word = u32::from_le_bytes(*word);
                *lane =
                    lane.wrapping_add(word.wrapping_mul(PRIMES[1])).rotate_left(13).wrapping_mul(PRIMES[0]);
            }
        }
        *state = lanes;
    }

    pub fn finish(&self) -> u32 {
        let merged = self.lanes.iter().zip([1, 7, 12, 18]).map(|(lane, bits)| lane.rotate_left(bits));
        let start = if self.len < STRIPE_LEN as u64 { PRIMES[4] } else { merged.fold(0, u32::wrapping_add) };
        let mut hash = start.wrapping_add(self.len as u32);
        let (words, bytes) = self.tail.bytes().as_chunks();
        for &word in words {
            let word = u32::from_le_bytes(word);
            hash = hash.wrapping_add(word.wrapping_mul(PRIMES[2])).rotate_left(17).wrapping_mul(PRIMES[3]);
        }
        for &byte in bytes {
            hash = hash
                .wrapping_add(u32::from(byte).wrapping_mul(PRIMES[4]))
                .rotate_left(11)
                .wrapping_mul(PRIMES[0]);
        }
        hash = (hash ^ hash >> 15).wrapping_mul(PRIMES[1]);
        hash = (hash ^ hash >> 13).wrapping_mul(PRIMES[2]);
        hash ^ hash >> 16
    }
}
