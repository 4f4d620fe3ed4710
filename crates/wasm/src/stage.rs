//! One codec by itself, from its metadata. js/rare.ts has the other side.
//!
//! A request has a `method`, the `codec`, and what the codec is handed to encode: an array's `shape`, `dataType` and
//! `floatsAsIntegers`, or the `size` and the `itemSize` of bytes. Nothing here binds a chain, whose
//! code would add a third to each module.

use alloc::format;

use serde_json::{Value, json};
use zcodecs::codec::{BoundFilter, BoundSerializer, ByteSpec};
use zcodecs::json::{Member, Parser, Strictness};
use zcodecs::{
    ArrayToArrayCodec, BytesToBytesCodec, ChunkSpec, Codec, Error, ErrorKind, FillValue, Limits, Registry,
    Result, Size, memory,
};

use crate::elements;
use crate::exchange::{Call, append};
use crate::request::{misuse, reply};

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Describe,
    Decode,
    Encode,
}

/// Runs the request, whose codec `registry` must have. `room` is what [`Call::decode`] takes.
pub fn run(registry: &Registry, request: &Value, room: (usize, u32), call: Call<'_>) -> Result<usize> {
    let (method, strictness) = match request["method"].as_str() {
        Some("decode") => (Method::Decode, Strictness::Tolerant),
        Some("encode") => (Method::Encode, Strictness::Strict),
        _ => (Method::Describe, Strictness::Tolerant),
    };
    let codec = registry.codec(&request["codec"], strictness)?;
    let name = codec.as_named().name();
    let outcome = match codec {
        Codec::Filter(codec) => filter(&*codec, &chunk_spec(registry, request)?, method, call),
        Codec::Serializer(codec) => {
            let spec = chunk_spec(registry, request)?;
            codec.bind(&spec, &Limits::default()).and_then(|bound| serializer(&*bound, &spec, method, call))
        }
        Codec::Compressor(mut codec) => compressor(&mut *codec, request, method, room, call),
        _ => Err(misuse("is of an unknown kind")),
    };
    outcome.map_err(|error| error.in_codec(name))
}

fn chunk_spec(registry: &Registry, request: &Value) -> Result<ChunkSpec> {
    if request["shape"].is_null() {
        return Err(misuse("this codec works on arrays, not on bytes: put it in a Chain"));
    }
    let read = |root: Member<'_>| {
        Some((root.get("shape").axes(|len| len.integer(0..=usize::MAX))?, root.get("dataType").data_type()?))
    };
    let (shape, data_type) = Parser::run(registry, request, Strictness::Tolerant, read)?;
    // Only a shard, which is never a stage, stores anything of the fill value.
    let fill_value = FillValue::zero(&data_type)?;
    let spec = ChunkSpec::with_limits(&shape, data_type, fill_value, &Limits::default())?;
    Ok(spec.with_floats_as_integers(request["floatsAsIntegers"] == true))
}

fn check_len(found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Corrupt, format!("has {found} bytes instead of {expected}")))
}

fn filter(
    codec: &dyn ArrayToArrayCodec,
    decoded: &ChunkSpec,
    method: Method,
    call: Call<'_>,
) -> Result<usize> {
    let (bound, data_type) = (codec.bind(decoded)?, codec.encoded_data_type(decoded.data_type())?);
    let (shape, fill_value) = (codec.encoded_shape(decoded.shape())?, FillValue::zero(&data_type)?);
    let encoded = ChunkSpec::with_limits(&shape, data_type, fill_value, &Limits::default())?;
    let transform = match bound {
        BoundFilter::Elements(transform) | BoundFilter::Chunk(transform) => Some(transform),
        BoundFilter::Reshape => None,
        _ => return Err(Error::new(ErrorKind::Unsupported, "works only in a chain")),
    };
    if method == Method::Describe {
        let keeps_integers = transform.is_none() && decoded.floats_may_be_integers();
        let description = json!({
            "kind": "array_to_array",
            "shape": shape,
            "dataType": encoded.data_type().to_json(),
            "itemSize": encoded.data_type().size(),
            "floatsAsIntegers": codec.hands_on_integers() || keeps_integers,
            "numpyTypes": codec.numpy_types().map(|types| types.map(|numpy_type| numpy_type.type_string())),
        });
        return reply(call.output, &description);
    }
    let Some(transform) = transform else {
        call.output.clear();
        return append(call.output, call.input);
    };
    let (from, to) = if method == Method::Decode { (&encoded, decoded) } else { (decoded, &encoded) };
    check_len(call.input.len(), from.memory_len())?;
    let room = memory::room(call.output, to.memory_len())?;
    if method == Method::Decode {
        transform.decode(call.input, room)
    } else {
        transform.encode(call.input, room)
    }?;
    Ok(room.len())
}

fn serializer(
    codec: &dyn BoundSerializer,
    spec: &ChunkSpec,
    method: Method,
    call: Call<'_>,
) -> Result<usize> {
    let (Call { input, output, scratch }, size) = (call, codec.encoded_size());
    match method {
        Method::Describe => reply(
            output,
            &json!({ "kind": "array_to_bytes", "size": size.exact(), "itemSize": codec.item_size() }),
        ),
        Method::Decode => {
            size.exact().map_or(Ok(()), |size| check_len(input.len(), size))?;
            elements::make_chunk(spec, output, |chunk| codec.decode(input, chunk, scratch))
        }
        Method::Encode => elements::with_chunk(input, spec, |chunk| {
            let mut len = size.bound().unwrap_or(input.len());
            loop {
                match codec.encode(chunk, memory::room(output, len)?, scratch) {
                    Err(error) if error.kind() == ErrorKind::OutputTooSmall => {
                        len = len.max(1).saturating_mul(2)
                    }
                    outcome => return outcome,
                }
            }
        }),
    }
}

fn compressor(
    codec: &mut dyn BytesToBytesCodec,
    request: &Value,
    method: Method,
    (limit, is_expected): (usize, u32),
    call: Call<'_>,
) -> Result<usize> {
    let number = |key: &str| request[key].as_u64().and_then(|number| usize::try_from(number).ok());
    let (size, limits) = (number("size"), Limits::default());
    let decoded = ByteSpec::new(size.map_or(Size::Unknown, Size::Exact), number("itemSize").unwrap_or(1));
    let item_size = codec.bind(decoded, &limits)?;
    match method {
        Method::Describe => {
            let static_size = |len: Option<usize>| {
                len.filter(|_| codec.has_static_size()).map(|len| codec.max_encoded_len(len))
            };
            let description = json!({
                "kind": "bytes_to_bytes",
                "size": static_size(size),
                "itemSize": item_size,
                "overhead": static_size(Some(0)),
            });
            reply(call.output, &description)
        }
        Method::Decode => call.decode(codec, limit, is_expected),
        Method::Encode => call.encode(codec),
    }
}
