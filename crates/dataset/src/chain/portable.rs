//! Codecs as zarr-python reads them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::json::{Value, json};
use zcodecs_core::{DataType, Error, ErrorKind, FloatType, IntType, Result};
use zcodecs_metadata::{ArrayMetadata, ZarrFormat};
use zcodecs_objects::Syntax;

use super::{entries, short_name, without_shards};

/// The other programs that open an array whose codecs `auto` has chosen.
pub fn readers_of(array: &ArrayMetadata) -> Vec<String> {
    if Syntax::of(array.data_type()).is_some() {
        return [if array.format() == ZarrFormat::V2 { "zarr-python 2" } else { "zcodecs alone" }.into()]
            .into();
    }
    let list = without_shards(&array.codecs().to_json());
    let names: Vec<_> = entries(&list).iter().map(short_name).collect();
    let needs = [("pcodec", "pcodec"), ("cast_value", "cast-value-rs")].into_iter();
    let needs: Vec<_> =
        needs.filter_map(|(codec, package)| names.contains(&codec).then_some(package)).collect();
    let mut python = String::from("zarr-python");
    // Earlier ones hand numcodecs' Delta a transposed view, which it flattens in the order of memory.
    if names.contains(&"delta") && names.contains(&"transpose") {
        python += " 3.5 or later";
    }
    if !needs.is_empty() {
        python += &format!(" (with {})", needs.join(" and "));
    }
    let is_core =
        names.iter().all(|name| matches!(*name, "transpose" | "bytes" | "vlen-utf8" | "blosc" | "zstd"));
    let is_number = matches!(
        array.data_type(),
        DataType::Bool | DataType::Int(_) | DataType::Float(_) | DataType::Complex(_)
    );
    let others = [
        ("TensorStore", is_number && array.grid().is_regular()),
        ("zarrs", is_number || *array.data_type() == DataType::String),
    ];
    let others = others.into_iter().filter(|&(_, reads)| is_core && reads).map(|(name, _)| name.into());
    core::iter::once(python).chain(others).collect()
}

/// The codecs that zarr-python knows for `entry`, when that is handed `data_type`. Fails if it has none.
pub fn for_zarr_python(entry: Value, data_type: &DataType) -> Result<Vec<Value>> {
    rename(entry, data_type).map(split_quantize)
}

/// In Zarr v3, zarr-python overlooks the `astype` of `quantize`. A codec of its own stores the same bytes.
pub(super) fn split_quantize(mut entry: Value) -> Vec<Value> {
    let (from, to) = (entry["configuration"]["dtype"].clone(), entry["configuration"]["astype"].clone());
    if entry["name"] != "numcodecs.quantize" || to.is_null() || to == from {
        return [entry].into();
    }
    entry["configuration"]["astype"] = from.clone();
    [
        entry,
        json!({ "name": "numcodecs.astype", "configuration": { "decode_dtype": from, "encode_dtype": to } }),
    ]
    .into()
}

fn rename(entry: Value, data_type: &DataType) -> Result<Value> {
    let setting = |key: &str| &entry["configuration"][key];
    let named =
        |name: &str, configuration: Value| Ok(json!({ "name": name, "configuration": configuration }));
    let refuse =
        |what: &str| Err(Error::new(ErrorKind::Unsupported, format!("zarr-python cannot read {what}")));
    let name = entry["name"].as_str().unwrap_or_default();
    let zfp_takes_it = matches!(
        data_type,
        DataType::Int(IntType::Int32 | IntType::Int64)
            | DataType::Float(FloatType::Float32 | FloatType::Float64)
    );
    match (name, data_type) {
        (
            "bitround" | "numcodecs.bitround",
            DataType::Float(float @ (FloatType::Float16 | FloatType::Float32 | FloatType::Float64)),
        ) => {
            let mut configuration = entry["configuration"].clone();
            if setting("keepbits").as_u64().is_some_and(|bits| bits > float.mantissa_bits().into()) {
                configuration["keepbits"] = float.mantissa_bits().into();
            }
            named("numcodecs.bitround", configuration)
        }
        ("zfp", _) if zfp_takes_it => {
            let (mode, key) = match setting("mode").as_str() {
                Some("reversible") => return named("numcodecs.zfpy", json!({ "mode": 4, "tolerance": -1 })),
                Some("fixed_rate") => (2, "rate"),
                // To zfpy, 0 is no precision at all.
                Some("fixed_precision") if setting("precision") == 0 => {
                    return named("numcodecs.zfpy", json!({ "mode": 3, "precision": 64 }));
                }
                Some("fixed_precision") => (3, "precision"),
                Some("fixed_accuracy") => (4, "tolerance"),
                _ => return refuse("zfp in this mode"),
            };
            named("numcodecs.zfpy", json!({ "mode": mode, key: setting(key) }))
        }
        ("numcodecs.zfpy", _) if zfp_takes_it => Ok(entry),
        ("packbits", DataType::Bool) => named("numcodecs.packbits", json!({})),
        ("bitround" | "numcodecs.bitround" | "zfp" | "numcodecs.zfpy" | "packbits", _) => {
            refuse(&format!("{name} of {data_type}"))
        }
        ("blosc" | "numcodecs.blosc", _) if setting("cname") == "snappy" => refuse("blosc with snappy"),
        ("reshape" | "conditional" | "numcodecs.categorize" | "numcodecs.vlen-array", _) => refuse(name),
        ("numcodecs.vlen-utf8" | "numcodecs.vlen-bytes", _) => Ok(super::plain_serializer(data_type)),
        _ => Ok(entry),
    }
}
