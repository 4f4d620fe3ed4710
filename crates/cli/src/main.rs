//! The `zcodecs` command.
#![forbid(unsafe_code)]

mod ancestors;
mod arguments;
mod commands;
mod context;
mod documents;
mod escape;
mod failure;
mod flat;
mod folders;
mod host;
mod journal;
mod limits;
mod staging;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use arguments::Arguments;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match arguments.command.run(&mut arguments.context(), Arguments::command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
