//! What a chain can lose, and chains that stand in for others. They are handled as lists in Zarr v3's JSON.

mod loss;
mod portable;
mod rewrite;
pub mod short_form;
mod v2;

pub(crate) use loss::Loss;
use portable::for_zarr_python;
pub(crate) use portable::readers_of;
pub(crate) use rewrite::{for_any_shape, from_v2, in_shard, lossless};
pub(crate) use v2::zarray;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::json::{Strictness, Value, json};
use zcodecs_core::{Codec, DataType, Registry, Result};
use zcodecs_objects::Syntax;

pub(crate) const SHARDING: &str = "sharding_indexed";

/// A codec's name, without `numcodecs.`.
fn short_name(entry: &Value) -> &str {
    let name = entry["name"].as_str().unwrap_or_default();
    name.strip_prefix("numcodecs.").unwrap_or(name)
}

fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], |entries| entries)
}

/// The array-to-bytes codec that stores `data_type` as it is.
pub(crate) fn plain_serializer(data_type: &DataType) -> Value {
    match data_type {
        DataType::String => json!({ "name": "vlen-utf8" }),
        DataType::Bytes => json!({ "name": "vlen-bytes" }),
        _ if let Some(syntax) = Syntax::of(data_type) => json!({ "name": syntax.codec_name() }),
        _ if data_type.size().is_none() => json!({ "name": "vlen-ndarray" }),
        _ => json!({ "name": "bytes", "configuration": { "endian": "little" } }),
    }
}

/// `list`, with each shard's own codecs in the shard's place.
pub fn without_shards(list: &Value) -> Value {
    let own = |entry: &Value| match short_name(entry) {
        SHARDING => entries(&without_shards(&entry["configuration"]["codecs"])).into(),
        _ => alloc::vec![entry.clone()],
    };
    entries(list).iter().flat_map(own).collect()
}

/// The codec, and the type that it hands on.
fn read(entry: &Value, handed: &DataType, registry: &Registry) -> Result<(Codec, DataType)> {
    let codec = registry.codec(entry, Strictness::Tolerant)?;
    let data_type = match &codec {
        Codec::Filter(filter) => filter.encoded_data_type(handed)?,
        _ => handed.clone(),
    };
    Ok((codec, data_type))
}

/// Such as `transpose, bytes, zstd`, with a shard's own in brackets.
pub fn names(codecs: &Value) -> String {
    let name =
        |entry: &Value| match (entry["name"].as_str().unwrap_or_default(), &entry["configuration"]["codecs"])
        {
            (name, Value::Null) => name.into(),
            (name, inner) => format!("{name} ({})", names(inner)),
        };
    codecs.as_array().into_iter().flatten().map(name).collect::<Vec<_>>().join(", ")
}
