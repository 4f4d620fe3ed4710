//! The decoders of the common codecs. Their settings do not matter to them.

use zcodecs::blosc::{BloscCodec, Compressor, Shuffle};
use zcodecs::crc32c::Crc32cCodec;
use zcodecs::deflate::{GzipCodec, ZlibCodec};
use zcodecs::lz4::Lz4Codec;
use zcodecs::zstd::ZstdCodec;

use crate::exchange::{Outcome, run};

export! {
    fn blosc_decode(limit: usize) -> Outcome {
        run(&mut |call| call.decode(&BloscCodec::new(Compressor::Lz4, 0, Shuffle::None, None, None)?, limit))
    }

    fn crc32c_decode(limit: usize) -> Outcome {
        run(&mut |call| call.decode(&Crc32cCodec::new(), limit))
    }

    fn gzip_decode(limit: usize) -> Outcome {
        run(&mut |call| call.decode(&GzipCodec::new(0)?, limit))
    }

    fn lz4_decode(limit: usize) -> Outcome {
        run(&mut |call| call.decode(&Lz4Codec::default(), limit))
    }

    fn zlib_decode(limit: usize) -> Outcome {
        run(&mut |call| call.decode(&ZlibCodec::new(0)?, limit))
    }

    fn zstd_decode(limit: usize) -> Outcome {
        run(&mut |call| call.decode(&ZstdCodec::default(), limit))
    }
}
