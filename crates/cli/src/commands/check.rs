//! `zcodecs check`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use zcodecs::json::Strictness;
use zcodecs::{ArrayViewMut, NodeMetadata, Scratch};

use crate::arguments::Context;
use crate::failure::{Failure, Result};
use crate::store::{StoredArray, open_node, open_values, walk_nodes};
use crate::terminal::{progress, say};

/// Hold the metadata of an array or a group to the specifications, and list every problem
///
/// This is stricter than reading, which accepts some deviations that real writers have produced.
#[derive(clap::Args)]
pub struct Check {
    /// The folder of an array or a group
    path: PathBuf,

    /// Also decode every chunk, and list the bad ones
    #[arg(long)]
    data: bool,
}

impl Check {
    pub fn run(&self, Context { registry, scratch, .. }: &mut Context) -> Result<()> {
        let problems = AtomicUsize::new(0);
        let report = |failure: Failure| {
            problems.fetch_add(failure.to_string().lines().count(), Relaxed);
            failure.report();
        };
        let mut chunks = 0;
        scratch.options_mut().refuse_deviations = true;
        for folder in walk_nodes(&self.path, registry)? {
            if let Err(failure) = open_node(&folder, registry, Strictness::Strict) {
                report(failure);
            }
            if self.data
                && let Ok(NodeMetadata::Array(metadata)) =
                    open_values(&folder, registry, Strictness::Tolerant)
            {
                match decode_chunks(&StoredArray::new(&folder, metadata, registry.limits()), scratch, &report)
                {
                    Ok(count) => chunks += count,
                    Err(failure) => report(failure),
                }
            }
        }
        match problems.into_inner() {
            0 if self.data => say(format_args!("No problems in the metadata, or in {chunks} stored chunks.")),
            0 => say("No problems in the metadata."),
            1 => Err(Failure::Data("found 1 problem".into())),
            count => Err(Failure::Data(format!("found {count} problems"))),
        }
    }
}

/// Returns how many chunks there are.
fn decode_chunks(
    array: &StoredArray,
    scratch: &mut Scratch,
    report: &(impl Fn(Failure) + Sync),
) -> Result<usize> {
    /// Chunks are listed this many at a time, so that memory does not grow with their number.
    const BATCH: usize = 4096;
    let chain = array.metadata.chain();
    let (shape, item_size) = (chain.spec().shape(), chain.spec().data_type().size());
    let region: Vec<_> = shape.iter().map(|&len| 0..len).collect();
    let count = array.stored_chunks().flatten().count();
    let bar = progress(count as u64);
    let mut chunks = array.stored_chunks().filter_map(|chunk| chunk.map_err(report).ok());
    while let batch = chunks.by_ref().take(BATCH).collect::<Vec<_>>()
        && !batch.is_empty()
    {
        scratch.for_each(chain.chunk_concurrency(scratch), batch.iter(), |chunk, scratch| {
            ArrayViewMut::with_temporary(shape, item_size, scratch, |values, scratch| -> Result<()> {
                if let Err(failure) = array.read_chunk(&chunk.coordinates, &region, values, scratch) {
                    bar.suspend(|| report(failure));
                }
                bar.inc(1);
                Ok(())
            })
        })?;
    }
    Ok(count)
}
