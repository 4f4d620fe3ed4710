//! Settings, data and fixtures that the tests share.
#![allow(dead_code, reason = "each test uses some")]

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use zcodecs_blosc::{Compressor, Settings, Shuffle};

pub const COMPRESSORS: [Compressor; 6] = [
    Compressor::Blosclz,
    Compressor::Lz4,
    Compressor::Lz4hc,
    Compressor::Snappy,
    Compressor::Zlib,
    Compressor::Zstd,
];
pub const SHUFFLES: [Shuffle; 3] = [Shuffle::None, Shuffle::Bytes, Shuffle::Bits];
pub const LIMIT: usize = 1 << 22;

/// What `make_fixtures.py` compresses.
pub fn ramp(len: usize) -> Vec<u8> {
    (0_u64..).flat_map(|i| [(i * i / 7 % 4) as u8, (i / 64) as u8, 7, 0]).take(len).collect()
}

/// The names and contents of a folder of fixtures.
pub fn fixtures(folder: &str) -> Vec<(String, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(folder);
    let read =
        |entry: fs::DirEntry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap());
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).map(read).collect();
    files.sort();
    assert!(!files.is_empty());
    files
}

pub fn fixture(folder: &str, name: &str) -> Vec<u8> {
    fixtures(folder).into_iter().find(|file| file.0 == name).unwrap().1
}

pub fn word(frame: &[u8], at: usize) -> usize {
    u32::from_le_bytes(frame[at..at + 4].try_into().unwrap()) as usize
}

pub fn any_settings() -> impl Strategy<Value = Settings> {
    let item_size = select(&[1, 2, 3, 4, 8, 12, 16, 17, 255, 256, 400][..]);
    let block_size = select(&[0, 0, 1, 256, 1000, 4096, 1 << 30][..]);
    (select(&COMPRESSORS[..]), 0..=9_u8, select(&SHUFFLES[..]), item_size, block_size).prop_map(
        |(compressor, level, shuffle, item_size, block_size)| {
            Settings::new(compressor, level)
                .unwrap()
                .with_shuffle(shuffle, item_size)
                .with_block_size(block_size)
        },
    )
}
