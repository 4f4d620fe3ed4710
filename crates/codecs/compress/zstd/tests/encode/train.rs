//! Training dictionaries.

use ruzstd::decoding::FrameDecoder;
use zcodecs_test_support::{Random, mixed, noise};
use zcodecs_zstd::{Dictionary, Encoder, ErrorKind, max_compressed_len};

use crate::judge_with;

/// The length of each message's frame, which ruzstd has read with the stored dictionary.
fn judged_len(dictionary: &Dictionary, messages: &[&[u8]]) -> usize {
    let mut total = 0;
    for &message in messages {
        let (mut frame, mut decoder) = (vec![0; max_compressed_len(message.len())], FrameDecoder::new());
        let len = Encoder::new().compress_with_dictionary(message, &mut frame, 3, dictionary).unwrap();
        decoder.add_dict(ruzstd::decoding::Dictionary::decode_dict(dictionary.as_bytes()).unwrap()).unwrap();
        assert!(judge_with(decoder, &frame[..len]) == message);
        total += len;
    }
    total
}

#[test]
fn a_dictionary_is_as_good_as_libzstds_on_new_records() {
    let peer = Dictionary::new(include_bytes!("../fixtures/records.dictionary")).unwrap();
    let text = zcodecs_zstd::decompress(include_bytes!("../fixtures/records-19.zst"), 1 << 20).unwrap();
    let samples: Vec<_> = text.split_inclusive(|&byte| byte == b'\n').collect();
    let ours = Dictionary::train(&samples, peer.as_bytes().len()).unwrap();
    assert!(ours.as_bytes().len() <= peer.as_bytes().len() && (1 << 15..1 << 31).contains(&ours.id()));
    assert_eq!(Dictionary::train(&samples, peer.as_bytes().len()).unwrap().as_bytes(), ours.as_bytes());
    let messages: Vec<_> =
        include_bytes!("../fixtures/raw.dictionary").split_inclusive(|&byte| byte == b'\n').collect();
    let (ours, peer) = (judged_len(&ours, &messages), judged_len(&peer, &messages));
    assert!(ours * 100 <= peer * 103, "{ours} for {peer}");
}

#[test]
fn samples_of_any_shape_give_a_valid_dictionary() {
    let mut random = Random(1);
    for seed in 0..24 {
        let data = if seed % 6 == 5 { vec![seed as u8; 3000] } else { mixed(seed, 200 << (seed % 8)) };
        let mut samples: Vec<_> = data.chunks(6 + random.magnitude(12)).collect();
        samples.extend([samples[0], &[], &data[..3]]);
        let max_len = if seed == 0 { usize::MAX } else { 511 + random.magnitude(15) };
        let dictionary = Dictionary::train(&samples, max_len).unwrap();
        assert!(dictionary.as_bytes().len() <= max_len);
        judged_len(&dictionary, &[samples[0], &noise(seed, 99), &data]);
    }
}

#[test]
fn useless_samples_and_lengths_are_refused() {
    for samples in [&[][..], &[&b"only one sample"[..]], &[b"ab", b"ab", b""]] {
        let error = Dictionary::train(samples, 1000).unwrap_err();
        assert!(error.kind() == ErrorKind::Usage && error.message().contains("nothing in common"), "{error}");
    }
    assert!(Dictionary::train(&["a sample"; 9], 511).unwrap_err().message().contains("512 or more"));
}
