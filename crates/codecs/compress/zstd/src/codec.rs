//! The Zarr codecs `zstd` and `numcodecs.zstd`.

use alloc::vec::Vec;

use zcodecs_core::codec::ByteSpec;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, Limits, NamedCodec, Result, Scratch};

use crate::format::NAME;
use crate::{Decoder, Encoder, Hints, Settings, decompressed_len, max_compressed_len};

const MIN_LEVEL: i32 = -(1 << 17);
const MAX_LEVEL: i32 = 22;

/// The codec `zstd`, also known as `numcodecs.zstd`. A chunk is one or more frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ZstdCodec {
    name: &'static str,
    level: i32,
    checksum: bool,
    /// Those of the chain that has bound this copy.
    hints: Hints,
}

impl ZstdCodec {
    /// A codec with a `level` that is clamped to the range from -131072 to 22, in which 0 means 3.
    pub fn new(level: i32, checksum: bool) -> Self {
        Self { name: NAME, level: level.clamp(MIN_LEVEL, MAX_LEVEL), checksum, hints: Hints::NONE }
    }

    /// The level, as metadata has it.
    pub const fn level(&self) -> i32 {
        self.level
    }

    /// Whether the frames that it writes end with a checksum.
    pub const fn checksum(&self) -> bool {
        self.checksum
    }

    /// The settings with which it compresses.
    pub const fn settings(&self) -> Settings {
        let level = if self.level == 0 { 3 } else { self.level };
        Settings::new(level).with_checksum(self.checksum).with_hints(self.hints)
    }
}

impl Default for ZstdCodec {
    fn default() -> Self {
        Self::new(0, false)
    }
}

impl NamedCodec for ZstdCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    /// Some readers need the `checksum` key, although the specification would rather omit a false one.
    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "level": self.level, "checksum": self.checksum }))
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        if self.checksum { self.config() } else { Some(json!({ "level": self.level })) }
    }
}

#[cfg(feature = "json")]
impl FromConfig for ZstdCodec {
    const NAMES: &'static [&'static str] = &[NAME, "numcodecs.zstd"];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        let (level, checksum) =
            (config.member("level").encoder_only(), config.member("checksum").encoder_only());
        let (level, checksum) = if config.name() == NAME {
            (level.required().integer(MIN_LEVEL..=MAX_LEVEL), checksum.boolean())
        } else {
            // numcodecs clamps any level, and takes a number for a truth value.
            let truth = |value: &Value| value.as_bool().or(value.as_i64().map(|number| number != 0));
            (level.integer(i32::MIN..=i32::MAX), checksum.nullable().expect("true or false", truth))
        };
        let (level, checksum) = (level.unwrap_or(0), checksum.unwrap_or(false));
        Some(Self { name: config.name(), level, checksum, hints: Hints::NONE })
    }
}

impl BytesToBytesCodec for ZstdCodec {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        max_compressed_len(decoded_len)
    }

    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        self.hints = decoded.hints;
        Ok(1)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        scratch.with_state(|encoder: &mut Encoder, _| encoder.compress(decoded, output, self.settings()))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        let verify = scratch.options().validate_checksums;
        scratch.with_state(|decoder: &mut Decoder, _| {
            decoder.validate_checksums(verify).decompress(encoded, output)
        })
    }

    fn decode_unsized(
        &self,
        encoded: &[u8],
        buffer: &mut Vec<u8>,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let verify = scratch.options().validate_checksums;
        scratch.with_state(|decoder: &mut Decoder, _| {
            decoder.validate_checksums(verify).decompress_unsized(encoded, buffer, limit, None)
        })
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        decompressed_len(encoded)
    }
}
