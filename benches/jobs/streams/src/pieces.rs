//! Drives any stream with 64 KiB of input and of room at a time.

use std::io::{Read, Write};

use zcodecs_stream::{Decode, Encode, Flush, Status};

const PIECE_LEN: usize = 64 << 10;

/// Calls `step` until it says that the stream has ended. It gets a piece of each buffer and whether the input ends
/// there, and also returns what it consumed and produced.
pub fn run(
    input: &[u8],
    output: &mut [u8],
    mut step: impl FnMut(&[u8], &mut [u8], bool) -> (usize, usize, bool),
) -> usize {
    // As with real buffers, the next piece comes only once one is used up.
    let end = |at: usize, len: usize| len.min((at / PIECE_LEN + 1) * PIECE_LEN);
    let (mut read, mut written) = (0, 0);
    loop {
        let (input_end, output_end) = (end(read, input.len()), end(written, output.len()));
        let (consumed, produced, has_ended) =
            step(&input[read..input_end], &mut output[written..output_end], input_end == input.len());
        (read, written) = (read + consumed, written + produced);
        if has_ended {
            return written;
        }
    }
}

pub fn encode(encoder: &mut dyn Encode, input: &[u8], output: &mut [u8]) -> usize {
    encoder.reset();
    run(input, output, |input, output, is_last| {
        let progress =
            encoder.encode(input, output, if is_last { Flush::Finish } else { Flush::None }).unwrap();
        (progress.consumed, progress.produced, progress.status == Status::End)
    })
}

pub fn decode(decoder: &mut dyn Decode, input: &[u8], output: &mut [u8]) -> usize {
    decoder.reset();
    let len = run(input, output, |input, output, is_last| {
        let progress = decoder.decode(input, output).unwrap();
        let is_drained =
            progress.status != Status::NeedsOutput || output.is_empty() && progress.consumed == 0;
        (progress.consumed, progress.produced, is_last && progress.consumed == input.len() && is_drained)
    });
    decoder.finish().unwrap();
    len
}

pub fn read(mut reader: impl Read, output: &mut [u8]) -> usize {
    output.chunks_mut(PIECE_LEN).for_each(|piece| reader.read_exact(piece).unwrap());
    assert_eq!(reader.read(&mut [0]).unwrap(), 0);
    output.len()
}

pub fn write<W: Write>(mut writer: W, input: &[u8]) -> W {
    input.chunks(PIECE_LEN).for_each(|piece| writer.write_all(piece).unwrap());
    writer
}
