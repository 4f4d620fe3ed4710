//! How a new array is chunked and encoded.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use zcodecs_core::json::{Strictness, Value, json};
use zcodecs_core::{DataType, FillValue, Registry, Result};
use zcodecs_metadata::{ArrayMetadata, ChunkGrid, Edges, ZarrFormat};

use crate::chain::{self, Loss, SHARDING, plain_serializer, short_form};
use crate::copy::item_bytes;
use crate::guard::Guard;
use crate::object::Object;
use crate::{Rule, Shape, Shards, usage};

/// An array to create, and what its codecs must not do to its values.
#[derive(Debug)]
pub struct NewArray {
    pub(crate) metadata: ArrayMetadata,
    pub(crate) document: Object,
    pub(crate) guard: Option<Guard>,
}

impl NewArray {
    /// A Zarr v3 array with the chunks of `grid` and with zstd, unless `rule` asks for others.
    pub fn new(
        grid: &ChunkGrid,
        data_type: &DataType,
        fill_value: &FillValue,
        rule: &Rule,
        registry: &Registry,
    ) -> Result<Self> {
        if rule.is_auto() {
            return Err(usage(
                "--codecs auto takes its sample from a stored array: write that first, and then recode it",
            ));
        }
        let mut blank = Blank::new(grid, data_type, fill_value, registry);
        blank.cut(rule.chunks.as_ref(), rule.shards.as_ref(), &[], None)?;
        let asked =
            rule.codecs.as_ref().map(|text| short_form::chain(text, data_type, registry)).transpose()?;
        let codecs = asked.map_or_else(|| default_codecs(data_type), |chain| chain.to_json());
        blank.with_asked_codecs(&codecs, &Object::default())
    }

    /// An array whose metadata its user has written, so that its codecs may do as they are specified to.
    pub fn as_given(metadata: ArrayMetadata) -> Self {
        Self { metadata, document: Object::default(), guard: None }
    }

    /// Its metadata.
    pub fn metadata(&self) -> &ArrayMetadata {
        &self.metadata
    }

    /// Its `zarr.json` or `.zarray`, with no attributes, unless it is [as given](Self::as_given).
    pub fn document(&self) -> String {
        format!("{}\n", self.document)
    }
}

pub(crate) fn default_codecs(data_type: &DataType) -> Value {
    json!([plain_serializer(data_type), { "name": "zstd", "configuration": { "level": 3, "checksum": false } }])
}

/// Whether there are shards.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sharding {
    AsTheCodecsSay,
    None,
    /// With inner chunks of this shape.
    Of(Vec<usize>),
}

/// An array that has no codecs yet.
#[derive(Clone, Debug)]
pub(crate) struct Blank<'a> {
    pub grid: &'a ChunkGrid,
    /// Chunks or shards to take the place of the grid's.
    edges: Option<Vec<Edges>>,
    pub sharding: Sharding,
    pub data_type: &'a DataType,
    pub fill_value: FillValue,
    pub format: ZarrFormat,
    /// Members of a `.zarray` to take the place of the usual ones.
    pub v2_members: Vec<(&'static str, Value)>,
    pub registry: &'a Registry,
}

impl<'a> Blank<'a> {
    pub fn new(
        grid: &'a ChunkGrid,
        data_type: &'a DataType,
        fill_value: &FillValue,
        registry: &'a Registry,
    ) -> Self {
        let (sharding, format) = (Sharding::AsTheCodecsSay, ZarrFormat::V3);
        Self {
            grid,
            edges: None,
            sharding,
            data_type,
            fill_value: fill_value.clone(),
            format,
            v2_members: Vec::new(),
            registry,
        }
    }

    /// Takes on `chunks` and `shards`. With `inner`, the grid is of shards that stay unless `shards` says otherwise.
    pub fn cut(
        &mut self,
        chunks: Option<&Shape>,
        shards: Option<&Shards>,
        names: &[Option<String>],
        inner: Option<&[usize]>,
    ) -> Result<()> {
        let (extents, outer, item_bytes) = (self.grid.shape(), self.grid.edges(), item_bytes(self.data_type));
        let chunks_from = |old: &[Edges]| {
            let asked = chunks
                .map(|shape| shape.edges(extents, names, old, &alloc::vec![1; extents.len()], item_bytes));
            asked.transpose().map_err(|error| usage(error.within("--chunks")))
        };
        // By position, and by themselves, chunks are the cells of the grid.
        if shards.is_none() && (inner.is_none() || chunks.is_none_or(|shape| shape.rank().is_some())) {
            self.edges = chunks_from(outer)?;
            return Ok(());
        }
        let old = inner
            .map(|lens| lens.iter().map(|&len| Edges::regular(len)).collect())
            .unwrap_or(Ok(Vec::from(outer)))?;
        let small = chunks_from(&old)?.unwrap_or(old);
        if shards == Some(&Shards(None)) {
            (self.edges, self.sharding) = (Some(small), Sharding::None);
            return Ok(());
        }
        let lens: Option<Vec<_>> = small.iter().map(Edges::regular_len).collect();
        let lens = lens.ok_or_else(|| usage("--shards: the chunks in a shard must all have one shape"))?;
        let old = if inner.is_some() { outer } else { &small };
        let large = match shards {
            Some(Shards(Some(shape))) => shape.edges(extents, names, old, &lens, item_bytes),
            _ => Ok(old.into()),
        };
        self.edges = Some(whole_cells(&large.map_err(|error| usage(error.within("--shards")))?, &lens)?);
        self.sharding = Sharding::Of(lens);
        Ok(())
    }

    /// The codecs may round, and must keep what `attributes` say is missing.
    pub fn with_asked_codecs(&self, codecs: &Value, attributes: &Object) -> Result<NewArray> {
        if matches!(self.sharding, Sharding::Of(_)) && chain::without_shards(codecs) != *codecs {
            return Err(usage("--shards: the codecs have shards of their own"));
        }
        let mut array = self.with_codecs(codecs)?;
        let loss = Loss::of_chain(codecs, self.data_type, self.registry);
        array.guard = array.guard.map(|_| Guard::new(loss, self.data_type, &self.fill_value, attributes));
        Ok(array)
    }

    /// The codecs may change no value.
    pub fn with_codecs(&self, codecs: &Value) -> Result<NewArray> {
        let Self { data_type, ref fill_value, registry, .. } = *self;
        let codecs = match &self.sharding {
            Sharding::AsTheCodecsSay => codecs.clone(),
            Sharding::None => chain::without_shards(codecs),
            Sharding::Of(shape) => chain::in_shard(&chain::without_shards(codecs), shape),
        };
        let grid = self.grid_for(&codecs).map_err(|error| usage(error.within("--chunks")))?;
        let (document, version) = match self.format {
            ZarrFormat::V2 => {
                let zarray = chain::zarray(&grid, data_type, Some(fill_value), &codecs, registry)?;
                let mut document = Object::parse(zarray.to_string(), registry)?;
                self.v2_members.iter().for_each(|(key, value)| document.set(key, value));
                (document, "cannot be written as Zarr v2")
            }
            _ => (self.zarr_json(grid, &codecs)?, "cannot be written as Zarr v3"),
        };
        // Whatever is written must pass a strict check, even if it comes from a source that does not.
        let metadata =
            ArrayMetadata::from_json(document.to_string().as_bytes(), registry, Strictness::Strict)
                .map_err(|error| error.within(version))?;
        let guard = (!metadata.chain().is_lossless()).then(|| Guard::exact(data_type));
        Ok(NewArray { metadata, document, guard })
    }

    fn zarr_json(&self, grid: ChunkGrid, codecs: &Value) -> Result<Object> {
        let Self { data_type, ref fill_value, registry, .. } = *self;
        let chain = registry.chain(codecs, Strictness::Tolerant)?;
        let unchecked =
            ArrayMetadata::with_limits(grid, data_type.clone(), fill_value.clone(), chain, registry.limits());
        let mut document = Object::parse(unchecked.map_err(usage)?.to_v3_json()?, registry)?;
        // zarr-python does not know the names `r8`, `r16` and so on.
        if let DataType::RawBytes(len) = data_type {
            document
                .set("data_type", json!({ "name": "raw_bytes", "configuration": { "length_bytes": len } }));
            document.set("fill_value", fill_value.to_json(&DataType::Bytes));
        }
        Ok(document)
    }

    fn grid_for(&self, codecs: &Value) -> Result<ChunkGrid> {
        let (shape, first) = (self.grid.shape(), &codecs[0]);
        let inner =
            first["configuration"]["chunk_shape"].as_array().filter(|inner| inner.len() == shape.len());
        let edges = match (&self.edges, inner.filter(|_| first["name"] == SHARDING)) {
            (Some(edges), _) => edges.clone(),
            (None, Some(inner)) => whole_cells(
                self.grid.edges(),
                &Vec::from_iter(inner.iter().map(|len| len.as_u64().unwrap_or(1) as usize)),
            )?,
            (None, None) => self.grid.edges().into(),
        };
        ChunkGrid::rectilinear(shape, edges)
    }
}

/// Shards of `edges`, rounded up to whole inner chunks.
fn whole_cells(edges: &[Edges], inner: &[usize]) -> Result<Vec<Edges>> {
    let round_up = |(edges, &inner): (&Edges, &usize)| {
        let whole = |len: usize| len.checked_next_multiple_of(inner).unwrap_or(len);
        match edges.regular_len() {
            Some(len) => Edges::regular(whole(len)),
            None => Edges::from_runs(edges.runs().map(|(len, count)| (whole(len), count.unwrap_or(1)))),
        }
    };
    edges.iter().zip(inner).map(round_up).collect()
}
