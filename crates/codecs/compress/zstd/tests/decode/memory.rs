//! How much the decoders allocate.

use allocation_counter::measure;
use zcodecs_test_support::mixed;
use zcodecs_zstd::{Decoder, Reader, StreamDecoder, compress, decompress};

use crate::build::*;
use crate::peers::{ROOM, decode, fixtures};

/// Pushes all of `data`, and returns the length of its content.
fn drain(decoder: &mut StreamDecoder, data: &[u8]) -> zcodecs_zstd::Result<usize> {
    let mut len = 0;
    for mut piece in data.chunks(1000) {
        while !piece.is_empty() {
            len += decoder.push(&mut piece)?.len();
        }
    }
    Ok(len)
}

#[test]
fn a_small_chunk_needs_40_kib_and_then_nothing() {
    let text = decode(&mut Decoder::new(), &fixtures()[0].0, None, ROOM).unwrap();
    let (frame, mut output) = (compress(&text[..16 << 10], 3).unwrap(), vec![0; 16 << 10]);
    let mut decoder = Decoder::new();
    let mut run = || measure(|| assert_eq!(decoder.decompress(&frame, &mut output), Ok(16 << 10)));
    assert!(run().bytes_max <= 40 << 10);
    assert_eq!(run().count_total, 0);
}

#[test]
fn a_header_alone_allocates_next_to_nothing() {
    let claims_a_terabyte = frame_with(&hex("e0 0000000000010000"), &[run(0, 9)]);
    assert!(measure(|| assert!(decompress(&claims_a_terabyte, usize::MAX).is_err())).bytes_max < 1000);
    let past_the_limit = frame_with(&[0, 18 << 3], &[run(0, 128 << 10)]);
    assert!(measure(|| assert!(drain(&mut StreamDecoder::new(), &past_the_limit).is_err())).bytes_max < 1000);
}

#[test]
fn a_short_message_pays_for_neither_its_window_nor_a_block() {
    let data = frame_with(&[0, 17 << 3], &[sequence(b"hello", 1, 30)]);
    let used = measure(|| assert_eq!(std::io::read_to_string(Reader::new(&data[..])).unwrap().len(), 35));
    assert!(used.bytes_max < 32 << 10, "{used:?}");
}

#[test]
fn a_stream_needs_its_window_and_a_fixed_amount() {
    let mut decoder = StreamDecoder::new();
    for window_log in [24, 27] {
        let blocks = (1 << window_log >> 17) + 20;
        let data = frame_with(&[0, (window_log - 10) << 3], &vec![run(1, 128 << 10); blocks]);
        let used = measure(|| assert_eq!(drain(&mut StreamDecoder::new(), &data), Ok(blocks << 17)));
        assert!(used.bytes_max < (1 << window_log) + (5 << 20), "{used:?}");
    }
    let data = compress(&mixed(1, 1 << 20), 1).unwrap();
    drain(&mut decoder, &data).unwrap();
    decoder.reset();
    assert_eq!(measure(|| assert_eq!(drain(&mut decoder, &data), Ok(1 << 20))).count_total, 0);
}
