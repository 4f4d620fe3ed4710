//! The Zarr codec `numcodecs.pcodec`.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_core::codec::{ArrayToBytesCodec, BoundSerializer, Fidelity, NamedCodec, Size};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{ArrayView, ArrayViewMut, ChunkSpec, DataType, Limits, Scratch};

use crate::{Decoder, Encoder, Error, ErrorKind, NumberType, Result, Settings, max_compressed_len};
#[cfg(feature = "json")]
use crate::{DeltaSpec, ModeSpec, format::MAX_ORDER, settings::MAX_LEVEL};

const CODEC_NAME: &str = "numcodecs.pcodec";

/// The Zarr codec `numcodecs.pcodec`, which stores a chunk as one pco stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PcodecCodec {
    settings: Settings,
}

impl PcodecCodec {
    /// The codec with these settings.
    pub fn new(settings: Settings) -> Self {
        Self { settings }
    }
}

impl NamedCodec for PcodecCodec {
    fn name(&self) -> &'static str {
        CODEC_NAME
    }

    /// Defaults are left out, because older releases of numcodecs refuse keys that they do not know.
    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let Settings { level, mode, delta, page_len } = self.settings;
        let mut config = json!({ "level": level });
        if mode == ModeSpec::Classic {
            config["mode_spec"] = "classic".into();
        }
        match delta {
            DeltaSpec::Auto => {}
            DeltaSpec::Consecutive(order) => config["delta_encoding_order"] = order.into(),
            DeltaSpec::Lookback => config["delta_spec"] = "try_lookback".into(),
        }
        if page_len != Settings::default().page_len {
            config["equal_pages_up_to"] = page_len.into();
        }
        Some(config)
    }
}

#[cfg(feature = "json")]
impl FromConfig for PcodecCodec {
    const NAMES: &'static [&'static str] = &[CODEC_NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        config.tolerate_unknown_keys();
        let member = |key| config.member(key).encoder_only();
        let level = member("level").integer(0..=MAX_LEVEL);
        let mode = member("mode_spec").choice(&[("auto", ModeSpec::Auto), ("classic", ModeSpec::Classic)]);
        member("paging_spec").choice(&[("equal_pages_up_to", ())]);
        let page_len = member("equal_pages_up_to").integer(1..=u64::MAX);

        let names = ["auto", "no_op", "none", "try_consecutive", "try_lookback"];
        let spec = member("delta_spec").choice(&names.map(|name| (name, name))).unwrap_or("auto");
        let mut order = member("delta_encoding_order").nullable();
        match spec {
            "try_consecutive" => order = order.required(),
            "auto" => {}
            _ if order.value().is_some() => {
                order.refuse(format_args!("must be null when delta_spec is {spec}"))
            }
            _ => {}
        }
        let delta = match (spec, order.integer(0..=MAX_ORDER as u32)) {
            ("try_lookback", _) => DeltaSpec::Lookback,
            ("no_op" | "none", _) => DeltaSpec::Consecutive(0),
            (_, order) => order.map_or(DeltaSpec::Auto, DeltaSpec::Consecutive),
        };

        let default = Settings::default();
        let page_len = page_len.map_or(default.page_len, |len| len.try_into().unwrap_or(usize::MAX));
        let (level, mode) = (level.unwrap_or(default.level), mode.unwrap_or_default());
        Some(Self { settings: Settings { level, mode, delta, page_len } })
    }
}

impl ArrayToBytesCodec for PcodecCodec {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let number_type = match *decoded.data_type() {
            DataType::INT8 => NumberType::I8,
            DataType::INT16 => NumberType::I16,
            DataType::INT32 => NumberType::I32,
            DataType::INT64 | DataType::DateTime(_) | DataType::TimeDelta(_) => NumberType::I64,
            DataType::UINT8 => NumberType::U8,
            DataType::UINT16 => NumberType::U16,
            DataType::UINT32 => NumberType::U32,
            DataType::UINT64 => NumberType::U64,
            DataType::FLOAT16 => NumberType::F16,
            DataType::FLOAT32 => NumberType::F32,
            DataType::FLOAT64 => NumberType::F64,
            ref other => {
                let message = format!("needs integers of 8 to 64 bits, IEEE floats or times, not {other}");
                return Err(Error::new(ErrorKind::Config, message));
            }
        };
        // numcodecs' `BitRound` hands on floats as the integers with their bits, so a stream may state that
        // type.
        let as_integers = match number_type {
            NumberType::F16 => Some(NumberType::I16),
            NumberType::F32 => Some(NumberType::I32),
            NumberType::F64 => Some(NumberType::I64),
            _ => None,
        };
        let as_integers = as_integers.filter(|_| decoded.floats_may_be_integers());
        Ok(Box::new(Bound {
            settings: self.settings,
            number_type,
            as_integers,
            count: decoded.element_count(),
        }))
    }
}

#[derive(Debug)]
struct Bound {
    settings: Settings,
    number_type: NumberType,
    /// The type that numcodecs' streams state instead, after its `BitRound`.
    as_integers: Option<NumberType>,
    count: usize,
}

impl BoundSerializer for Bound {
    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn encoded_size(&self) -> Size {
        Size::AtMost(max_compressed_len(
            self.count * self.number_type.size(),
            self.number_type,
            self.settings,
        ))
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        chunk.with_bytes(scratch, |bytes, scratch| {
            scratch.with_state(|encoder: &mut Encoder, _| {
                encoder.compress(bytes, output, self.number_type, self.settings)
            })
        })
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        let stated = self.as_integers.filter(|&integers| crate::number_type(encoded) == Ok(Some(integers)));
        let number_type = stated.unwrap_or(self.number_type);
        chunk.write_with(scratch, |bytes, scratch| {
            let found = match scratch
                .with_state(|decoder: &mut Decoder, _| decoder.decompress(encoded, bytes, number_type))
            {
                Ok(len) if len == bytes.len() => return Ok(()),
                Ok(len) => format!("only {}", len / self.number_type.size()),
                Err(error) if error.kind() == ErrorKind::OutputTooSmall => "more".into(),
                Err(error) => return Err(error),
            };
            let message = format!("the chunk has {} elements, but the stream holds {found}", self.count);
            Err(Error::new(ErrorKind::Corrupt, message))
        })
    }
}
