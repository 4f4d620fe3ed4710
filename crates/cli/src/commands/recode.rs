//! `zcodecs recode`.

use std::io;
use std::path::{Path, PathBuf};

use zcodecs::json::Strictness;
use zcodecs::{Scratch, ZarrFormat};
use zcodecs_dataset::copy::element_count;
use zcodecs_dataset::{Destination, Recoding, Role, Step, Totals};

use super::layout::{LayoutOptions, blame};
use crate::ancestors::Member;
use crate::arguments::Context;
use crate::failure::{Failure, Place, Result};
use crate::folders::{self, FolderArray, open_file, open_node};
use crate::host::{NewFolder, Workplace};
use crate::short_form;
use crate::terminal::{megabytes_per_second, say, size, warn};

/// Copy an array or a group to Zarr v3, with other codecs or chunks
///
/// The copy is the same dataset: values, masks, attributes, dimension names, consolidated metadata and side files
/// are kept. Only a lossy codec in --codecs changes values, and in a group it spares coordinates and times.
#[derive(clap::Args)]
#[command(after_help = "Example: zcodecs recode old.zarr new.zarr --codecs shard:64x64,zstd:3")]
#[command(after_long_help = short_form::HELP)]
pub struct Recode {
    /// The folder of the array or group to read
    source: PathBuf,

    /// The folder to create
    destination: PathBuf,

    #[command(flatten)]
    layout: LayoutOptions,

    /// Replace the destination if it exists
    #[arg(long)]
    force: bool,
}

impl Recode {
    pub fn run(&self, Context { registry, scratch, limits }: &mut Context) -> Result<()> {
        let tree = folders::walk(&self.source, registry)?;
        let nodes =
            tree.nodes.iter().map(|folder| open_node(folder, &self.source, registry, Strictness::Tolerant));
        let nodes = nodes.collect::<Result<Vec<_>>>()?;
        let mut recoding =
            Recoding::new(&nodes, &self.layout.layout(registry), registry).map_err(blame).at(&self.source)?;
        let member = Member::new(&self.destination, &self.source, ZarrFormat::V3, self.force, registry)?;
        let twin = |folder: &Path| {
            let below = folder.strip_prefix(&self.source).unwrap_or(folder);
            NewFolder {
                path: member.staged.path().join(below),
                name: self.destination.iter().chain(below).collect(),
            }
        };

        let mut others = Vec::new();
        for (folder, step) in tree.nodes.iter().zip(recoding.steps()) {
            let Some(metadata) = step.source().array() else { continue };
            let array = FolderArray::new(folder, step.source(), registry)?;
            if scratch.options().store_empty_chunks {
                let item_size = metadata.data_type().size().unwrap_or(1) as u64;
                limits
                    .check_output(element_count(metadata.grid().shape()).saturating_mul(item_size))
                    .at(folder)?;
            }
            let stored = array.stored_size(|role, file| others.push((role, file)))?;
            copy_array(&array, stored, step, &twin(folder), member.staged.spare_folder(), scratch)?;
        }
        others.extend(tree.files.into_iter().map(|file| {
            let group = file
                .parent()
                .and_then(|parent| tree.nodes.binary_search_by(|node| node.as_path().cmp(parent)).ok());
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            (group.map_or(Role::Side, |group| Role::in_group(&name, nodes[group].format())), file)
        }));
        self.copy_others(&others, &twin(&self.source))?;

        // Until the chunks are all there, no folder has metadata. The root's comes last.
        let documents = recoding.documents(registry)?;
        for (folder, (_, text)) in tree.nodes.iter().rev().zip(&documents) {
            twin(folder).put("zarr.json", text.as_bytes())?;
        }
        member.commit(&documents, registry)
    }

    /// Copies the side files, and says what is left behind.
    fn copy_others(&self, files: &[(Role, PathBuf)], root: &NewFolder) -> Result<()> {
        let with_role =
            |wanted: Role| files.iter().filter(move |(role, _)| *role == wanted).map(|(_, file)| file);
        for file in with_role(Role::Side) {
            let (mut input, key) = (open_file(file)?, file.strip_prefix(&self.source).unwrap_or(file));
            root.create(key).and_then(|mut copy| io::copy(&mut input, &mut copy)).at(key).at(&root.name)?;
        }
        for (role, what) in [
            (Role::OldChunk, "chunks beyond their array's shape"),
            (Role::OldMetadata, "Zarr v2 documents that a zarr.json supersedes"),
        ] {
            if let Some(first) = with_role(role.clone()).next() {
                warn(format_args!(
                    "note: {what} are not copied: {}, such as {}",
                    with_role(role).count(),
                    first.display()
                ));
            }
        }
        Ok(())
    }
}

fn copy_array(
    array: &FolderArray<'_>,
    (count, old_bytes): (u64, u64),
    step: &mut Step<'_>,
    destination: &NewFolder,
    spare_folder: PathBuf,
    scratch: &mut Scratch,
) -> Result<()> {
    let chunks = array.chunks().map(|chunk| chunk.map_err(Failure::into_io));
    let totals = array.values.sparse_regions(count, chunks, scratch).and_then(|sparse| {
        step.copy(&array.values, sparse, destination, &mut Workplace::new(spare_folder), scratch)
    });
    let totals = totals.map_err(|error| array.locate(error))?;
    step.notes().iter().for_each(|note| warn(format_args!("note: {} {note}", destination.name.display())));
    // The array is what was asked for, so it is finished even if nobody reads the figures.
    let _ = print_figures(array, old_bytes, &totals);
    Ok(())
}

fn print_figures(source: &FolderArray<'_>, old_bytes: u64, totals: &Totals) -> Result<()> {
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
