//! What the command shows to a person.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::escape::{is_active, printable};
use crate::failure::{Failure, Result};

/// Prints one line to standard output.
pub fn say(line: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(&line.to_string()))?)
}

/// The same for JSON, which has its own escapes.
pub fn say_json(json: &impl Display) -> Result<()> {
    let escape = |c: char| if is_active(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    say(json.to_string().chars().map(escape).collect::<String>())
}

/// Prints one line to standard error.
pub fn warn(line: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

impl Failure {
    /// Prints each problem to standard error, and gives the exit status.
    pub fn report(&self) -> ExitCode {
        self.to_string().lines().for_each(|line| warn(format_args!("error: {line}")));
        ExitCode::from(if matches!(self, Self::Usage(_)) { 2 } else { 1 })
    }
}

/// A bar on standard error, if that is a terminal. It vanishes when dropped.
pub fn progress(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed} (about {eta} left)");
    ProgressBar::new(total)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

pub fn size(bytes: u64) -> impl Display {
    bytesize::ByteSize(bytes).display().iec()
}

pub fn megabytes_per_second(bytes: u64, time: Duration) -> f64 {
    bytes as f64 / 1e6 / time.as_secs_f64().max(1e-9)
}

/// Such as `3 x 4`.
pub fn shape(lengths: &[impl Display]) -> String {
    let lengths: Vec<_> = lengths.iter().map(ToString::to_string).collect();
    if lengths.is_empty() { "scalar".into() } else { lengths.join(" x ") }
}
