//! The codec's configuration: "Configuration parameters" in Zarr v3's "Sharding codec".

use alloc::vec::Vec;

use zcodecs_bytes::BytesCodec;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{CodecChain, Error, ErrorKind, NamedCodec, Result};
use zcodecs_crc32c::Crc32cCodec;

use crate::Location;

pub(crate) const NAME: &str = "sharding_indexed";

/// The Zarr `sharding_indexed` codec.
#[derive(Clone, Debug)]
pub struct ShardingCodec {
    chunk_shape: Vec<usize>,
    codecs: CodecChain,
    index_codecs: CodecChain,
    index_location: Location,
}

impl ShardingCodec {
    /// Inner chunks of `chunk_shape`, each encoded by `codecs`. The index is at the end, little-endian and
    /// followed by its CRC-32C.
    pub fn new(chunk_shape: &[usize], codecs: CodecChain) -> Result<Self> {
        if chunk_shape.contains(&0) {
            return Err(Error::new(ErrorKind::Config, "an inner chunk cannot be empty").in_codec(NAME));
        }
        let index_codecs = CodecChain::new(BytesCodec::little()).with_compressor(Crc32cCodec::new());
        Ok(Self { chunk_shape: chunk_shape.into(), codecs, index_codecs, index_location: Location::End })
    }

    /// Encodes the index with these codecs, which must give it a fixed size.
    #[must_use]
    pub fn with_index_codecs(self, index_codecs: CodecChain) -> Self {
        Self { index_codecs, ..self }
    }

    /// Puts the index at this end of the shard.
    #[must_use]
    pub fn with_index_location(self, index_location: Location) -> Self {
        Self { index_location, ..self }
    }

    /// The shape of an inner chunk.
    pub fn chunk_shape(&self) -> &[usize] {
        &self.chunk_shape
    }

    /// The codecs of an inner chunk.
    pub fn codecs(&self) -> &CodecChain {
        &self.codecs
    }

    /// The codecs of the index.
    pub fn index_codecs(&self) -> &CodecChain {
        &self.index_codecs
    }

    /// Which end of the shard the index is at.
    pub fn index_location(&self) -> Location {
        self.index_location
    }
}

impl NamedCodec for ShardingCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({
            "chunk_shape": self.chunk_shape,
            "codecs": self.codecs.to_json(),
            "index_codecs": self.index_codecs.to_json(),
            "index_location": self.index_location.name(),
        }))
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        let mut config = json!({
            "chunk_shape": self.chunk_shape,
            "codecs": self.codecs.to_canonical_json(),
            "index_codecs": self.index_codecs.to_canonical_json(),
        });
        if self.index_location != Location::End {
            config["index_location"] = self.index_location.name().into();
        }
        Some(config)
    }
}

#[cfg(feature = "json")]
impl FromConfig for ShardingCodec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        let chunk_shape = config.member("chunk_shape").required().axes(|len| len.integer(1..=usize::MAX));
        let codecs = config.member("codecs").required().chain();
        let index_codecs = config.member("index_codecs").required().chain();
        let index_location = config.member("index_location").choice(&Location::NAMES).unwrap_or_default();
        Some(Self { chunk_shape: chunk_shape?, codecs: codecs?, index_codecs: index_codecs?, index_location })
    }
}
