//! The metadata of arrays and groups, and the array that is open.

use alloc::sync::Arc;
use alloc::vec::Vec;

use serde_json::{Value, json};
use spin::mutex::SpinMutex;
use zcodecs::json::{Parser, Strictness};
use zcodecs::{
    ArrayMetadata, Attributes, ChunkGrid, Error, FillValue, NodeMetadata, Registry, Result, ZarrFormat,
};

use super::own;
use crate::exchange::{Call, Outcome, lock};
use crate::request::{member, misuse, reply, run_request};

#[derive(Clone)]
pub struct Open {
    pub array: Arc<ArrayMetadata>,
    /// Why it may only decode: reading tolerates settings that writing must not replace in silence.
    pub refusal: Option<Error>,
}

static OPEN: SpinMutex<Option<Open>> = SpinMutex::new(None);

pub fn current() -> Result<Open> {
    lock(&OPEN).clone().ok_or_else(|| misuse("no array is open"))
}

fn describe(format: ZarrFormat, attributes: &Attributes, array: Option<&ArrayMetadata>) -> Value {
    let array = array.map(|array| {
        json!({
            "shape": array.grid().shape(),
            "chunkGrid": array.grid().to_json(),
            "dataType": array.data_type().to_json(),
            "itemSize": array.data_type().size(),
            "codecs": array.codecs().to_json(),
            "dimensionNames": array.dimension_names(),
        })
    });
    let format = if format == ZarrFormat::V2 { 2 } else { 3 };
    json!({ "zarrFormat": format, "attributes": attributes.as_json(), "array": array })
}

/// Keeps `array`, and describes it.
fn open(array: ArrayMetadata, refusal: Option<Error>, output: &mut Vec<u8>) -> Result<usize> {
    let description = describe(array.format(), array.attributes(), Some(&array));
    *lock(&OPEN) = Some(Open { array: Arc::new(array), refusal });
    reply(output, &description)
}

/// An array of one chunk.
fn read_chain(options: &Value, registry: &Registry, strictness: Strictness) -> Result<ArrayMetadata> {
    let (data_type, fill_value, codecs) = Parser::run(registry, options, strictness, |root| {
        let (data_type, fill) = (root.get("dataType").required().data_type()?, root.get("fillValue"));
        let fill_value = if fill.value().is_some() {
            fill.fill_value(&data_type)
        } else {
            fill.accept(FillValue::zero(&data_type))
        };
        Some((data_type, fill_value?, root.get("codecs").required().chain()?))
    })?;
    let (shape, chunk_shape): (Vec<_>, Vec<_>) = (member!(options, "shape")?, member!(options, "shape")?);
    ArrayMetadata::new(ChunkGrid::new(&shape, &chunk_shape)?, data_type, fill_value, codecs)
}

export! {
    /// The bytes are a `zarr.json`, a `.zarray` or a `.zgroup`, and then perhaps a `.zattrs`.
    fn open_node(split: usize) -> Outcome {
        run_request(split, |request, Call { input, output, .. }| {
            let (document, attributes) = input.split_at(member!(request, "documentLength")?);
            let mut node = NodeMetadata::from_json(document, &own::registry(request)?, Strictness::Tolerant)?;
            if !attributes.is_empty() {
                let attributes = Attributes::from_json(attributes, &Registry::new(), Strictness::Tolerant);
                node = node.with_v2_attributes(attributes.map_err(|error| error.within(".zattrs"))?);
            }
            match node {
                NodeMetadata::Array(array) => open(*array, None, output),
                NodeMetadata::Group(group) => reply(output, &describe(group.format(), group.attributes(), None)),
                _ => Err(misuse("describes neither an array nor a group")),
            }
        })
    }

    /// The bytes are the options of `Chain.create`.
    fn open_chain(split: usize) -> Outcome {
        run_request(split, |request, Call { input, output, .. }| {
            let (options, registry) = (serde_json::from_slice(input).map_err(misuse)?, own::registry(request)?);
            match read_chain(&options, &registry, Strictness::Strict) {
                Ok(array) => open(array, None, output),
                Err(refusal) => open(read_chain(&options, &registry, Strictness::Tolerant)?, Some(refusal), output),
            }
        })
    }
}
