//! The Zarr `numcodecs.lzma` codec.

use alloc::vec::Vec;

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Result, Scratch};

use crate::{Decoder, Encoder, Settings, StreamDecoder, StreamEncoder};

const NAME: &str = "numcodecs.lzma";

/// The Zarr `numcodecs.lzma` codec. The default is xz at preset 6, as in numcodecs.
#[derive(Clone, Debug, Default)]
pub struct LzmaCodec {
    settings: Settings,
    /// Python's `FORMAT_AUTO`: chunks may be xz or `.lzma`.
    detects_format: bool,
}

impl LzmaCodec {
    /// The codec with these settings.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.validate()?;
        Ok(Self { settings, detects_format: false })
    }

    /// An encoder that writes the codec's format in pieces.
    pub fn stream_encoder(&self) -> Result<StreamEncoder> {
        Ok(StreamEncoder::new(self.settings)?)
    }

    /// A decoder that reads the codec's format in pieces.
    pub fn stream_decoder(&self) -> StreamDecoder {
        self.reading().map_or_else(StreamDecoder::new, StreamDecoder::with_settings)
    }

    /// The settings that decoding needs, unless the chunk has to say.
    fn reading(&self) -> Option<Settings> {
        (!self.detects_format).then_some(self.settings)
    }
}

impl NamedCodec for LzmaCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(crate::config::write(self.settings, self.detects_format))
    }
}

impl BytesToBytesCodec for LzmaCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        self.settings.max_compressed_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|encoder: &mut Encoder, _| encoder.compress(decoded, output, self.settings))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|decoder: &mut Decoder, scratch| {
            decoder.validate_checksums(scratch.options().validate_checksums);
            decoder.fill(encoded, output, self.reading())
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
            decoder.validate_checksums(scratch.options().validate_checksums);
            decoder.grow(encoded, buffer, self.reading(), limit)
        })
    }
}

#[cfg(feature = "json")]
impl FromConfig for LzmaCodec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        crate::config::read(config).map(|(settings, detects_format)| Self { settings, detects_format })
    }
}
