//! The Zarr `numcodecs.crc32` codec.

use zcodecs_core::NamedCodec;
use zcodecs_core::codec::checksum::{ChecksumCodec, Location};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};

const NAME: &str = "numcodecs.crc32";

/// The Zarr `numcodecs.crc32` codec. By default it stores the checksum before the data.
#[derive(Clone, Debug)]
pub struct Crc32Codec {
    location: Location,
}

impl Crc32Codec {
    /// The codec, with the checksum at `location`.
    pub fn new(location: Location) -> Self {
        Self { location }
    }
}

impl Default for Crc32Codec {
    fn default() -> Self {
        Self::new(Location::Start)
    }
}

impl NamedCodec for Crc32Codec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "location": self.location.name() }))
    }
}

impl ChecksumCodec for Crc32Codec {
    fn checksum(&self, data: &[u8]) -> u32 {
        crate::checksum(data)
    }

    fn location(&self) -> Location {
        self.location
    }
}

#[cfg(feature = "json")]
impl FromConfig for Crc32Codec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        Some(
            config
                .member("location")
                .nullable()
                .choice(&Location::NAMES)
                .map_or_else(Self::default, Self::new),
        )
    }
}
