//! Damaged streams, false headers and invalid settings.

use proptest::prelude::*;
use zcodecs_lzma::{
    Check, Decoder, ErrorKind, Filter, Format, Settings, compress, decompress, decompress_as,
};
use zcodecs_lzma::{Decode, Encode, Flush, StreamDecoder, StreamEncoder};
use zcodecs_test_support::streams::{self, Splits};
use zcodecs_test_support::{any_bytes, damaged, mixed, noise, seeded};

const FORMATS: [Format; 4] = [Format::Xz(Check::Crc64), Format::Alone, Format::RawLzma1, Format::RawLzma2];

fn settings(format: Format) -> Settings {
    Settings::default().with_format(format)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn damage_gives_an_error_with_a_place(data in any_bytes(3000), format in 0..4usize, seed: u64) {
        let settings = settings(FORMATS[format]);
        let encoded = compress(&data, settings).unwrap();
        let (mut decoder, mut output) = (Decoder::new(), vec![0; 5000]);
        for round in 0..40 {
            match decoder.decompress_as(&damaged(&encoded, seed ^ round), &mut output, settings) {
                // Only xz has a check.
                Ok(len) => prop_assert!(format > 0 || output[..len] == data),
                Err(error) => prop_assert!(error.byte().is_some() && error.codec() == Some("lzma")),
            }
        }
    }
}

#[test]
fn every_cut_is_reported_as_one() {
    for settings in FORMATS.map(settings) {
        let encoded = compress(&mixed(9, 600), settings).unwrap();
        for len in 0..encoded.len() {
            assert_eq!(
                decompress_as(&encoded[..len], settings, 600).unwrap_err().kind(),
                ErrorKind::Truncated
            );
        }
    }
}

#[test]
fn every_bit_of_an_xz_stream_is_checked() {
    let encoded = compress(&b"some bytes, ".repeat(9), Settings::default()).unwrap();
    for bit in 0..8 * encoded.len() {
        let mut encoded = encoded.clone();
        encoded[bit / 8] ^= 1 << (bit % 8);
        // Other context bits can decode a short text alike.
        assert!(bit / 8 == 29 || decompress(&encoded, 1000).is_err(), "{bit}");
    }
    let after = |extra: &[u8]| decompress(&[&encoded, extra].concat(), 1000).unwrap_err().to_string();
    assert_eq!(
        after(b"more"),
        format!("lzma: stray bytes follow the last stream (at byte {})", encoded.len())
    );
    assert!(after(&[0; 3]).contains("no multiple of four"));
    assert_eq!(decompress(&encoded, 107).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_header_s_sizes_allocate_nothing() {
    let mut encoded = compress(b"some bytes", settings(Format::Alone)).unwrap();
    encoded[1..5].fill(0xff);
    assert_eq!(decompress(&encoded, usize::MAX).unwrap(), b"some bytes");
    encoded[5..13].copy_from_slice(&(1u64 << 60).to_le_bytes());
    assert_eq!(
        decompress(&encoded, usize::MAX).unwrap_err().message(),
        "the data ends before its declared size"
    );
    encoded[5..13].copy_from_slice(&9u64.to_le_bytes());
    assert_eq!(
        decompress(&encoded, usize::MAX).unwrap_err().message(),
        "the data goes on past its declared size"
    );
}

#[test]
fn a_match_cannot_reach_past_a_dictionary_reset() {
    let raw = settings(Format::RawLzma2);
    // A stored byte, and then a chunk whose first packet is a match.
    let encoded = [1, 0, 0, b'a', 0xe0, 0, 1, 0, 5, 0x5d, 0, 0x80, 0, 0, 0, 0, 0];
    assert!(decompress_as(&encoded, raw, 99).unwrap_err().message().starts_with("a match reaches back"));
}

#[test]
fn invalid_settings() {
    let (usual, delta) = (Settings::default(), |distance| Filter::Delta { distance });
    let errors = [
        Settings::new(10),
        Settings::extreme(10),
        usual.with_filter(delta(0)),
        usual.with_filter(delta(257)),
        (0..4).try_fold(usual, |settings, _| settings.with_filter(delta(1))),
        usual.with_filter(Filter::Arm { start_offset: 2 }),
        usual.with_dictionary_size(4095),
        usual.with_context_bits(3, 2, 0),
        usual.with_context_bits(u32::MAX, 1, 0),
        usual.with_context_bits(0, 0, 5),
        usual.with_nice_len(274),
    ];
    errors.into_iter().for_each(|result| assert_eq!(result.unwrap_err().kind(), ErrorKind::Config));
    let filtered = settings(Format::Alone).with_filter(delta(1)).unwrap();
    assert_eq!(compress(b"", filtered).unwrap_err().kind(), ErrorKind::Config);
}

#[test]
fn a_stream_is_held_to_its_dictionary_and_that_to_the_limit() {
    let mut encoded = compress(&noise(1, 5000).repeat(2), settings(Format::Alone)).unwrap();
    let mut decoder = StreamDecoder::new();
    let refusal = streams::decode(decoder.window_limit(12_287), &encoded, Splits::NONE).unwrap_err();
    assert_eq!((refusal.kind(), refusal.needed()), (ErrorKind::Limit, Some(12_288)));
    encoded[1..5].copy_from_slice(&4096u32.to_le_bytes());
    let fault = streams::decode(&mut decoder, &encoded, Splits::BYTES).unwrap_err();
    assert!(fault.message().starts_with("a match reaches back"));
    assert_eq!(decompress(&encoded, 10_000), Err(fault.into()));
}

#[test]
fn a_flush_that_the_format_lacks_is_refused_and_loses_nothing() {
    let branches = settings(Format::RawLzma2).with_filter(Filter::Arm64 { start_offset: 0 }).unwrap();
    for settings in [settings(Format::Alone), settings(Format::RawLzma1), branches] {
        let mut encoder = StreamEncoder::new(settings).unwrap();
        assert_eq!(encoder.encode(b"some", &mut [], Flush::None).unwrap().consumed, 4);
        assert_eq!(
            encoder.encode(b" bytes", &mut [], Flush::Sync).unwrap_err().kind(),
            ErrorKind::Unsupported
        );
        let mut stream = Vec::new();
        streams::encode(&mut encoder, b" bytes", Flush::Finish, &mut Splits::seeded(0), &mut stream);
        assert_eq!(decompress_as(&stream, settings, 10).unwrap(), b"some bytes");
    }
}

#[test]
fn a_stream_that_is_dropped_within_a_filtered_block_leaves_no_trace() {
    let (data, mut decoder) = (mixed(1, 3000), StreamDecoder::new());
    let filters = [Filter::X86 { start_offset: 0 }, Filter::Delta { distance: 3 }];
    let settings = filters.into_iter().try_fold(Settings::default(), Settings::with_filter).unwrap();
    let stream = compress(&data, settings).unwrap();
    let fault = streams::decode(&mut decoder, &stream[..stream.len() / 2], Splits::NONE).unwrap_err();
    assert_eq!(fault.kind(), ErrorKind::Truncated);
    assert!(streams::decode(&mut decoder, &stream, Splits::BYTES).unwrap() == data);
}
