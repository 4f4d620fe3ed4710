//! The options that `write` and `recode` share: how the new array is chunked and encoded.

use zcodecs::{Edges, Error, ErrorKind, Registry};
use zcodecs_dataset::Layout;

use crate::failure::Failure;
use crate::short_form;

#[derive(clap::Args)]
pub struct LayoutOptions {
    /// The chunk shape, or the shard shape if the codecs shard, such as 256,256
    ///
    /// Lengths that vary along an axis are joined with +, and LENGTH*COUNT repeats one: 31+28+31,90*4.
    #[arg(long, value_name = "SHAPE", value_parser = chunks)]
    chunks: Option<Box<[Edges]>>,

    /// The codecs, as JSON or in a short form such as blosc:zstd:3 (see --help)
    #[arg(long)]
    codecs: Option<String>,
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

fn chunks(text: &str) -> Result<Box<[Edges]>, Cause> {
    let run = |text: &str| {
        let (len, count) = text.split_once('*').unwrap_or((text, "1"));
        Ok::<_, Cause>((len.trim().parse()?, count.trim().parse()?))
    };
    let axis = |text: &str| {
        let runs: Vec<_> = text.split('+').map(run).collect::<Result<_, _>>()?;
        Ok(if text.contains(['+', '*']) { Edges::from_runs(runs)? } else { Edges::regular(runs[0].0)? })
    };
    text.split_terminator([',', 'x']).map(axis).collect()
}

impl LayoutOptions {
    pub fn layout<'a>(&'a self, registry: &'a Registry) -> Layout<'a> {
        let layout = Layout::default().with_chunks(self.chunks.as_deref().map(Vec::from));
        let Some(text) = &self.codecs else { return layout };
        layout.with_codecs(|data_type| {
            let refuse =
                |failure: Failure| Error::new(ErrorKind::Usage, failure.to_string().trim_end().to_owned());
            short_form::chain(text, data_type, registry).map_err(refuse)
        })
    }
}

/// A layout that cannot be had is a wrong call.
pub fn blame(error: Error) -> Failure {
    if error.kind() == ErrorKind::Usage { Failure::Usage(error.to_string()) } else { error.into() }
}
