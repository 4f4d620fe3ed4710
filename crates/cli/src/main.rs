//! The `zcodecs` command.
#![forbid(unsafe_code)]

mod ancestors;
mod arguments;
mod commands;
mod failure;
mod flat;
mod folders;
mod host;
mod journal;
mod limits;
mod staging;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let arguments = arguments::Arguments::parse();
    match arguments.command.run(&mut arguments.context()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
