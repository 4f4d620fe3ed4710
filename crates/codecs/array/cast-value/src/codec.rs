//! The codec's configuration: "Codec metadata" in `codecs/cast_value` of zarr-extensions.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::codec::{BoundFilter, Fidelity, Transform};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Member, Value, json};
use zcodecs_core::{
    ArrayToArrayCodec, ChunkSpec, DataType, Error, ErrorKind, FillValue, NamedCodec, Number, Result, Rounding,
};
use zcodecs_kernels::numbers::read_bits;

use crate::cast::Cast;
use crate::exact::{OutOfRange, Real, Rule};

const NAME: &str = "cast_value";

/// The Zarr `cast_value` codec.
#[derive(Clone, Debug)]
pub struct CastValueCodec {
    target: Real,
    rounding: Rounding,
    out_of_range: Option<OutOfRange>,
    encode_pairs: Vec<[Number; 2]>,
    decode_pairs: Vec<[Number; 2]>,
}

fn real(data_type: &DataType) -> Result<Real> {
    let refuse =
        || Error::new(ErrorKind::Config, format!("needs integers or floats, not {data_type}")).in_codec(NAME);
    Real::of(data_type).ok_or_else(refuse)
}

impl CastValueCodec {
    /// Casts to `data_type`, an integer or floating-point type, rounding to nearest with ties to even.
    pub fn new(data_type: DataType) -> Result<Self> {
        let (rounding, out_of_range, encode_pairs, decode_pairs) = Default::default();
        Ok(Self { target: real(&data_type)?, rounding, out_of_range, encode_pairs, decode_pairs })
    }

    /// Rounds this way, in both directions.
    #[must_use]
    pub fn with_rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    /// Brings values into range this way. Only integers can wrap.
    pub fn with_out_of_range(self, rule: OutOfRange) -> Result<Self> {
        if rule == OutOfRange::Wrap && matches!(self.target, Real::Float(_)) {
            return Err(Error::new(ErrorKind::Config, "only integers can wrap").in_codec(NAME));
        }
        Ok(Self { out_of_range: Some(rule), ..self })
    }

    /// Encodes `decoded` as `encoded`, before any other rule. The first pair for a value wins.
    #[must_use]
    pub fn with_encode_pair(mut self, decoded: impl Into<Number>, encoded: impl Into<Number>) -> Self {
        self.encode_pairs.push([decoded.into(), encoded.into()]);
        self
    }

    /// Decodes `encoded` as `decoded`, before any other rule. The first pair for a value wins.
    #[must_use]
    pub fn with_decode_pair(mut self, encoded: impl Into<Number>, decoded: impl Into<Number>) -> Self {
        self.decode_pairs.push([encoded.into(), decoded.into()]);
        self
    }

    fn cast(&self, from: Real, to: Real, pairs: &[[Number; 2]], key: &str) -> Result<Cast> {
        let (mut problems, mut map) = (Vec::new(), Vec::new());
        for (index, pair) in pairs.iter().enumerate() {
            let [input, output] = [(0, from), (1, to)].map(|(side, real)| {
                let place = format_args!("configuration.scalar_map.{key}[{index}][{side}]");
                let element = pair[side]
                    .to_element(&real.data_type())
                    .map_err(|error| problems.push(error.in_member(place)));
                element.map_or(0, |element| read_bits(element.as_bytes()))
            });
            map.push((input, output));
        }
        Error::join(problems)?;
        Ok(Cast::new(Rule { from, to, rounding: self.rounding, out_of_range: self.out_of_range }, map))
    }

    fn casts(&self, decoded: &DataType) -> Result<Casts> {
        let source = real(decoded)?;
        let encode = self.cast(source, self.target, &self.encode_pairs, "encode");
        let decode = self.cast(self.target, source, &self.decode_pairs, "decode");
        Error::join([encode.as_ref().err(), decode.as_ref().err()].into_iter().flatten().cloned())?;
        Ok(Casts { encode: encode?, decode: decode?, fidelity: self.fidelity(source) })
    }

    fn fidelity(&self, source: Real) -> Fidelity {
        // A pair, or a wrap on the way back, can send a decoded value anywhere.
        if !self.encode_pairs.is_empty() || !self.decode_pairs.is_empty() {
            return Fidelity::Lossy;
        }
        match (source.scalar(), self.target.scalar()) {
            (from, to) if to.holds_all(from) => Fidelity::Exact,
            (from, to) if from.holds_all(to) || self.out_of_range.is_none() => Fidelity::Idempotent,
            _ => Fidelity::Lossy,
        }
    }
}

#[derive(Debug)]
struct Casts {
    encode: Cast,
    decode: Cast,
    fidelity: Fidelity,
}

impl Transform for Casts {
    fn fidelity(&self) -> Fidelity {
        self.fidelity
    }

    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        self.encode.run(decoded, encoded)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        self.decode.run(encoded, decoded)
    }
}

impl ArrayToArrayCodec for CastValueCodec {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        Ok(BoundFilter::Elements(Box::new(self.casts(decoded.data_type())?)))
    }

    fn encoded_data_type(&self, _: &DataType) -> Result<DataType> {
        Ok(self.target.data_type())
    }

    /// It must be possible to cast the fill value both there and back.
    fn encoded_fill_value(&self, data_type: &DataType, fill_value: &FillValue) -> Result<FillValue> {
        let (casts, mut there, mut back) = (self.casts(data_type)?, [0; 8], [0; 8]);
        let there = &mut there[..self.target.size()];
        casts.encode(fill_value.as_bytes(), there)?;
        casts.decode(there, &mut back[..real(data_type)?.size()])?;
        Ok(FillValue::from_bytes(there))
    }
}

#[cfg(feature = "json")]
const ROUNDINGS: [(&str, Rounding); 5] = [
    ("nearest-even", Rounding::NearestEven),
    ("nearest-away", Rounding::NearestAway),
    ("towards-zero", Rounding::TowardsZero),
    ("towards-positive", Rounding::TowardsPositive),
    ("towards-negative", Rounding::TowardsNegative),
];
#[cfg(feature = "json")]
const OUT_OF_RANGE: [(&str, OutOfRange); 2] = [("clamp", OutOfRange::Clamp), ("wrap", OutOfRange::Wrap)];

impl NamedCodec for CastValueCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let mut config = json!({ "data_type": self.target.data_type().to_json() });
        if let Some((name, _)) = ROUNDINGS[1..].iter().find(|(_, rounding)| *rounding == self.rounding) {
            config["rounding"] = json!(name);
        }
        if let Some(rule) = self.out_of_range {
            config["out_of_range"] = json!(OUT_OF_RANGE[rule as usize].0);
        }
        for (key, pairs) in [("encode", &self.encode_pairs), ("decode", &self.decode_pairs)] {
            if !pairs.is_empty() {
                config["scalar_map"][key] =
                    pairs.iter().map(|pair| json!(pair.map(Number::to_json))).collect();
            }
        }
        Some(config)
    }
}

#[cfg(feature = "json")]
fn read_pairs(list: Member<'_>) -> Vec<[Number; 2]> {
    let pairs = list.list_of(|pair| {
        let numbers = pair.list_of(|number| number.number())?;
        pair.expect("an input and an output", |_| numbers.try_into().ok())
    });
    pairs.unwrap_or_default()
}

#[cfg(feature = "json")]
impl FromConfig for CastValueCodec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        let (data_type, out_of_range) =
            (config.member("data_type").required(), config.member("out_of_range"));
        let rounding = config.member("rounding").choice(&ROUNDINGS).unwrap_or_default();
        let rule = out_of_range.choice(&OUT_OF_RANGE);
        let pairs = config
            .member("scalar_map")
            .object(|map| Some(["encode", "decode"].map(|key| read_pairs(map.member(key)))));
        let [encode_pairs, decode_pairs] = pairs.unwrap_or_default();
        let codec = Self {
            rounding,
            encode_pairs,
            decode_pairs,
            ..data_type.accept(Self::new(data_type.data_type()?))?
        };
        match rule {
            Some(rule) => out_of_range.accept(codec.with_out_of_range(rule)),
            None => Some(codec),
        }
    }
}
