//! Codecs as a person types them, such as `shard:64x64,blosc:zstd:3`.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::json::{Strictness, Value, json, named};
use zcodecs_core::{Codec, CodecChain, DataType, Limits, Registry, Result};

use super::{for_zarr_python, plain_serializer};
use crate::usage;

/// The grammar, for a person.
pub const HELP: &str = "\
Codecs are given as JSON, as in zarr.json, or in a short form: names with commas between them, each followed by \
its settings after colons, in the order below or as key=value.

  zstd:LEVEL:CHECKSUM                   zstd:9
  blosc:CNAME:CLEVEL:SHUFFLE            blosc:zstd:3:bitshuffle
  gzip:LEVEL, zlib:LEVEL, bz2:LEVEL     gzip:6
  lz4:ACCELERATION, lzma:PRESET         shuffle,lz4,crc32c
  transpose:ORDER                       transpose:1x0,zstd
  bitround:KEEPBITS                     bitround:10,blosc
  scale_offset:SCALE:OFFSET             scale_offset:100,cast_value:int16,zstd
  cast_value:DATA_TYPE:ROUNDING
  pcodec:LEVEL, zfp:MODE                zfp:fixed_accuracy:tolerance=0.01
  bytes:ENDIAN                          bytes:big
  shard:INNER_SHAPE                     shard:64x64,zstd (all that follows goes inside the shard)

The array-to-bytes codec and item sizes follow from the data type, and `numcodecs.` may be left out. A short \
form gives codecs that zarr-python reads, so bitround and zfp are numcodecs'.";

/// The keys that a codec's settings have by position, and the defaults for those that it requires.
fn grammar(name: &str, data_type: &DataType) -> (&'static [&'static str], Value) {
    let item_size = data_type.size().unwrap_or(1);
    match name {
        "zstd" => (&["level", "checksum"], json!({ "level": 3, "checksum": false })),
        "blosc" => (
            &["cname", "clevel", "shuffle"],
            json!({ "cname": "lz4", "clevel": 5, "shuffle": "shuffle", "typesize": item_size, "blocksize": 0 }),
        ),
        "gzip" => (&["level"], json!({ "level": 5 })),
        "numcodecs.zlib" | "numcodecs.bz2" | "numcodecs.pcodec" => (&["level"], json!({})),
        "numcodecs.lz4" => (&["acceleration"], json!({})),
        "numcodecs.lzma" => (&["preset"], json!({})),
        "numcodecs.shuffle" => (&["elementsize"], json!({ "elementsize": item_size })),
        "numcodecs.delta" => (&["astype"], json!({ "dtype": data_type.to_json() })),
        "numcodecs.fixedscaleoffset" => (&[], json!({ "dtype": data_type.to_json() })),
        "numcodecs.astype" => (&["encode_dtype"], json!({ "decode_dtype": data_type.to_json() })),
        "numcodecs.quantize" => (&["digits"], json!({ "dtype": data_type.to_json() })),
        "transpose" => (&["order"], json!({})),
        "reshape" => (&["shape"], json!({})),
        "bitround" => (&["keepbits"], json!({})),
        "scale_offset" => (&["scale", "offset"], json!({})),
        "cast_value" => (&["data_type", "rounding"], json!({})),
        "zfp" => (&["mode"], json!({ "mode": "reversible" })),
        "bytes" => (&["endian"], json!({ "endian": "little" })),
        "sharding_indexed" => (
            &["chunk_shape"],
            json!({ "index_codecs": [named("bytes", Some(json!({ "endian": "little" }))), "crc32c"] }),
        ),
        _ => (&[], json!({})),
    }
}

/// One codec's entry in metadata.
fn entry(text: &str, data_type: &DataType, registry: &Registry) -> Result<Value> {
    let mut parts = text.split(':').map(str::trim);
    let typed = parts
        .next()
        .map_or("", |name| if name.eq_ignore_ascii_case("shard") { "sharding_indexed" } else { name });
    let find = |wanted: &str| registry.codec_names().find(|name| name.eq_ignore_ascii_case(wanted));
    let Some(name) = find(typed).or_else(|| find(&format!("numcodecs.{typed}"))) else {
        // The registry says why it has no such codec.
        return Ok(named(typed, None));
    };
    let (keys, mut configuration) = grammar(name, data_type);
    for (index, part) in parts.enumerate() {
        let unnamed = || usage(format!("{typed}: write the setting `{part}` as key=value"));
        let (key, value) =
            part.split_once('=').or_else(|| Some((*keys.get(index)?, part))).ok_or_else(unnamed)?;
        let scalar = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let is_list = matches!(key, "order" | "shape" | "chunk_shape");
        configuration[key] = if is_list { value.split('x').map(scalar).collect() } else { scalar(value) };
    }
    Ok(named(name, Some(configuration)))
}

/// The list of codecs that `items` stand for.
fn expand(items: &[&str], mut data_type: DataType, registry: &Registry) -> Result<Vec<Value>> {
    let (mut list, mut has_serializer) = (Vec::new(), false);
    for (index, item) in items.iter().enumerate() {
        let mut entry = entry(item, &data_type, registry)?;
        if entry["name"] == "sharding_indexed" {
            entry["configuration"]["codecs"] = expand(&items[index + 1..], data_type, registry)?.into();
            list.push(entry);
            return Ok(list);
        }
        // A wrong setting is named as it was typed.
        registry.codec(&entry, Strictness::Strict)?;
        let refuse =
            |error| usage(format!("{error}; for other readers, give the codecs as JSON, with {entry}"));
        for entry in for_zarr_python(entry.clone(), &data_type).map_err(refuse)? {
            match registry.codec(&entry, Strictness::Strict)? {
                Codec::Filter(filter) => data_type = filter.encoded_data_type(&data_type)?,
                Codec::Compressor(_) if !has_serializer => {
                    list.push(plain_serializer(&data_type));
                    has_serializer = true;
                }
                _ => has_serializer = true,
            }
            list.push(entry);
        }
    }
    list.extend((!has_serializer).then(|| plain_serializer(&data_type)));
    Ok(list)
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['[', '{', '"'])
}

fn parse_json(text: &str) -> Result<Value> {
    serde_json::from_str(text).map_err(|error| usage(format!("is not JSON: {error}")))
}

/// The chain that `--codecs` gives for an array of `data_type`.
pub fn chain(text: &str, data_type: &DataType, registry: &Registry) -> Result<CodecChain> {
    let read = || {
        let items: Vec<_> = text.split(',').collect();
        let list = if is_json(text) {
            parse_json(text)?
        } else {
            Limits::check("the number of codecs", Some(items.len()), "codecs", registry.limits().codecs)?;
            expand(&items, data_type.clone(), registry)?.into()
        };
        registry.chain(&list, Strictness::Strict)
    };
    read().map_err(|error| usage(error.within("--codecs")))
}

/// The codec that `--codec` gives for plain bytes.
pub fn codec(text: &str, registry: &Registry, strictness: Strictness) -> Result<Codec> {
    let read = || {
        let entry = if is_json(text) { parse_json(text)? } else { entry(text, &DataType::UINT8, registry)? };
        registry.codec(&entry, strictness)
    };
    read().map_err(|error| usage(error.within("--codec")))
}
