//! The codec's configuration, and the data types that it takes.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_core::codec::BoundFilter;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{ArrayToArrayCodec, ChunkSpec, DataType, Error, ErrorKind, IntType, NamedCodec, Result};

use crate::round::Round;

const NAME: &str = "bitround";

/// The Zarr `bitround` codec.
#[derive(Clone, Debug)]
pub struct BitroundCodec {
    name: &'static str,
    keepbits: u32,
}

impl BitroundCodec {
    /// Keeps `keepbits`, at least 1, of a float's mantissa, or of an integer from its leading bit on.
    pub fn new(keepbits: u32) -> Result<Self> {
        if keepbits == 0 {
            return Err(Error::new(ErrorKind::Config, "keepbits must be at least 1").in_codec(NAME));
        }
        Ok(Self { name: NAME, keepbits })
    }
}

impl NamedCodec for BitroundCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({ "keepbits": self.keepbits }))
    }
}

impl ArrayToArrayCodec for BitroundCodec {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        let keepbits = self.keepbits;
        let round = match *decoded.data_type() {
            DataType::Float(float) | DataType::Complex(float)
                if let Some(infinity) = float.infinity(false) =>
            {
                Round::Float {
                    size: float.size(),
                    dropped: float.mantissa_bits().saturating_sub(keepbits),
                    infinity,
                }
            }
            DataType::Int(int) => Round::Int { int, keepbits, least: *int.range().start() },
            // No time may round to NaT, the least `i64`.
            DataType::DateTime(_) | DataType::TimeDelta(_) => {
                Round::Int { int: IntType::Int64, keepbits, least: i128::from(i64::MIN) + 1 }
            }
            ref other => return Err(Error::new(ErrorKind::Config, format!("cannot round {other}"))),
        };
        Ok(BoundFilter::Elements(Box::new(round)))
    }

    fn hands_on_integers(&self) -> bool {
        self.name != NAME
    }
}

#[cfg(feature = "json")]
impl FromConfig for BitroundCodec {
    const NAMES: &'static [&'static str] = &[NAME, "numcodecs.bitround"];

    fn read(config: &Config<'_>) -> Option<Self> {
        // Decoding changes nothing, whatever the settings.
        config.tolerate_unknown_keys();
        let least = u32::from(config.name() == NAME);
        let keepbits = config.member("keepbits").encoder_only().required().integer(least..=u32::MAX);
        Some(Self { name: config.name(), keepbits: keepbits.unwrap_or(u32::MAX) })
    }
}
