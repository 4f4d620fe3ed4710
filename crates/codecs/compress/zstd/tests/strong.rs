//! Levels 5 to 22, judged by ruzstd.
#![cfg(feature = "strong")]

use std::io::{Read, Write};
use std::ops::RangeInclusive;

use proptest::prelude::*;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use zcodecs_test_support::{Random, any_bytes, mixed, noise, seeded};
use zcodecs_zstd::{Dictionary, Encoder, Settings, Writer, compress, max_compressed_len};

const LEVELS: RangeInclusive<i32> = 5..=22;
/// One for each strategy and width of row.
const SAMPLED_LEVELS: [i32; 6] = [5, 9, 10, 13, 16, 22];

fn judge(frame: &[u8]) -> Vec<u8> {
    let mut decoder = FrameDecoder::new();
    decoder.set_max_window_size(1 << 27);
    let mut data = Vec::new();
    StreamingDecoder::new_with_decoder(frame, decoder).unwrap().read_to_end(&mut data).unwrap();
    data
}

/// Compresses `data`, has it judged, and returns the frame's length.
fn checked_len(data: &[u8], settings: impl Into<Settings>) -> usize {
    let settings = settings.into();
    let frame = compress(data, settings).unwrap();
    assert!(judge(&frame) == data, "{settings:?}, {} bytes", data.len());
    frame.len()
}

/// Words of a small vocabulary, some far more common than others.
fn prose(seed: u64, len: usize) -> Vec<u8> {
    let mut random = Random(seed);
    let letters: Vec<_> = noise(7, 5000).iter().map(|byte| b'a' + byte % 26).collect();
    let mut text = Vec::new();
    while text.len() < len {
        let word = random.magnitude(9);
        text.extend(&letters[8 * word..][..2 + word % 7]);
        text.push(b' ');
    }
    text.truncate(len);
    text
}

#[test]
fn ruzstd_reads_every_level_at_every_size() {
    let data = mixed(11, 270_000);
    for level in LEVELS {
        for len in (0..40).chain([16 << 10, 40_000, data.len()]) {
            checked_len(&data[..len], level);
        }
    }
}

#[test]
fn higher_levels_are_smaller() {
    let text = prose(1, 100_000);
    let lens = [4, 5, 9, 19].map(|level| checked_len(&text, level));
    assert!(lens.is_sorted_by(|a, b| a > b), "{lens:?}");
}

#[test]
fn repetitive_input_shrinks_to_its_period() {
    for period in [1, 2, 3, 8, 255, 5000] {
        let mut data: Vec<_> = noise(2, period).into_iter().cycle().take(300_000).collect();
        data[150_000] ^= 1;
        for level in SAMPLED_LEVELS {
            assert!(checked_len(&data, level) < period + 100, "period {period}, level {level}");
        }
    }
}

#[test]
fn planes_get_codes_of_their_own() {
    // Each plane takes 6 bits for a byte, and all together take 8.
    let data: Vec<_> =
        (0..).zip(noise(3, 1 << 17)).map(|(i, byte)| byte % 64 + 64 * (i >> 15) as u8).collect();
    for level in SAMPLED_LEVELS {
        assert!(checked_len(&data, level) < data.len() * 6 / 8 + 500, "level {level}");
    }
}

#[test]
fn a_block_of_the_shortest_matches() {
    let (words, mut random) = (noise(4, 3 * 200), Random(4));
    let data: Vec<_> = (0..50_000).flat_map(|_| words.as_chunks::<3>().0[random.below(200)]).collect();
    assert!(checked_len(&data, 19) < data.len() * 2 / 3);
}

#[test]
fn matches_are_found_after_the_window_has_slid() {
    let period = noise(5, 900);
    let data: Vec<_> = (0..300).flat_map(|i| [&period[..], &noise(i, 1 + i as usize % 7)].concat()).collect();
    for level in SAMPLED_LEVELS {
        let mut writer = Writer::new(Vec::new(), Settings::new(level).with_window_log(12).unwrap()).unwrap();
        writer.write_all(&data).unwrap();
        let frame = writer.finish().unwrap();
        assert!(frame.len() < 6000 && judge(&frame) == data, "level {level}: {}", frame.len());
    }
}

#[test]
fn short_flushed_messages_match_each_other() {
    let messages = noise(6, 24 * 10);
    let data = [&messages[..], &messages[120..], &messages[..120]].concat();
    for level in SAMPLED_LEVELS {
        let mut writer = Writer::new(Vec::new(), Settings::new(level).with_window_log(16).unwrap()).unwrap();
        for message in data.chunks(24) {
            writer.write_all(message).unwrap();
            writer.flush().unwrap();
        }
        let frame = writer.finish().unwrap();
        assert!(frame.len() < 420 && judge(&frame) == data, "level {level}: {}", frame.len());
    }
}

#[test]
fn matches_are_found_in_a_dictionary() {
    let content = noise(8, 140_000);
    let data = [&content[135_000..136_000], &content[10..1000], &content[70_000..71_000]].concat();
    let dictionary = Dictionary::raw(&content).unwrap();
    for level in SAMPLED_LEVELS {
        let (mut frame, mut decoded) = (vec![0; 4000], vec![0; data.len()]);
        let len = Encoder::new().compress_with_dictionary(&data, &mut frame, level, &dictionary).unwrap();
        assert!(len < 60, "level {level}: {len}");
        zcodecs_zstd::Decoder::new()
            .decompress_with_dictionary(&frame[..len], &mut decoded, &dictionary)
            .unwrap();
        assert!(decoded == data);
    }
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn ruzstd_reads_any_window_and_flushes(
        data in any_bytes(200_000),
        level in LEVELS,
        window_log in 10..=18u32,
        ldm: bool,
        piece_len in 1..100_000usize,
    ) {
        let settings = Settings::new(level).with_window_log(window_log).unwrap().with_ldm(ldm);
        prop_assert!(checked_len(&data, settings) <= max_compressed_len(data.len()));
        let mut writer = Writer::new(Vec::new(), settings).unwrap();
        for piece in data.chunks(piece_len) {
            writer.write_all(piece).unwrap();
            writer.flush().unwrap();
        }
        prop_assert!(judge(&writer.finish().unwrap()) == data);
    }

    #[test]
    fn bytes_do_not_depend_on_history(earlier in any_bytes(100_000), data in any_bytes(100_000), levels in [LEVELS, LEVELS]) {
        let expected = compress(&data, levels[1]).unwrap();
        let mut encoder = Encoder::new();
        let mut output = vec![0xa5; max_compressed_len(100_000)];
        encoder.compress(&earlier, &mut output, levels[0]).unwrap();
        for _ in 0..2 {
            let len = encoder.compress(&data, &mut output, levels[1]).unwrap();
            prop_assert!(output[..len] == expected);
        }
    }
}
