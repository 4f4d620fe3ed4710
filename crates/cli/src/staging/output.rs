//! An output that is one file or a stream.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::{Staged, hold};
use crate::failure::{Failure, Place, Result};

/// Where `-o` points.
pub enum Output {
    File(File, Staged),
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write>, PathBuf),
}

impl Output {
    pub fn open(path: &Path, source: &Path, force: bool) -> Result<Self> {
        if path == Path::new("-") {
            if io::stdout().is_terminal() && !force {
                return Err(Failure::Usage(
                    "will not write binary data to a terminal; redirect it, or give --force".into(),
                ));
            }
            return Ok(Self::Stream(Box::new(io::stdout()), path.into()));
        }
        match path.metadata() {
            Ok(found) if found.is_dir() => Err(Failure::Usage("is a folder".into())).at(path),
            Ok(found) if !found.is_file() => {
                Ok(Self::Stream(Box::new(File::options().write(true).open(path).at(path)?), path.into()))
            }
            _ => {
                let staged = Staged::new(path, source, force)?;
                let _hold = hold();
                Ok(Self::File(File::create_new(staged.path()).at(path)?, staged))
            }
        }
    }

    /// A place for temporary files.
    pub fn spare_folder(&self) -> PathBuf {
        if let Self::File(_, staged) = self { staged.spare_folder() } else { std::env::temp_dir() }
    }

    pub fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file, _) => file,
            Self::Stream(stream, _) => stream,
        }
    }

    pub fn commit(self) -> Result<()> {
        match self {
            Self::File(file, staged) => {
                drop(file);
                staged.commit()
            }
            Self::Stream(mut stream, path) => stream.flush().at(&path),
        }
    }
}
