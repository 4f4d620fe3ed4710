//! A chain as the filters and the compressor of a `.zarray`.

use alloc::format;
use alloc::vec::Vec;

use base64::prelude::{BASE64_STANDARD, Engine};
use zcodecs_core::json::{Value, json};
use zcodecs_core::{DataType, Endian, FillValue, NumpyType, Registry, Result};
use zcodecs_metadata::ChunkGrid;
use zcodecs_objects::Syntax;

use super::{SHARDING, entries, for_zarr_python, read, short_name};
use crate::usage;

/// The `.zarray` of an array with the v3 codecs `list`. Elements become little-endian.
pub fn zarray(
    grid: &ChunkGrid,
    data_type: &DataType,
    fill_value: Option<&FillValue>,
    list: &Value,
    registry: &Registry,
) -> Result<Value> {
    if !grid.is_regular() {
        return Err(usage("Zarr v2 has no rectilinear grids; give regular --chunks"));
    }
    let (mut order, mut filters, mut handed) = ("C", Vec::new(), data_type.clone());
    let mut shape = grid.chunk_shape().to_vec();
    let axes = || 0..grid.shape().len();
    for (index, entry) in entries(list).iter().enumerate() {
        let next = read(entry, &handed, registry)?.1;
        match short_name(entry) {
            "bytes" => {}
            // Zarr v2 can say only two orders of axes, and both apply before any filter.
            "transpose" if entry["configuration"]["order"] == Value::from_iter(axes()) => {}
            "transpose"
                if index == 0 && entry["configuration"]["order"] == Value::from_iter(axes().rev()) =>
            {
                order = "F";
                shape.reverse();
            }
            _ => {
                for entry in for_zarr_python(entry.clone(), &handed)? {
                    filters.push(filter(&entry, &handed, &shape, registry)?);
                }
            }
        }
        handed = next;
    }
    let is_compressor = |last: &mut Value| {
        let id = last["id"].as_str().unwrap_or_default();
        matches!(
            id,
            "blosc" | "bshuf" | "bz2" | "gzip" | "lz4" | "lzma" | "pcodec" | "zfpy" | "zlib" | "zstd"
        ) || id.strip_prefix("imagecodecs_").is_some_and(|id| !matches!(id, "delta" | "floatpred"))
    };
    let compressor = filters.pop_if(is_compressor);
    Ok(json!({
        "zarr_format": 2,
        "shape": grid.shape(),
        "chunks": grid.chunk_shape(),
        "dtype": dtype(data_type)?,
        "fill_value": fill_value.map(|fill_value| spell_fill_value(fill_value, data_type)),
        "order": order,
        "filters": (!filters.is_empty()).then_some(filters),
        "compressor": compressor,
    }))
}

/// A v3 codec as numcodecs configures it, where it is handed elements of this type and shape.
fn filter(entry: &Value, handed: &DataType, shape: &[usize], registry: &Registry) -> Result<Value> {
    let (name, mut settings) =
        (short_name(entry), entry["configuration"].as_object().cloned().unwrap_or_default());
    match entry["name"].as_str().unwrap_or_default() {
        "blosc" => {
            let shuffle = ["noshuffle", "shuffle", "bitshuffle"]
                .iter()
                .position(|name| entry["configuration"]["shuffle"] == *name);
            settings.insert("shuffle".into(), shuffle.into());
            settings.remove("typesize");
        }
        // numcodecs before 0.13 does not know the key.
        "zstd" => settings.retain(|key, value| key != "checksum" || *value == true),
        "gzip" | "crc32c" | "vlen-utf8" | "vlen-bytes" => {}
        SHARDING => return Err(usage("Zarr v2 has no shards")),
        // In Zarr v2 these are handed bytes, and must be told what those hold.
        _ if matches!(name, "imagecodecs_delta" | "imagecodecs_floatpred") => {
            settings.entry("shape").or_insert(shape.into());
            settings.entry("dtype").or_insert(handed.to_json());
        }
        "imagecodecs_bitshuffle" => {
            settings.entry("itemsize").or_insert(handed.size().into());
        }
        _ if name.starts_with("imagecodecs_") => {}
        full if full == name => return Err(usage(format!("Zarr v2 has no {name} here"))),
        "numcodecs.delta" | "numcodecs.fixedscaleoffset" | "numcodecs.quantize" => {
            settings.entry("dtype").or_insert(handed.to_json());
        }
        _ => {}
    }
    for (key, value) in &mut settings {
        if matches!(&**key, "dtype" | "astype" | "encode_dtype" | "decode_dtype") {
            let named = registry.data_type(value, zcodecs_core::json::Strictness::Tolerant).ok();
            let spelt = named.or_else(|| Some(NumpyType::parse(value.as_str()?)?.data_type().clone()));
            *value = spelt.as_ref().map_or(Ok(value.clone()), dtype)?;
        }
    }
    settings.insert("id".into(), name.into());
    Ok(settings.into())
}

/// "Data type encoding" in the Zarr v2 specification.
fn dtype(data_type: &DataType) -> Result<Value> {
    match data_type {
        DataType::String | DataType::Bytes => Ok("|O".into()),
        _ if Syntax::of(data_type).is_some() => Ok("|O".into()),
        DataType::Struct(fields) => {
            fields.iter().map(|field| Ok(json!([field.name(), dtype(field.data_type())?]))).collect()
        }
        _ => NumpyType::new(data_type.clone(), Endian::Little)
            .type_string()
            .map(Value::from)
            .ok_or_else(|| usage(format!("Zarr v2 has no {data_type}"))),
    }
}

/// "Fill value encoding" in the Zarr v2 specification.
fn spell_fill_value(fill_value: &FillValue, data_type: &DataType) -> Value {
    // Zarr v2 has one NaN, and no spelling by bits.
    let plain = |value: &Value| {
        if value.as_str().is_some_and(|text| text.starts_with("0x")) { "NaN".into() } else { value.clone() }
    };
    let spelt = fill_value.to_json(data_type);
    match data_type {
        _ if let Some(syntax) = Syntax::of(data_type) => syntax.object(fill_value),
        DataType::Struct(_) | DataType::RawBytes(_) => BASE64_STANDARD.encode(fill_value.as_bytes()).into(),
        DataType::Float(_) => plain(&spelt),
        DataType::Complex(_) => entries(&spelt).iter().map(plain).collect(),
        DataType::DateTime(_) | DataType::TimeDelta(_) if spelt == "NaT" => i64::MIN.into(),
        _ => spelt,
    }
}
