//! The framing format, held against snap.

use std::io::{Read, Write};

use zcodecs_snappy::ErrorKind;
use zcodecs_snappy::frame::*;
use zcodecs_test_support::streams::{self, Lacks, Splits};
use zcodecs_test_support::{damaged, mixed, noise};

const LACKS: Lacks = Lacks { flush: false, end: true };

fn their_compress(data: &[u8]) -> Vec<u8> {
    let mut encoder = snap::write::FrameEncoder::new(Vec::new());
    encoder.write_all(data).unwrap();
    encoder.into_inner().unwrap()
}

fn their_decompress(stream: &[u8]) -> Option<Vec<u8>> {
    let mut data = Vec::new();
    snap::read::FrameDecoder::new(stream).read_to_end(&mut data).ok().map(|_| data)
}

/// The outcome of one call, which a stream must share.
fn read(stream: &[u8]) -> Result<Vec<u8>, zcodecs_snappy::Error> {
    let outcome = decompress(stream, 1 << 20);
    assert!(
        streams::decode(&mut StreamDecoder::new(), stream, Splits::seeded(1)).map_err(Into::into) == outcome
    );
    outcome
}

#[test]
fn streams_split_anywhere() {
    let judge = |stream: &[u8]| their_decompress(stream).unwrap();
    streams::check(&mut StreamEncoder::new(), &mut StreamDecoder::new(), judge, LACKS, (24, 150_000));
    let (mut first, mut second) =
        (noise(1, stream_encoder_workspace_len()), noise(2, stream_decoder_workspace_len(1 << 16)));
    let (mut encoder, mut decoder) =
        (StreamEncoder::new_in(&mut first[..]), StreamDecoder::new_in(&mut second[..]));
    streams::check(&mut encoder, &mut decoder, judge, LACKS, (3, 70_000));
}

#[test]
fn one_call_both_ways() {
    for data in [Vec::new(), vec![1], noise(1, 1 << 16), [mixed(2, 100_000), noise(3, 100_000)].concat()] {
        let (ours, mut streamed) = (compress(&data).unwrap(), Vec::new());
        assert!(their_decompress(&ours).unwrap() == data && read(&their_compress(&data)).unwrap() == data);
        streams::encode(
            &mut StreamEncoder::new(),
            &data,
            zcodecs_snappy::Flush::Finish,
            &mut Splits::seeded(2),
            &mut streamed,
        );
        assert!(streamed == ours);

        let (mut encoded, mut decoded) = (vec![0; ours.len()], vec![0; data.len()]);
        assert_eq!(
            Encoder::new().compress(&data, &mut encoded[1..]).unwrap_err().kind(),
            ErrorKind::OutputTooSmall
        );
        assert_eq!(compress_in(&data, &mut encoded, &mut [7; compress_workspace_len()]), Ok(ours.len()));
        assert_eq!(decompress_in(&encoded, &mut decoded, &mut []), Ok(data.len()));
        assert!(decoded == data);
    }
}

#[test]
fn padding_skippable_chunks_and_further_streams_are_read() {
    let padding = [&b"\xfe\x00\x00\x02"[..], &[0; 1 << 17]].concat();
    let stream =
        [&their_compress(b"one, ")[..], &padding, b"\x80\0\0\0\x99\x01\0\0!", &their_compress(b"two")]
            .concat();
    streams::check_decoder(&mut StreamDecoder::new(), &stream, b"one, two", LACKS, 0);
    assert_eq!(read(&stream).unwrap(), b"one, two");
}

#[test]
fn a_chunk_may_be_longer_than_any_encoder_makes_it() {
    let data = noise(1, 1 << 16);
    let literals = data.iter().flat_map(|&byte| [0xfc, 0, 0, 0, 0, byte]);
    let usual = their_compress(&data);
    let body: Vec<u8> = usual[14..18].iter().copied().chain([0x80, 0x80, 4]).chain(literals).collect();
    assert!(
        read(&[&usual[..10], &((body.len() as u32) << 8).to_le_bytes(), &body].concat()).unwrap() == data
    );
}

#[test]
fn damage_gives_what_snap_gives() {
    for seed in 0..2000 {
        let stream = damaged(&their_compress(&mixed(seed, 500)), seed);
        assert_eq!(read(&stream).ok(), their_decompress(&stream), "{seed}");
    }
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let stream = compress(b"some bytes").unwrap();
    let message = |parts: &[&[u8]]| read(&parts.concat()).unwrap_err().to_string();
    assert_eq!(message(&[b"text"]), "snappy-frame: not a framed Snappy stream (at byte 4)");
    assert!(message(&[&stream, b"\x02\0\0\0"]).contains("may not be skipped: 2 (at byte 32)"));
    assert!(message(&[&stream[..27], b"!"]).contains("CRC-32C does not match"));
    assert!(message(&[&stream[..27]]).contains("ends before its stream does (at byte 27)"));
    let changed = [&stream[..27], b"!"].concat();
    assert_eq!(Decoder::new().validate_checksums(false).decompress(&changed, &mut [0; 10]), Ok(10));
}
