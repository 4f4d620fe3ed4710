//! Outputs that appear whole or not at all.

mod output;
mod overlap;
mod replace;
mod unfinished;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub use output::Output;
pub use overlap::resolve;
pub use replace::is_foreign;
use unfinished::Unfinished;
pub use unfinished::hold;

use crate::documents::metadata_file;
use crate::failure::{Failure, Place, Result};

/// A file or folder that is made beside its destination, and renamed to it once it is whole.
pub struct Staged {
    folder: Unfinished,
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
        let folder = Self::folder_for(&resolved).at(destination)?;
        Ok(Self { folder, destination: resolved, force })
    }

    /// A folder on the destination's own file system. Made inside the destination, it inherits a default ACL.
    fn folder_for(destination: &Path) -> io::Result<Unfinished> {
        let (_hold, parent) = (hold(), destination.parent().unwrap_or(destination));
        if !destination.is_dir() {
            fs::create_dir_all(parent)?;
            return Unfinished::new_in(parent);
        }
        let mut folder = Unfinished::new_in(destination)?;
        // It stays inside where the destination itself cannot be moved: a mount point, a member of a folder
        // that is not ours, or the folder that the user's shell is in.
        if !Path::new(".").canonicalize().is_ok_and(|current| current == destination) {
            let _ = folder.move_to(parent);
        }
        Ok(folder)
    }

    /// A new Zarr folder. It may take the place of an empty one, and with `force` of a Zarr array or group.
    pub fn zarr(destination: &Path, source: &Path, force: bool) -> Result<Self> {
        let is_zarr = metadata_file(destination).is_some_and(|file| file.symlink_metadata().is_ok());
        if destination.exists() && !is_zarr && !is_empty(destination) {
            return Err(Failure::Usage(
                "exists and is not a Zarr array or group, so it is never replaced".into(),
            ))
            .at(destination);
        }
        let staged = Self { force, ..Self::new(destination, source, force || is_empty(destination))? };
        let _hold = hold();
        fs::create_dir(staged.path()).at(destination)?;
        Ok(staged)
    }

    /// Gives a file new contents in one step. Needs a [`hold`].
    pub fn rewrite(destination: &Path, contents: &str) -> io::Result<()> {
        let destination = destination.canonicalize()?;
        let folder = Unfinished::new_in(destination.parent().unwrap_or(&destination))?;
        let staged = Self { folder, destination, force: true };
        fs::write(staged.path(), contents)?;
        replace::succeed(&staged.path(), &staged.destination, true)?;
        staged.swap()
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("new")
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    /// The other unfinished folders beside this one, if they have the same owner.
    pub fn leftovers(&self) -> Vec<PathBuf> {
        let own = self.folder.path();
        let entries = own.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
        let is_ours = |folder: &PathBuf| {
            folder != own
                && folder.symlink_metadata().is_ok_and(|found| found.is_dir() && has_owner_of(&found, own))
        };
        entries
            .filter(|entry| is_foreign(&entry.file_name()))
            .map(|entry| entry.path())
            .filter(is_ours)
            .collect()
    }

    /// Goes on in one of the [`leftovers`](Self::leftovers).
    pub fn adopt(&mut self, folder: PathBuf) {
        self.folder = Unfinished::adopt(folder);
    }

    /// Sets whether the unfinished folder outlives a failure or a signal.
    pub fn keep_if_unfinished(&self, keep: bool) {
        if keep { self.folder.keep() } else { self.folder.release() }
    }

    /// A place for temporary files on the destination's file system, since `TMPDIR` is often small or in memory.
    pub fn spare_folder(&self) -> PathBuf {
        self.folder.path().into()
    }

    pub fn commit(self) -> Result<()> {
        self.commit_then(|| Ok(()))
    }

    /// No signal comes between the output's appearing and the end of `follow`.
    pub fn commit_then(self, follow: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.destination.symlink_metadata().is_ok() {
            let has_contents = !is_empty(&self.destination);
            if has_contents && !self.force {
                return Err(Failure::Usage("has appeared meanwhile; --force replaces it".into()))
                    .at(&self.destination);
            }
            // The new bytes must be on the disk before the old ones go.
            replace::succeed(&self.path(), &self.destination, has_contents).at(&self.destination)?;
        }
        let _hold = hold();
        self.swap().at(&self.destination)?;
        follow()
    }

    /// Renames the new output into place. If that fails, the old one is put back, and what cannot be is kept
    /// in the unfinished folder.
    fn swap(&self) -> io::Result<()> {
        let (new, old, place) = (self.path(), self.folder.path().join("old"), &self.destination);
        let (is_inside, exists) = (new.starts_with(place), place.symlink_metadata().is_ok());
        let moves = if is_inside {
            // With the metadata out first and in last, nobody opens a mixture.
            fs::create_dir(&old)?;
            let out =
                replace::contents(place)?.into_iter().rev().map(|name| (place.join(&name), old.join(name)));
            out.chain(replace::contents(&new)?.into_iter().map(|name| (new.join(&name), place.join(name))))
                .collect()
        } else if exists && new.is_dir() {
            vec![(place.clone(), old), (new.clone(), place.clone())]
        } else {
            vec![(new.clone(), place.clone())]
        };
        let outcome = match replace::rename_all(&moves) {
            Ok(()) if exists => replace::flush_entries(self.folder.path().parent().unwrap_or(place)),
            Ok(()) => Ok(()),
            // A file that is a mount point can only be written over.
            Err((error, _)) if error.kind() == ErrorKind::ResourceBusy && new.is_file() => {
                let mut file = File::create(place)?;
                io::copy(&mut File::open(&new)?, &mut file).and_then(|_| file.sync_data())
            }
            Err((error, true)) => return Err(error),
            Err((error, false)) => Err(error),
        };
        outcome.map_err(|error| {
            self.folder.keep();
            io::Error::other(format!("{error}; what is not in place is in {}", self.folder.path().display()))
        })
    }
}

#[cfg(unix)]
fn has_owner_of(found: &fs::Metadata, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    other.metadata().is_ok_and(|other| other.uid() == found.uid())
}

/// Elsewhere a folder's access comes from the one around it.
#[cfg(not(unix))]
fn has_owner_of(_: &fs::Metadata, _: &Path) -> bool {
    true
}

fn is_empty(folder: &Path) -> bool {
    replace::contents(folder).is_ok_and(|names| names.is_empty())
}
