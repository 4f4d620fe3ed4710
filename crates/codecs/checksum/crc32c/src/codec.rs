//! The Zarr `crc32c` codec.

use zcodecs_core::NamedCodec;
use zcodecs_core::codec::ChecksumCodec;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig};

/// The Zarr `crc32c` codec, which appends the checksum.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Crc32cCodec;

impl Crc32cCodec {
    /// The codec. It has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl NamedCodec for Crc32cCodec {
    fn name(&self) -> &'static str {
        "crc32c"
    }
}

impl ChecksumCodec for Crc32cCodec {
    fn checksum(&self, data: &[u8]) -> u32 {
        crate::checksum(data)
    }
}

#[cfg(feature = "json")]
impl FromConfig for Crc32cCodec {
    const NAMES: &'static [&'static str] = &["crc32c"];

    fn read(_: &Config<'_>) -> Option<Self> {
        Some(Self)
    }
}
