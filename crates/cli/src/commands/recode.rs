//! `zcodecs recode`.

use std::fs;
use std::path::{Path, PathBuf};

use zcodecs::json::Strictness;
use zcodecs::{ArrayMetadata, NodeMetadata, Registry, Scratch, ZarrFormat};

use super::layout::Layout;
use crate::arguments::Context;
use crate::array_writer::{Totals, blocks_of, write_chunks};
use crate::blocks::element_count;
use crate::failure::{Failure, Place, Result};
use crate::limits::StreamLimits;
use crate::short_form;
use crate::sparse::{MAX_EMPTINESS, touched_by};
use crate::staging::Staged;
use crate::store::{StoredArray, open_node, walk_nodes};
use crate::terminal::{megabytes_per_second, say, size, warn};

/// Copy an array or a group to Zarr v3, with other codecs or chunks
///
/// Attributes and dimension names are kept. Without --codecs, a Zarr v3 array keeps its codecs and a v2
/// array gets zstd.
#[derive(clap::Args)]
#[command(after_help = "Example: zcodecs recode old.zarr new.zarr --codecs shard:64x64,zstd:3")]
#[command(after_long_help = short_form::HELP)]
pub struct Recode {
    /// The folder of the array or group to read
    source: PathBuf,

    /// The folder to create
    destination: PathBuf,

    #[command(flatten)]
    layout: Layout,

    /// Replace the destination if it exists
    #[arg(long)]
    force: bool,
}

/// A node to write: its folder below the root, its `zarr.json`, and for an array what it is made from and into.
struct Step {
    relative: PathBuf,
    json: String,
    arrays: Option<(StoredArray, ArrayMetadata)>,
}

impl Recode {
    pub fn run(&self, Context { registry, scratch, limits }: &mut Context) -> Result<()> {
        // All metadata comes first, so that a problem in the last array does not waste the work on the others.
        let steps =
            walk_nodes(&self.source, registry)?.into_iter().map(|folder| self.plan(&folder, registry));
        let steps = steps.collect::<Result<Vec<_>>>()?;
        let staged = Staged::zarr(&self.destination, &self.source, self.force)?;
        for step in &steps {
            let folder = staged.path().join(&step.relative);
            fs::create_dir_all(&folder).at(&self.destination)?;
            if let Some((source, metadata)) = &step.arrays {
                let name: PathBuf = self.destination.iter().chain(&step.relative).collect();
                recode_array(source, &folder, &name, metadata, limits, scratch)?;
            }
        }
        // Until the chunks are all there, no folder has metadata. The root's comes last.
        for step in steps.iter().rev() {
            fs::write(staged.path().join(&step.relative).join("zarr.json"), &step.json)
                .at(&self.destination)?;
        }
        staged.commit()
    }

    fn plan(&self, folder: &Path, registry: &Registry) -> Result<Step> {
        let relative = folder.strip_prefix(&self.source).unwrap_or(folder).into();
        let old = match open_node(folder, registry, Strictness::Tolerant)? {
            NodeMetadata::Array(array) => array,
            NodeMetadata::Group(group) => {
                return Ok(Step { relative, json: group.to_v3_json(), arrays: None });
            }
            _ => return Err(Failure::Data("is neither an array nor a group".into())).at(folder),
        };
        let codecs = (old.format() == ZarrFormat::V3).then(|| old.codecs());
        let new = self
            .layout
            .metadata(old.grid(), old.data_type(), old.fill_value().clone(), codecs, registry)
            .at(folder)?;
        let mut new = new.with_attributes(old.attributes().clone());
        if let Some(names) = old.dimension_names() {
            new = new.with_dimension_names(names.into())?;
            note_masking(folder, &old);
        }
        Ok(Step {
            relative,
            json: new.to_v3_json()?,
            arrays: Some((StoredArray::new(folder, old, registry.limits()), new)),
        })
    }
}

/// xarray masks the fill value in Zarr v2, and in v3 only the attribute `_FillValue`.
fn note_masking(folder: &Path, array: &ArrayMetadata) {
    let fill_value = array.fill_value().to_json(array.data_type());
    let is_sentinel = fill_value.as_f64().is_some_and(|value| value != 0.0);
    if array.format() == ZarrFormat::V2 && is_sentinel && array.attributes().get("_FillValue").is_none() {
        warn(format_args!(
            "note: {}: in Zarr v3, xarray masks the fill value {fill_value} only if an attribute _FillValue names it",
            folder.display()
        ));
    }
}

fn recode_array(
    source: &StoredArray,
    folder: &Path,
    name: &Path,
    metadata: &ArrayMetadata,
    limits: &StreamLimits,
    scratch: &mut Scratch,
) -> Result<()> {
    let (old_grid, grid) = (source.metadata.grid(), metadata.grid());
    let (old_chunks, old_bytes) = source.stored_size()?;
    let mut blocks = blocks_of(metadata, Some(old_grid.chunk_shape()), scratch);
    if scratch.options().store_empty_chunks {
        let spec = metadata.chain().spec();
        let chunk_bytes = spec.byte_len().unwrap_or(spec.element_count()) as u64;
        limits.check_output(element_count(&grid.counts()).saturating_mul(chunk_bytes)).at(&source.folder)?;
    } else if old_chunks * MAX_EMPTINESS < element_count(&old_grid.counts()) {
        let parts = source.stored_chunks().map(|chunk| Ok(touched_by(&chunk?.coordinates, old_grid, grid)));
        blocks.restrict_to(parts.collect::<Result<_>>()?, grid);
    }
    let totals = write_chunks(folder, name, metadata, &blocks, scratch, |block, values, scratch| {
        source.read(block, values, scratch)
    })?;
    // The array is what was asked for, so it is finished even if nobody reads the figures.
    let _ = print_figures(source, old_bytes, &totals);
    Ok(())
}

fn print_figures(source: &StoredArray, old_bytes: u64, totals: &Totals) -> Result<()> {
    let stored = |bytes: u64| {
        format!("{} (ratio {:.2})", size(bytes), totals.decoded_bytes as f64 / bytes.max(1) as f64)
    };
    let speed = |time| megabytes_per_second(totals.decoded_bytes, time);
    say(format_args!("{}: {} decoded", source.folder.display(), size(totals.decoded_bytes)))?;
    say(format_args!("  before  {}, read at {:.0} MB/s", stored(old_bytes), speed(totals.reading)))?;
    say(format_args!(
        "  after   {}, written at {:.0} MB/s",
        stored(totals.stored_bytes),
        speed(totals.writing)
    ))
}
