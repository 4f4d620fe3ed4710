//! Chains that do another's job.

use alloc::vec::Vec;

use zcodecs_core::json::{Strictness, Value, json};
use zcodecs_core::{Codec, DataType, Registry, Result};

use super::portable::split_quantize;
use super::{Loss, SHARDING, entries, plain_serializer, read, short_name};

/// A Zarr v2 array's codecs as v3 has them, under their core names where there are any.
///
/// Elements become little-endian: in v2 that is the business of each filter's `dtype`, and in v3 of `bytes` alone.
pub fn from_v2(list: &Value, data_type: &DataType, registry: &Registry) -> Result<Value> {
    let mut chain = Builder::new(data_type, registry);
    for entry in entries(list) {
        let mut entry = entry.clone();
        for key in ["dtype", "astype", "encode_dtype", "decode_dtype"] {
            if let Some(rest) = entry["configuration"][key].as_str().and_then(|text| text.strip_prefix('>')) {
                entry["configuration"][key] = alloc::format!("<{rest}").into();
            }
        }
        match short_name(&entry) {
            // zarr-python reads `categorize` only in v2.
            "bytes" | "vlen-utf8" | "vlen-bytes" | "vlen-array" | "categorize" => {
                entry = plain_serializer(&chain.data_type)
            }
            name @ ("zstd" | "gzip") => entry["name"] = name.into(),
            // imagecodecs' own Zarr v3 codec of this name takes an array.
            "imagecodecs_bitshuffle" => {}
            name if name.starts_with("imagecodecs_") => entry["name"] = name.into(),
            "blosc" => {
                let shuffle = match entry["configuration"]["shuffle"].as_i64() {
                    Some(0) => "noshuffle",
                    Some(2) => "bitshuffle",
                    Some(-1) if chain.item_size == 1 => "bitshuffle",
                    _ => "shuffle",
                };
                entry["name"] = "blosc".into();
                entry["configuration"]["shuffle"] = shuffle.into();
                entry["configuration"]["typesize"] = chain.item_size.into();
            }
            "shuffle" if entry["configuration"]["elementsize"] == 0 => {
                entry["configuration"]["elementsize"] = chain.item_size.into();
            }
            _ => {}
        }
        // In v2 a filter can take another's bytes for elements of its own type, and in v3 it cannot.
        if !(chain.has_bytes && matches!(registry.codec(&entry, Strictness::Tolerant)?, Codec::Filter(_))) {
            split_quantize(entry).into_iter().try_for_each(|entry| chain.push(entry))?;
        }
    }
    Ok(chain.list.into())
}

/// `list` with TIFF's predictors in the form that imagecodecs has for Zarr v3, which suits chunks of any shape.
pub fn for_any_shape(list: &Value, registry: &Registry) -> Value {
    let (mut kept, mut rest) = (Vec::new(), entries(list).iter());
    while let Some(entry) = rest.next() {
        let (name, settings) = (short_name(entry), &entry["configuration"]);
        if !matches!(name, "imagecodecs_delta" | "imagecodecs_floatpred") {
            kept.push(entry.clone());
            continue;
        }
        let kind = |entry: &Value| registry.codec(entry, Strictness::Tolerant);
        if name == "imagecodecs_floatpred" && matches!(kind(entry), Ok(Codec::Filter(_))) {
            // In this form it is the serializer itself.
            rest.find(|entry| !matches!(kind(entry), Ok(Codec::Filter(_))));
        }
        kept.push(
            json!({ "name": name, "configuration": { "axis": settings["axis"], "dist": settings["dist"] } }),
        );
    }
    kept.into()
}

/// `list` without what can change a value. It keeps the order of the axes, shards, compressors and checksums.
pub fn lossless(list: &Value, data_type: &DataType, registry: &Registry) -> Result<Value> {
    let (mut chain, mut handed, mut needs_compressor) =
        (Builder::new(data_type, registry), data_type.clone(), false);
    for entry in entries(list) {
        let (mut entry, from) = (entry.clone(), handed);
        let codec;
        (codec, handed) = read(&entry, &from, registry)?;
        let is_exact =
            from == chain.data_type && Loss::of_codec(&entry, &codec, &from, &handed, registry) == Loss::None;
        match (short_name(&entry), &codec) {
            (SHARDING, _) => {
                let inner = &mut entry["configuration"]["codecs"];
                *inner = lossless(inner, &chain.data_type, registry)?;
            }
            ("delta", _) if matches!(chain.data_type, DataType::Int(_)) => {
                entry["configuration"] = json!({ "dtype": chain.data_type.to_json() });
            }
            ("transpose" | "reshape", _) => {}
            ("pcodec", _) if matches!(chain.data_type, DataType::Int(_) | DataType::Float(_)) => {}
            (name, Codec::Serializer(_)) if !is_exact => {
                needs_compressor |= name != "bytes";
                entry = plain_serializer(&chain.data_type);
            }
            (_, Codec::Filter(_)) if !is_exact => {
                needs_compressor |= from != handed;
                continue;
            }
            ("blosc", _) if entry["name"] == "blosc" => {
                entry["configuration"]["typesize"] = chain.item_size.into()
            }
            ("shuffle", _) if chain.item_size > 1 => {
                entry["configuration"]["elementsize"] = chain.item_size.into()
            }
            _ => {}
        }
        chain.push(entry)?;
    }
    let is_compressor = |entry: &Value| {
        matches!(
            short_name(entry),
            SHARDING | "pcodec" | "blosc" | "zstd" | "gzip" | "zlib" | "bz2" | "lzma" | "lz4"
        )
    };
    if needs_compressor && !chain.list.iter().any(is_compressor) {
        // What was dropped did the compressing. This is the strongest quick chain that every reader has.
        let settings = json!({ "cname": "zstd", "clevel": 3, "shuffle": "shuffle", "typesize": chain.item_size, "blocksize": 0 });
        chain.push(json!({ "name": "blosc", "configuration": settings }))?;
    }
    Ok(chain.list.into())
}

/// A shard whose inner chunks have `shape` and the codecs `list`.
pub fn in_shard(list: &Value, shape: &[usize]) -> Value {
    let index = json!([plain_serializer(&DataType::UINT64), { "name": "crc32c" }]);
    json!([{ "name": SHARDING, "configuration": { "chunk_shape": shape, "codecs": list, "index_codecs": index } }])
}

/// A list of codecs, and what its last hands on.
struct Builder<'a> {
    list: Vec<Value>,
    data_type: DataType,
    has_bytes: bool,
    /// The size of the items that a shuffle would find.
    item_size: usize,
    registry: &'a Registry,
}

impl<'a> Builder<'a> {
    fn new(data_type: &DataType, registry: &'a Registry) -> Self {
        Self { list: Vec::new(), data_type: data_type.clone(), has_bytes: false, item_size: 1, registry }
    }

    fn push(&mut self, entry: Value) -> Result<()> {
        let codec;
        (codec, self.data_type) = read(&entry, &self.data_type, self.registry)?;
        self.has_bytes = !matches!(codec, Codec::Filter(_));
        self.item_size = self.data_type.size().filter(|_| entry["name"] == "bytes").unwrap_or(1);
        self.list.push(entry);
        Ok(())
    }
}
