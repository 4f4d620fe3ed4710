//! The `zcodecs` command.
#![forbid(unsafe_code)]

mod arguments;
mod array_writer;
mod blocks;
mod commands;
mod failure;
mod flat;
mod limits;
mod overlap;
mod short_form;
mod sparse;
mod staging;
mod store;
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
