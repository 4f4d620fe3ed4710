//! `zcodecs diff`: the differences between two datasets.

use std::io;
use std::path::PathBuf;

use serde_json::json;
use zcodecs::{Registry, Scratch};
use zcodecs_dataset::{Bounds, Difference};

use super::rules::{BoundOptions, Rules};
use crate::context::Context;
use crate::failure::{Failure, Result, blame};
use crate::folders::Dataset;
use crate::host::Workplace;
use crate::terminal::{say, say_json};

/// Compare the values, masks and attributes of two arrays or groups, whatever their formats and layouts
///
/// The exit status is 0 if they are the same, and 1 if they differ or cannot be read.
#[derive(clap::Args)]
#[command(after_help = "Example: zcodecs diff old.zarr new.zarr --for sst --max-error 0.05")]
pub struct Diff {
    /// The folder of an array or a group
    a: PathBuf,

    /// The folder of another
    b: PathBuf,

    #[command(flatten)]
    rules: Rules<BoundOptions>,

    /// Print the differences as JSON
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub fn run(&self, Context { registry, scratch, .. }: &mut Context) -> Result<()> {
        let (a, b) = (Dataset::open(&self.a, registry)?, Dataset::open(&self.b, registry)?);
        let differences =
            between(&a, &b, Bounds::Rules(&self.rules.0), std::env::temp_dir(), registry, scratch)?;
        if self.json {
            say_json(&json!({ "differences": Vec::from_iter(differences.iter().map(Difference::to_json)) }))?;
        } else if differences.is_empty() {
            say("No differences.")?;
        } else {
            differences.iter().try_for_each(say)?;
        }
        if differences.is_empty() { Ok(()) } else { Err(Failure::Silent) }
    }
}

pub fn between(
    a: &Dataset,
    b: &Dataset,
    bounds: Bounds<'_>,
    spare_folder: PathBuf,
    registry: &Registry,
    scratch: &mut Scratch,
) -> Result<Vec<Difference>> {
    let open = |dataset, index, scratch: &mut Scratch| {
        let array = Dataset::array(dataset, index, registry)
            .and_then(|array| array.listed(&array.listing()?, scratch));
        array.map(|array| array.values).map_err(Failure::into_io)
    };
    let (open_a, open_b) =
        (&mut |index, scratch: &mut _| open(a, index, scratch), &mut |index, scratch: &mut _| {
            open(b, index, scratch)
        });
    let outcome = zcodecs_dataset::diff(
        (&a.nodes, open_a),
        (&b.nodes, open_b),
        bounds,
        &mut Workplace::new(spare_folder),
        registry,
        scratch,
    );
    outcome.map_err(|error: io::Error| error.downcast().map_or_else(Failure::from, blame))
}
