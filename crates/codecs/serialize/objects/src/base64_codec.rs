//! The codec `numcodecs.base64` (RFC 4648, section 4).

use alloc::format;

use base64::DecodeSliceError;
use base64::prelude::{BASE64_STANDARD, Engine};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig};
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{BytesToBytesCodec, Error, ErrorKind, NamedCodec, Result, Scratch};

const NAME: &str = "numcodecs.base64";

/// The codec `numcodecs.base64`, which has no settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Base64Codec;

impl NamedCodec for Base64Codec {
    fn name(&self) -> &'static str {
        NAME
    }

    /// zarr-python needs a configuration for each of numcodecs' codecs.
    #[cfg(feature = "json")]
    fn config(&self) -> Option<serde_json::Value> {
        Some(serde_json::json!({}))
    }
}

#[cfg(feature = "json")]
impl FromConfig for Base64Codec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(_: &Config<'_>) -> Option<Self> {
        Some(Self)
    }
}

fn decoded_len(encoded: &[u8]) -> usize {
    let digits = encoded.len() - encoded.iter().rev().take(2).take_while(|&&byte| byte == b'=').count();
    digits / 4 * 3 + digits % 4 * 3 / 4
}

impl BytesToBytesCodec for Base64Codec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len.div_ceil(3).saturating_mul(4)
    }

    fn has_static_size(&self) -> bool {
        true
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let output = output_prefix(output, self.max_encoded_len(decoded.len()))?;
        BASE64_STANDARD
            .encode_slice(decoded, output)
            .map_err(|error| Error::new(ErrorKind::Usage, format!("{error}")))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let invalid =
            |error: DecodeSliceError| Error::new(ErrorKind::Corrupt, format!("is not base64: {error}"));
        BASE64_STANDARD.decode_slice(encoded, output_prefix(output, decoded_len(encoded))?).map_err(invalid)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        Ok(Some(decoded_len(encoded) as u64))
    }
}
