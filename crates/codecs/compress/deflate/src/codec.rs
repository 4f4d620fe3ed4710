//! The Zarr `gzip`, `numcodecs.gzip` and `numcodecs.zlib` codecs.

use alloc::vec::Vec;

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Scratch};

use crate::{Decoder, Encoder, Format, Result, max_compressed_len};

const GZIP: &str = "gzip";
const ZLIB: &str = "numcodecs.zlib";

/// The Zarr `gzip` codec, which also goes by `numcodecs.gzip`.
#[derive(Clone, Debug)]
pub struct GzipCodec(Settings);

impl GzipCodec {
    /// The `gzip` codec at a level from 0 to 9.
    pub fn new(level: u8) -> Result<Self> {
        Settings::new(GZIP, level).map(Self)
    }
}

/// The Zarr `numcodecs.zlib` codec.
#[derive(Clone, Debug)]
pub struct ZlibCodec(Settings);

impl ZlibCodec {
    /// The codec at a level from 0 to 9.
    pub fn new(level: u8) -> Result<Self> {
        Settings::new(ZLIB, level).map(Self)
    }
}

#[derive(Clone, Copy, Debug)]
struct Settings {
    name: &'static str,
    /// As the metadata has it.
    level: i8,
}

impl Settings {
    fn new(name: &'static str, level: u8) -> Result<Self> {
        crate::Settings::from(level).check().map_err(|fault| crate::Error::from(fault).in_codec(name))?;
        Ok(Self { name, level: level as i8 })
    }

    #[cfg(feature = "json")]
    fn read(config: &Config<'_>) -> Self {
        config.tolerate_unknown_keys();
        let (name, level) = (config.name(), config.member("level").encoder_only());
        let level = if name == GZIP {
            level.required().integer(0..=9).unwrap_or(5)
        } else {
            level.integer(-1..=9).unwrap_or(1)
        };
        Self { name, level }
    }

    /// To zlib, and so to numcodecs, -1 means 6.
    fn effective_level(self) -> u8 {
        self.level.try_into().unwrap_or(6)
    }
}

macro_rules! implement_codec {
    ($codec:ty, $format:expr, $names:expr) => {
        impl NamedCodec for $codec {
            fn name(&self) -> &'static str {
                self.0.name
            }

            #[cfg(feature = "json")]
            fn config(&self) -> Option<Value> {
                Some(json!({ "level": self.0.level }))
            }

            #[cfg(feature = "json")]
            fn canonical_config(&self) -> Option<Value> {
                Some(json!({ "level": self.0.effective_level() }))
            }
        }

        impl BytesToBytesCodec for $codec {
            fn max_encoded_len(&self, decoded_len: usize) -> usize {
                max_compressed_len(decoded_len)
            }

            fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
                let level = self.0.effective_level();
                scratch.with_state(|encoder: &mut Encoder, _| encoder.compress(decoded, output, $format, level))
            }

            fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
                let format = format_of($format, encoded);
                let len = with_decoder(scratch, |decoder| decoder.decompress(encoded, output, format))?;
                check_deviations($format, encoded, &output[..len], scratch)
            }

            fn decode_unsized(&self, encoded: &[u8], buffer: &mut Vec<u8>, limit: usize, scratch: &mut Scratch) -> Result<usize> {
                let format = format_of($format, encoded);
                let len = with_decoder(scratch, |decoder| decoder.decompress_unsized(encoded, buffer, format, limit))?;
                check_deviations($format, encoded, &buffer[..len], scratch)
            }
        }

        #[cfg(feature = "json")]
        impl FromConfig for $codec {
            const NAMES: &'static [&'static str] = $names;

            fn read(config: &Config<'_>) -> Option<Self> {
                Some(Self(Settings::read(config)))
            }
        }
    };
}

implement_codec!(GzipCodec, Format::Gzip, &[GZIP, "numcodecs.gzip"]);
implement_codec!(ZlibCodec, Format::Zlib, &[ZLIB]);

/// Some writers store zlib under the name gzip. No gzip member starts with this byte.
fn format_of(named: Format, encoded: &[u8]) -> Format {
    if let [0x78, ..] = encoded { Format::Zlib } else { named }
}

fn with_decoder(scratch: &mut Scratch, decode: impl FnOnce(&mut Decoder) -> Result<usize>) -> Result<usize> {
    let verify = scratch.options().validate_checksums;
    scratch.with_state(|decoder: &mut Decoder, _| decode(decoder.validate_checksums(verify)))
}

/// Returns the decoded length.
fn check_deviations(named: Format, encoded: &[u8], decoded: &[u8], scratch: &Scratch) -> Result<usize> {
    let (format, options) = (format_of(named, encoded), scratch.options());
    options.check_deviation(|| format != named, "is a zlib stream, not gzip")?;
    let ends_with_sum = || encoded.ends_with(&zcodecs_adler32::checksum(decoded).to_be_bytes());
    options
        .check_deviation(|| format == Format::Zlib && !ends_with_sum(), "does not end with its checksum")?;
    Ok(decoded.len())
}
