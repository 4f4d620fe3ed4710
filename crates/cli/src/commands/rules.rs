//! Options that hold for all arrays, or after `--for` for some.

use std::marker::PhantomData;

use clap::{ArgMatches, Args, Command, FromArgMatches};
use zcodecs_dataset::{MaxError, Rule, Shape, Shards};

#[derive(Args)]
pub struct LayoutOptions {
    /// The chunks: 256,256 by position, time=all,lat=5 by name, or a size such as 4MiB
    ///
    /// Dimensions that are not named keep their chunking, unless a size follows: time=all,4MiB. Lengths that vary
    /// along an axis are joined with +, and LENGTH*COUNT repeats one: 31+28+31,90*4. By position and without
    /// --shards, this is the shard shape if the codecs shard.
    #[arg(long, value_name = "SHAPE")]
    chunks: Vec<Shape>,

    /// Gather the chunks in shards of this shape or size, rounded up to whole chunks, or in none
    #[arg(long, value_name = "SHAPE")]
    shards: Vec<Shards>,

    /// The codecs, as JSON or in a short form such as blosc:zstd:3 (see --help)
    #[arg(long)]
    codecs: Vec<String>,
}

#[derive(Args)]
pub struct BoundOptions {
    /// How far a value may move: 0.05, or 0.1% of the array's range. Coordinates and missing values stay exact
    #[arg(long, value_name = "BOUND", allow_negative_numbers = true)]
    max_error: Vec<MaxError>,

    /// Apply the options after this only to these arrays: names or paths, with commas, * and ?. May be repeated
    #[arg(long = "for", value_name = "ARRAYS")]
    arrays: Vec<String>,
}

#[derive(Args)]
pub struct AllOptions {
    #[command(flatten)]
    layout: LayoutOptions,
    #[command(flatten)]
    bounds: BoundOptions,
}

/// The `Options`, sorted by the `--for` that they follow. The first rule is for all arrays.
pub struct Rules<Options>(pub Vec<Rule>, PhantomData<Options>);

/// Each value of an option, with its place among the arguments.
fn placed<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Vec<(usize, T)> {
    let Ok(Some(values)) = matches.try_get_many::<T>(id) else { return Vec::new() };
    matches.indices_of(id).into_iter().flatten().zip(values.cloned()).collect()
}

impl<Options> FromArgMatches for Rules<Options> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let scopes = placed::<String>(matches, "arrays");
        let named = scopes.iter().map(|(_, arrays)| Rule { arrays: Some(arrays.clone()), ..Rule::default() });
        let mut rules: Vec<_> = [Rule::default()].into_iter().chain(named).collect();
        let scope = |place: usize| scopes.partition_point(|(start, _)| *start < place);
        placed(matches, "chunks")
            .into_iter()
            .for_each(|(place, value)| rules[scope(place)].chunks = Some(value));
        placed(matches, "shards")
            .into_iter()
            .for_each(|(place, value)| rules[scope(place)].shards = Some(value));
        placed(matches, "codecs")
            .into_iter()
            .for_each(|(place, value)| rules[scope(place)].codecs = Some(value));
        placed(matches, "max_error")
            .into_iter()
            .for_each(|(place, value)| rules[scope(place)].max_error = Some(value));
        // Else what was meant for a few arrays would be done to all.
        if let Some(Rule { arrays: Some(arrays), .. }) =
            rules[1..].iter().find(|rule| Rule { arrays: None, ..(*rule).clone() } == Rule::default())
        {
            let message = format!("--for {arrays:?} has no option after it; it applies to those that follow");
            return Err(clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, message));
        }
        Ok(Self(rules, PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|rules| *self = rules)
    }
}

impl<Options: Args> Args for Rules<Options> {
    fn augment_args(command: Command) -> Command {
        Options::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Options::augment_args_for_update(command)
    }
}
