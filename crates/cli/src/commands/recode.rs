//! `zcodecs recode`: a copy of a dataset with other chunks or codecs.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use zcodecs::{Registry, Scratch, ZarrFormat};
use zcodecs_dataset::chain::{names, short_form};
use zcodecs_dataset::copy::element_count;
use zcodecs_dataset::{Bounds, Destination, Layout, Node, Preference, Readers, Recoding, Role, Step, Totals};

use super::diff;
use super::rules::{AllOptions, Rules};
use crate::ancestors::Member;
use crate::context::Context;
use crate::escape::printable;
use crate::failure::{Failure, Place, Result, blame};
use crate::folders::{Dataset, Listing, digest, open_file};
use crate::host::{NewFolder, Workplace};
use crate::journal::Journal;
use crate::terminal::{megabytes_per_second, say, say_json, size, warn};

/// Copy an array or a group, with other chunks or codecs
///
/// The copy is the same dataset: values, masks, attributes, dimension names, consolidated metadata and side files
/// are kept. `--codecs auto` chooses lossless codecs for each array from a sample. Only --max-error or a lossy codec
/// changes values, and in a group they spare coordinates and times.
#[derive(clap::Args)]
#[command(
    after_help = "Example: zcodecs recode old.zarr new.zarr --chunks time=all,4MiB --codecs auto --for sst --max-error 0.01"
)]
#[command(after_long_help = short_form::HELP)]
pub struct Recode {
    /// The folder of the array or group to read
    source: PathBuf,

    /// The folder to create
    destination: PathBuf,

    #[command(flatten)]
    rules: Rules<AllOptions>,

    /// Who must open what auto chooses: all (zarr-python, TensorStore and zarrs), zarr-python or zarr-python-3.4
    #[arg(long, default_value = "all")]
    readers: Readers,

    /// What auto aims at: speed, size, or a balance that decodes at least half as fast as zstd
    #[arg(long, default_value = "balance", value_name = "AIM")]
    prefer: Preference,

    /// The copy's version of Zarr
    #[arg(long, default_value = "3", value_name = "2|3", value_parser = clap::value_parser!(u8).range(2..=3))]
    zarr_format: u8,

    /// Print the plan, with sizes estimated from a sample, and write nothing
    #[arg(long, conflicts_with_all = ["verify", "resume"])]
    dry_run: bool,

    /// Read the copy back and compare it with the source, before it is put in place
    #[arg(long)]
    verify: bool,

    /// Keep the unfinished copy if the run is stopped or fails, and go on with one that is there
    #[arg(long)]
    resume: bool,

    /// Replace the destination if it exists
    #[arg(long)]
    force: bool,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Recode {
    pub fn run(&self, context: &mut Context) -> Result<()> {
        let Context { registry, scratch, limits, reading } = context;
        let format = if self.zarr_format == 2 { ZarrFormat::V2 } else { ZarrFormat::V3 };
        let layout = Layout {
            rules: self.rules.0.clone(),
            format,
            readers: self.readers,
            prefer: self.prefer,
            holds_any_values: false,
        };
        let source = Dataset::open(&self.source, registry)?;
        let mut recoding = Recoding::new(&source.nodes, &layout, registry).map_err(blame).at(&self.source)?;
        let member = (!self.dry_run)
            .then(|| Member::new(&self.destination, &self.source, format, self.force, registry))
            .transpose()?;

        let mut listings = Vec::new();
        for (index, step) in recoding.steps().iter().enumerate() {
            let Some(metadata) = step.source().array() else { continue };
            if scratch.options().store_empty_chunks || step.fills_gaps() {
                let item_size = metadata.data_type().size().unwrap_or(1) as u64;
                limits
                    .check_output(element_count(metadata.grid().shape()).saturating_mul(item_size))
                    .at(&source.folders[index])?;
            }
            listings.push((index, source.array(index, registry)?.listing()?));
        }
        let Some(mut member) = member else {
            return self.estimate(&source, &listings, &mut recoding, registry, scratch);
        };

        let outside = source.outside_arrays()?;
        let stamp = listings
            .iter()
            .fold(outside.stamp, |stamp, (index, listing)| digest((stamp, index, listing.stamp)));
        let options = (
            env!("CARGO_PKG_VERSION"),
            format!("{layout:?}"),
            scratch.options().store_empty_chunks,
            &*reading,
        );
        let journal =
            Journal::open(&mut member.staged, stamp, digest(options), self.resume).at(&self.destination)?;
        member.staged.keep_if_unfinished(self.resume);
        let twin = |folder: &Path| {
            let below = folder.strip_prefix(&self.source).unwrap_or(folder);
            NewFolder {
                path: member.staged.path().join(below),
                name: self.destination.iter().chain(below).collect(),
            }
        };

        let mut reports = Vec::new();
        for (index, listing) in &listings {
            let (array, step) =
                (source.array(*index, registry)?.listed(listing, scratch)?, &mut recoding.steps()[*index]);
            let (destination, mut host) =
                (journal.array(*index, twin(array.folder)), Workplace::new(member.staged.spare_folder()));
            let totals = step
                .copy(&array.values, &destination, &mut host, scratch)
                .map_err(|error| array.locate(error))?;
            drop(host);
            let [decoded, stored] = destination.reused();
            let sizes = json!({
                "decoded_bytes": totals.decoded_bytes + decoded,
                "new_bytes": totals.stored_bytes + stored,
                "resumed_bytes": decoded,
            });
            reports.push(self.report(
                step,
                listing,
                sizes,
                Some(&totals),
                array.folder,
                &twin(array.folder).name,
            ));
        }
        let others =
            listings.iter().map(|(_, listing)| listing).chain([&outside]).flat_map(|listing| &listing.others);
        self.copy_others(&Vec::from_iter(others), &twin(&self.source))?;

        // Until the chunks are all there, no folder has metadata. The root's comes last.
        let documents = recoding.documents()?;
        let folders: BTreeMap<_, _> = source.nodes.iter().map(Node::path).zip(&source.folders).collect();
        for (key, text) in &documents {
            let (path, name) = key.rsplit_once('/').unwrap_or(("", key));
            twin(folders[path]).put(name, text.as_bytes())?;
        }
        member.staged.keep_if_unfinished(false);
        if self.verify {
            let (copy, bounds) =
                (Dataset::open(&member.staged.path(), registry)?, Bounds::Copy(recoding.steps()));
            let differences =
                diff::between(&source, &copy, bounds, member.staged.spare_folder(), registry, scratch)?;
            if !differences.is_empty() {
                let lines = differences.iter().map(|difference| printable(&difference.to_string()) + "\n");
                return Err(Failure::Data(lines.collect()))
                    .within("the copy differs from the source, and is dropped");
            }
        }
        member.commit(&documents, registry)?;
        // The copy is what was asked for, so it stands even if nobody reads the figures.
        let _ = self.conclude(reports);
        Ok(())
    }

    fn estimate(
        &self,
        source: &Dataset,
        listings: &[(usize, Listing)],
        recoding: &mut Recoding<'_>,
        registry: &Registry,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut reports = Vec::new();
        for (index, listing) in listings {
            let (array, step) =
                (source.array(*index, registry)?.listed(listing, scratch)?, &mut recoding.steps()[*index]);
            let bytes = step
                .estimate(&array.values, &mut Workplace::new(std::env::temp_dir()), scratch)
                .map_err(|error| array.locate(error))?;
            reports.push(self.report(
                step,
                listing,
                json!({ "new_bytes": bytes }),
                None,
                array.folder,
                array.folder,
            ));
        }
        self.conclude(reports)
    }

    /// Prints what has become of one array, unless JSON is wanted, and returns it.
    fn report(
        &self,
        step: &Step<'_>,
        listing: &Listing,
        mut sizes: Value,
        totals: Option<&Totals>,
        from: &Path,
        to: &Path,
    ) -> Value {
        step.notes().iter().for_each(|note| warn(format_args!("note: {} {note}", to.display())));
        let mut report = step.to_json();
        report["old_bytes"] = listing.bytes.into();
        for (key, bytes) in sizes.as_object_mut().into_iter().flatten() {
            report[key] = bytes.take();
        }
        if !self.json {
            let _ = print_array(&report, totals, from);
        }
        report
    }

    fn conclude(&self, reports: Vec<Value>) -> Result<()> {
        let [old, new] = ["old_bytes", "new_bytes"]
            .map(|key| reports.iter().filter_map(|report| report[key].as_u64()).fold(0, u64::saturating_add));
        if self.json {
            return say_json(
                &json!({ "arrays": reports, "old_bytes": old, "new_bytes": new, "estimated": self.dry_run, "verified": self.verify }),
            );
        }
        if reports.len() > 1 {
            say(format_args!(
                "In all: {} before, {}{} after",
                size(old),
                if self.dry_run { "about " } else { "" },
                size(new)
            ))?;
        }
        if self.verify { say("Verified against the source.") } else { Ok(()) }
    }

    /// Copies the side files, and says what is left behind.
    fn copy_others(&self, files: &[&(Role, PathBuf)], root: &NewFolder) -> Result<()> {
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

fn print_array(report: &Value, totals: Option<&Totals>, folder: &Path) -> Result<()> {
    let [decoded, old, new, resumed] = ["decoded_bytes", "old_bytes", "new_bytes", "resumed_bytes"]
        .map(|key| report[key].as_u64().unwrap_or(0));
    if let Some(totals) = totals {
        let stored =
            |bytes: u64| format!("{} (ratio {:.2})", size(bytes), decoded as f64 / bytes.max(1) as f64);
        let speed = |time| megabytes_per_second(totals.decoded_bytes, time);
        let earlier = if resumed > 0 {
            format!(", of which {} before the interruption", size(resumed))
        } else {
            String::new()
        };
        say(format_args!("{}: {} decoded{earlier}", folder.display(), size(decoded)))?;
        say(format_args!("  before  {}, read at {:.0} MB/s", stored(old), speed(totals.reading)))?;
        say(format_args!("  after   {}, written at {:.0} MB/s", stored(new), speed(totals.writing)))?;
    } else {
        say(format_args!("{}: {} before, about {} after", folder.display(), size(old), size(new)))?;
        let shards = if report["shards"].is_null() {
            String::new()
        } else {
            format!(" in shards of {}", report["shards"])
        };
        say(format_args!("  chunks  {}{shards}", report["chunks"]))?;
    }
    if totals.is_none() || report["readers"].is_array() {
        say(format_args!("  codecs  {}", names(&report["codecs"])))?;
    }
    if let Some(readers) = report["readers"].as_array() {
        say(format_args!(
            "  opens   in {}",
            Vec::from_iter(readers.iter().filter_map(Value::as_str)).join(", ")
        ))?;
    }
    report["max_error"].as_f64().map_or(Ok(()), |error| say(format_args!("  error   at most {error}")))
}
