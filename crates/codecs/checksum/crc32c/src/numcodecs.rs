//! The Zarr `numcodecs.crc32c` codec.

use zcodecs_core::NamedCodec;
use zcodecs_core::codec::checksum::{ChecksumCodec, Location};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};

const NAME: &str = "numcodecs.crc32c";

/// The Zarr `numcodecs.crc32c` codec. By default it stores the checksum after the data.
#[derive(Clone, Debug)]
pub struct NumcodecsCrc32cCodec {
    location: Location,
}

impl NumcodecsCrc32cCodec {
    /// The codec, with the checksum at `location`.
    pub fn new(location: Location) -> Self {
        Self { location }
    }
}

impl Default for NumcodecsCrc32cCodec {
    fn default() -> Self {
        Self::new(Location::End)
    }
}

impl NamedCodec for NumcodecsCrc32cCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "location": self.location.name() }))
    }
}

impl ChecksumCodec for NumcodecsCrc32cCodec {
    fn checksum(&self, data: &[u8]) -> u32 {
        crate::checksum(data)
    }

    fn location(&self) -> Location {
        self.location
    }
}

#[cfg(feature = "json")]
impl FromConfig for NumcodecsCrc32cCodec {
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
