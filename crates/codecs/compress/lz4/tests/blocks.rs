//! Blocks, held against lz4_flex and the format's rules.

use proptest::prelude::*;
use zcodecs_lz4::{Decoder, Encoder, ErrorKind, Hints, Mode, compress, decompress, max_compressed_len};
use zcodecs_lz4::{compress_in, compress_workspace_len};
use zcodecs_test_support::{any_bytes, damaged, mixed, noise, seeded};

fn any_mode() -> impl Strategy<Value = Mode> {
    prop_oneof![
        Just(Mode::Fast(1)),
        Just(Mode::Small),
        (0..12).prop_map(Mode::Fast),
        (1..=12u8).prop_map(Mode::High)
    ]
}

/// The number of literals and the length of the match in each sequence. The last has no match.
fn sequences(mut block: &[u8]) -> Vec<(usize, usize)> {
    fn len(code: u8, block: &mut &[u8]) -> usize {
        let extra = if code == 15 { block.iter().position(|&byte| byte != 255).unwrap() + 1 } else { 0 };
        block.split_off(..extra).unwrap().iter().chain([&code]).map(|&byte| usize::from(byte)).sum()
    }
    let mut sequences = Vec::new();
    while let Some(token) = block.split_off_first() {
        let literals = len(token >> 4, &mut block);
        block = &block[literals..];
        sequences.push((literals, block.split_off(..2).map_or(0, |_| 4 + len(token & 15, &mut block))));
    }
    sequences
}

fn check_encoding(data: &[u8], mode: Mode) -> Vec<u8> {
    let block = compress(data, mode).unwrap();
    assert!(lz4_flex::block::decompress(&block, data.len()).unwrap() == data, "{mode:?}");
    if let [.., (_, last_match), (last_literals, _)] = sequences(&block)[..] {
        assert!(last_literals >= 5 && last_match + last_literals >= 12, "liblz4 refuses this end");
    }
    block
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn lz4_flex_reads_ours(data in any_bytes(200_000), mode in any_mode()) {
        let block = check_encoding(&data, mode);
        prop_assert!(decompress(&block, data.len()).unwrap() == data);
    }

    #[test]
    fn we_read_lz4_flex(data in any_bytes(200_000), spare in 0..100_usize) {
        let mut output = vec![0xa5; data.len() + spare];
        let len = Decoder::new().decompress(&lz4_flex::block::compress(&data), &mut output).unwrap();
        prop_assert!(output[..len] == data);
    }

    #[test]
    fn bytes_depend_on_neither_room_nor_history(data in any_bytes(20_000), mode in any_mode()) {
        let expected = compress(&data, mode).unwrap();
        let mut encoder = Encoder::new();
        let longer = [&data[data.len() / 3..], &data].concat();
        encoder.compress(&longer, &mut vec![0; max_compressed_len(longer.len())], mode).unwrap();
        let mut output = vec![0xa5; expected.len()];
        let error = encoder.compress(&data, &mut output[1..], mode).unwrap_err();
        prop_assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
        prop_assert_eq!(encoder.compress(&data, &mut output, mode), Ok(expected.len()));
        prop_assert!(output == expected);
        let workspace = &mut noise(1, compress_workspace_len(mode) + 1)[1..];
        prop_assert_eq!(compress_in(&data, &mut output, mode, workspace), Ok(expected.len()));
        prop_assert!(output == expected);
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn damage_gives_what_lz4_flex_gives(data in any_bytes(3000), seed: u64) {
        let block = damaged(&lz4_flex::block::compress(&data), seed);
        let mut output = vec![0xa5; data.len()];
        let ours = Decoder::new().decompress(&block, &mut output).map(|len| output[..len].to_vec());
        prop_assert_eq!(ours.ok(), lz4_flex::block::decompress(&block, data.len()).ok());
    }
}

#[test]
fn every_short_length_keeps_the_bound_and_the_end_rules() {
    for len in 0..600 {
        for mode in [Mode::Fast(1), Mode::High(1), Mode::High(9), Mode::High(12)] {
            for data in [noise(1, len), vec![7; len], [noise(2, len), noise(2, 13)].concat()] {
                check_encoding(&data, mode);
            }
        }
    }
}

#[test]
fn repeats_at_the_edge_of_the_window_are_right() {
    for distance in 65533..=65538 {
        let data = [&noise(3, 100)[..], &vec![0; distance - 100], &noise(3, 100)].concat();
        for mode in [Mode::Fast(1), Mode::High(9), Mode::High(12)] {
            check_encoding(&data, mode);
        }
    }
}

#[test]
fn more_effort_gives_fewer_bytes() {
    let data: Vec<u8> = (0..40).flat_map(|seed| mixed(seed, 5000)).collect();
    let modes =
        [Mode::Fast(i32::MAX), Mode::Fast(20), Mode::Fast(1), Mode::High(3), Mode::High(9), Mode::High(12)];
    let lens = modes.map(|mode| check_encoding(&data, mode).len());
    assert!(lens.is_sorted_by(|a, b| a > b), "{lens:?}");
    assert_eq!(compress(&data, Mode::Fast(i32::MIN)), compress(&data, Mode::default()));
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let message = |block: &[u8]| Decoder::new().decompress(block, &mut [0; 8]).unwrap_err().to_string();
    assert_eq!(message(b""), "lz4: the input ends too early (at byte 0)");
    assert_eq!(message(b"\x10a\x01\0"), "lz4: the input ends too early (at byte 4)");
    assert_eq!(message(b"\x10a\0\0\0"), "lz4: a match has an offset of 0 (at byte 4)");
    assert_eq!(message(b"\x10a\x02\0\0"), "lz4: a match starts before the start of the data (at byte 4)");
    assert_eq!(message(b"\x14a\x01\0\0"), "lz4: the result does not fit the output (at byte 4)");
    assert_eq!(decompress(b"\x14a\x01\0\0", 8).unwrap_err().kind(), ErrorKind::Limit);
    for level in [0, 13] {
        assert_eq!(compress(b"", Mode::High(level)).unwrap_err().kind(), ErrorKind::Config);
    }
}

#[test]
fn the_small_mode_fits_2_kib_and_less_is_refused() {
    assert_eq!(compress_workspace_len(Mode::Small), 2048);
    let fault = compress_in(&[0; 9000], &mut [0; 99], Mode::Small, &mut [0; 2047]).unwrap_err();
    assert_eq!((fault.kind(), fault.needed()), (ErrorKind::Limit, Some(2048)));
}

fn with_hints(data: &[u8], mode: Mode, hints: Hints) -> Vec<u8> {
    let mut block = vec![0; max_compressed_len(data.len())];
    let len = Encoder::new().set_hints(hints).compress(data, &mut block, mode).unwrap();
    block.truncate(len);
    assert!(lz4_flex::block::decompress(&block, data.len()).unwrap() == data);
    block
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn wrong_hints_do_no_harm(data in any_bytes(70_000), item_size in 1..20_usize, shape in [1..300_usize, 1..300, 1..300]) {
        with_hints(&data, Mode::Fast(1), Hints::for_array(item_size, &shape));
    }
}

#[test]
fn the_row_of_a_label_image_is_found_through_its_hint() {
    // Two labels, whose runs start alike in many places of a row. One boundary moves in each row.
    let mut widths: Vec<usize> = noise(5, 30).iter().map(|&byte| 20 + usize::from(byte % 32)).collect();
    let mut image = Vec::new();
    for pick in noise(6, 200) {
        let run = usize::from(pick) % 29;
        (widths[run], widths[run + 1]) = (widths[run] + 1, widths[run + 1] - 1);
        image.extend(widths.iter().zip([0, 1].repeat(15)).flat_map(|(&width, label)| vec![label; width]));
    }
    let hinted = with_hints(&image, Mode::Fast(1), Hints::for_array(1, &[200, image.len() / 200]));
    assert!(2 * hinted.len() < compress(&image, Mode::Fast(1)).unwrap().len(), "{}", hinted.len());
}

#[test]
fn alternating_runs_become_one_match() {
    let data = [[0; 100], [255; 100]].as_flattened().repeat(1000);
    for mode in [Mode::Fast(1), Mode::Fast(5), Mode::High(1), Mode::High(3)] {
        assert!(sequences(&check_encoding(&data, mode)).len() < 10, "{mode:?}");
    }
}

#[test]
fn hc_takes_one_literal_and_a_long_match_rather_than_a_shortest_match_between() {
    // Small numbers, each of which has been seen before, and few pairs of them.
    let data: Vec<u8> = noise(7, 30_000).iter().flat_map(|&byte| [byte.max(1), 0, 0, 0]).collect();
    let [lazy, optimal] = [9, 12].map(|level| check_encoding(&data, Mode::High(level)).len());
    assert!(100 * lazy < 104 * optimal, "{lazy} {optimal}");
}

#[test]
fn hc_finds_all_of_a_match_after_long_noise() {
    for len in (5000..5130).step_by(3) {
        let data = [noise(8, len), noise(8, 40), noise(9, 20)].concat();
        for level in [3, 9, 12] {
            assert_eq!(sequences(&check_encoding(&data, Mode::High(level)))[0], (len, 40));
        }
    }
}

#[test]
fn hc_takes_long_runs_whole() {
    let data: Vec<u8> = (0..200).flat_map(|run| vec![run; 280 + 7 * usize::from(run)]).collect();
    for level in [3, 9, 12] {
        assert_eq!(sequences(&check_encoding(&data, Mode::High(level))).len(), 201, "{level}");
    }
}
