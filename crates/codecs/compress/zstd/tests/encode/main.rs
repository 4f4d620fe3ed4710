//! The encoders, judged by ruzstd.

mod arrays;
mod dictionary;
mod hints;
mod long;
mod memory;
mod one_shot;
mod seekable;
mod stream;
mod train;
mod workspace;

use std::io::Read;

use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use zcodecs_zstd::{Settings, StreamEncoder, compress};

const FAST_LEVELS: [i32; 12] = [-8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4];

/// The content of one frame, as ruzstd reads it.
fn judge(frame: &[u8]) -> Vec<u8> {
    judge_with(FrameDecoder::new(), frame)
}

fn judge_with(mut decoder: FrameDecoder, frame: &[u8]) -> Vec<u8> {
    decoder.set_max_window_size(1 << 27);
    let mut decoder = StreamingDecoder::new_with_decoder(frame, decoder).unwrap();
    let mut data = Vec::new();
    decoder.read_to_end(&mut data).unwrap();
    let (rest, decoder) = decoder.into_parts();
    assert!(rest.is_empty());
    if let Some(checksum) = decoder.get_checksum_from_data() {
        assert_eq!(decoder.get_calculated_checksum(), Some(checksum));
    }
    data
}

/// Compresses `data`, has it judged, and returns the frame's length.
fn checked_len(data: &[u8], settings: impl Into<Settings>) -> usize {
    let settings = settings.into();
    let frame = compress(data, settings).unwrap();
    assert!(judge(&frame) == data, "{settings:?}, {} bytes", data.len());
    frame.len()
}

fn push_all(encoder: &mut StreamEncoder, mut data: &[u8], frame: &mut Vec<u8>) {
    while !data.is_empty() {
        frame.extend(encoder.push(&mut data).unwrap());
    }
}

/// One frame of `data`, pushed in one piece.
fn streamed(encoder: &mut StreamEncoder, data: &[u8]) -> Vec<u8> {
    let mut frame = Vec::new();
    push_all(encoder, data, &mut frame);
    frame.extend(encoder.reset().unwrap());
    frame
}
