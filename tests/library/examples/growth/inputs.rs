//! Ordinary data, and data that is built to be slow for a match finder.

use zcodecs_test_support::{Random, noise};

/// Adds some bytes to an input.
type Extend = fn(&mut Vec<u8>, &mut Random);

/// The ordinary input comes first.
pub const INPUTS: [(&str, Extend); 9] = [
    ("smooth floats", |bytes, random| {
        let value = 280.0 + 20.0 * (bytes.len() as f32 / 4000.0).sin() + random.below(16) as f32 / 64.0;
        bytes.extend(value.to_le_bytes());
    }),
    // Every position has the same hash, and matches to the end.
    ("zeros", |bytes, _| bytes.push(0)),
    // The same, but a search starts anew in each run, and finds countless matches of nearly equal length.
    ("broken runs", |bytes, random| {
        bytes.resize(bytes.len() + random.below(1000), 0);
        bytes.push(1);
    }),
    // Hash chains and rows are always full, and no match is long enough to end a search.
    ("two letters", |bytes, random| bytes.push(b'a' + random.below(2) as u8)),
    // The same for hashes of up to 12 bytes.
    ("one prefix", |bytes, random| {
        bytes.extend(b"same prefix:".iter().chain(&random.bits().to_le_bytes()[..3]))
    }),
    // Keys that arrive in order turn a binary tree into a list.
    ("sorted keys", |bytes, _| bytes.extend(b"key:".iter().chain(&(bytes.len() as u32).to_be_bytes()))),
    // A Fibonacci word: its suffixes share long prefixes, which is the worst case for sorting them.
    ("Fibonacci", |bytes, _| {
        let golden = |position: usize| (position as f64 * 0.618_033_988_749_895) as u64;
        bytes.push(b'a' + (golden(bytes.len() + 2) - golden(bytes.len() + 1)) as u8);
    }),
    // Long matches that all fall short of ending a search, for optimal parsers, long distances and lookbacks.
    ("near repeats", |bytes, random| match bytes.len().checked_sub(1024) {
        Some(earlier) if random.below(200) > 0 => bytes.push(bytes[earlier]),
        _ => bytes.push(random.bits() as u8),
    }),
    // Every search fails, and every table misses the cache.
    ("noise", |bytes, random| bytes.extend(noise(random.bits(), 4096))),
];

pub fn generate(extend: Extend, len: usize) -> Vec<u8> {
    let (mut bytes, mut random) = (Vec::new(), Random(1));
    while bytes.len() < len {
        extend(&mut bytes, &mut random);
    }
    bytes.truncate(len);
    bytes
}
