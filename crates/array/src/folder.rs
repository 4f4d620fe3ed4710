//! A store of files.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::fmt;
use core::sync::atomic::{AtomicUsize, Ordering};
use core::time::Duration;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use zcodecs_core::codec::Coalescing;
use zcodecs_core::{ByteRange, Limits, Registry, memory};
use zcodecs_metadata::ArrayMetadata;

use crate::{Array, Reply, Store};

/// An array's folder. Its errors name the file, and wrap a `zcodecs::Error` if the fault is in the data.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
    max_bytes: usize,
}

impl Folder {
    /// The folder at `root`, which is made when something is first put there.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), max_bytes: Limits::default().decoded_bytes }
    }

    /// Refuses to read more than `decoded_bytes` of a file at once.
    #[must_use]
    pub fn with_limits(self, limits: &Limits) -> Self {
        Self { max_bytes: limits.decoded_bytes, ..self }
    }

    /// [`Array::open`] and [`check_keys`](Self::check_keys), with the folder's name in an error.
    pub fn open_array(self, registry: &Registry) -> io::Result<Array<Self>> {
        let root = self.root.clone();
        let opened = root.metadata().and_then(|_| {
            let array = Array::open(self.with_limits(registry.limits()), registry)?;
            array.store().check_keys(array.metadata())?;
            Ok(array)
        });
        opened.map_err(|error| {
            if error.get_ref().is_some_and(|inner| !inner.is::<zcodecs_core::Error>()) {
                error
            } else {
                named(&root, error)
            }
        })
    }

    /// Fails if the first few files show that the chunks are named in another way than `array` says.
    pub fn check_keys(&self, array: &ArrayMetadata) -> zcodecs_core::Result<()> {
        /// A few entries show how all are named, and an array may have millions.
        const ENTRIES: usize = 16;
        // Other faults are left to whatever needs the file.
        let list = |key: &str| self.root.join(key).read_dir().into_iter().flatten().flatten().take(ENTRIES);
        let (mut keys, mut files) = (alloc::vec![String::new()], 0);
        while let Some(key) = keys.pop().filter(|_| files < ENTRIES) {
            if self.root.join(&key).is_file() {
                files += usize::from(array.chunk_at(&key)?.is_some());
            } else if key.split('/').count() <= array.grid().shape().len() + 1 {
                let names = list(&key).filter_map(|entry| entry.file_name().into_string().ok());
                let names = names.filter(|name| name.bytes().all(|byte| b"c.0123456789".contains(&byte)));
                keys.extend(names.map(|name| if key.is_empty() { name } else { format!("{key}/{name}") }));
            }
        }
        Ok(())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Runs `work` on a key's path, in memory that the thread reuses, and names that in an error.
    fn at<T>(&self, key: &str, work: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        std::thread_local!(static PATH: RefCell<PathBuf> = const { RefCell::new(PathBuf::new()) });
        PATH.with_borrow_mut(|path| {
            path.clone_from(&self.root);
            path.push(key);
            let is_below = Path::new(key).components().all(|part| matches!(part, Component::Normal(_)));
            let outcome = if is_below { work(path) } else { Err(io::Error::other("is not below the array")) };
            outcome.map_err(|error| named(path, error))
        })
    }

    fn read(&self, file: &OpenFile, range: &ByteRange, mut bytes: Vec<u8>) -> io::Result<Reply> {
        let span = range.within(file.metadata.len());
        let len = usize::try_from(span.end - span.start).ok();
        let len = Limits::check("the number of bytes to fetch", len, "decoded_bytes", self.max_bytes)?;
        if bytes.capacity() < len {
            // Stored sizes vary a little, and each new buffer costs page faults.
            let room = if bytes.capacity() > 0 { len.saturating_add(len / 4) } else { len };
            memory::room(&mut bytes, room)?;
        }
        bytes.resize(len, 0);
        read_at(&file.file, &mut bytes, span.start)?;
        let reply = Reply::new(bytes).with_object_len(file.metadata.len());
        Ok(if *range == ByteRange::All { reply } else { reply.with_version(version(&file.metadata)) })
    }
}

/// One system call where there is one for it: a pencil through an uncompressed chunk is little else.
#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(not(unix))]
fn read_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
    io::Read::read_exact(&mut file, bytes)
}

fn named(path: &Path, error: io::Error) -> io::Error {
    match error.downcast::<zcodecs_core::Error>() {
        Ok(error) => error.within(path.display()).into(),
        Err(error) => io::Error::new(error.kind(), AtPath(path.into(), error)),
    }
}

/// The system's own error stays as the source, with its number.
#[derive(Debug)]
struct AtPath(PathBuf, io::Error);

impl fmt::Display for AtPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.display(), self.1)
    }
}

impl core::error::Error for AtPath {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        Some(&self.1)
    }
}

struct OpenFile {
    file: File,
    metadata: Metadata,
}

/// `None` only if the key is truly absent. A link to nothing stands for data that is not at hand.
fn open(path: &Path, key: &str) -> io::Result<Option<OpenFile>> {
    // Opening anything else, such as a pipe, could block for ever.
    let opened = path.metadata().and_then(|found| match found.is_file() {
        true => File::open(path),
        false => Err(io::Error::other("is not a regular file")),
    });
    match opened {
        Ok(file) => Ok(Some(OpenFile { metadata: file.metadata()?, file })),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let mut paths = path.ancestors().take(Path::new(key).components().count() + 1);
            match paths.find_map(|path| Some((path, path.symlink_metadata().ok()?))) {
                Some((link, found)) if found.is_symlink() && !link.exists() => {
                    Err(io::Error::other("is behind a link that leads nowhere"))
                }
                _ => Ok(None),
            }
        }
        Err(error) => Err(error),
    }
}

/// A replaced file is another inode, even within one tick of the file system's clock.
fn version(metadata: &Metadata) -> Vec<u8> {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    let inode = 0u64;
    [modified.unwrap_or_default().as_nanos(), inode.into()].map(u128::to_le_bytes).concat()
}

/// Writes beside the file and renames, so that a reader or a crash never meets half of it.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (partial, mut file) = create_beside(path)?;
    let permitted = path.metadata().map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = permitted.and_then(|()| file.write_all(bytes));
    drop(file);
    written.and_then(|()| rename(&partial, path)).inspect_err(|_| drop(fs::remove_file(&partial)))
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let (folder, mut has_folder) = (path.parent().unwrap_or(path), false);
    loop {
        let partial =
            folder.join(format!(".{}-{}.partial", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)));
        match File::create_new(&partial) {
            Err(error) if error.kind() == ErrorKind::NotFound && !has_folder => {
                fs::create_dir_all(folder)?;
                has_folder = true;
            }
            // A process on another machine may have the same number.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            file => return Ok((partial, file?)),
        }
    }
}

/// [`std::fs::rename`], which on Windows waits up to two seconds for a reader or a virus scanner to close the file.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    // ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION.
    let is_held = |error: &io::Error| cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32));
    retry(|| fs::rename(from, to), is_held)
}

fn retry(
    mut attempt: impl FnMut() -> io::Result<()>,
    is_passing: impl Fn(&io::Error) -> bool,
) -> io::Result<()> {
    for doublings in 0..11 {
        match attempt() {
            Err(error) if is_passing(&error) => std::thread::sleep(Duration::from_millis(1 << doublings)),
            outcome => return outcome,
        }
    }
    attempt()
}

impl Store for Folder {
    type Error = io::Error;

    fn get(&self, key: &str, range: &ByteRange) -> io::Result<Option<Reply>> {
        self.open(key)?(range, Vec::new())
    }

    /// The file stays open, so all the ranges are of one state of it.
    fn open(&self, key: &str) -> io::Result<impl FnMut(&ByteRange, Vec<u8>) -> io::Result<Option<Reply>>> {
        let file = self.at(key, |path| open(path, key))?;
        Ok(move |range: &ByteRange, buffer| {
            let reply = file.as_ref().map(|file| self.read(file, range, buffer));
            reply.transpose().or_else(|error| self.at(key, |_| Err(error)))
        })
    }

    /// A file that is replaced keeps its permissions.
    fn put(&self, key: &str, bytes: &[u8]) -> io::Result<()> {
        self.at(key, |path| replace(path, bytes))
    }

    fn delete(&self, key: &str) -> io::Result<()> {
        self.at(key, |path| match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        })
    }

    fn coalescing(&self) -> Coalescing {
        Coalescing::LOCAL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_passing_failure_is_tried_again() {
        let is_busy = |error: &io::Error| error.kind() == ErrorKind::ResourceBusy;
        let mut outcomes = [
            Err(ErrorKind::ResourceBusy),
            Err(ErrorKind::ResourceBusy),
            Ok(()),
            Err(ErrorKind::NotFound),
            Ok(()),
        ]
        .into_iter();
        let mut attempt = || outcomes.next().unwrap().map_err(io::Error::from);
        retry(&mut attempt, is_busy).unwrap();
        assert_eq!(retry(&mut attempt, is_busy).unwrap_err().kind(), ErrorKind::NotFound);
    }
}
