//! What a chain can lose, and chains that stand in for others. They are handled as lists in Zarr v3's JSON.

mod loss;
mod portable;
mod rewrite;
pub mod short_form;
mod v2;

pub(crate) use loss::Loss;
use portable::for_zarr_python;
pub(crate) use portable::readers_of;
pub use rewrite::without_shards;
pub(crate) use rewrite::{for_any_shape, from_v2, in_shard, lossless, plain_serializer};
pub(crate) use v2::zarray;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::json::{Strictness, Value};
use zcodecs_core::{Codec, DataType, Registry, Result};

pub(crate) const SHARDING: &str = "sharding_indexed";

/// A codec's name, without `numcodecs.`.
fn short_name(entry: &Value) -> &str {
    let name = entry["name"].as_str().unwrap_or_default();
    name.strip_prefix("numcodecs.").unwrap_or(name)
}

fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], |entries| entries)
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
