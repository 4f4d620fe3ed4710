//! `zcodecs info`.

use std::path::{Path, PathBuf};

use zcodecs::json::Strictness;
use zcodecs::{Attributes, Edges, NodeMetadata, Registry, ZarrFormat};
use zcodecs_dataset::copy::element_count;

use crate::arguments::Context;
use crate::failure::{Failure, Result};
use crate::folders::{self, FolderArray, open_node};
use crate::terminal::{say, shape, size};

/// Longer attributes are cut off.
const MAX_ATTRIBUTE_CHARS: usize = 300;
/// So are longer lists of chunk lengths.
const MAX_RUNS: usize = 12;

/// Describe an array, or every array in a group
#[derive(clap::Args)]
pub struct Info {
    /// The folder of an array or a group
    path: PathBuf,
}

impl Info {
    pub fn run(&self, Context { registry, .. }: &mut Context) -> Result<()> {
        let mut outcome = Ok(());
        for folder in folders::walk(&self.path, registry)?.nodes {
            if let Err(failure) = describe(&folder, registry) {
                failure.report();
                outcome = Err(Failure::Silent);
            }
        }
        outcome
    }
}

fn row(label: &str, value: impl std::fmt::Display) -> Result<()> {
    say(format_args!("  {label:<11} {value}"))
}

fn describe(folder: &Path, registry: &Registry) -> Result<()> {
    let heading = |kind: &str, format: ZarrFormat| {
        say(format_args!(
            "{}: Zarr v{} {kind}",
            folder.display(),
            if format == ZarrFormat::V2 { 2 } else { 3 }
        ))
    };
    let node = open_node(folder, folder, registry, Strictness::Tolerant)?;
    match node.metadata() {
        NodeMetadata::Array(metadata) => {
            heading("array", metadata.format())?;
            describe_array(&FolderArray::new(folder, &node, registry)?)
        }
        NodeMetadata::Group(group) => {
            heading("group", group.format()).and_then(|()| describe_attributes(group.attributes()))
        }
        _ => Ok(()),
    }
}

fn describe_array(array: &FolderArray<'_>) -> Result<()> {
    let (metadata, grid, data_type) = (&array.metadata, array.metadata.grid(), array.metadata.data_type());
    row("shape", shape(grid.shape()))?;
    if let Some(names) = metadata.dimension_names() {
        row(
            "dimensions",
            names.iter().map(|name| name.as_deref().unwrap_or("-")).collect::<Vec<_>>().join(", "),
        )?;
    }
    let configuration = data_type.to_json().get("configuration").map(|json| format!(" {json}"));
    row("data type", format_args!("{data_type}{}", configuration.unwrap_or_default()))?;
    row("fill value", metadata.fill_value().to_json(data_type))?;
    let (chunks, stored) = array.stored_size(|_, _| ())?;
    let positions = match element_count(&grid.counts()) {
        u64::MAX => shape(&grid.counts()),
        count => count.to_string(),
    };
    row(
        "chunks",
        format_args!(
            "{} ({chunks} of {positions} stored)",
            shape(&Vec::from_iter(grid.edges().iter().map(lengths)))
        ),
    )?;
    for (index, codec) in metadata.codecs().codecs().enumerate() {
        let configuration = codec.canonical_config().map(|json| format!(" {json}")).unwrap_or_default();
        row(if index == 0 { "codecs" } else { "" }, format_args!("{}{configuration}", codec.name()))?;
    }
    match data_type.size().and_then(|item| element_count(grid.shape()).checked_mul(item as u64)) {
        Some(decoded) if stored > 0 && decoded < u64::MAX => {
            row(
                "size",
                format_args!(
                    "{} stored, {} decoded (ratio {:.2})",
                    size(stored),
                    size(decoded),
                    decoded as f64 / stored as f64
                ),
            )?;
        }
        _ => row("size", format_args!("{} stored", size(stored)))?,
    }
    describe_attributes(metadata.attributes())
}

/// The chunks' lengths along an axis, as `--chunks` takes them.
fn lengths(edges: &Edges) -> String {
    let run = |(len, count)| match count {
        Some(count @ 2..) => format!("{len}*{count}"),
        _ => format!("{len}"),
    };
    let mut runs: Vec<_> = edges.runs().take(MAX_RUNS + 1).map(run).collect();
    runs.iter_mut().skip(MAX_RUNS).for_each(|rest| *rest = "...".into());
    runs.join("+")
}

fn describe_attributes(attributes: &Attributes) -> Result<()> {
    let line = attributes.as_json().lines().map(str::trim).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_ATTRIBUTE_CHARS) {
        _ if line == "{}" => Ok(()),
        Some((end, _)) => row("attributes", format_args!("{}...", &line[..end])),
        None => row("attributes", line),
    }
}
