//! The configuration of the four filters on numbers.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_core::codec::BoundFilter;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Member, Value, json};
use zcodecs_core::{
    ArrayToArrayCodec, ChunkSpec, DataType, Endian, Error, ErrorKind, FillValue, NamedCodec, Number,
    NumpyType, Result, memory,
};
use zcodecs_kernels::numbers::Scalar;

use crate::delta::Delta;
use crate::range::{Conversion, InRange};
use crate::scaling::{FixedScaleOffset, Quantize};
use crate::time::Units;
use crate::types::Types;

const NAMES: [&str; 4] =
    ["numcodecs.astype", "numcodecs.delta", "numcodecs.fixedscaleoffset", "numcodecs.quantize"];

#[derive(Clone, Copy, Debug)]
enum Kind {
    AsType,
    Delta,
    FixedScaleOffset { scale: Number, offset: Number },
    Quantize { digits: f64 },
}

/// One of numcodecs' filters on numbers. Each takes elements of a `decoded` type and gives an `encoded` type.
#[derive(Clone, Debug)]
pub struct NumcodecsFilterCodec {
    kind: Kind,
    /// If absent, the type that the filter is handed.
    decoded: Option<NumpyType>,
    /// If absent, the decoded type.
    encoded: Option<NumpyType>,
}

impl NumcodecsFilterCodec {
    /// `numcodecs.astype`, which converts as NumPy does, and refuses a value that is out of range.
    pub fn astype(decoded: DataType, encoded: DataType) -> Result<Self> {
        Self::new(Kind::AsType, decoded, encoded)
    }

    /// `numcodecs.delta`, which stores the difference of each element from the one before.
    pub fn delta(decoded: DataType, encoded: DataType) -> Result<Self> {
        Self::new(Kind::Delta, decoded, encoded)
    }

    /// `numcodecs.fixedscaleoffset`, which stores `(value - offset) * scale`, rounded to an integer.
    pub fn fixed_scale_offset(
        scale: impl Into<Number>,
        offset: impl Into<Number>,
        decoded: DataType,
        encoded: DataType,
    ) -> Result<Self> {
        Self::new(Kind::FixedScaleOffset { scale: scale.into(), offset: offset.into() }, decoded, encoded)
    }

    /// `numcodecs.quantize`, which rounds floats to a power of two that keeps `digits` decimal places.
    pub fn quantize(digits: i32, decoded: DataType, encoded: DataType) -> Result<Self> {
        Self::new(Kind::Quantize { digits: digits.into() }, decoded, encoded)
    }

    fn new(kind: Kind, decoded: DataType, encoded: DataType) -> Result<Self> {
        let little = |data_type: &DataType| Some(NumpyType::new(data_type.clone(), Endian::Little));
        let filter = Self { kind, decoded: little(&decoded), encoded: little(&encoded) };
        filter.types(&decoded).map_err(|error| error.in_codec(filter.name()))?;
        Ok(filter)
    }

    fn keys(&self) -> [&'static str; 2] {
        if matches!(self.kind, Kind::AsType) { ["decode_dtype", "encode_dtype"] } else { ["dtype", "astype"] }
    }

    fn named_type<'a>(&'a self, handed: &'a DataType) -> &'a DataType {
        self.decoded.as_ref().map_or(handed, NumpyType::data_type)
    }

    fn units(&self, handed: &DataType) -> Result<Option<Units>> {
        Ok(Units::between(self.named_type(handed), &self.encoded_data_type(handed)?))
    }

    /// Checks the settings against the type that the filter is handed.
    fn types(&self, handed: &DataType) -> Result<Types> {
        let refuse = |key: &str, why| {
            Err(Error::new(ErrorKind::Config, why).in_member(format_args!("configuration.{key}")))
        };
        let decoded = self.named_type(handed);
        // NumPy takes the bytes for the type named, whatever they were.
        if decoded.size() != handed.size() {
            return refuse(self.keys()[0], format!("is {decoded}, and the filter is handed {handed}"));
        }
        let encoded = self.encoded_data_type(handed)?;
        let types = Types::new(decoded, &encoded)?;
        let both = [types.decoded, types.encoded];
        let changes_unit = self.units(handed)?.is_some();
        let is_real = types.parts == 1 && !both.contains(&Scalar::Bool) && !changes_unit;
        let is_finite = |number| {
            matches!(number, Number::Int(_)) || matches!(number, Number::Float(x) if f64::is_finite(x))
        };
        match self.kind {
            Kind::FixedScaleOffset { scale, .. }
                if !is_finite(scale) || [Number::Int(0), 0.0.into()].contains(&scale) =>
            {
                refuse("scale", format!("cannot be {scale}"))
            }
            Kind::FixedScaleOffset { offset, .. } if !is_finite(offset) => {
                refuse("offset", format!("cannot be {offset}"))
            }
            Kind::Quantize { digits } if digits.abs() > Quantize::MAX_DIGITS => {
                refuse("digits", format!("cannot be {digits}"))
            }
            Kind::AsType => Ok(types),
            // A difference of two dates is no date, so it has no other unit as one.
            Kind::Delta if !(changes_unit && matches!(decoded, DataType::DateTime(_))) => Ok(types),
            Kind::FixedScaleOffset { .. } if is_real => Ok(types),
            Kind::Quantize { .. } if is_real && matches!(both, [Scalar::Float(_), Scalar::Float(_)]) => {
                Ok(types)
            }
            _ => refuse(self.keys()[0], format!("this filter cannot take {decoded} to {encoded}")),
        }
    }
}

fn is_time(data_type: &DataType) -> bool {
    matches!(data_type, DataType::DateTime(_) | DataType::TimeDelta(_))
}

impl ArrayToArrayCodec for NumcodecsFilterCodec {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        let types = self.types(decoded.data_type())?;
        let (encoded_type, units) =
            (self.encoded_data_type(decoded.data_type())?, self.units(decoded.data_type())?);
        fn in_range(
            conversion: impl Conversion + 'static,
            spec: &ChunkSpec,
            encoded_type: DataType,
        ) -> BoundFilter {
            BoundFilter::Elements(Box::new(InRange { conversion, spec: spec.clone(), encoded_type }))
        }
        Ok(match self.kind {
            Kind::AsType if let Some(units) = units => in_range(units, decoded, encoded_type),
            Kind::AsType => in_range(types, decoded, encoded_type),
            Kind::Delta => {
                let of_times = is_time(self.named_type(decoded.data_type()));
                BoundFilter::Chunk(Box::new(Delta { types, of_times, units }))
            }
            Kind::FixedScaleOffset { scale, offset } => {
                in_range(FixedScaleOffset { types, scale, offset }, decoded, encoded_type)
            }
            Kind::Quantize { digits } => in_range(Quantize::new(types, digits), decoded, encoded_type),
        })
    }

    fn encoded_data_type(&self, handed: &DataType) -> Result<DataType> {
        Ok(self.encoded.as_ref().or(self.decoded.as_ref()).map_or(handed, NumpyType::data_type).clone())
    }

    /// zarr-python only converts the fill value, and that decides what a shard after the filter leaves out.
    fn encoded_fill_value(&self, handed: &DataType, fill_value: &FillValue) -> Result<FillValue> {
        let types = self.types(handed)?;
        let mut encoded =
            memory::zeroed(fill_value.as_bytes().len() / types.decoded.size() * types.encoded.size())?;
        match self.units(handed)? {
            Some(units) => units.encode(fill_value.as_bytes(), &mut encoded),
            None => types.encode(fill_value.as_bytes(), &mut encoded),
        };
        Ok(FillValue::from_bytes(encoded))
    }

    fn numpy_types(&self) -> Option<[NumpyType; 2]> {
        let decoded = self.decoded.clone()?;
        Some([decoded.clone(), self.encoded.clone().unwrap_or(decoded)])
    }
}

/// A type's Zarr v3 name if that says all and NumPy reads it too, and else its NumPy spelling.
#[cfg(feature = "json")]
pub(crate) fn type_to_json(numpy_type: &NumpyType) -> Value {
    let name = numpy_type.data_type().to_json();
    let is_plain = name.is_string() && numpy_type.endian() == Some(Endian::Little);
    numpy_type.type_string().filter(|_| !is_plain).map_or(name, Value::from)
}

impl NamedCodec for NumcodecsFilterCodec {
    fn name(&self) -> &'static str {
        match self.kind {
            Kind::AsType => NAMES[0],
            Kind::Delta => NAMES[1],
            Kind::FixedScaleOffset { .. } => NAMES[2],
            Kind::Quantize { .. } => NAMES[3],
        }
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let mut config = match self.kind {
            Kind::FixedScaleOffset { scale, offset } => {
                json!({ "scale": scale.to_json(), "offset": offset.to_json() })
            }
            Kind::Quantize { digits } if f64::from(digits as i32) == digits => {
                json!({ "digits": digits as i32 })
            }
            Kind::Quantize { digits } => json!({ "digits": digits }),
            _ => json!({}),
        };
        for (key, numpy_type) in self.keys().into_iter().zip([&self.decoded, &self.encoded]) {
            numpy_type.iter().for_each(|numpy_type| config[key] = type_to_json(numpy_type));
        }
        Some(config)
    }
}

#[cfg(feature = "json")]
impl FromConfig for NumcodecsFilterCodec {
    const NAMES: &'static [&'static str] = &NAMES;

    fn read(config: &Config<'_>) -> Option<Self> {
        let kind = match config.name() {
            "numcodecs.astype" => Some(Kind::AsType),
            "numcodecs.delta" => Some(Kind::Delta),
            "numcodecs.quantize" => {
                let member = config.member("digits").encoder_only().required();
                let in_range = |digits: f64| {
                    member.expect("-300 to 300", |_| (digits.abs() <= Quantize::MAX_DIGITS).then_some(digits))
                };
                Some(Kind::Quantize { digits: member.float().and_then(in_range).unwrap_or(0.0) })
            }
            _ => {
                let [scale, offset] = ["scale", "offset"].map(|key| config.member(key).required().number());
                scale.zip(offset).map(|(scale, offset)| Kind::FixedScaleOffset { scale, offset })
            }
        };
        let mut filter = Self { kind: kind.unwrap_or(Kind::Delta), decoded: None, encoded: None };
        let [decoded, mut encoded] = filter.keys().map(|key| config.member(key).nullable());
        if matches!(kind, Some(Kind::AsType)) {
            encoded = encoded.required();
        }
        let read = |member: Member<'_>| {
            if member.value().is_some() { member.numpy_type().map(Some) } else { Some(None) }
        };
        let (decoded, encoded) = (read(decoded), read(encoded));
        (filter.decoded, filter.encoded) = (decoded?, encoded?);
        kind.map(|_| filter)
    }
}
