//! `zcodecs info`: a description of each array and group.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use zcodecs::json::Strictness;
use zcodecs::{Attributes, Edges, NodeMetadata, Registry, ZarrFormat};
use zcodecs_dataset::copy::element_count;

use crate::context::Context;
use crate::failure::{Failure, Result};
use crate::folders::{self, FolderArray, Listing, open_node};
use crate::terminal::{say, say_json, shape, size};

/// Longer attributes are cut off.
const MAX_ATTRIBUTE_CHARS: usize = 300;
/// So are longer lists of chunk lengths.
const MAX_RUNS: usize = 12;

/// Describe an array, or every array in a group
#[derive(clap::Args)]
pub struct Info {
    /// The folder of an array or a group
    path: PathBuf,

    /// Print the description as JSON
    #[arg(long)]
    json: bool,
}

impl Info {
    pub fn run(&self, Context { registry, .. }: &mut Context) -> Result<()> {
        let (mut outcome, mut nodes) = (Ok(()), Vec::new());
        for folder in folders::walk(&self.path, registry)?.nodes {
            let described = if self.json {
                to_json(&folder, &self.path, registry).map(|node| nodes.push(node))
            } else {
                describe(&folder, registry)
            };
            if let Err(failure) = described {
                failure.report();
                outcome = Err(Failure::Silent);
            }
        }
        if self.json {
            say_json(&json!({ "nodes": nodes }))?;
        }
        outcome
    }
}

/// The members have the names and the spellings of a `zarr.json`, in either version.
fn to_json(folder: &Path, root: &Path, registry: &Registry) -> Result<Value> {
    let node = open_node(folder, root, registry, Strictness::Tolerant)?;
    let mut report = json!({
        "path": node.path(),
        "zarr_format": if node.format() == ZarrFormat::V2 { 2 } else { 3 },
        "node_type": if node.array().is_some() { "array" } else { "group" },
        "attributes": node.attributes(),
    });
    if let Some(metadata) = node.array() {
        let (listing, data_type) =
            (FolderArray::new(folder, &node, registry)?.listing()?, metadata.data_type());
        for (key, value) in [
            ("shape", metadata.grid().shape().into()),
            ("dimension_names", json!(metadata.dimension_names())),
            ("data_type", data_type.to_json()),
            ("fill_value", metadata.fill_value().to_json(data_type)),
            ("chunk_grid", metadata.grid().to_json()),
            ("codecs", metadata.codecs().to_json()),
            ("stored_chunks", listing.count.into()),
            ("stored_bytes", listing.bytes.into()),
        ] {
            report[key] = value;
        }
    }
    Ok(report)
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
    let Listing { count: chunks, bytes: stored, .. } = array.listing()?;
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
