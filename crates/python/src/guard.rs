//! The limits that zarr-python and numcodecs let a user put on what a compressor may decode to.

use std::any::Any;

use pyo3::prelude::*;
use zcodecs::codec::ByteSpec;
use zcodecs::json::Value;
use zcodecs::sharding::ShardingCodec;
use zcodecs::{BytesToBytesCodec, Codec, CodecChain, Error, ErrorKind, Limits, NamedCodec, Result, Scratch};

const ZARR_SETTING: &str = "codec_pipeline.max_decompressed_nbytes";
pub const NUMCODECS_SETTING: &str = "numcodecs.limits.MAX_DECOMPRESS_BYTES";

#[derive(Clone, Copy, Default, FromPyObject, PartialEq)]
pub struct Guards {
    zarr: Option<usize>,
    numcodecs: Option<usize>,
}

impl Guards {
    /// `codec` under the lowest limit that applies to it. Checksums and shuffles have none.
    pub fn around(self, codec: Box<dyn BytesToBytesCodec>) -> Box<dyn BytesToBytesCodec> {
        // numcodecs documents its limit for these three.
        let in_numcodecs = matches!(codec.name().trim_start_matches("numcodecs."), "zstd" | "lz4" | "blosc");
        let limits = [
            self.zarr.filter(|_| !codec.has_static_size()).zip(Some(ZARR_SETTING)),
            self.numcodecs.filter(|_| in_numcodecs).zip(Some(NUMCODECS_SETTING)),
        ];
        match limits.into_iter().flatten().min() {
            Some((limit, setting)) => Box::new(Guarded { codec, limit, setting }),
            None => codec,
        }
    }

    /// `chain` with a guard around each compressor, in shards too.
    pub fn throughout(self, chain: &CodecChain) -> Result<CodecChain> {
        if self == Self::default() {
            return Ok(chain.clone());
        }
        let serializer = match (chain.serializer() as &dyn Any).downcast_ref::<ShardingCodec>() {
            Some(shard) => Box::new(
                ShardingCodec::new(shard.chunk_shape(), self.throughout(shard.codecs())?)?
                    .with_index_codecs(shard.index_codecs().clone())
                    .with_index_location(shard.index_location()),
            ),
            None => dyn_clone::clone_box(chain.serializer()),
        };
        let filters = chain.filters().iter().cloned().map(Codec::Filter);
        let compressors =
            chain.compressors().iter().map(|codec| Codec::Compressor(self.around(codec.clone())));
        CodecChain::from_codecs(filters.chain([Codec::Serializer(serializer)]).chain(compressors))
    }
}

#[derive(Clone, Debug)]
struct Guarded {
    codec: Box<dyn BytesToBytesCodec>,
    limit: usize,
    setting: &'static str,
}

impl Guarded {
    fn passed(&self) -> Error {
        let message = format!("decodes to more than the {} bytes that `{}` allows", self.limit, self.setting);
        Error::new(ErrorKind::Limit, message).in_codec(self.name())
    }
}

impl NamedCodec for Guarded {
    fn name(&self) -> &'static str {
        self.codec.name()
    }

    fn config(&self) -> Option<Value> {
        self.codec.config()
    }
}

impl BytesToBytesCodec for Guarded {
    fn bind(&mut self, decoded: ByteSpec, limits: &Limits) -> Result<usize> {
        self.codec.bind(decoded, limits)
    }

    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        self.codec.max_encoded_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        self.codec.encode_into(decoded, output, scratch)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        match self.codec.declared_len(encoded)? {
            Some(len) if len > self.limit as u64 => Err(self.passed()),
            declared => Ok(declared),
        }
    }

    fn decode_unsized(
        &self,
        encoded: &[u8],
        buffer: &mut Vec<u8>,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let is_ours = |error: &Error| error.is_past_limit() && self.limit < limit;
        let decoded = self.codec.decode_unsized(encoded, buffer, limit.min(self.limit), scratch);
        decoded.map_err(|error| if is_ours(&error) { self.passed() } else { error })
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let Some(allowed) = output.get_mut(..self.limit) else {
            return self.codec.decode_into(encoded, output, scratch);
        };
        let decoded = self.codec.decode_into(encoded, allowed, scratch);
        decoded.map_err(|error| if error.kind() == ErrorKind::OutputTooSmall { self.passed() } else { error })
    }
}
