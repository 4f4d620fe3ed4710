//! The streaming decoders, beyond what the other tests ask of them.

use std::io::{self, BufRead, Read};

use zcodecs_test_support::{Random, damaged, mixed, noise};
use zcodecs_zstd::{
    Decoder, Encoder, ErrorKind, Reader, Result, Settings, StreamDecoder, compress, max_compressed_len,
};

use crate::build::*;
use crate::peers::{ROOM, decode, fixtures};

/// Pushes `data` in pieces of random sizes up to `1 << max_log`.
pub fn push_all(decoder: &mut StreamDecoder, mut data: &[u8], max_log: usize) -> Result<Vec<u8>> {
    let (mut random, mut content) = (Random(data.len() as u64), Vec::new());
    decoder.reset();
    while !data.is_empty() {
        let mut piece = data.split_off(..random.magnitude(max_log).min(data.len())).unwrap();
        while !piece.is_empty() {
            content.extend(decoder.push(&mut piece)?);
        }
    }
    decoder.finish().map(|()| content)
}

#[test]
fn pieces_of_any_size_give_what_one_call_gives() {
    for (frame, dictionary) in fixtures() {
        let data = [frame.clone(), skippable(2, b"between"), frame].concat();
        let content = decode(&mut Decoder::new(), &data, dictionary.as_ref(), 2 * ROOM).unwrap();
        let mut decoder = dictionary.clone().map_or_else(StreamDecoder::new, StreamDecoder::with_dictionary);
        for max_log in [0, 4, 10, 16] {
            assert!(push_all(&mut decoder, &data, max_log).unwrap() == content);
        }
        for seed in 0..150 {
            let data = damaged(&data, seed);
            match (
                push_all(&mut decoder, &data, 12),
                decode(&mut Decoder::new(), &data, dictionary.as_ref(), 2 * ROOM),
            ) {
                (Ok(streamed), whole) => assert!(whole.unwrap() == streamed),
                // Only a stream is held to its window.
                (Err(error), Ok(_)) => assert!(error.message().contains("window"), "{error}"),
                (Err(_), Err(_)) => {}
            }
        }
    }
}

#[test]
fn matches_reach_a_whole_window_back_on_every_lap() {
    let mut random = Random(1);
    let mut content = noise(1, 1024);
    let mut blocks = vec![raw(&content)];
    for _ in 0..3000 {
        if random.below(10) == 0 {
            let bytes = noise(random.bits(), random.magnitude(10));
            blocks.push(raw(&bytes));
            content.extend(bytes);
        }
        let (literals, len) = (noise(random.bits(), random.below(16)), 3 + random.below(32));
        let offset = if random.below(2) == 0 { 1024 } else { random.magnitude(10) };
        blocks.push(sequence(&literals, offset + 3, len as u8));
        content.extend(literals);
        (0..len).for_each(|_| content.push(content[content.len() - offset]));
    }
    assert!(push_all(&mut StreamDecoder::new(), &frame_with(&[0, 0], &blocks), 8).unwrap() == content);
}

#[test]
fn long_streams_go_round_small_windows() {
    let (content, mut decoder) = (mixed(7, 900_000), StreamDecoder::new());
    let mut frame = vec![0; max_compressed_len(content.len())];
    for window_log in [17, 10, 13, 18] {
        let len = Encoder::new()
            .compress(&content, &mut frame, Settings::new(3).with_window_log(window_log).unwrap())
            .unwrap();
        assert!(push_all(decoder.window_limit(1 << window_log), &frame[..len], 16).unwrap() == content);
    }
}

#[test]
fn a_stream_can_end_only_between_frames() {
    let parts = [skippable(0, b"abc"), compress(&mixed(1, 300), 1).unwrap(), frame(&[run(1, 9), raw(b"")])];
    let ends = [1, 2, 3].map(|count| parts[..count].concat().len());
    let data = parts.concat();
    for len in 0..=data.len() {
        let result = push_all(&mut StreamDecoder::new(), &data[..len], 3);
        assert_eq!(result, zcodecs_zstd::decompress(&data[..len], ROOM));
        assert_eq!(
            result.err().map(|error| error.kind()),
            (!ends.contains(&len)).then_some(ErrorKind::Truncated)
        );
        let read = Reader::new(&data[..len]).read_to_end(&mut Vec::new());
        assert_eq!(
            read.err().map(|error| error.kind()),
            (!ends.contains(&len)).then_some(io::ErrorKind::UnexpectedEof)
        );
    }
}

#[test]
fn the_window_has_a_limit_that_can_be_raised() {
    let with_window = |descriptor| frame_with(&[0, descriptor], &[raw(b"abc")]);
    let mut decoder = StreamDecoder::new();
    assert_eq!(push_all(&mut decoder, &with_window(17 << 3), 4).unwrap(), b"abc");
    let error = push_all(&mut decoder, &with_window(17 << 3 | 1), 4).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.message().contains("150994944 bytes") && error.message().contains("`window_limit`"));
    assert_eq!(push_all(decoder.window_limit(1 << 30), &with_window(20 << 3), 4).unwrap(), b"abc");
}

#[test]
fn an_error_stays_until_a_reset() {
    let good = compress(b"hello", 1).unwrap();
    let mut bad = good.clone();
    *bad.last_mut().unwrap() ^= 1;
    let mut decoder = StreamDecoder::new();
    let error = push_all(&mut decoder, &bad, 4).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Checksum);
    assert_eq!(
        (decoder.push(&mut &good[..]).unwrap_err(), decoder.finish().unwrap_err()),
        (error.clone(), error)
    );
    assert_eq!(push_all(decoder.validate_checksums(false), &bad, 4).unwrap(), b"hello");

    let mut reader = Reader::new(&bad[..]);
    for _ in 0..2 {
        assert_eq!(reader.read_to_end(&mut Vec::new()).unwrap_err().kind(), io::ErrorKind::InvalidData);
    }
    reader.reset(&good);
    assert_eq!(io::read_to_string(reader).unwrap(), "hello");
}

/// Gives short reads, and often fails for the moment.
struct Flaky<'a>(&'a [u8], Random);

impl Read for Flaky<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        if self.1.below(3) == 0 {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let len = self.1.magnitude(14).min(output.len());
        self.0.read(&mut output[..len])
    }
}

#[test]
fn a_reader_goes_on_after_errors_of_its_source() {
    let content = mixed(3, 400_000);
    let frame = compress(&content, 1).unwrap();
    let (mut reader, mut read) = (Reader::new(Flaky(&frame, Random(1))), Vec::new());
    while let Err(error) = reader.read_to_end(&mut read) {
        assert_eq!(error.kind(), io::ErrorKind::WouldBlock);
    }
    assert!(read == content);
}

#[test]
fn a_reader_gives_exact_counts_and_lines() {
    let data = [compress(b"one\ntw", 1).unwrap(), compress(b"o\nthree", 1).unwrap()].concat();
    let (mut reader, mut start) = (Reader::new(&data[..]), [0; 2]);
    reader.read_exact(&mut start).unwrap();
    assert_eq!(&start, b"on");
    assert_eq!(reader.lines().map(io::Result::unwrap).collect::<Vec<_>>(), ["e", "two", "three"]);
}

#[test]
#[ignore = "decodes 5 GiB"]
fn a_stream_is_longer_than_32_bits_can_count() {
    const BLOCKS: u64 = 5 << 13;
    let header = [&[0xc0, 9 << 3][..], &(BLOCKS << 17).to_le_bytes()].concat();
    let data = frame_with(&header, &vec![run(7, 128 << 10); BLOCKS as usize]);
    assert_eq!(io::copy(&mut Reader::new(&data[..]), &mut io::sink()).unwrap(), 5 << 30);
}
