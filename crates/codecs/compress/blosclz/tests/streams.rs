//! Streams, held against the C libraries' own and against a plain reading of FORMAT.md.

use proptest::prelude::*;
use zcodecs_blosclz::{Decoder, Encoder, ErrorKind, compress, decompress, max_compressed_len};
use zcodecs_test_support::{any_bytes, damaged, noise, seeded};

/// The same as in fixtures/make.py.
fn sample() -> Vec<u8> {
    let text: Vec<u8> = (0..700).map(|index| ((index * index * 31 + index / 7) % 251) as u8).collect();
    let repeats: Vec<u8> =
        (0..60).flat_map(|n| [&text[n * 9..n * 10 + 4], &vec![n as u8; n % 12]].concat()).collect();
    (0..)
        .zip([300, 7000, 69000, 600])
        .flat_map(|(n, gap)| [&text[..], &vec![n; gap], &repeats].concat())
        .collect()
}

/// The decoded bytes, and whether the last element is a match.
fn plain_decode(stream: &[u8]) -> Option<(Vec<u8>, bool)> {
    let mut bytes = stream.iter().map(|&byte| usize::from(byte));
    let (mut output, mut is_match) = (Vec::new(), false);
    while let Some(control) = bytes.next() {
        is_match = control >= 32 && !output.is_empty();
        if !is_match {
            for _ in 0..=control % 32 {
                output.push(bytes.next()? as u8);
            }
            continue;
        }
        let (mut len, mut continued) = (control / 32 + 2, control / 32 == 7);
        while continued {
            let more = bytes.next()?;
            (len, continued) = (len + more, more == 255);
        }
        let mut distance = control % 32 * 256 + bytes.next()? + 1;
        if distance == 8192 {
            distance += bytes.next()? * 256 + bytes.next()?;
        }
        for _ in 0..len {
            output.push(output[output.len().checked_sub(distance)?]);
        }
    }
    Some((output, is_match))
}

fn check_encoding(data: &[u8], level: u8) -> Vec<u8> {
    let stream = compress(data, level).unwrap();
    let (decoded, ends_with_match) = plain_decode(&stream).unwrap();
    assert!(decoded == data);
    assert!(!ends_with_match, "c-blosc refuses this end");
    assert!(stream.first().is_none_or(|control| control >> 5 == 1));
    assert!(decompress(&stream, data.len()).unwrap() == data);
    stream
}

#[test]
fn we_read_the_c_libraries() {
    let streams: [&[u8]; 3] = [
        include_bytes!("fixtures/c-blosc-1.bin"),
        include_bytes!("fixtures/c-blosc-9.bin"),
        include_bytes!("fixtures/c-blosc2-5.bin"),
    ];
    let data = sample();
    for stream in streams {
        assert!(decompress(stream, data.len()).unwrap() == data);
        assert!(plain_decode(stream).unwrap().0 == data);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn ours_follow_the_format(data in any_bytes(200_000), level in 1..=9u8) {
        check_encoding(&data, level);
    }

    #[test]
    fn bytes_depend_on_neither_room_nor_history(data in any_bytes(40_000), level in 1..=9u8) {
        prop_assume!(!data.is_empty());
        let expected = compress(&data, level).unwrap();
        let mut encoder = Encoder::new();
        let longer = [&data[data.len() / 3..], &data].concat();
        encoder.compress(&longer, &mut vec![0; max_compressed_len(longer.len())], level).unwrap();
        let mut output = vec![0xa5; expected.len()];
        let error = encoder.compress(&data, &mut output[1..], level).unwrap_err();
        prop_assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
        prop_assert_eq!(encoder.compress(&data, &mut output, level), Ok(expected.len()));
        prop_assert!(output == expected);
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn damage_gives_what_the_plain_decoder_gives(data in any_bytes(3000), seed: u64) {
        let stream = damaged(&compress(&data, 9).unwrap(), seed);
        let mut output = vec![0xa5; data.len()];
        let ours = Decoder::new().decompress(&stream, &mut output).map(|len| output[..len].to_vec());
        let plain = plain_decode(&stream).map(|(bytes, _)| bytes).filter(|bytes| bytes.len() <= data.len());
        prop_assert_eq!(ours.ok(), plain);
    }
}

#[test]
fn every_length_of_literals_and_runs_keeps_the_bound() {
    for len in 0..600 {
        check_encoding(&noise(1, len), 5);
        check_encoding(&vec![7; len], 5);
    }
}

#[test]
fn repeats_where_the_distance_changes_form_are_right() {
    for distance in (8190..=8194).chain(65534..=65537) {
        for len in [8, 9, 263, 264, 265] {
            let data = [&noise(3, len)[..], &vec![0; distance - len], &noise(3, len), &noise(4, 20)].concat();
            check_encoding(&data, 9);
        }
    }
}

#[test]
fn the_longest_distance_is_read_even_in_a_last_match() {
    let stream = [&b"\x22ab\0\xe0"[..], &[255; 289], b"\x14\0\x3f\xff\xff\xff"].concat();
    assert!(decompress(&stream, 1 << 20).unwrap() == [&b"ab"[..], &[0; 73725], b"ab\0"].concat());
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let message = |stream: &[u8]| Decoder::new().decompress(stream, &mut [0; 8]).unwrap_err().to_string();
    assert_eq!(message(b"\x21a"), "blosclz: the input ends too early (at byte 0)");
    assert_eq!(message(b"\x20a\x20\x01"), "blosclz: a match starts before the start of the data (at byte 2)");
    assert_eq!(message(b"\x20a\xc0\0"), "blosclz: the result does not fit the output (at byte 2)");
    for level in [0, 10] {
        assert_eq!(compress(b"", level).unwrap_err().kind(), ErrorKind::Config);
    }
}

#[test]
fn only_higher_levels_search_what_shrinks_little() {
    // A third of each piece is a run.
    let data: Vec<u8> = (0..500).flat_map(|seed| [noise(seed, 64), vec![0; 32]].concat()).collect();
    assert_eq!(check_encoding(&data, 1).len(), data.len() + data.len() / 32);
    assert!(check_encoding(&data, 5).len() < data.len() * 4 / 5);
}

#[test]
fn only_level_1_judges_by_the_last_quarter_alone() {
    let data = [vec![0; 20_000], noise(1, 20_000)].concat();
    let shrinks = |level| compress(&data, level).unwrap().len() < data.len();
    assert_eq!([1, 2, 9].map(shrinks), [false, true, true]);
}

#[test]
fn the_last_levels_find_matches_of_four_bytes() {
    let words = noise(2, 4 * 256);
    let data: Vec<u8> =
        noise(3, 20_000).iter().flat_map(|&pick| words.as_chunks::<4>().0[usize::from(pick)]).collect();
    assert!(compress(&data, 9).unwrap().len() < data.len() * 2 / 3);
}
