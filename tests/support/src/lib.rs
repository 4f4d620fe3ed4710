//! Seeded sample data and property-test settings for the tests of zcodecs.

pub mod streams;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Settings for `cases` cases from a fixed seed.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Default::default() }
}

/// A small generator (SplitMix64) whose output never changes.
#[derive(Clone, Debug)]
pub struct Random(pub u64);

impl Random {
    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    /// A number from 0 up to, but without, `end`.
    pub fn below(&mut self, end: usize) -> usize {
        (self.bits() % end as u64) as usize
    }

    /// A number from 1 to `1 << max_log`, with every magnitude about as likely.
    pub fn magnitude(&mut self, max_log: usize) -> usize {
        let log = self.below(max_log + 1);
        1 + self.below(1 << log)
    }
}

/// Incompressible bytes.
pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut random = Random(seed);
    (0..len).map(|_| random.bits() as u8).collect()
}

/// Stretches of all that a compressor meets: noise, runs, skewed bytes, slow counters, near and far repeats.
pub fn mixed(seed: u64, len: usize) -> Vec<u8> {
    let mut random = Random(seed);
    let mut bytes = Vec::with_capacity(len);
    let longest_log = 3 + random.below(14);
    while bytes.len() < len {
        let end = len.min(bytes.len() + random.magnitude(longest_log));
        let mut value = random.bits();
        match random.below(6) {
            0 => bytes.resize_with(end, || random.bits() as u8),
            1 => bytes.resize(end, value as u8),
            2 => bytes.resize_with(end, || b'a' + random.bits().trailing_zeros() as u8),
            3 => {
                let width = 1 << random.below(4);
                while bytes.len() < end {
                    value = value.wrapping_add(random.bits() % 5);
                    bytes.extend(&value.to_le_bytes()[..width]);
                }
            }
            _ if !bytes.is_empty() => {
                let distance = random.magnitude(20).min(bytes.len());
                (bytes.len()..end).for_each(|index| bytes.push(bytes[index - distance]));
            }
            _ => {}
        }
    }
    bytes.truncate(len);
    bytes
}

/// [`mixed`] bytes of any length up to `max_len`, short ones often.
pub fn any_bytes(max_len: usize) -> impl Strategy<Value = Vec<u8>> {
    let len = prop_oneof![0..=max_len.min(40), 0..=max_len.min(2000), 0..=max_len];
    (any::<u64>(), len).prop_map(|(seed, len)| mixed(seed, len))
}

/// `bytes` with a few bits flipped, bytes replaced, or the end cut off.
pub fn damaged(bytes: &[u8], seed: u64) -> Vec<u8> {
    let mut random = Random(seed);
    let mut bytes = bytes.to_vec();
    for _ in 0..=random.below(3) {
        if bytes.is_empty() {
            break;
        }
        // Headers come first, so half of the damage goes there.
        let reach = if random.below(2) == 0 { bytes.len().min(32) } else { bytes.len() };
        let index = random.below(reach);
        match random.below(8) {
            0 => bytes.truncate(index),
            1 => bytes[index] = 0,
            2 => bytes[index] = 0xff,
            3 => bytes[index] = random.bits() as u8,
            _ => bytes[index] ^= 1 << random.below(8),
        }
    }
    bytes
}
