//! The codec's configuration: "Codec Configuration" in `codecs/conditional` of zarr-extensions.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::codec::Budget;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, Error, ErrorKind, Limits, NamedCodec, Result, Size};

/// Our own limit, so that metadata cannot ask for a huge mask before each chunk.
const MAX_HEADER_BITS: usize = 1 << 16;

/// The Zarr `conditional` codec.
///
/// A compressor is applied only where it makes the chunk smaller. A codec of static size, such as a shuffle
/// or a checksum, is always applied.
#[derive(Clone, Debug)]
pub struct ConditionalCodec {
    pub(crate) codecs: Vec<Box<dyn BytesToBytesCodec>>,
    pub(crate) header_len: usize,
    pub(crate) decision: Option<fn(usize, &[u8]) -> bool>,
    /// What a stage between two of the codecs may hold.
    pub(crate) budget: Budget,
}

impl ConditionalCodec {
    /// The codec with the shortest header that has a bit for each of `codecs`.
    pub fn new(codecs: Vec<Box<dyn BytesToBytesCodec>>) -> Self {
        Self {
            header_len: codecs.len().div_ceil(8),
            codecs,
            decision: None,
            budget: Budget::new(Size::Unknown, &Limits::default()),
        }
    }

    /// Reserves `bits` for the mask: a multiple of 8, at least the number of codecs and at most 65,536.
    pub fn with_header_bits(self, bits: usize) -> Result<Self> {
        if bits.is_multiple_of(8) && (self.codecs.len()..=MAX_HEADER_BITS).contains(&bits) {
            return Ok(Self { header_len: bits / 8, ..self });
        }
        let message =
            format!("{bits} is not a multiple of 8 from {} to {MAX_HEADER_BITS}", self.codecs.len());
        Err(Error::new(ErrorKind::Config, message).in_codec(self.name()))
    }

    /// Lets `applies` decide instead, from a codec's index and the bytes that it would be handed.
    #[must_use]
    pub fn with_decision(self, applies: fn(usize, &[u8]) -> bool) -> Self {
        Self { decision: Some(applies), ..self }
    }

    #[cfg(feature = "json")]
    fn config_with(&self, entry: fn(&dyn BytesToBytesCodec) -> Value) -> Value {
        let mut config =
            json!({ "codecs": self.codecs.iter().map(|codec| entry(&**codec)).collect::<Value>() });
        if self.header_len != self.codecs.len().div_ceil(8) {
            config["header_bits"] = (8 * self.header_len).into();
        }
        config
    }
}

impl NamedCodec for ConditionalCodec {
    fn name(&self) -> &'static str {
        "conditional"
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(self.config_with(|codec| codec.to_json()))
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        Some(self.config_with(|codec| codec.to_canonical_json()))
    }
}

#[cfg(feature = "json")]
impl FromConfig for ConditionalCodec {
    const NAMES: &'static [&'static str] = &["conditional"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let (list, header_bits) = (config.member("codecs").required(), config.member("header_bits"));
        let bits = header_bits.integer(0..=MAX_HEADER_BITS);
        let count = list.value()?.as_array().map_or(0, Vec::len);
        list.accept(Limits::check("the number of codecs", Some(count), "codecs", list.limits().codecs))?;
        let codec = Self::new(list.nested()?.list_of(|entry| match entry.codec()? {
            zcodecs_core::Codec::Compressor(codec) => Some(codec),
            _ => entry.expect("a bytes-to-bytes codec", |_| None),
        })?);
        match bits {
            Some(bits) => header_bits.accept(codec.with_header_bits(bits)),
            None => Some(codec),
        }
    }
}
