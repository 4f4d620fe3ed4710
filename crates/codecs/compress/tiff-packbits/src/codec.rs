//! The Zarr codec `imagecodecs_packbits`.

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Result, Scratch};

use crate::{compress_in, decompress_in, max_compressed_len};

const NAME: &str = "imagecodecs_packbits";

/// The codec `imagecodecs_packbits`, which has no settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TiffPackbitsCodec {
    name: &'static str,
}

impl TiffPackbitsCodec {
    /// The codec.
    pub const fn new() -> Self {
        Self { name: NAME }
    }
}

impl Default for TiffPackbitsCodec {
    fn default() -> Self {
        Self::new()
    }
}

impl NamedCodec for TiffPackbitsCodec {
    fn name(&self) -> &'static str {
        self.name
    }
}

#[cfg(feature = "json")]
impl FromConfig for TiffPackbitsCodec {
    const NAMES: &'static [&'static str] = &[NAME, "numcodecs.imagecodecs_packbits"];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        Some(Self { name: config.name() })
    }
}

impl BytesToBytesCodec for TiffPackbitsCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        max_compressed_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        Ok(compress_in(decoded, output, &mut [])?)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        Ok(decompress_in(encoded, output, &mut [])?)
    }
}
