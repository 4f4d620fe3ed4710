//! Whole buffers.

use proptest::prelude::*;
use zcodecs_test_support::{Random, any_bytes, mixed, noise, seeded};
use zcodecs_zstd::{Encoder, ErrorKind, Settings, compress, max_compressed_len};

use crate::{FAST_LEVELS, checked_len};

#[test]
fn hello_world_gives_the_known_frame() {
    let expected = b"\x28\xb5\x2f\xfd\x24\x0b\x59\x00\x00hello world\x68\x69\x1e\xb2";
    assert_eq!(compress(b"hello world", 0).unwrap(), expected);
}

#[test]
fn levels_that_are_not_built_use_the_nearest() {
    let data = mixed(5, 60_000);
    for (given, built) in [(0, 1), (-9, -8), (i32::MIN, -8), (i32::MAX, 22)] {
        assert_eq!(compress(&data, given), compress(&data, built));
    }
}

#[test]
fn lengths_at_the_edges_of_header_fields_and_blocks() {
    let data = mixed(11, (1 << 19) + 1);
    for len in [0, 1, 2, 255, 256, 65_791, 65_792, 1 << 17, (1 << 17) + 1, 1 << 19, (1 << 19) + 1] {
        checked_len(&data[..len], 1);
        assert!(checked_len(&vec![7; len], 3) < 64);
    }
}

#[test]
fn noise_is_stored_raw() {
    let data = noise(1, 300_000);
    for level in FAST_LEVELS {
        assert_eq!(checked_len(&data, Settings::new(level).with_checksum(false)), 9 + 3 * 3 + data.len());
    }
}

#[test]
fn matches_stay_inside_the_window() {
    let period = noise(2, 3000);
    let data = [&period[..], &vec![0; 1 << 19], &period].concat();
    assert!(checked_len(&data, 1) > 6000);
    assert!(checked_len(&data, 2) < 3200);
}

#[test]
fn literals_come_close_to_their_entropy() {
    let mut random = Random(3);
    for len in [3000, 20_000, 200_000] {
        let six_bits: Vec<_> = (0..len).map(|_| random.below(64) as u8 * 4).collect();
        assert!(checked_len(&six_bits, 1) < len * 6 / 8 + 100);
        // Every byte occurs, so that a sample is enough.
        let skewed: Vec<_> =
            (0..len).map(|i| random.below(if i % 2 == 0 { 256 } else { 16 }) as u8).collect();
        assert!(checked_len(&skewed, 1) < len * 7 / 8 + 100);
    }
}

#[test]
fn each_kind_of_data_gets_its_own_code() {
    let mut random = Random(6);
    let mut plane = |values: usize, first: u8| -> Vec<u8> {
        (0..32 << 10).map(|_| first + random.below(values) as u8).collect()
    };
    let planes = [plane(256, 0), plane(16, 0), plane(16, 32), plane(1, 9)].concat();
    assert!(checked_len(&planes, 1) < (32 + 16 + 16 + 1) << 10);
}

#[test]
fn every_level_finds_the_repeats_of_every_size_of_input() {
    for len in [1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 19] {
        let data = noise(7, 200).repeat(len / 200);
        for level in FAST_LEVELS {
            assert!(checked_len(&data, level) < 2000, "level {level}, {len} bytes");
        }
    }
}

#[test]
fn a_code_whose_listed_weights_are_all_equal() {
    let mut random = Random(4);
    let data: Vec<_> = (0..100_000).map(|_| random.below(256).min(192) as u8).collect();
    assert!(checked_len(&data, 1) < 85_000);
}

#[test]
fn a_block_of_the_most_sequences() {
    // Two streams of words, interleaved, each of which repeats at a distance of its own.
    let words = noise(5, 4 * 34);
    let word = |i: usize| if i.is_multiple_of(2) { i / 2 % 15 } else { 15 + i / 2 % 19 };
    let data: Vec<_> = (0..1 << 16).flat_map(|i| words[4 * word(i)..][..4].to_vec()).collect();
    for level in FAST_LEVELS {
        checked_len(&data, level);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn ruzstd_reads_every_level(data in any_bytes(300_000), checksum: bool) {
        for level in FAST_LEVELS.into_iter().skip(data.len() % 3).step_by(3) {
            let len = checked_len(&data, Settings::new(level).with_checksum(checksum));
            prop_assert!(len <= max_compressed_len(data.len()));
        }
    }

    #[test]
    fn bytes_depend_on_neither_history_nor_room(
        earlier in any_bytes(150_000),
        data in any_bytes(150_000),
        levels in [-8..=5, -8..=5],
    ) {
        let expected = compress(&data, levels[1]).unwrap();
        let mut encoder = Encoder::new();
        let mut output = vec![0xa5; max_compressed_len(150_000)];
        encoder.compress(&earlier, &mut output, levels[0]).unwrap();
        let error = encoder.compress(&data, &mut output[..expected.len() - 1], levels[1]).unwrap_err();
        prop_assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
        prop_assert_eq!(encoder.compress(&data, &mut output[..expected.len()], levels[1]), Ok(expected.len()));
        prop_assert!(output.starts_with(&expected));
    }
}
