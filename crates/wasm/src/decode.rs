//! The decoders of the common codecs. They take numbers for settings, so that their modules need no JSON parser.

use alloc::format;

use zcodecs::blosc::{BloscCodec, Compressor, Shuffle};
use zcodecs::crc32c::Crc32cCodec;
use zcodecs::deflate::{GzipCodec, ZlibCodec};
use zcodecs::fletcher32::Fletcher32Codec;
use zcodecs::lz4::Lz4Codec;
use zcodecs::shuffle::ShuffleCodec;
use zcodecs::zstd::ZstdCodec;
use zcodecs::{BytesToBytesCodec, Error, ErrorKind, memory};

use crate::exchange::{Call, Outcome, run_decoder};

export! {
    fn blosc_decode(limit: usize, is_expected: u32) -> Outcome {
        run_decoder(&mut |call| call.decode(&BloscCodec::new(Compressor::Lz4, 0, Shuffle::None, None, None)?, limit, is_expected))
    }

    /// Decodes only the blocks that hold `len` bytes from `start` on, of a frame that must decode to `size`.
    fn blosc_decode_range(len: usize, start: usize, size: usize) -> Outcome {
        run_decoder(&mut |Call { input, output, scratch }| {
            let codec = BloscCodec::new(Compressor::Lz4, 0, Shuffle::None, None, None)?;
            let found = zcodecs::blosc::decompressed_len(input).map_err(|error| error.in_codec("blosc"))?;
            if found != size {
                let message = format!("decodes to {found} bytes instead of {size}");
                return Err(Error::new(ErrorKind::Corrupt, message).in_codec("blosc"));
            }
            let decoded = codec.decode_range(input, start, memory::room(output, len)?, scratch);
            decoded.expect("blosc decodes ranges").map(|()| len).map_err(|error| error.in_codec("blosc"))
        })
    }

    fn crc32c_decode(limit: usize, is_expected: u32) -> Outcome {
        run_decoder(&mut |call| call.decode(&Crc32cCodec::new(), limit, is_expected))
    }

    fn fletcher32_decode(limit: usize, is_expected: u32) -> Outcome {
        run_decoder(&mut |call| call.decode(&Fletcher32Codec::new(), limit, is_expected))
    }

    fn gzip_decode(limit: usize, is_expected: u32) -> Outcome {
        run_decoder(&mut |call| call.decode(&GzipCodec::new(0)?, limit, is_expected))
    }

    fn lz4_decode(limit: usize, is_expected: u32) -> Outcome {
        run_decoder(&mut |call| call.decode(&Lz4Codec::default(), limit, is_expected))
    }

    fn shuffle_decode(limit: usize, is_expected: u32, element_size: usize) -> Outcome {
        run_decoder(&mut |call| call.decode(&ShuffleCodec::new(element_size)?, limit, is_expected))
    }

    fn zlib_decode(limit: usize, is_expected: u32) -> Outcome {
        run_decoder(&mut |call| call.decode(&ZlibCodec::new(0)?, limit, is_expected))
    }

    fn zstd_decode(limit: usize, is_expected: u32) -> Outcome {
        run_decoder(&mut |call| call.decode(&ZstdCodec::default(), limit, is_expected))
    }
}
