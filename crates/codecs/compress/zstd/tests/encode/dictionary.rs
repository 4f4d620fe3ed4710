//! Compression with a dictionary.

use proptest::prelude::*;
use ruzstd::decoding::FrameDecoder;
use zcodecs_test_support::{any_bytes, noise, seeded};
use zcodecs_zstd::{Decoder, Dictionary, Encoder, Settings, StreamEncoder, compress, max_compressed_len};

use crate::{judge_with, streamed};

const TRAINED: &[u8] = include_bytes!("../fixtures/records.dictionary");
/// Records of the kind that the dictionary was trained on, and libzstd's frame of some others at level 3.
const RECORDS: &[u8] = include_bytes!("../fixtures/raw.dictionary");
const PEER_FRAME: &[u8] = include_bytes!("../fixtures/trained-3.zst");

/// The one-shot frame and the streamed one.
fn frames(data: &[u8], settings: Settings, dictionary: &Dictionary) -> [Vec<u8>; 2] {
    let mut frame = vec![0; max_compressed_len(data.len())];
    let len = Encoder::new().compress_with_dictionary(data, &mut frame, settings, dictionary).unwrap();
    frame.truncate(len);
    let mut encoder = StreamEncoder::with_dictionary(settings, dictionary.clone()).unwrap();
    let first = streamed(&mut encoder, data);
    assert!(streamed(&mut encoder, data) == first);
    [frame, first]
}

fn decode(frame: &[u8], dictionary: &Dictionary) -> Vec<u8> {
    let mut data = vec![0; 2 << 20];
    let len = Decoder::new().decompress_with_dictionary(frame, &mut data, dictionary).unwrap();
    data.truncate(len);
    data
}

#[test]
fn a_trained_dictionary_gains_as_much_as_in_libzstd() {
    let dictionary = Dictionary::new(TRAINED).unwrap();
    let data = decode(PEER_FRAME, &dictionary);
    for frame in frames(&data, Settings::new(3), &dictionary) {
        assert!(frame.len() * 8 < PEER_FRAME.len() * 9, "{} for {}", frame.len(), PEER_FRAME.len());
        assert!(frame.len() * 3 < compress(&data, 3).unwrap().len() * 2);
    }
}

#[test]
fn raw_content_is_matched_near_and_far() {
    for (len, settings) in [(5000, Settings::new(1)), (1 << 20, Settings::new(1).with_ldm(true))] {
        let mut data = noise(1, len);
        let dictionary = Dictionary::new(&data).unwrap();
        data.rotate_left(len / 3);
        for frame in frames(&data, settings, &dictionary) {
            assert!(frame.len() < 400, "{}", frame.len());
            assert!(decode(&frame, &dictionary) == data);
        }
    }
}

#[test]
fn a_short_message_costs_no_copy_of_the_dictionary_on_any_thread() {
    let content = noise(2, 1 << 20);
    let dictionary = Dictionary::raw(&content).unwrap();
    for level in [1, 7, 19] {
        let message = [&content[5000..5200], b"something new", &content[900_000..900_100]].concat();
        let [expected, _] = frames(&message, level.into(), &dictionary);
        assert!(expected.len() < 60 && decode(&expected, &dictionary) == message);
        let work = || {
            allocation_counter::measure(|| {
                assert!(frames(&message, level.into(), &dictionary)[0] == expected)
            })
        };
        assert!(std::thread::scope(|scope| scope.spawn(work).join()).unwrap().bytes_max < 32 << 10);
    }
}

#[test]
fn messages_of_every_short_length_are_read_by_ruzstd() {
    let dictionary = Dictionary::new(TRAINED).unwrap();
    for (len, level) in (0..398).zip([-8, -1, 1, 3, 5, 6, 9, 11, 19].into_iter().cycle()) {
        let message = &RECORDS[len..2 * len];
        let mut decoder = FrameDecoder::new();
        decoder.add_dict(ruzstd::decoding::Dictionary::decode_dict(TRAINED).unwrap()).unwrap();
        let [frame, streamed] = frames(message, level.into(), &dictionary);
        assert!(judge_with(decoder, &frame) == message && decode(&streamed, &dictionary) == message);
    }
}

#[test]
fn an_earlier_message_leaves_no_trace_in_a_frame() {
    let (dictionary, mut encoder) = (Dictionary::new(TRAINED).unwrap(), Encoder::new());
    for (len, level) in (0..400).rev().zip([-1, 1, 3, 7, 15].into_iter().cycle()) {
        let (message, mut frame) = (&RECORDS[..len], [0; 500]);
        let frame_len = encoder.compress_with_dictionary(message, &mut frame, level, &dictionary).unwrap();
        assert!(frame[..frame_len] == frames(message, level.into(), &dictionary)[0]);
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn ruzstd_reads_frames_with_a_trained_dictionary(
        records in 0..RECORDS.len(),
        other in any_bytes(100_000),
        level in -8..=16,
        window_log in 10..=18u32,
        ldm: bool,
    ) {
        let data = [&RECORDS[..records], &other, &TRAINED[records..]].concat();
        let settings = Settings::new(level).with_window_log(window_log).unwrap().with_ldm(ldm);
        for frame in frames(&data, settings, &Dictionary::new(TRAINED).unwrap()) {
            let mut decoder = FrameDecoder::new();
            decoder.add_dict(ruzstd::decoding::Dictionary::decode_dict(TRAINED).unwrap()).unwrap();
            prop_assert!(judge_with(decoder, &frame) == data);
        }
    }

    #[test]
    fn raw_dictionaries_of_any_length(bytes in any_bytes(200_000), level in -8..=16, window_log in 10..=18u32, ldm: bool) {
        let (content, data) = bytes.split_at(bytes.len() / 2);
        let dictionary = Dictionary::raw(content).unwrap();
        for frame in frames(data, Settings::new(level).with_window_log(window_log).unwrap().with_ldm(ldm), &dictionary) {
            prop_assert!(decode(&frame, &dictionary) == data);
        }
    }
}
