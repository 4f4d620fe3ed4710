//! zarrs' description of a chunk, as ours.

use std::num::NonZeroU64;

use zarrs::array::{DataType, FillValue};
use zarrs::plugin::ExtensionName;
use zcodecs::json::{Strictness, json, named};
use zcodecs::{ChunkSpec, Error, ErrorKind, Result};

use crate::metadata::REGISTRY;
use crate::run::to_usize;

/// The chunk that `codec` is handed, and the size of an element.
pub(crate) fn describe(
    codec: &'static str,
    shape: &[NonZeroU64],
    data_type: &DataType,
    fill: &FillValue,
) -> Result<(ChunkSpec, usize)> {
    let unsupported = |message| Error::new(ErrorKind::Unsupported, message).in_codec(codec);
    // zarrs' elements are in the CPU's byte order, and ours are little-endian.
    if cfg!(target_endian = "big") {
        return Err(unsupported("does not run under zarrs on a big-endian CPU".into()));
    }
    let name = data_type.name_v3().unwrap_or_default();
    let item_size = data_type.fixed_size();
    let item_size = item_size.ok_or_else(|| unsupported(format!("needs fixed-size elements, not {name}")))?;
    let entry = named(&name, Some(json!(data_type.configuration_v3())));
    let data_type = REGISTRY.data_type(&entry, Strictness::Tolerant)?;
    let shape: Vec<_> = shape.iter().map(|len| to_usize(len.get())).collect::<Result<_>>()?;
    Ok((ChunkSpec::new(&shape, data_type, zcodecs::FillValue::from_bytes(fill.as_ne_bytes()))?, item_size))
}
