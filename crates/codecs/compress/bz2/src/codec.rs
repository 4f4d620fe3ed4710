//! The Zarr `numcodecs.bz2` codec.

use alloc::vec::Vec;

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Result, Scratch};

use crate::encode::check_level;
use crate::{Decoder, Encoder, max_compressed_len};

const NAME: &str = "numcodecs.bz2";

/// The Zarr `numcodecs.bz2` codec. The default level is 1, as in numcodecs.
#[derive(Clone, Debug)]
pub struct Bz2Codec {
    level: u8,
}

impl Bz2Codec {
    /// The codec at a `level` from 1 to 9.
    pub fn new(level: u8) -> Result<Self> {
        check_level(level)?;
        Ok(Self { level })
    }
}

impl Default for Bz2Codec {
    fn default() -> Self {
        Self { level: 1 }
    }
}

impl NamedCodec for Bz2Codec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "level": self.level }))
    }
}

impl BytesToBytesCodec for Bz2Codec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        max_compressed_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|encoder: &mut Encoder, _| encoder.compress(decoded, output, self.level))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|decoder: &mut Decoder, scratch| {
            decoder.validate_checksums(scratch.options().validate_checksums).decompress(encoded, output)
        })
    }

    fn decode_unsized(
        &self,
        encoded: &[u8],
        buffer: &mut Vec<u8>,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        scratch.with_state(|decoder: &mut Decoder, scratch| {
            decoder.validate_checksums(scratch.options().validate_checksums).grow(encoded, buffer, limit)
        })
    }
}

#[cfg(feature = "json")]
impl FromConfig for Bz2Codec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        Some(
            config
                .member("level")
                .encoder_only()
                .integer(1..=9)
                .map_or_else(Self::default, |level| Self { level }),
        )
    }
}
