//! `zcodecs check`: holding metadata to the specifications, and decoding every chunk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use serde_json::json;
use zcodecs::json::Strictness;
use zcodecs::{Registry, Scratch};
use zcodecs_dataset::{Consolidated, Node, join, relative};

use crate::ancestors::ancestors_of;
use crate::context::Context;
use crate::failure::{Failure, Place, Result};
use crate::folders::{self, FolderArray, key_of, open_node, open_values};
use crate::terminal::{progress, say, say_json};

/// Hold the metadata of an array or a group to the specifications, and list every problem
///
/// This is stricter than reading, which accepts some deviations that real writers have produced. It also finds
/// consolidated metadata that is stale, here or in a group above.
#[derive(clap::Args)]
pub struct Check {
    /// The folder of an array or a group
    path: PathBuf,

    /// Also decode every chunk, and list the bad ones
    #[arg(long)]
    data: bool,

    /// Print the problems as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(&self, Context { registry, scratch, .. }: &mut Context) -> Result<()> {
        let (problems, list) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let report = |failure: Failure| {
            problems.fetch_add(failure.to_string().lines().count(), Relaxed);
            if self.json {
                list.lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .extend(failure.to_string().lines().map(String::from));
            } else {
                failure.report();
            }
        };
        let (mut chunks, mut nodes) = (0, Vec::new());
        scratch.options_mut().refuse_deviations = true;
        for folder in folders::walk(&self.path, registry)?.nodes {
            let open = |strictness| open_node(&folder, &self.path, registry, strictness);
            // A node that only deviates is reported, and then checked further as a reader would take it.
            let node = open(Strictness::Strict).map_err(report).or_else(|()| open(Strictness::Tolerant)).ok();
            if self.data
                && let Ok(node) = open_values(&folder, registry)
                && let Ok(array) = FolderArray::new(&folder, &node, registry)
            {
                chunks += decode_chunks(&array, scratch, &report);
            }
            nodes.push((key_of(&folder, &self.path), node));
        }
        check_copies(&self.path, &nodes, registry, &|outcome| outcome.unwrap_or_else(report))?;
        if self.json {
            let list = list.into_inner().unwrap_or_else(PoisonError::into_inner);
            say_json(&json!({ "problems": list, "decoded_chunks": chunks }))?;
            return if list.is_empty() { Ok(()) } else { Err(Failure::Silent) };
        }
        match problems.into_inner() {
            0 if self.data => say(format_args!("No problems in the metadata, or in {chunks} stored chunks.")),
            0 => say("No problems in the metadata."),
            1 => Err(Failure::Data("found 1 problem".into())),
            count => Err(Failure::Data(format!("found {count} problems"))),
        }
    }
}

/// Holds the consolidated metadata of each group in and above `root` to the `nodes` there.
fn check_copies(
    root: &Path,
    nodes: &[(String, Option<Node>)],
    registry: &Registry,
    note: &dyn Fn(Result<()>),
) -> Result<()> {
    let seen_from = |group: &str, prefix: &str| -> BTreeMap<_, _> {
        nodes
            .iter()
            .filter_map(|(path, node)| Some((join(prefix, relative(path, group)?), node.as_ref())))
            .collect()
    };
    for (path, group) in nodes.iter().filter_map(|(path, node)| Some((path, node.as_ref()?))) {
        let check = |copy: Consolidated| copy.check("", &seen_from(path, ""), registry);
        let folder: PathBuf = root.iter().chain(Path::new(path)).collect();
        note(Consolidated::of(group, registry).and_then(|copy| copy.map_or(Ok(()), check)).at(&folder));
    }
    for ancestor in ancestors_of(root, registry)? {
        // Whatever else is wrong up there is not this folder's problem.
        if let Ok((_, Some(copy))) = ancestor.open(registry) {
            note(copy.check(&ancestor.path, &seen_from("", &ancestor.path), registry).at(&ancestor.folder));
        }
    }
    Ok(())
}

/// Returns how many chunks there are.
fn decode_chunks(
    array: &FolderArray<'_>,
    scratch: &mut Scratch,
    report: &(impl Fn(Failure) + Sync),
) -> usize {
    /// Chunks are listed this many at a time, so that memory does not grow with their number.
    const BATCH: usize = 4096;
    let count = array.chunks().flatten().count();
    let (bar, concurrency) = (progress(count as u64), array.metadata.chain().chunk_concurrency(scratch));
    let mut chunks = array.chunks().filter_map(|chunk| chunk.map_err(report).ok());
    while let batch = chunks.by_ref().take(BATCH).collect::<Vec<_>>()
        && !batch.is_empty()
    {
        let Ok(()) = scratch.for_each(concurrency, batch.iter(), |coordinates, scratch| {
            if let Err(error) = array.values.check_chunk(coordinates, scratch) {
                bar.suspend(|| report(array.locate(error)));
            }
            bar.inc(1);
            Ok::<_, std::convert::Infallible>(())
        });
    }
    count
}
