//! Reading `zarr.json`: "Array metadata" and "Group metadata" in Zarr v3's core specification.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

use zcodecs_bytes::BytesCodec;
use zcodecs_core::json::{Member, Value};
use zcodecs_core::{ChunkSpec, CodecChain, DataType, FillValue};

use crate::array::{check_chunk_shapes, check_dimension_names};
use crate::v2::from_stored_bytes;
use crate::{ArrayMetadata, ChunkGrid, ChunkKeyEncoding, ZarrFormat};

const COMMON_KEYS: [&str; 3] = ["zarr_format", "node_type", "attributes"];
const GROUP_KEYS: [&str; 1] = ["consolidated_metadata"];
const ARRAY_KEYS: [&str; 8] = [
    "shape",
    "data_type",
    "chunk_grid",
    "chunk_key_encoding",
    "fill_value",
    "codecs",
    "storage_transformers",
    "dimension_names",
];

/// Reads `node_type`, and checks the keys that such a node may have.
pub(crate) fn is_array(root: &Member<'_>) -> Option<bool> {
    let is_array = root.get("node_type").required().choice(&[("array", true), ("group", false)])?;
    let own_keys: &[&str] = if is_array { &ARRAY_KEYS } else { &GROUP_KEYS };
    // "Additional fields": only one that says so may be ignored.
    for (key, value) in root.value()?.as_object()? {
        let is_known = COMMON_KEYS.contains(&key.as_str()) || own_keys.contains(&key.as_str());
        if !is_known && value.get("must_understand") != Some(&Value::Bool(false)) {
            root.get(key).refuse("is not a known key, and does not say `\"must_understand\": false`");
        }
    }
    root.get("attributes").encoder_only().expect("an object", Value::as_object);
    Some(is_array)
}

pub(crate) fn read_array(root: &Member<'_>) -> Option<ArrayMetadata> {
    // Every member is read before any failure ends this, so that all problems are reported together.
    let shape = root.get("shape").required().axes(|len| len.integer(0..=u64::MAX));
    let data_type = root.get("data_type").required().data_type();
    let grid_member = root.get("chunk_grid").required();
    let grid = read_grid(&grid_member, shape.as_deref());
    let keys = ChunkKeyEncoding::read(&root.get("chunk_key_encoding").required());
    // A draft of the specification made little-endian `bytes` the default, and some writers relied on it.
    let list = root.get("codecs");
    let codecs = match list.clone().encoder_only().required().value() {
        Some(_) => list.chain_or(Some(Box::new(BytesCodec::little()))),
        None => Some(CodecChain::new(BytesCodec::little())),
    };
    let fill_member = root.get("fill_value").required();
    let fill_value =
        data_type.as_ref().and_then(|data_type| read_fill_value(&fill_member, data_type, codecs.as_ref()));
    let dimension_names = read_dimension_names(root.get("dimension_names").encoder_only(), shape.as_deref());
    for transformer in root.get("storage_transformers").nullable().list().into_iter().flatten() {
        transformer.refuse("storage transformers are not supported");
    }

    let (grid, data_type, codecs) = (grid?, data_type?, codecs?);
    if bytes_codec(&codecs)
        .is_some_and(|bytes| matches!(data_type, DataType::Struct(_)) && bytes.lacks_endian_for(&data_type))
    {
        list.tolerate("`bytes` has no endian for this struct, which is taken to be little-endian");
    }
    let has_fill_value = fill_value.is_some();
    // With a bad fill value the codecs are still checked, against zeros.
    let fill_value = fill_value.or_else(|| FillValue::zero(&data_type).ok())?;
    let spec = grid_member.accept(ChunkSpec::with_limits(
        grid.chunk_shape(),
        data_type,
        fill_value,
        root.limits(),
    ))?;
    let chain = list.accept(codecs.bind_with_limits(&spec, root.limits()))?;
    if has_fill_value {
        fill_member.accept(chain.check_fill_value());
    }
    list.accept(check_chunk_shapes(&grid, &codecs, &chain))?;
    Some(ArrayMetadata {
        format: ZarrFormat::V3,
        grid,
        keys: keys?,
        codecs,
        chain,
        attributes: Default::default(),
        dimension_names,
    })
}

fn read_grid(member: &Member<'_>, shape: Option<&[u64]>) -> Option<ChunkGrid> {
    if member.extension_name()?.choice(&[("regular", true), ("rectilinear", false)])? {
        member.configuration("regular", |config| {
            ChunkGrid::read(shape, &config.member("chunk_shape").required())
        })
    } else {
        member.configuration("rectilinear", |config| ChunkGrid::read_rectilinear(shape, config))
    }
}

fn bytes_codec(codecs: &CodecChain) -> Option<&BytesCodec> {
    (codecs.serializer() as &dyn Any).downcast_ref()
}

fn read_fill_value(
    member: &Member<'_>,
    data_type: &DataType,
    codecs: Option<&CodecChain>,
) -> Option<FillValue> {
    if member.value()?.is_null() && matches!(data_type, DataType::Float(_)) {
        member.refuse("cannot be null in Zarr v3, and for floats writers have meant both NaN and zero by it");
        return None;
    }
    if member.value()?.is_null() {
        member.tolerate("cannot be null in Zarr v3, and is taken to be zero");
        return member.accept(FillValue::zero(data_type));
    }
    let fill_value = member.fill_value(data_type)?;
    match (data_type, member.value()?, codecs.and_then(bytes_codec)) {
        // The older form of a struct's fill value is its stored bytes.
        (DataType::Struct(_), Value::String(_), Some(bytes)) => {
            member.accept(from_stored_bytes(&fill_value, data_type, bytes))
        }
        _ => Some(fill_value),
    }
}

fn read_dimension_names(member: Member<'_>, shape: Option<&[u64]>) -> Option<Vec<Option<String>>> {
    let names = member
        .axes(|name| name.expect("a string or null", |name| serde_json::from_value(name.clone()).ok()))?;
    if let Err(error) = check_dimension_names(&names, shape?) {
        member.refuse(error);
        return None;
    }
    Some(names)
}
