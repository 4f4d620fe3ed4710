//! Reading `.zarray` and `.zgroup`: "Metadata" under "Arrays", and "Groups", in the Zarr v2 specification.

mod chain;
mod reinterpret;

use core::any::Any;

use zcodecs_bytes::BytesCodec;
use zcodecs_core::json::{Member, Value};
use zcodecs_core::{ArrayToBytesCodec, ChunkSpec, Codec, DataType, Endian, FillValue, NumpyType, Result};
use zcodecs_objects::{ObjectCodec, Syntax};
use zcodecs_vlen::VlenCodec;

use crate::{ArrayMetadata, Attributes, ChunkGrid, ChunkKeyEncoding, ZarrFormat};
use chain::Stages;

/// Only the file's name tells a `.zarray` from a `.zgroup`, so any of the main keys of the first stands for it.
pub(crate) fn is_array(root: &Member<'_>) -> bool {
    ["shape", "chunks", "dtype"].iter().any(|key| root.get(key).value().is_some())
}

/// Zarr v2 has readers ignore the keys that they do not know.
pub(crate) fn read_array(root: &Member<'_>) -> Option<ArrayMetadata> {
    let shape = root.get("shape").required().axes(|len| len.integer(0..=u64::MAX));
    let chunks = root.get("chunks").required();
    let grid = ChunkGrid::read(shape.as_deref(), &chunks);
    let is_fortran = root.get("order").required().choice(&[("C", false), ("F", true)]);
    let keys = ChunkKeyEncoding::read_v2(root.get("dimension_separator"));
    let stages = Stages::read(root)?;
    let stored_type = read_type(&root.get("dtype").required(), stages.first())?;
    let fill_value = read_fill_value(root.get("fill_value"), &stored_type);

    let (grid, data_type) = (grid?, stored_type.data_type());
    let stated = root.get("fill_value").nullable();
    let has_fill_value = fill_value.is_some() && stated.value().is_some();
    // With a bad fill value the codecs are still checked, against zeros.
    let fill_value = fill_value.or_else(|| FillValue::zero(data_type).ok())?;
    let spec = chunks.accept(ChunkSpec::with_limits(
        grid.chunk_shape(),
        data_type.clone(),
        fill_value,
        root.limits(),
    ))?;
    let (codecs, chain) = stages.bind(root, &spec, stored_type, is_fortran?)?;
    if has_fill_value {
        stated.accept(chain.check_fill_value());
    }
    let attributes = Attributes::default();
    Some(ArrayMetadata {
        format: ZarrFormat::V2,
        grid,
        keys,
        codecs,
        chain,
        attributes,
        dimension_names: None,
    })
}

/// For an array of objects, the first codec says what they are.
fn read_type(dtype: &Member<'_>, first: Option<&Codec>) -> Option<NumpyType> {
    let serializer =
        if let Some(Codec::Serializer(serializer)) = first { Some(&**serializer as &dyn Any) } else { None };
    let vlen_type = serializer.and_then(<dyn Any>::downcast_ref).and_then(VlenCodec::data_type);
    let kind = dtype.value()?.as_str().and_then(|text| text.trim_start_matches(['<', '>', '|']).get(..1));
    let data_type = match (kind, vlen_type) {
        _ if let Some(objects) = serializer.and_then(<dyn Any>::downcast_ref::<ObjectCodec>) => {
            if kind != Some("O") {
                dtype.tolerate("should be \"|O\", since the first filter stores any objects");
            }
            objects.syntax().data_type()
        }
        (Some("O"), Some(data_type)) => data_type,
        (Some("O"), None) if serializer.is_some() => DataType::String,
        (Some("O"), None) => {
            dtype.refuse("an array of objects needs a first filter such as vlen-utf8 or vlen-bytes");
            return None;
        }
        (Some("U" | "S"), Some(data_type)) => {
            dtype.tolerate("should be \"|O\", since the first filter stores elements of any length");
            data_type
        }
        _ => {
            let stored_type = dtype.numpy_type()?;
            let has_order = |text: &str| {
                text.starts_with(['<', '>']) || stored_type.type_string().as_deref() == Some(text)
            };
            // NumPy has no spelling for types such as bfloat16, so their Zarr v3 name is the only one.
            if stored_type.type_string().is_some()
                && dtype.value()?.as_str().is_some_and(|text| !has_order(text))
            {
                dtype.tolerate("gives no byte order, and is taken to be little-endian");
            }
            return Some(stored_type);
        }
    };
    Some(NumpyType::new(data_type, Endian::Little))
}

fn read_fill_value(member: Member<'_>, stored_type: &NumpyType) -> Option<FillValue> {
    let data_type = stored_type.data_type();
    let _ = member.clone().encoder_only().required();
    if let Some(syntax) = Syntax::of(data_type) {
        let Some(object) = member.value() else { return syntax.fill_value(&Value::Null) };
        return member.expect("null, a number, a truth value or a string", |_| syntax.fill_value(object));
    }
    // numcodecs' own default for objects is 0, which stands for no value, as null does.
    if member.value().is_none_or(|value| value.is_null() || (value == 0 && data_type.size().is_none())) {
        return member.accept(FillValue::zero(data_type));
    }
    let fill_value = member.fill_value(data_type)?;
    if matches!(data_type, DataType::Struct(_)) && member.value()?.is_string() {
        return member.accept(from_stored_bytes(&fill_value, data_type, &BytesCodec::for_numpy(stored_type)));
    }
    Some(fill_value)
}

/// The element that `codec` stores as the bytes of `stored`.
pub(crate) fn from_stored_bytes(
    stored: &FillValue,
    data_type: &DataType,
    codec: &BytesCodec,
) -> Result<FillValue> {
    let element =
        codec.decode(stored.as_bytes(), &ChunkSpec::new(&[], data_type.clone(), stored.clone())?)?;
    Ok(FillValue::from_bytes(element.into_bytes().unwrap_or_default()))
}
