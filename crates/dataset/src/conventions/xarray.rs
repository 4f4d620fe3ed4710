//! How xarray stores dimensions and masks, which differs between Zarr v2 and v3.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use base64::prelude::{BASE64_STANDARD, Engine};
use zcodecs_core::json::{Parser, Strictness, Value};
use zcodecs_core::{DataType, FillValue, FloatType, Number, Registry, Result};
use zcodecs_metadata::ArrayMetadata;

use super::Description;
use crate::bits::bits_of;
use crate::node::{Node, split};
use crate::usage;

/// Says in v3's way what the v2 array `node` says to xarray.
pub fn upgrade(node: &Node, array: &ArrayMetadata, new: &mut Description, registry: &Registry) {
    if new.dimension_names.is_some() {
        new.attributes.remove("_ARRAY_DIMENSIONS");
    } else {
        new.dimension_names =
            nczarr_dimensions(node).filter(|names| names.len() == array.grid().shape().len());
    }
    if new.dimension_names.is_none() {
        return;
    }
    // These describe the v2 documents, and xarray hides them only there.
    new.attributes.0.retain(|(key, _)| !key.to_ascii_lowercase().starts_with("_nczarr"));

    // In v2 the fill value is the mask, whatever the attribute says. In v3 only the attribute is.
    let data_type = array.data_type();
    let mask = if node.document.has("fill_value") {
        Some(array.fill_value().clone())
    } else {
        let value = node.attributes.get("_FillValue");
        let read = Parser::run(registry, &value, Strictness::Tolerant, |member| member.fill_value(data_type));
        read.ok().filter(|_| matches!(data_type, DataType::Float(_)))
    };
    if let Some(mask) = mask.and_then(|mask| spell_mask(&mask, data_type)) {
        new.attributes.set("_FillValue", mask);
    }
}

/// Says in v2's way what a v3 array says to xarray.
pub fn downgrade(array: &ArrayMetadata, new: &mut Description, registry: &Registry) -> Result<()> {
    let Some(names) =
        new.dimension_names.take().filter(|names| names.is_empty() || names.iter().any(Option::is_some))
    else {
        return Ok(());
    };
    if names.contains(&None) {
        return Err(usage("has names for only some dimensions, which Zarr v2 cannot say"));
    }
    new.attributes.set("_ARRAY_DIMENSIONS", Value::from(names));
    let data_type = array.data_type();
    if new.attributes.has("_FillValue") {
        let mask = read_mask(&new.attributes.get("_FillValue"), data_type, registry);
        new.fill_value =
            Some(mask.ok_or_else(|| usage(format!("its attribute _FillValue is no {data_type}")))?);
        new.attributes.remove("_FillValue");
    } else if !matches!(Number::from_element(data_type, array.fill_value().as_bytes()), Some(Number::Float(fill)) if fill.is_nan())
    {
        // In v2 it would be a mask.
        new.fill_value = None;
    }
    Ok(())
}

/// Undoes [`spell_mask`].
fn read_mask(mask: &Value, data_type: &DataType, registry: &Registry) -> Option<FillValue> {
    let float = |value: &Value, float| Number::Float(number(value)?).to_element(&DataType::Float(float)).ok();
    match *data_type {
        DataType::Float(own) => float(mask, own),
        DataType::Complex(part) => Some(FillValue::from_bytes(
            [float(&mask[0], part)?.as_bytes(), float(&mask[1], part)?.as_bytes()].concat(),
        )),
        DataType::FixedBytes(len) => {
            let text = mask.as_str().filter(|text| text.len() <= len)?;
            Some(FillValue::from_bytes(Vec::from_iter(text.bytes().chain(core::iter::repeat(0)).take(len))))
        }
        _ => Parser::run(registry, mask, Strictness::Tolerant, |member| member.fill_value(data_type)).ok(),
    }
}

/// netCDF-C names dimensions by their paths, in `.zarray` up to 4.9.2 and in an attribute since.
fn nczarr_dimensions(node: &Node) -> Option<Vec<Option<String>>> {
    let places = [&node.document, &node.attributes].into_iter();
    let mut found = places.flat_map(|object| ["_NCZARR_ARRAY", "_nczarr_array"].map(|key| object.get(key)));
    let array = found.find(Value::is_object)?;
    let paths = array.get("dimrefs").or(array.get("dimension_references"))?.as_array()?;
    Some(paths.iter().map(|path| Some(split(path.as_str()?).1.into())).collect())
}

/// `_FillValue` as xarray reads it in v3. It refuses the attribute for other types, such as times.
fn spell_mask(mask: &FillValue, data_type: &DataType) -> Option<Value> {
    let double = |float: FloatType, bytes: &[u8]| {
        Value::from(BASE64_STANDARD.encode(float.to_f64(bits_of(bytes)).to_le_bytes()))
    };
    let bytes = mask.as_bytes();
    Some(match *data_type {
        DataType::Bool | DataType::Int(_) | DataType::String | DataType::FixedUtf32(_) => {
            mask.to_json(data_type)
        }
        DataType::FixedBytes(_) if bytes.is_ascii() => {
            String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
        }
        DataType::Float(float) => double(float, bytes),
        DataType::Complex(part) => bytes.chunks(part.size()).map(|bytes| double(part, bytes)).collect(),
        _ => return None,
    })
}

/// The number in an attribute, which for `_FillValue` may be the base64 of a little-endian double.
pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| {
        let text = value.as_str()?;
        let decoded = || Some(f64::from_le_bytes(BASE64_STANDARD.decode(text).ok()?.try_into().ok()?));
        text.trim().parse().ok().or_else(decoded)
    })
}
