//! Streams of every format. Once open, they are called as zstd's own streams are.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use spin::mutex::SpinMutex;
use zcodecs::stream::{AnyDecoder, Decode, Encode, Flush, Format, Status};
use zcodecs::{Error, ErrorKind, Result, memory};

use crate::exchange::{Outcome, append, lock, run};
use crate::handles::Handles;
use crate::streams;

/// The most that one call gives, so that a small input cannot flood memory. It is what zstd's own streams give.
const BLOCK: usize = 128 << 10;

enum Coder {
    Decoder(Box<dyn Decode + Send + Sync>),
    Encoder(Box<dyn Encode + Send + Sync>),
}

static STREAMS: SpinMutex<Handles<Coder>> = SpinMutex::new(Handles::new());

impl Coder {
    /// The result is a block of output, if the input makes any, and then the number of bytes taken.
    fn push(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<usize> {
        let (room, mut taken) = (memory::room(output, BLOCK + size_of::<usize>())?, 0);
        loop {
            let progress = match self {
                Self::Decoder(decoder) => decoder.decode(&input[taken..], &mut room[..BLOCK])?,
                Self::Encoder(encoder) => encoder.encode(&input[taken..], &mut room[..BLOCK], Flush::None)?,
            };
            taken += progress.consumed;
            if progress.produced > 0 || taken == input.len() {
                let len = progress.produced + size_of::<usize>();
                room[progress.produced..len].copy_from_slice(&taken.to_le_bytes());
                return Ok(len);
            }
            if progress.status == Status::End {
                return Err(Error::new(ErrorKind::Corrupt, "more data follows the end of the stream"));
            }
        }
    }

    /// The result is all that an encoder still holds.
    fn finish(&mut self, output: &mut Vec<u8>) -> Result<usize> {
        let encoder = match self {
            Self::Decoder(decoder) => return Ok(decoder.finish().map(|()| 0)?),
            Self::Encoder(encoder) => encoder,
        };
        let mut block = memory::zeroed(BLOCK)?;
        output.clear();
        loop {
            let progress = encoder.encode(&[], &mut block, Flush::Finish)?;
            let len = append(output, &block[..progress.produced])?;
            if progress.status != Status::NeedsOutput {
                return Ok(len);
            }
        }
    }
}

fn format_named(name: &[u8]) -> Result<Format> {
    String::from_utf8_lossy(name).parse()
}

export! {
    /// The input is the format's name. With none, the decoder goes by the magic number.
    fn format_decoder(window_limit: usize) -> Outcome {
        run(&mut |call| {
            let mut decoder = match call.input {
                [] => Box::new(AnyDecoder::new()),
                name => format_named(name)?.decoder()?,
            };
            decoder.window_limit(window_limit);
            streams::open(&mut lock(&STREAMS), Coder::Decoder(decoder), call.output)
        })
    }

    fn format_encoder(has_level: u32, level: i32) -> Outcome {
        run(&mut |call| {
            let encoder = format_named(call.input)?.encoder((has_level != 0).then_some(level))?;
            streams::open(&mut lock(&STREAMS), Coder::Encoder(encoder), call.output)
        })
    }

    fn format_push(number: usize) -> Outcome {
        run(&mut |call| lock(&STREAMS).get(number)?.push(call.input, call.output))
    }

    fn format_finish(number: usize) -> Outcome {
        run(&mut |call| lock(&STREAMS).get(number)?.finish(call.output))
    }

    fn format_close(number: usize) -> Outcome {
        lock(&STREAMS).close(number);
        0
    }
}
