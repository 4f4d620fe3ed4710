//! Whether a chain gives back what it is given.

use zcodecs_core::json::Value;
use zcodecs_core::{Codec, DataType, Registry};

use super::{SHARDING, entries, read, short_name};

/// What a chain, or one codec, may do to a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    /// Nothing, whatever the values.
    None,
    /// It is meant to lose nothing, and wraps or drops values that do not fit.
    Overflow,
    /// Its settings state this largest error.
    Within(f64),
    /// Anything. Codecs that are not known here count as this.
    Unstated,
}

impl Loss {
    pub fn of_chain(list: &Value, data_type: &DataType, registry: &Registry) -> Self {
        let (mut total, mut data_type, mut is_in_units) = (Self::None, data_type.clone(), true);
        for entry in entries(list) {
            let Ok((codec, next)) = read(entry, &data_type, registry) else { return Self::Unstated };
            total = match (total, Self::of_codec(entry, &codec, &data_type, &next, registry)) {
                // A tolerance is about the numbers that its codec is handed.
                (_, Self::Within(_)) if !is_in_units => Self::Unstated,
                (loss, Self::None) | (Self::None | Self::Overflow, loss) | (loss, Self::Overflow) => loss,
                _ => Self::Unstated,
            };
            is_in_units &= !matches!(short_name(entry), "delta" | "scale_offset");
            data_type = next;
        }
        total
    }

    pub(super) fn of_codec(
        entry: &Value,
        codec: &Codec,
        from: &DataType,
        to: &DataType,
        registry: &Registry,
    ) -> Self {
        let setting = |key: &str| &entry["configuration"][key];
        let is_whole = |data_type: &DataType| {
            matches!(
                data_type,
                DataType::Bool | DataType::Int(_) | DataType::DateTime(_) | DataType::TimeDelta(_)
            )
        };
        let within = |tolerance: Option<f64>| tolerance.map_or(Self::Unstated, Self::Within);
        match short_name(entry) {
            _ if matches!(codec, Codec::Compressor(_)) => Self::None,
            SHARDING => Self::of_chain(setting("codecs"), from, registry),
            "bytes" | "transpose" | "reshape" | "pcodec" => Self::None,
            "vlen-utf8" | "vlen-bytes" | "vlen-ndarray" | "vlen-array" => Self::None,
            "json2" | "msgpack2" | "n5_default" => Self::None,
            "imagecodecs_delta" | "imagecodecs_floatpred" | "imagecodecs_bitshuffle" => Self::None,
            name if name.ends_with("HorizontalDeltaCodec") || name.ends_with("ChunkyCodec") => Self::None,
            "packbits" if *from == DataType::Bool => Self::None,
            // Differences that wrap around are undone by sums that do.
            "delta" if from == to && matches!(from, DataType::Int(_)) => Self::None,
            "cast_value" if !setting("out_of_range").is_null() || !setting("scalar_map").is_null() => {
                Self::Unstated
            }
            "delta" | "astype" | "scale_offset" | "cast_value" if is_whole(from) && is_whole(to) => {
                Self::Overflow
            }
            "categorize" => Self::Overflow,
            "zfp" if setting("mode") == "reversible" => Self::None,
            "zfpy" if setting("tolerance").as_f64().is_some_and(|tolerance| tolerance < 0.0) => Self::None,
            "zfp" | "zfpy" if !is_whole(from) => within(setting("tolerance").as_f64()),
            // These two round to half of this step, which leaves as much again for the arithmetic.
            "fixedscaleoffset" => within(setting("scale").as_f64().map(|scale| 1.0 / scale.abs())),
            "quantize" => within(setting("digits").as_f64().map(|digits| libm::pow(10.0, -digits))),
            _ => Self::Unstated,
        }
    }
}
