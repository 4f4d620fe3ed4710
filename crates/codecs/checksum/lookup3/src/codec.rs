//! The Zarr `numcodecs.jenkins_lookup3` codec.

use alloc::vec::Vec;

use zcodecs_core::NamedCodec;
use zcodecs_core::codec::ChecksumCodec;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};

const NAME: &str = "numcodecs.jenkins_lookup3";

/// The Zarr `numcodecs.jenkins_lookup3` codec, which appends the hash.
#[derive(Clone, Debug, Default)]
pub struct Lookup3Codec {
    initval: u32,
    prefix: Vec<u8>,
}

impl Lookup3Codec {
    /// The codec, with the seed `initval`.
    pub fn new(initval: u32) -> Self {
        Self { initval, prefix: Vec::new() }
    }

    /// Hashes `prefix` before the data, without storing it. numcodecs cannot read one from metadata.
    #[must_use]
    pub fn with_prefix(self, prefix: Vec<u8>) -> Self {
        Self { prefix, ..self }
    }
}

impl NamedCodec for Lookup3Codec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "initval": self.initval, "prefix": (!self.prefix.is_empty()).then_some(&self.prefix) }))
    }
}

impl ChecksumCodec for Lookup3Codec {
    fn checksum(&self, data: &[u8]) -> u32 {
        crate::sum::checksum_with_prefix(&self.prefix, data, self.initval)
    }
}

#[cfg(feature = "json")]
impl FromConfig for Lookup3Codec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        let initval = config.member("initval").integer(0..=u32::MAX);
        let prefix = config.member("prefix").nullable().list_of(|byte| byte.integer(0..=u8::MAX));
        Some(Self { initval: initval.unwrap_or(0), prefix: prefix.unwrap_or_default() })
    }
}
