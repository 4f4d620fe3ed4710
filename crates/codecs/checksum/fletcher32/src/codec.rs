//! The Zarr `numcodecs.fletcher32` codec.

use zcodecs_core::NamedCodec;
use zcodecs_core::codec::ChecksumCodec;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};

const NAME: &str = "numcodecs.fletcher32";

/// The Zarr `numcodecs.fletcher32` codec, which appends the checksum.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fletcher32Codec;

impl Fletcher32Codec {
    /// The codec. It has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl NamedCodec for Fletcher32Codec {
    fn name(&self) -> &'static str {
        NAME
    }

    // zarr-python needs a configuration for every numcodecs codec.
    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({}))
    }
}

impl ChecksumCodec for Fletcher32Codec {
    fn checksum(&self, data: &[u8]) -> u32 {
        crate::checksum(data)
    }

    /// Like HDF5, this also takes what its old versions wrote: each sum with its bytes swapped.
    fn accepts(&self, stored: u32, computed: u32) -> bool {
        stored == computed || stored == computed.swap_bytes().rotate_left(16)
    }
}

#[cfg(feature = "json")]
impl FromConfig for Fletcher32Codec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(_: &Config<'_>) -> Option<Self> {
        Some(Self)
    }
}
