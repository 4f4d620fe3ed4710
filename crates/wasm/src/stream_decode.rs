//! Decoding zstd as a stream.

use spin::mutex::SpinMutex;
use zcodecs::zstd::StreamDecoder;

use crate::exchange::{Outcome, lock, run};
use crate::handles::Handles;
use crate::streams;

static STREAMS: SpinMutex<Handles<StreamDecoder>> = SpinMutex::new(Handles::new());

export! {
    fn decoder_open(window_limit: usize) -> Outcome {
        run(&mut |call| {
            let mut decoder = StreamDecoder::new();
            decoder.window_limit(window_limit);
            streams::open(&mut lock(&STREAMS), decoder, call.output)
        })
    }

    fn decoder_push(number: usize) -> Outcome {
        run(&mut |call| streams::push(lock(&STREAMS).get(number)?, StreamDecoder::push, call.input, call.output))
    }

    fn decoder_finish(number: usize) -> Outcome {
        run(&mut |_| lock(&STREAMS).get(number)?.finish().map(|()| 0))
    }

    fn decoder_close(number: usize) -> Outcome {
        lock(&STREAMS).close(number);
        0
    }
}
