//! Both directions against libbz2-rs-sys, and bad input.

use std::io::Read;

use proptest::prelude::*;
use zcodecs_bz2::{Decode, Flush, StreamDecoder, StreamEncoder};
use zcodecs_bz2::{Decoder, Encoder, ErrorKind, compress, decompress, max_compressed_len};
use zcodecs_test_support::streams::{self, Lacks, Splits};
use zcodecs_test_support::{Random, any_bytes, damaged, mixed, noise, seeded};

fn their_compress(data: &[u8], level: u8) -> Vec<u8> {
    let mut encoded = Vec::new();
    bzip2::read::BzEncoder::new(data, bzip2::Compression::new(level.into()))
        .read_to_end(&mut encoded)
        .unwrap();
    encoded
}

fn their_decompress(encoded: &[u8]) -> Vec<u8> {
    let mut data = Vec::new();
    bzip2::read::MultiBzDecoder::new(encoded).read_to_end(&mut data).unwrap();
    data
}

fn check_ours(data: &[u8], level: u8) {
    let encoded = compress(data, level).unwrap();
    assert!(their_decompress(&encoded) == data);
    assert!(decompress(&encoded, data.len()).unwrap() == data);
}

fn check_both_ways(data: &[u8], level: u8) {
    check_ours(data, level);
    assert!(decompress(&their_compress(data, level), data.len()).unwrap() == data);
}

fn failure(encoded: &[u8]) -> (ErrorKind, String) {
    let error = decompress(encoded, 1 << 20).unwrap_err();
    assert_eq!(error.codec(), Some("bz2"));
    (error.kind(), error.to_string())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn agrees_with_libbz2(data in any_bytes(30_000), level in 1..=9u8) {
        check_both_ways(&data, level);
    }

    #[test]
    fn periodic_texts(unit in prop::collection::vec(0..3u8, 1..12), len in 0..6000usize, whole: bool) {
        let len = if whole { len - len % unit.len() } else { len };
        check_both_ways(&unit.iter().copied().cycle().take(len).collect::<Vec<_>>(), 1);
    }

    #[test]
    fn output_depends_only_on_input(earlier in any_bytes(9000), data in any_bytes(5000)) {
        let (mut encoder, mut decoder) = (Encoder::new(), Decoder::new());
        let mut buffer = vec![0xaa; max_compressed_len(9000)];
        let len = encoder.compress(&earlier, &mut buffer, 3).unwrap();
        decoder.decompress(&buffer[..len], &mut vec![0; earlier.len()]).unwrap();

        let expected = compress(&data, 1).unwrap();
        let exact = &mut buffer[..expected.len()];
        prop_assert_eq!(encoder.compress(&data, exact, 1), Ok(expected.len()));
        prop_assert_eq!(&*exact, &expected);
        prop_assert_eq!(encoder.compress(&data, &mut exact[1..], 1).unwrap_err().kind(), ErrorKind::OutputTooSmall);

        let mut output = vec![0xaa; data.len()];
        prop_assert_eq!(decoder.decompress(&expected, &mut output), Ok(data.len()));
        prop_assert_eq!(&output, &data);
        if let Some(short) = output.get_mut(1..) {
            prop_assert_eq!(decoder.decompress(&expected, short).unwrap_err().kind(), ErrorKind::OutputTooSmall);
        }
    }

    #[test]
    fn damage_gives_an_error_or_the_data(data in any_bytes(4000), seed: u64) {
        let encoded = compress(&data, 1).unwrap();
        let (mut decoder, mut output) = (Decoder::new(), vec![0; 10_000]);
        for round in 0..30 {
            match decoder.decompress(&damaged(&encoded, seed ^ round), &mut output) {
                Ok(len) => prop_assert_eq!(&output[..len], &data),
                Err(error) => prop_assert!(error.byte().is_some()),
            }
        }
    }
}

#[test]
fn several_blocks() {
    check_both_ways(&mixed(5, 450_000), 1);
    check_both_ways(&noise(1, 210_000), 2);
}

#[test]
fn runs_of_every_length() {
    let data: Vec<u8> = (0..530).flat_map(|len| vec![len as u8; len]).collect();
    check_both_ways(&data, 1);
    let fours: Vec<u8> = noise(2, 30_000).into_iter().flat_map(|byte| [byte; 4]).collect();
    check_both_ways(&fours, 1);
    check_both_ways(&vec![0; 6_000_000], 1);
}

#[test]
fn a_run_across_the_end_of_a_block() {
    for before in 99_993..=100_000 {
        let data: Vec<u8> = (0..before).map(|index| (index % 251) as u8).chain([255; 9]).collect();
        check_ours(&data, 1);
    }
}

/// A sort that is quadratic on any of these would not finish.
#[test]
fn repetitive_blocks_of_the_largest_size() {
    let (mut fibonacci, mut previous) = (b"ab".to_vec(), 1);
    while fibonacci.len() < 800_000 {
        let len = fibonacci.len();
        fibonacci.extend_from_within(..previous);
        previous = len;
    }
    check_ours(&fibonacci, 9);
    check_ours(&b"ab".repeat(449_000), 9);
    check_ours(&[b"ab".repeat(449_000), b"aa".to_vec()].concat(), 9);
    check_ours(&noise(3, 20_000).repeat(44), 9);
}

#[test]
fn streams_in_a_row() {
    let parts = [mixed(1, 3000), Vec::new(), mixed(2, 500)];
    let encoded = [their_compress(&parts[0], 9), their_compress(&parts[1], 1), their_compress(&parts[2], 2)];
    assert_eq!(decompress(&encoded.concat(), 3500).unwrap(), parts.concat());
}

/// lbzip2 pads blocks with selectors, which can take their number past the 18,002 that a block can use.
#[test]
fn excess_selectors() {
    let mut random = Random(1);
    let data: Vec<u8> = (0..900).map(|index| (index % 2 * 8 + random.below(8)) as u8).collect();
    let text: String = their_compress(&data, 9).iter().map(|byte| format!("{byte:08b}")).collect();
    // The headers, a map with one row, and the number of tables come before the number of selectors.
    let field = 32 + 48 + 32 + 1 + 24 + 16 + 16 + 3;
    let used = usize::from_str_radix(&text[field..field + 15], 2).unwrap();
    let end = field + 15 + text[field + 15..].match_indices('0').nth(used - 1).unwrap().0 + 1;
    for extra in [8, 18_008, (32_767 - used) / 8 * 8] {
        let (front, selectors, back) = (&text[..field], &text[field + 15..end], &text[end..]);
        let text = format!("{front}{:015b}{selectors}{}{back}", used + extra, "0".repeat(extra));
        let bytes = (0..text.len()).step_by(8).map(|bit| u8::from_str_radix(&text[bit..bit + 8], 2).unwrap());
        let encoded: Vec<u8> = bytes.collect();
        assert_eq!(their_decompress(&encoded), data);
        assert_eq!(decompress(&encoded, data.len()).unwrap(), data);
        assert_eq!(Decoder::new().decompress(&encoded, &mut [0; 900]), Ok(900));
    }
}

#[test]
fn every_cut_is_reported_as_one() {
    let encoded = compress(&mixed(9, 600), 1).unwrap();
    for len in 0..encoded.len() {
        assert_eq!(failure(&encoded[..len]).0, ErrorKind::Truncated, "{len}");
    }
}

#[test]
fn errors_name_their_cause() {
    let encoded = compress(b"some bytes", 1).unwrap();
    let flipped = |index: usize, bits: u8| {
        let mut encoded = encoded.clone();
        encoded[index] ^= bits;
        failure(&encoded)
    };
    assert_eq!(flipped(0, 1), (ErrorKind::Corrupt, "bz2: not a bzip2 stream (at byte 0)".into()));
    assert_eq!(flipped(3, 1).1, "bz2: the level is outside 1 to 9 (at byte 3)");
    assert_eq!(flipped(10, 1).0, ErrorKind::Checksum);
    assert_eq!(flipped(encoded.len() - 2, 1).0, ErrorKind::Checksum);
    assert_eq!(flipped(14, 0x80).0, ErrorKind::Unsupported);
    assert!(flipped(14, 0x40).1.contains("origin"));
    assert!(failure(&[&encoded[..], b"more"].concat()).1.contains("stray bytes"));
    assert_eq!(decompress(&encoded, 9).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(compress(b"", 0).unwrap_err().kind(), ErrorKind::Config);
    assert_eq!(compress(b"", 10).unwrap_err().kind(), ErrorKind::Config);

    let mut long = compress(&noise(1, 110_000), 2).unwrap();
    long[3] = b'1';
    assert!(failure(&long).1.contains("longer than its level allows"));
}

#[test]
fn streams_split_anywhere() {
    let (mut encoder, mut decoder) = (StreamEncoder::new(1).unwrap(), StreamDecoder::new());
    streams::check(&mut encoder, &mut decoder, their_decompress, Lacks::default(), (30, 20_000));
    let data = [noise(1, 99_990), vec![7; 600], mixed(5, 30_000)].concat();
    streams::check_decoder(&mut decoder, &their_compress(&data, 1), &data, Lacks::default(), 0);
    for splits in &mut [Splits::BYTES, Splits::seeded(1)] {
        let (mut encoder, mut stream) = (StreamEncoder::new(1).unwrap(), Vec::new());
        streams::encode(&mut encoder, &data, Flush::Finish, splits, &mut stream);
        assert!(stream == compress(&data, 1).unwrap());
    }
}

#[test]
fn libbz2_reads_all_that_is_flushed() {
    let (mut encoder, mut theirs) = (StreamEncoder::new(1).unwrap(), bzip2::Decompress::new(false));
    // The long ones fill a block exactly, and pass it.
    for (seed, len) in (0..).zip((1..40).map(|step| step * step).chain([99_999, 100_100])) {
        let data = if len < 2000 { mixed(seed, len) } else { noise(seed, len) };
        let (mut stream, mut content) = (Vec::new(), Vec::with_capacity(len));
        streams::encode(&mut encoder, &data, Flush::Sync, &mut Splits::seeded(seed), &mut stream);
        theirs.decompress_vec(&stream, &mut content).unwrap();
        assert!(content == data, "{len}");
    }
}

#[test]
fn the_block_size_is_the_window() {
    let (mut decoder, encoded) = (StreamDecoder::new(), compress(b"", 3).unwrap());
    assert_eq!(decoder.window_limit(299_999).decode(&encoded, &mut []).unwrap_err().needed(), Some(300_000));
    assert_eq!(streams::decode(decoder.window_limit(300_000), &encoded, Splits::NONE), Ok(Vec::new()));
}
