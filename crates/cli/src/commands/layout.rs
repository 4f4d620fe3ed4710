//! The options that `write` and `recode` share: how the new array is chunked and encoded.

use std::any::Any;

use zcodecs::json::Strictness;
use zcodecs::sharding::ShardingCodec;
use zcodecs::{ArrayMetadata, ChunkGrid, CodecChain, DataType, FillValue, Registry};

use crate::failure::{Failure, Place, Result};
use crate::short_form;

#[derive(clap::Args)]
pub struct Layout {
    /// The chunk shape, or the shard shape if the codecs shard, such as 256,256
    #[arg(long, value_name = "SHAPE", value_parser = shape)]
    chunks: Option<Box<[usize]>>,

    /// The codecs, as JSON or in a short form such as blosc:zstd:3 (see --help)
    #[arg(long)]
    codecs: Option<String>,
}

fn shape(text: &str) -> Result<Box<[usize]>, std::num::ParseIntError> {
    text.split_terminator([',', 'x']).map(|len| len.trim().parse()).collect()
}

/// The sharding codec, if `codecs` shard the chunk as it is.
pub fn sharding(codecs: &CodecChain) -> Option<&ShardingCodec> {
    (codecs.serializer() as &dyn Any).downcast_ref().filter(|_| codecs.filters().is_empty())
}

impl Layout {
    /// A new array with the chunks of `grid` and with `codecs`, or else zstd, unless the options say otherwise.
    pub fn metadata(
        &self,
        grid: &ChunkGrid,
        data_type: &DataType,
        fill_value: FillValue,
        codecs: Option<&CodecChain>,
        registry: &Registry,
    ) -> Result<ArrayMetadata> {
        let codecs = match (&self.codecs, codecs) {
            (None, Some(codecs)) => codecs.clone(),
            (text, _) => short_form::chain(text.as_deref().unwrap_or("zstd"), data_type, registry)?,
        };
        let mut chunk_shape = self.chunks.as_deref().unwrap_or(grid.chunk_shape()).to_vec();
        if let (None, Some(inner)) = (&self.chunks, sharding(&codecs).map(ShardingCodec::chunk_shape)) {
            // A shard holds whole inner chunks.
            chunk_shape
                .iter_mut()
                .zip(inner)
                .for_each(|(len, &inner)| *len = len.checked_next_multiple_of(inner).unwrap_or(*len));
        }
        let usage = |error: zcodecs::Error| Failure::from(error).into_usage();
        let grid = ChunkGrid::new(grid.shape(), &chunk_shape).map_err(usage).within("--chunks")?;
        let metadata =
            ArrayMetadata::with_limits(grid, data_type.clone(), fill_value, codecs, registry.limits())
                .map_err(usage)?;
        // Whatever is written must pass `check`, even if it comes from a source that does not.
        ArrayMetadata::from_json(metadata.to_v3_json()?.as_bytes(), registry, Strictness::Strict)
            .within("cannot be written as Zarr v3")
    }
}
