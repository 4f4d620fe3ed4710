//! `zcodecs completions`: the script that completes the command's words in a shell.

use std::io::{self, Write};

use clap::Args;
use clap_complete::Shell;

use crate::failure::Result;

/// Print the script that completes this command's words in a shell
#[derive(Args)]
pub struct Completions {
    /// The shell that will run the script
    shell: Shell,
}

impl Completions {
    pub fn run(&self, mut definition: clap::Command) -> Result<()> {
        // The generator panics if a write fails, as it does on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut definition, "zcodecs", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
