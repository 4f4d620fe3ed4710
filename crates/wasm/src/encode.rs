//! The encoders of the common codecs. JavaScript has checked that each setting fits its type.

use spin::mutex::SpinMutex;
use zcodecs::blosc::{BloscCodec, Compressor, Shuffle};
use zcodecs::crc32c::Crc32cCodec;
use zcodecs::deflate::{GzipCodec, ZlibCodec};
use zcodecs::lz4::Lz4Codec;
use zcodecs::zstd::{StreamEncoder, ZstdCodec};

use crate::exchange::{Outcome, append, lock, run};
use crate::handles::Handles;
use crate::streams;

/// In the order of `Blosc.COMPRESSORS`.
const COMPRESSORS: [Compressor; 6] = {
    use Compressor::*;
    [Blosclz, Lz4, Lz4hc, Snappy, Zlib, Zstd]
};
/// By numcodecs' numbers.
const SHUFFLES: [Shuffle; 3] = [Shuffle::None, Shuffle::Bytes, Shuffle::Bits];

static STREAMS: SpinMutex<Handles<StreamEncoder>> = SpinMutex::new(Handles::new());

export! {
    fn blosc_encode(compressor: usize, level: u8, shuffle: usize, blocksize: usize, typesize: usize) -> Outcome {
        let (compressor, shuffle) = (COMPRESSORS[compressor], SHUFFLES[shuffle]);
        run(&mut |call| call.encode(&BloscCodec::new(compressor, level, shuffle, Some(blocksize), Some(typesize))?))
    }

    fn crc32c_encode() -> Outcome {
        run(&mut |call| call.encode(&Crc32cCodec::new()))
    }

    fn gzip_encode(level: u8) -> Outcome {
        run(&mut |call| call.encode(&GzipCodec::new(level)?))
    }

    fn lz4_encode(acceleration: i32) -> Outcome {
        run(&mut |call| call.encode(&Lz4Codec::new(acceleration)))
    }

    fn zlib_encode(level: u8) -> Outcome {
        run(&mut |call| call.encode(&ZlibCodec::new(level)?))
    }

    fn zstd_encode(level: i32, checksum: u32) -> Outcome {
        run(&mut |call| call.encode(&ZstdCodec::new(level, checksum != 0)))
    }

    fn encoder_open(level: i32, checksum: u32) -> Outcome {
        let settings = ZstdCodec::new(level, checksum != 0).settings();
        run(&mut |call| streams::open(&mut lock(&STREAMS), StreamEncoder::new(settings)?, call.output))
    }

    fn encoder_push(number: usize) -> Outcome {
        run(&mut |call| streams::push(lock(&STREAMS).get(number)?, StreamEncoder::push, call.input, call.output))
    }

    fn encoder_finish(number: usize) -> Outcome {
        run(&mut |call| {
            call.output.clear();
            append(call.output, lock(&STREAMS).get(number)?.reset()?)
        })
    }

    fn encoder_close(number: usize) -> Outcome {
        lock(&STREAMS).close(number);
        0
    }
}
