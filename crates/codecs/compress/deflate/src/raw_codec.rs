//! The Zarr codec `imagecodecs_deflate` with `raw` set. Without that, it is zlib.

use alloc::vec::Vec;

#[cfg(feature = "json")]
use zcodecs_core::json::{Value, json};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Scratch};

use crate::{Decoder, Encoder, Format, Result, max_compressed_len};

const NAME: &str = "imagecodecs_deflate";

/// The codec `imagecodecs_deflate` for streams with no wrapper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawDeflateCodec {
    level: u8,
}

impl RawDeflateCodec {
    /// The codec at a level from 0 to 9.
    pub fn new(level: u8) -> Result<Self> {
        crate::Settings::from(level).check().map_err(|fault| fault.in_codec(&NAME))?;
        Ok(Self { level })
    }
}

impl NamedCodec for RawDeflateCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "level": self.level, "raw": true }))
    }
}

impl BytesToBytesCodec for RawDeflateCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        max_compressed_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch
            .with_state(|encoder: &mut Encoder, _| encoder.compress(decoded, output, Format::Raw, self.level))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|decoder: &mut Decoder, _| decoder.decompress(encoded, output, Format::Raw))
    }

    fn decode_unsized(
        &self,
        encoded: &[u8],
        buffer: &mut Vec<u8>,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        scratch.with_state(|decoder: &mut Decoder, _| {
            decoder.decompress_unsized(encoded, buffer, Format::Raw, limit)
        })
    }
}
