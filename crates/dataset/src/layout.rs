//! How a new array is chunked and encoded.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::json::{Strictness, Value, json};
use zcodecs_core::{CodecChain, DataType, Error, ErrorKind, FillValue, Registry, Result};
use zcodecs_metadata::{ArrayMetadata, ChunkGrid, Edges};

use crate::chain::{Loss, plain_serializer};
use crate::guard::Guard;
use crate::object::Object;

/// Gives the codecs for an array of a data type.
type ChainFor<'a> = Box<dyn Fn(&DataType) -> Result<CodecChain> + 'a>;

/// The chunks and codecs that a user has asked for. By default there are no wishes.
#[derive(Default)]
pub struct Layout<'a> {
    pub(crate) chunks: Option<Vec<Edges>>,
    pub(crate) codecs: Option<ChainFor<'a>>,
}

impl<'a> Layout<'a> {
    /// Asks for these chunks along each axis. They are shards if the codecs shard.
    #[must_use]
    pub fn with_chunks(self, chunks: Option<Vec<Edges>>) -> Self {
        Self { chunks, ..self }
    }

    /// Asks for the codecs that `chain_for` gives for each array's data type.
    #[must_use]
    pub fn with_codecs(self, chain_for: impl Fn(&DataType) -> Result<CodecChain> + 'a) -> Self {
        Self { codecs: Some(Box::new(chain_for)), ..self }
    }

    /// An array with the chunks of `grid` and with zstd, unless others were asked for.
    pub fn new_array(
        &self,
        grid: &ChunkGrid,
        data_type: &DataType,
        fill_value: &FillValue,
        registry: &Registry,
    ) -> Result<NewArray> {
        let blank = Blank { grid, chunks: self.chunks.as_deref(), data_type, fill_value, registry };
        let codecs = match &self.codecs {
            Some(chain_for) => chain_for(data_type).map_err(as_usage)?.to_json(),
            None => default_codecs(data_type),
        };
        blank.with_asked_codecs(&codecs, &Object::default())
    }
}

impl fmt::Debug for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layout").field("chunks", &self.chunks).finish_non_exhaustive()
    }
}

pub(crate) fn default_codecs(data_type: &DataType) -> Value {
    json!([plain_serializer(data_type), { "name": "zstd", "configuration": { "level": 3, "checksum": false } }])
}

/// Marks an error as one in what the user asked for.
pub(crate) fn as_usage(error: Error) -> Error {
    Error::new(ErrorKind::Usage, error.to_string())
}

/// An array to create, and what its codecs must not do to its values.
#[derive(Debug)]
pub struct NewArray {
    pub(crate) metadata: ArrayMetadata,
    pub(crate) document: Object,
    pub(crate) guard: Option<Guard>,
}

impl NewArray {
    /// An array whose metadata its user has written, so that its codecs may do as they are specified to.
    pub fn as_given(metadata: ArrayMetadata) -> Self {
        Self { metadata, document: Object::default(), guard: None }
    }

    /// Its metadata.
    pub fn metadata(&self) -> &ArrayMetadata {
        &self.metadata
    }

    /// The `zarr.json` of one that a [`Layout`] has made.
    pub fn document(&self) -> String {
        format!("{}\n", self.document)
    }
}

/// An array that has no codecs yet.
pub(crate) struct Blank<'a> {
    pub grid: &'a ChunkGrid,
    /// Chunks to take the place of the grid's.
    pub chunks: Option<&'a [Edges]>,
    pub data_type: &'a DataType,
    pub fill_value: &'a FillValue,
    pub registry: &'a Registry,
}

impl Blank<'_> {
    /// The codecs may round, and must keep what `attributes` say is missing.
    pub fn with_asked_codecs(&self, codecs: &Value, attributes: &Object) -> Result<NewArray> {
        let mut array = self.with_codecs(codecs)?;
        let loss = Loss::of_chain(codecs, self.data_type, self.registry);
        array.guard = array.guard.map(|_| Guard::new(loss, self.data_type, self.fill_value, attributes));
        Ok(array)
    }

    /// The codecs may change no value.
    pub fn with_codecs(&self, codecs: &Value) -> Result<NewArray> {
        let Self { data_type, fill_value, registry, .. } = *self;
        let grid = self.grid_for(codecs).map_err(|error| as_usage(error.within("--chunks")))?;
        let chain = registry.chain(codecs, Strictness::Tolerant)?;
        let unchecked =
            ArrayMetadata::with_limits(grid, data_type.clone(), fill_value.clone(), chain, registry.limits());
        let unchecked = unchecked.map_err(as_usage)?;
        let mut document = Object::parse(unchecked.to_v3_json()?, registry)?;
        // zarr-python does not know the names `r8`, `r16` and so on.
        if let DataType::RawBytes(len) = data_type {
            document
                .set("data_type", json!({ "name": "raw_bytes", "configuration": { "length_bytes": len } }));
            document.set("fill_value", fill_value.to_json(&DataType::Bytes));
        }
        // Whatever is written must pass a strict check, even if it comes from a source that does not.
        let metadata =
            ArrayMetadata::from_json(document.to_string().as_bytes(), registry, Strictness::Strict)
                .map_err(|error| error.within("cannot be written as Zarr v3"))?;
        let guard = (!metadata.chain().is_lossless()).then(|| Guard::exact(data_type));
        Ok(NewArray { metadata, document, guard })
    }

    fn grid_for(&self, codecs: &Value) -> Result<ChunkGrid> {
        let (shape, first) = (self.grid.shape(), &codecs[0]);
        let inner =
            first["configuration"]["chunk_shape"].as_array().filter(|inner| inner.len() == shape.len());
        let (None, Some(inner)) = (self.chunks, inner.filter(|_| first["name"] == "sharding_indexed")) else {
            return ChunkGrid::rectilinear(shape, self.chunks.unwrap_or(self.grid.edges()).into());
        };
        // A shard holds whole inner chunks.
        let round_up = |(edges, inner): (&Edges, &Value)| {
            let whole = |len: usize| {
                len.checked_next_multiple_of(inner.as_u64().unwrap_or(1) as usize).unwrap_or(len)
            };
            match edges.regular_len() {
                Some(len) => Edges::regular(whole(len)),
                None => Edges::from_runs(edges.runs().map(|(len, count)| (whole(len), count.unwrap_or(1)))),
            }
        };
        ChunkGrid::rectilinear(
            shape,
            self.grid.edges().iter().zip(inner).map(round_up).collect::<Result<_>>()?,
        )
    }
}
