//! One module for each command.

mod check;
mod compare;
mod completions;
mod compress;
mod diff;
mod info;
mod read;
mod recode;
mod rules;
mod write;

use crate::context::Context;
use crate::failure::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Info(info::Info),
    Read(read::Read),
    Write(write::Write),
    Recode(recode::Recode),
    Diff(diff::Diff),
    Check(check::Check),
    Compare(compare::Compare),
    Compress(compress::Compress),
    Decompress(compress::Decompress),
    Completions(completions::Completions),
}

impl Command {
    /// `definition` gives that of the whole command line, which completions are made from.
    pub fn run(&self, context: &mut Context, definition: fn() -> clap::Command) -> Result<()> {
        match self {
            Self::Info(command) => command.run(context),
            Self::Read(command) => command.run(context),
            Self::Write(command) => command.run(context),
            Self::Recode(command) => command.run(context),
            Self::Diff(command) => command.run(context),
            Self::Check(command) => command.run(context),
            Self::Compare(command) => command.run(context),
            Self::Compress(command) => command.run(context),
            Self::Decompress(command) => command.run(context),
            Self::Completions(command) => command.run(definition()),
        }
    }
}
