//! The configuration of the Zarr codec: "Configuration parameters" in `codecs/packbits` of zarr-extensions.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_core::codec::BoundSerializer;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{ArrayToBytesCodec, ChunkSpec, DataType, Error, ErrorKind, Limits, NamedCodec, Result};

use crate::bound::{Packing, PaddingEncoding};

/// The Zarr `packbits` codec.
#[derive(Clone, Debug, Default)]
pub struct PackbitsCodec {
    padding: PaddingEncoding,
    first_bit: u32,
    last_bit: Option<u32>,
}

impl PackbitsCodec {
    /// Keeps every bit of each element, and does not store the padding.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stores the number of padding bits there.
    #[must_use]
    pub fn with_padding_encoding(self, padding: PaddingEncoding) -> Self {
        Self { padding, ..self }
    }

    /// Keeps only these bits of each number, counted from the least significant.
    #[must_use]
    pub fn with_bits(self, bits: core::ops::RangeInclusive<u32>) -> Self {
        Self { first_bit: *bits.start(), last_bit: Some(*bits.end()), ..self }
    }
}

impl ArrayToBytesCodec for PackbitsCodec {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let data_type = decoded.data_type();
        let (width, is_signed, parts) = match *data_type {
            DataType::Bool => (1, false, 1),
            DataType::Int(int) => (int.bits(), int.is_signed(), 1),
            DataType::Float(float) => (float.bits(), false, 1),
            DataType::Complex(part) => (part.bits(), false, 2),
            DataType::DateTime(_) | DataType::TimeDelta(_) => (64, true, 1),
            _ => return Err(Error::new(ErrorKind::Config, format!("cannot pack {data_type}"))),
        };
        let (first_bit, last_bit) = (self.first_bit, self.last_bit.unwrap_or(width - 1));
        if last_bit >= width || first_bit > last_bit {
            let key = if last_bit >= width { "configuration.last_bit" } else { "configuration.first_bit" };
            let message = format!("bits {first_bit} to {last_bit} are not among the {width} of {data_type}");
            return Err(Error::new(ErrorKind::Config, message).in_member(key));
        }
        let (size, bits, count) =
            (width.div_ceil(8) as usize, last_bit - first_bit + 1, parts * decoded.element_count());
        Ok(Box::new(Packing {
            padding: self.padding,
            is_bool: width == 1,
            size,
            count,
            first_bit,
            bits,
            is_signed,
            keeps_all_bits: bits == width,
        }))
    }
}

#[cfg(feature = "json")]
const PADDINGS: [(&str, PaddingEncoding); 3] = [
    ("none", PaddingEncoding::None),
    ("first_byte", PaddingEncoding::FirstByte),
    ("last_byte", PaddingEncoding::LastByte),
];

impl NamedCodec for PackbitsCodec {
    fn name(&self) -> &'static str {
        "packbits"
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        self.canonical_config().or(Some(json!({})))
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        let members = [
            (
                "padding_encoding",
                (self.padding != PaddingEncoding::None).then(|| json!(PADDINGS[self.padding as usize].0)),
            ),
            ("first_bit", (self.first_bit != 0).then(|| json!(self.first_bit))),
            ("last_bit", self.last_bit.map(Value::from)),
        ];
        Some(members.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
            .filter(|config| *config != json!({}))
    }
}

#[cfg(feature = "json")]
impl FromConfig for PackbitsCodec {
    const NAMES: &'static [&'static str] = &["packbits"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let padding = config.member("padding_encoding").choice(&PADDINGS).unwrap_or_default();
        let [first_bit, last_bit] =
            ["first_bit", "last_bit"].map(|key| config.member(key).nullable().integer(0..=63));
        Some(Self { padding, first_bit: first_bit.unwrap_or(0), last_bit })
    }
}
