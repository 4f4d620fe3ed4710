//! The Zarr codecs `zfp` and `numcodecs.zfpy`.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_core::codec::{ArrayToBytesCodec, BoundSerializer, Fidelity, NamedCodec, Size};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{ArrayView, ArrayViewMut, ChunkSpec, DataType, FloatType, Limits, Scratch};

use crate::budget::Budget;
#[cfg(feature = "json")]
use crate::budget::MAX_MIN_BITS;
use crate::{
    Decoder, Encoder, Error, ErrorKind, Mode, NAME, NumberType, Result, Settings, decode, max_compressed_len,
};

const ZFPY_NAME: &str = "numcodecs.zfpy";

/// The Zarr codec `zfp`, whose streams have no header.
#[derive(Clone, Debug, PartialEq)]
pub struct ZfpCodec {
    mode: Mode,
}

/// The Zarr codec `numcodecs.zfpy`, whose streams have a header.
#[derive(Clone, Debug, PartialEq)]
pub struct ZfpyCodec {
    mode: Mode,
}

/// Refuses a mode that suits no chunk at all.
fn check(mode: Mode) -> Result<Mode> {
    Budget::new(mode, NumberType::I32, 4).map(|_| mode)
}

impl ZfpCodec {
    /// Fails if a parameter of the mode is out of range.
    pub fn new(mode: Mode) -> Result<Self> {
        Ok(Self { mode: check(mode).map_err(|error| error.in_codec(NAME))? })
    }
}

impl ZfpyCodec {
    /// Fails if a parameter of the mode is out of range, and for [`Mode::Expert`], which numcodecs lacks.
    pub fn new(mode: Mode) -> Result<Self> {
        let mode = match mode {
            Mode::Expert { .. } => Err(Error::new(ErrorKind::Config, "there is no expert mode")),
            // To numcodecs, a negative tolerance would mean reversible.
            Mode::FixedAccuracy(..0.0) => {
                Err(Error::new(ErrorKind::Config, "the tolerance cannot be negative"))
            }
            _ => check(mode),
        };
        Ok(Self { mode: mode.map_err(|error| error.in_codec(ZFPY_NAME))? })
    }
}

impl NamedCodec for ZfpCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(match self.mode {
            Mode::Reversible => json!({ "mode": "reversible" }),
            Mode::FixedRate(rate) => json!({ "mode": "fixed_rate", "rate": rate }),
            Mode::FixedPrecision(precision) => json!({ "mode": "fixed_precision", "precision": precision }),
            Mode::FixedAccuracy(tolerance) => json!({ "mode": "fixed_accuracy", "tolerance": tolerance }),
            Mode::Expert { min_bits, max_bits, max_precision, min_exponent } => json!({
                "mode": "expert",
                "minbits": min_bits,
                "maxbits": max_bits,
                "maxprec": max_precision,
                "minexp": min_exponent,
            }),
        })
    }
}

impl NamedCodec for ZfpyCodec {
    fn name(&self) -> &'static str {
        ZFPY_NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(match self.mode {
            Mode::FixedRate(rate) => json!({ "mode": 2, "rate": rate }),
            Mode::FixedPrecision(precision) => json!({ "mode": 3, "precision": precision.min(64) }),
            Mode::FixedAccuracy(tolerance) => json!({ "mode": 4, "tolerance": tolerance }),
            Mode::Reversible | Mode::Expert { .. } => json!({ "mode": 4, "tolerance": -1 }),
        })
    }
}

#[cfg(feature = "json")]
impl FromConfig for ZfpCodec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        let member = |key| config.member(key).required();
        let names = ["reversible", "fixed_rate", "fixed_precision", "fixed_accuracy", "expert"];
        let mode = match member("mode").choice(&names.map(|name| (name, name)))? {
            "reversible" => Mode::Reversible,
            "fixed_rate" => {
                let rate = member("rate");
                rate.accept(check(Mode::FixedRate(rate.float()?)))?
            }
            "fixed_precision" => Mode::FixedPrecision(member("precision").integer(0..=u32::MAX)?),
            "fixed_accuracy" => Mode::FixedAccuracy(member("tolerance").float()?),
            _ => {
                let min_bits = member("minbits").integer(0..=MAX_MIN_BITS);
                let max_bits = member("maxbits").integer(min_bits.unwrap_or(0)..=u32::MAX);
                let max_precision = member("maxprec").integer(1..=64);
                let min_exponent = member("minexp").integer(i32::MIN..=i32::MAX)?;
                Mode::Expert {
                    min_bits: min_bits?,
                    max_bits: max_bits?,
                    max_precision: max_precision?,
                    min_exponent,
                }
            }
        };
        Some(Self { mode })
    }
}

#[cfg(feature = "json")]
impl FromConfig for ZfpyCodec {
    const NAMES: &'static [&'static str] = &[ZFPY_NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        // numcodecs writes this, and ignores it.
        config.member("compression_kwargs");
        let [mode, rate, precision, tolerance] =
            ["mode", "rate", "precision", "tolerance"].map(|key| config.member(key).encoder_only());
        // Only the mode's own parameter counts, and a negative one means reversible.
        let mode = match mode.integer(2..=4).unwrap_or(4) {
            2 => rate.float().filter(|&rate| rate >= 0.0).and_then(|bits| {
                check(Mode::FixedRate(bits)).map_err(|error| rate.refuse(error.message())).ok()
            }),
            3 => precision
                .integer(i32::MIN..=i32::MAX)
                .and_then(|planes| planes.try_into().ok())
                .map(Mode::FixedPrecision),
            _ => tolerance.float().filter(|&tolerance| tolerance >= 0.0).map(Mode::FixedAccuracy),
        };
        Some(Self { mode: mode.unwrap_or(Mode::Reversible) })
    }
}

fn number_type(data_type: &DataType) -> Option<NumberType> {
    Some(match *data_type {
        DataType::INT8 => NumberType::I8,
        DataType::INT16 => NumberType::I16,
        DataType::INT32 => NumberType::I32,
        DataType::INT64 | DataType::DateTime(_) | DataType::TimeDelta(_) => NumberType::I64,
        DataType::UINT8 => NumberType::U8,
        DataType::UINT16 => NumberType::U16,
        DataType::UINT32 => NumberType::U32,
        DataType::UINT64 => NumberType::U64,
        DataType::FLOAT16 => NumberType::F16,
        DataType::Float(FloatType::BFloat16) => NumberType::BF16,
        DataType::FLOAT32 => NumberType::F32,
        DataType::FLOAT64 => NumberType::F64,
        _ => return None,
    })
}

impl ArrayToBytesCodec for ZfpCodec {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let Some(number_type) = number_type(decoded.data_type()) else {
            let message =
                format!("needs integers or floats of 8 to 64 bits, or times, not {}", decoded.data_type());
            return Err(Error::new(ErrorKind::Config, message));
        };
        let settings = Settings::new(number_type, decoded.shape(), self.mode)?;
        let cubic =
            Budget::new(self.mode, number_type, 64).ok().map(|budget| Settings { budget, ..settings });
        let cubic = cubic.filter(|cubic| max_compressed_len(*cubic) != max_compressed_len(settings));
        Ok(Box::new(Bound { settings, cubic, as_integers: None }))
    }
}

impl ArrayToBytesCodec for ZfpyCodec {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let Some(number_type) = number_type(decoded.data_type()).filter(|&of| of == of.stored()) else {
            let message =
                format!("needs int32, int64, float32, float64 or times, not {}", decoded.data_type());
            return Err(Error::new(ErrorKind::Config, message));
        };
        // Readers go by the count of elements, and numcodecs' filters hand on flat arrays anyway.
        let with_shape = |shape| Settings::new(number_type, shape, self.mode)?.with_header();
        let flat = [decoded.element_count()];
        let settings = with_shape(decoded.shape()).or_else(|_| with_shape(&flat))?;
        let integers = if number_type.size() == 4 { NumberType::I32 } else { NumberType::I64 };
        let as_integers = decoded.floats_may_be_integers().then_some(integers);
        Ok(Box::new(Bound { settings, cubic: None, as_integers }))
    }
}

#[derive(Debug)]
struct Bound {
    settings: Settings,
    /// zarrs turns a fixed rate into bits for each block as if every chunk had three dimensions. A fixed
    /// rate fixes a stream's length, which therefore tells such streams apart.
    cubic: Option<Settings>,
    /// The type that numcodecs' streams state instead, after its `BitRound`.
    as_integers: Option<NumberType>,
}

impl BoundSerializer for Bound {
    fn fidelity(&self) -> Fidelity {
        let is_exact = self.settings.budget == Budget::REVERSIBLE;
        if is_exact { Fidelity::Exact } else { Fidelity::Lossy }
    }

    fn encoded_size(&self) -> Size {
        Size::AtMost(max_compressed_len(self.settings))
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        chunk.with_bytes(scratch, |bytes, _| Encoder::new().compress(bytes, output, self.settings))
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        let settings =
            self.cubic.filter(|cubic| max_compressed_len(*cubic) == encoded.len()).unwrap_or(self.settings);
        let stated = |integers: &NumberType| {
            Settings::from_header(encoded).is_ok_and(|found| found.number_type == *integers)
        };
        let number_type = self.as_integers.filter(stated).unwrap_or(settings.number_type);
        let settings = Settings { number_type, ..settings };
        let found = decode::open(encoded, &settings)?.0;
        if found.array_len() != settings.array_len() {
            let count = settings.grid.element_count();
            let message =
                format!("the chunk has {count} elements, but the stream has the shape {:?}", found.shape());
            return Err(Error::new(ErrorKind::Corrupt, message).at_byte(4));
        }
        chunk.write_with(scratch, |bytes, _| Decoder::new().decompress(encoded, bytes, settings).map(drop))
    }
}
