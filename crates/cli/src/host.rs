//! The files and the progress bar that a copy works with.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use zcodecs_dataset::Destination;
use zcodecs_dataset::copy::Host;

use crate::{staging, terminal};

/// The steps of a bar.
const STEPS: u64 = 1000;

/// What a copy needs besides its arrays: one temporary file and a progress bar.
pub struct Workplace {
    folder: PathBuf,
    temporary: Option<File>,
    bar: ProgressBar,
}

impl Workplace {
    /// A temporary file, if one is needed, will be in `folder` and have no name.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, temporary: None, bar: terminal::progress(STEPS) }
    }

    fn at(&mut self, offset: u64, work: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let attempt = || {
            let file = match &mut self.temporary {
                Some(file) => file,
                none => {
                    let _hold = staging::hold();
                    none.insert(tempfile::tempfile_in(&self.folder)?)
                }
            };
            file.seek(SeekFrom::Start(offset))?;
            work(file)
        };
        attempt().map_err(|error| {
            io::Error::other(format!("a temporary file in {}: {error}", self.folder.display()))
        })
    }
}

impl<E: From<io::Error>> Host<E> for Workplace {
    fn write_temporary(&mut self, offset: u64, bytes: &[u8]) -> Result<(), E> {
        Ok(self.at(offset, |file| file.write_all(bytes))?)
    }

    fn read_temporary(&mut self, offset: u64, bytes: &mut [u8]) -> Result<(), E> {
        Ok(self.at(offset, |file| file.read_exact(bytes))?)
    }

    fn progress(&mut self, share: f64) -> Result<(), E> {
        self.bar.set_position((share * STEPS as f64) as u64);
        Ok(())
    }
}

/// An array or a group in an unfinished folder.
pub struct NewFolder {
    pub path: PathBuf,
    /// What errors call it.
    pub name: PathBuf,
}

impl NewFolder {
    pub fn create(&self, key: &Path) -> io::Result<File> {
        let (_hold, path) = (staging::hold(), self.path.join(key));
        File::create(&path).or_else(|_| {
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            File::create(&path)
        })
    }

    pub fn named(&self, what: &str, error: &io::Error) -> io::Error {
        io::Error::other(format!("{}: {what}: {error}", self.name.display()))
    }
}

impl Destination<io::Error> for NewFolder {
    fn put(&self, key: &str, bytes: &[u8]) -> io::Result<()> {
        self.create(key.as_ref())
            .and_then(|mut file| file.write_all(bytes))
            .map_err(|error| self.named(key, &error))
    }

    fn begin(&self, _: usize, _: &[(&str, String)]) -> io::Result<bool> {
        let _hold = staging::hold();
        let cleared = if self.path.exists() { fs::remove_dir_all(&self.path) } else { Ok(()) };
        cleared
            .and_then(|()| fs::create_dir_all(&self.path))
            .map(|()| true)
            .map_err(|error| self.named("its folder", &error))
    }
}
