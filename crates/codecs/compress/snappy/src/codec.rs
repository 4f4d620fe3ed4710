//! The Zarr codec `imagecodecs_snappy`.

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Result, Scratch};

use crate::decode::read_header;
use crate::{Encoder, decompress_in, max_compressed_len};

const NAME: &str = "imagecodecs_snappy";

/// The codec `imagecodecs_snappy`: the raw format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SnappyCodec {
    name: &'static str,
}

impl Default for SnappyCodec {
    fn default() -> Self {
        Self { name: NAME }
    }
}

impl NamedCodec for SnappyCodec {
    fn name(&self) -> &'static str {
        self.name
    }
}

#[cfg(feature = "json")]
impl FromConfig for SnappyCodec {
    const NAMES: &'static [&'static str] = &[NAME, "numcodecs.imagecodecs_snappy"];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        // There is one encoder, whatever the level.
        config.member("level");
        Some(Self { name: config.name() })
    }
}

impl BytesToBytesCodec for SnappyCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        max_compressed_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|encoder: &mut Encoder, _| encoder.compress(decoded, output))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        Ok(decompress_in(encoded, output, &mut [])?)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(read_header(encoded).map_err(|fault| fault.at_byte(0))?.0 as u64))
    }
}
