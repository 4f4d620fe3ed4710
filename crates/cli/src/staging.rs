//! Outputs that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::failure::{Failure, Place, Result};
use crate::{overlap, store};

/// Unfinished outputs are in folders whose names start with this.
pub const STAGING_PREFIX: &str = ".zcodecs-unfinished-";

/// A file or folder that is made beside its destination, and renamed to it once it is whole.
pub struct Staged {
    folder: TempDir,
    destination: PathBuf,
    force: bool,
}

impl Staged {
    /// Refuses a destination that overlaps `source`, and one that exists unless `force` is given.
    fn new(destination: &Path, source: &Path, force: bool) -> Result<Self> {
        let resolved = overlap::resolve(destination).at(destination)?;
        let (exists, has_path) = (resolved.symlink_metadata().is_ok(), source != Path::new("-"));
        if has_path && overlap::overlaps(destination, source).at(destination)? {
            return Err(Failure::Usage("the output overlaps the input; choose another place".into()))
                .at(destination);
        }
        if exists && !force {
            return Err(Failure::Usage("exists; --force replaces it".into())).at(destination);
        }
        // This lists the whole source, so it is done only where something could be lost.
        if has_path && exists && overlap::is_linked_from(&resolved, source) {
            return Err(Failure::Usage("the output overlaps what a link in the input leads to".into()))
                .at(destination);
        }
        let parent = resolved.parent().unwrap_or(&resolved);
        fs::create_dir_all(parent).at(parent)?;
        let folder = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(parent).at(destination)?;
        Ok(Self { folder, destination: resolved, force })
    }

    /// A new Zarr folder. It may take the place of an empty one, and with `force` of a Zarr array or group.
    pub fn zarr(destination: &Path, source: &Path, force: bool) -> Result<Self> {
        let is_empty = || destination.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        let is_zarr = store::metadata_file(destination).is_some_and(|file| file.symlink_metadata().is_ok());
        if destination.exists() && !is_zarr && !is_empty() {
            return Err(Failure::Usage(
                "exists and is not a Zarr array or group, so it is never replaced".into(),
            ))
            .at(destination);
        }
        let staged = Self { force, ..Self::new(destination, source, force || is_empty())? };
        fs::create_dir(staged.path()).at(destination)?;
        Ok(staged)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("new")
    }

    pub fn commit(self) -> Result<()> {
        let (new, old) = (self.path(), self.folder.path().join("old"));
        // An empty folder holds nothing to lose, and no other can be removed this way.
        if self.destination.symlink_metadata().is_err() || fs::remove_dir(&self.destination).is_ok() {
            return fs::rename(new, &self.destination).at(&self.destination);
        }
        if !self.force {
            return Err(Failure::Usage("has appeared meanwhile; --force replaces it".into()))
                .at(&self.destination);
        }
        // The new bytes must be on the disk before the old ones go.
        for entry in WalkDir::new(&new) {
            let entry = entry?;
            if entry.file_type().is_file() {
                File::options()
                    .write(true)
                    .open(entry.path())
                    .and_then(|file| file.sync_data())
                    .at(&self.destination)?;
            }
        }
        if new.is_file() {
            return fs::rename(new, &self.destination).at(&self.destination);
        }
        fs::rename(&self.destination, &old).at(&self.destination)?;
        if let Err(error) = fs::rename(new, &self.destination) {
            if fs::rename(&old, &self.destination).is_err() {
                let kept = self.folder.keep();
                return Err(error).within(format_args!("the old array is in {}", kept.display()));
            }
            return Err(error).at(&self.destination);
        }
        Ok(())
    }
}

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
                Ok(Self::File(File::create_new(staged.path()).at(path)?, staged))
            }
        }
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
