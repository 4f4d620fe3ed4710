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

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn ruzstd_reads_frames_with_a_trained_dictionary(
        records in 0..RECORDS.len(),
        other in any_bytes(200_000),
        level in -8..=6,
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
    fn raw_dictionaries_of_any_length(bytes in any_bytes(200_000), level in -8..=6, window_log in 10..=18u32, ldm: bool) {
        let (content, data) = bytes.split_at(bytes.len() / 2);
        let dictionary = Dictionary::raw(content).unwrap();
        for frame in frames(data, Settings::new(level).with_window_log(window_log).unwrap().with_ldm(ldm), &dictionary) {
            prop_assert!(decode(&frame, &dictionary) == data);
        }
    }
}
