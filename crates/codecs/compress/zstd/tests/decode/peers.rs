//! Frames that others wrote, whole and damaged.

use std::io::Read;

use proptest::prelude::*;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use zcodecs_test_support::{Random, any_bytes, damaged, noise, seeded};
use zcodecs_zstd::{Decoder, Dictionary, ErrorKind, Result, compress, decompress};

/// The frames that libzstd wrote, each with its dictionary.
pub fn fixtures() -> Vec<(Vec<u8>, Option<Dictionary>)> {
    let plain =
        ["records-19", "records-small-window", "wave-22", "skewed-1", "sparse-13"].map(|name| (name, None));
    let others = [("trained-3", Some("records")), ("trained-19", Some("records")), ("raw-9", Some("raw"))];
    let dictionary = |name| Dictionary::new(&fixture(&format!("{name}.dictionary"))).unwrap();
    let all = plain.into_iter().chain(others);
    all.map(|(name, with)| (fixture(&format!("{name}.zst")), with.map(dictionary))).collect()
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn ruzstd_decode(frame: &[u8], dictionary: Option<&[u8]>) -> Option<Vec<u8>> {
    let mut decoder = FrameDecoder::new();
    if let Some(dictionary) = dictionary {
        decoder.add_dict(ruzstd::decoding::Dictionary::decode_dict(dictionary).ok()?).ok()?;
    }
    let mut content = Vec::new();
    StreamingDecoder::new_with_decoder(frame, decoder).ok()?.read_to_end(&mut content).ok()?;
    Some(content)
}

pub fn decode(
    decoder: &mut Decoder,
    data: &[u8],
    dictionary: Option<&Dictionary>,
    room: usize,
) -> Result<Vec<u8>> {
    let mut output = vec![0xa5; room];
    let len = match dictionary {
        Some(dictionary) => decoder.decompress_with_dictionary(data, &mut output, dictionary)?,
        None => decoder.decompress(data, &mut output)?,
    };
    output.truncate(len);
    Ok(output)
}

pub const ROOM: usize = 1 << 19;

#[test]
fn libzstd_frames_match_their_checksums_and_ruzstd() {
    let (mut decoder, trained) = (Decoder::new(), fixture("records.dictionary"));
    for (frame, dictionary) in fixtures() {
        let dictionary = dictionary.as_ref();
        let content = decode(&mut decoder, &frame, dictionary, ROOM).unwrap();
        if dictionary.is_none_or(|dictionary| dictionary.id() != 0) {
            assert!(ruzstd_decode(&frame, Some(&trained)).unwrap() == content);
        }
        assert!(decode(&mut decoder, &frame, dictionary, content.len()).unwrap() == content);
        for room in [0, content.len() / 2, content.len() - 1] {
            let error = decode(&mut decoder, &frame, dictionary, room).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
        }
    }
}

#[test]
fn checksums_are_verified_unless_switched_off() {
    let mut frame = fixture("records-19.zst");
    let content = decompress(&frame, ROOM).unwrap();
    *frame.last_mut().unwrap() ^= 1;
    let error = decompress(&frame, ROOM).unwrap_err();
    assert_eq!((error.kind(), error.byte()), (ErrorKind::Checksum, Some(frame.len() as u64 - 4)));
    assert!(decode(Decoder::new().validate_checksums(false), &frame, None, ROOM).unwrap() == content);
}

#[test]
fn a_frame_names_the_dictionary_that_it_needs() {
    let (frame, mut bytes) = (fixture("trained-3.zst"), fixture("records.dictionary"));
    let id = Dictionary::new(&bytes).unwrap().id();
    bytes[4] ^= 1;
    for given in [None, Some(Dictionary::new(&bytes).unwrap()), Some(Dictionary::raw(&bytes).unwrap())] {
        let error = decode(&mut Decoder::new(), &frame, given.as_ref(), ROOM).unwrap_err();
        assert!(error.message().contains(&format!("needs dictionary {id}")), "{error}");
    }
}

#[test]
fn a_broken_dictionary_is_refused_or_harmless() {
    let (frame, bytes) = (fixture("trained-3.zst"), fixture("records.dictionary"));
    let dictionary = Dictionary::new(&bytes).unwrap();
    let content = decode(&mut Decoder::new(), &frame, Some(&dictionary), 999).unwrap();
    let header_len = bytes.len() - dictionary.content().len();
    for len in 4..=header_len {
        assert_eq!(Dictionary::new(&bytes[..len]).unwrap_err().place(), Some("dictionary"));
    }
    for bit in 0..8 * header_len {
        let mut bytes = bytes.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let result = Dictionary::new(&bytes).and_then(|d| decode(&mut Decoder::new(), &frame, Some(&d), 999));
        assert!(result.is_err() || result.unwrap() == content);
    }
}

#[test]
fn every_cut_is_an_error() {
    let frame = fixture("records-small-window.zst");
    for len in 0..frame.len() {
        assert_eq!(decompress(&frame[..len], ROOM).unwrap_err().kind(), ErrorKind::Truncated);
    }
}

#[test]
fn damage_gives_the_same_result_whatever_came_before() {
    let mut used = Decoder::new();
    used.validate_checksums(false);
    for (frame, dictionary) in fixtures() {
        let dictionary = dictionary.as_ref();
        let content = decode(&mut Decoder::new(), &frame, dictionary, ROOM).unwrap();
        let room = content.len() + 50;
        for seed in 0..400 {
            let frame = damaged(&frame, seed);
            let result = decode(&mut used, &frame, dictionary, room);
            assert!(result == decode(Decoder::new().validate_checksums(false), &frame, dictionary, room));
            if let Ok(checked) = decode(&mut Decoder::new(), &frame, dictionary, room) {
                assert!(checked == content);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn reads_what_ruzstd_writes(data in any_bytes(300_000)) {
        for level in [CompressionLevel::Uncompressed, CompressionLevel::Fastest] {
            let frame = compress_to_vec(&data[..], level);
            prop_assert!(decompress(&frame, data.len()).unwrap() == data);
        }
    }
}

/// Blocks of short matches at new offsets get a fast loop of their own, which must still decode every other sequence.
#[test]
fn rare_sequences_among_plain_ones_decode() {
    for seed in 0..8 {
        let (mut random, mut content) = (Random(seed), noise(seed, 4096));
        let mut offset = 1;
        while content.len() < 100_000 {
            let (mut literal_len, mut match_len) = (random.below(4), 6 + random.below(8));
            let new_offset = 64 + random.below(4000);
            offset = match random.below(400) {
                0 => offset,
                1 => 1 + random.below(16),
                _ => new_offset,
            };
            match random.below(400) {
                0 => literal_len = 16 + random.below(100),
                1 | 2 => match_len = 16 + random.below(20),
                _ => {}
            }
            content.extend(noise(random.bits(), literal_len));
            (0..match_len).for_each(|_| content.push(content[content.len() - offset]));
        }
        let frame = compress(&content, 3).unwrap();
        assert!(ruzstd_decode(&frame, None).unwrap() == content);
        assert!(decode(&mut Decoder::new(), &frame, None, content.len()).unwrap() == content);
    }
}
