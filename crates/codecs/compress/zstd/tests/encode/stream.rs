//! The push interface and the writer.

use std::io::{self, Write};

use proptest::prelude::*;
use zcodecs_test_support::streams::{self, Lacks};
use zcodecs_test_support::{Random, any_bytes, mixed, seeded};
use zcodecs_zstd::{ErrorKind, Settings, StreamDecoder, StreamEncoder, Writer, decompress};

use crate::{judge, push_all, streamed};

#[test]
fn streams_keep_the_shared_contract() {
    let small = Settings::new(3).with_window(2048).with_checksum(false);
    for (settings, cases) in [
        (1.into(), (16, 280_000)),
        (small, (16, 20_000)),
        (small.with_ldm(true), (6, 20_000)),
        (7.into(), (8, 9000)),
        (16.into(), (8, 9000)),
    ] {
        streams::check(
            &mut StreamEncoder::new(settings).unwrap(),
            &mut StreamDecoder::new(),
            judge,
            Lacks::default(),
            cases,
        );
    }
}

#[test]
fn content_of_unknown_length_is_decoded_up_to_an_exact_limit() {
    let data = [mixed(5, 700_000), vec![3; 900_000]].concat();
    let (mut encoder, (first, second)) = (StreamEncoder::new(1).unwrap(), data.split_at(300_001));
    let parts = [
        streamed(&mut encoder, first),
        zcodecs_zstd::compress(second, 1).unwrap(),
        streamed(&mut encoder, second),
    ];
    let (frames, content) = (parts.concat(), [first, second, second].concat());
    assert!(decompress(&frames, content.len()).unwrap() == content);
    assert!(decompress(&frames, usize::MAX).unwrap() == content);
    assert_eq!(decompress(&frames, content.len() - 1).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn hello_world_gives_the_known_frame() {
    let expected = b"\x28\xb5\x2f\xfd\x04\x00\x59\x00\x00hello world\x68\x69\x1e\xb2";
    let mut writer = Writer::new(Vec::new(), Settings::default()).unwrap();
    assert_eq!(writer.write(b"hello world").unwrap(), 11);
    assert_eq!(writer.reset(Vec::new()).unwrap(), expected);
    writer.write_all(b"hello world").unwrap();
    assert_eq!(writer.finish().unwrap(), expected);
}

#[test]
fn a_frame_of_one_block_declares_the_smallest_window() {
    let mut encoder = StreamEncoder::new(1).unwrap();
    for (len, window_log) in [(0, 10), (1024, 10), (1025, 11), (1 << 17, 17), ((1 << 17) + 1, 19)] {
        let data = mixed(1, len);
        let frame = streamed(&mut encoder, &data);
        assert_eq!(frame[5], (window_log - 10) << 3);
        assert!(judge(&frame) == data);
    }
}

#[test]
fn a_window_out_of_range_is_refused() {
    for window_log in [0, 9, 31, u32::MAX] {
        let error = Settings::new(1).with_window_log(window_log).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.message().contains("10 to 30"));
    }
}

#[test]
fn a_flush_makes_all_input_readable() {
    let data = mixed(2, 200_000);
    let mut writer = Writer::new(Vec::new(), Settings::new(3).with_checksum(false)).unwrap();
    for (start, end) in [(0, 5), (5, 5), (5, 131_077), (131_077, 200_000)] {
        writer.write_all(&data[start..end]).unwrap();
        writer.flush().unwrap();
        assert_eq!(decompress(writer.get_ref(), end).unwrap_err().kind(), ErrorKind::Truncated);
        let empty_last_block = [1, 0, 0];
        assert!(judge(&[&writer.get_ref()[..], &empty_last_block].concat()) == data[..end]);
    }
    assert!(judge(&writer.finish().unwrap()) == data);
}

/// Takes a few bytes at a time, and often none.
struct Reluctant(Vec<u8>, Random);

impl Write for Reluctant {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        match self.1.below(3) {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            1 => Err(io::ErrorKind::Interrupted.into()),
            _ => self.0.write(&data[..data.len().min(self.1.magnitude(10))]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn errors_of_the_inner_writer_lose_nothing() {
    let data = mixed(3, 300_000);
    let sink = || Reluctant(Vec::new(), Random(4));
    let mut writer = Writer::new(sink(), 1).unwrap();
    let mut rest = &data[..];
    while !rest.is_empty() {
        rest = &rest[writer.write(rest).unwrap_or(0)..];
    }
    let frame = std::iter::repeat_with(|| writer.reset(sink())).find_map(Result::ok).unwrap().0;
    assert!(frame == streamed(&mut StreamEncoder::new(1).unwrap(), &data));
}

fn any_settings() -> impl Strategy<Value = Settings> {
    (-8..=6, 10..=20u32, any::<bool>())
        .prop_map(|(level, log, ldm)| Settings::new(level).with_window_log(log).unwrap().with_ldm(ldm))
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn pieces_and_history_change_nothing(data in any_bytes(400_000), settings in any_settings(), seed: u64) {
        let expected = streamed(&mut StreamEncoder::new(settings).unwrap(), &data);
        prop_assert!(judge(&expected) == data);
        let mut encoder = StreamEncoder::new(settings).unwrap();
        streamed(&mut encoder, &data[data.len() / 3..]);
        let (mut random, mut rest, mut frame) = (Random(seed), &data[..], Vec::new());
        while let Some(piece) = rest.split_off(..random.magnitude(17)) {
            push_all(&mut encoder, piece, &mut frame);
        }
        push_all(&mut encoder, rest, &mut frame);
        frame.extend(encoder.finish().unwrap());
        prop_assert!(frame == expected);
    }

    #[test]
    fn flushes_may_come_anywhere(data in any_bytes(300_000), settings in any_settings(), piece_len in 200..70_000usize) {
        let (mut encoder, mut frame) = (StreamEncoder::new(settings).unwrap(), Vec::new());
        for piece in data.chunks(piece_len) {
            push_all(&mut encoder, piece, &mut frame);
            frame.extend(encoder.flush().unwrap());
        }
        frame.extend(encoder.finish().unwrap());
        prop_assert!(judge(&frame) == data);
    }
}
