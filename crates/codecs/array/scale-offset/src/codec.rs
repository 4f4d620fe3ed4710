//! The codec's configuration: "Codec metadata" in `codecs/scale_offset` of zarr-extensions.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_core::codec::BoundFilter;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{ArrayToArrayCodec, ChunkSpec, DataType, Error, ErrorKind, NamedCodec, Number, Result};
use zcodecs_kernels::numbers::{Scalar, read_bits};

use crate::transform::{Floats, Ints};

const ZERO: Number = Number::Int(0);
#[cfg(feature = "json")]
const ONE: Number = Number::Int(1);

/// The Zarr `scale_offset` codec.
#[derive(Clone, Debug)]
pub struct ScaleOffsetCodec {
    scale: Number,
    offset: Number,
}

impl ScaleOffsetCodec {
    /// Both must be values of the data type that the codec is bound to, and the scale cannot be zero.
    pub fn new(scale: impl Into<Number>, offset: impl Into<Number>) -> Self {
        Self { scale: scale.into(), offset: offset.into() }
    }
}

impl NamedCodec for ScaleOffsetCodec {
    fn name(&self) -> &'static str {
        "scale_offset"
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let members = [("scale", self.scale, ONE), ("offset", self.offset, ZERO)];
        let given = members.into_iter().filter(|(_, number, identity)| number != identity);
        Some(given.map(|(key, number, _)| (key, number.to_json())).collect())
            .filter(|config| *config != json!({}))
    }
}

/// The bits of `number` as an element, or `None` for an offset of zero, which `float8_e8m0fnu` could not hold.
fn element(number: Number, data_type: &DataType, key: &str) -> Result<Option<u64>> {
    let bits =
        (number != ZERO).then(|| number.to_element(data_type).map(|element| read_bits(element.as_bytes())));
    bits.transpose().map_err(|error| error.in_member(format_args!("configuration.{key}")))
}

impl ArrayToArrayCodec for ScaleOffsetCodec {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        let data_type = decoded.data_type();
        let not_real = || Error::new(ErrorKind::Config, format!("needs integers or floats, not {data_type}"));
        let scalar = Scalar::real(data_type).ok_or_else(not_real)?;
        let (scale, offset) =
            (element(self.scale, data_type, "scale"), element(self.offset, data_type, "offset"));
        Error::join([&scale, &offset].into_iter().filter_map(|outcome| outcome.clone().err()))?;
        let (is_zero, transform): (_, Box<dyn zcodecs_core::codec::Transform>) = match scalar {
            Scalar::Float(float) => {
                let [scale, offset] =
                    [scale?, offset?].map(|bits| bits.map_or(0.0, |bits| float.to_f64(bits)));
                (scale == 0.0, Box::new(Floats { float, scale, offset }))
            }
            Scalar::Int(int) => {
                let [scale, offset] = [scale?, offset?].map(|bits| int.value(bits.unwrap_or(0)));
                (scale == 0, Box::new(Ints { int, scale, offset }))
            }
            Scalar::Bool => return Err(not_real()),
        };
        if is_zero {
            return Err(Error::new(ErrorKind::Config, format!("is zero in {data_type}"))
                .in_member("configuration.scale"));
        }
        Ok(BoundFilter::Elements(transform))
    }
}

#[cfg(feature = "json")]
impl FromConfig for ScaleOffsetCodec {
    const NAMES: &'static [&'static str] = &["scale_offset"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let (scale, offset) = (config.member("scale").number(), config.member("offset").number());
        Some(Self::new(scale.unwrap_or(ONE), offset.unwrap_or(ZERO)))
    }
}
