//! Chunks in local files, which threads read and write without the GIL. It keeps the rules of zarr's `LocalStore`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use zcodecs::{Limits, memory};

use crate::error::Failure;

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub struct ChunkFile<'a> {
    path: &'a Path,
    file: File,
    pub len: u64,
}

impl<'a> ChunkFile<'a> {
    /// `None` if no chunk is stored there.
    pub fn open(path: &'a Path) -> Result<Option<Self>, Failure> {
        match File::open(path).and_then(|file| Ok((file.metadata()?, file))) {
            Ok((metadata, file)) => {
                Ok((!metadata.is_dir()).then(|| Self { path, file, len: metadata.len() }))
            }
            Err(error) if is_absent(&error) => Ok(None),
            Err(error) => Err(Failure::in_file(path)(error)),
        }
    }

    pub fn read<'b>(
        &mut self,
        span: Range<u64>,
        limits: &Limits,
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8], Failure> {
        let len = usize::try_from(span.end - span.start).ok();
        let len = Limits::check("the number of bytes to fetch", len, "decoded_bytes", limits.decoded_bytes)?;
        if buffer.len() < len && !buffer.is_empty() {
            // Stored sizes vary a little, and each new buffer costs page faults.
            memory::room(buffer, len.saturating_add(len / 4))?;
        }
        let bytes = memory::room(buffer, len)?;
        let read = self.file.seek(SeekFrom::Start(span.start)).and_then(|_| self.file.read_exact(bytes));
        read.map_err(Failure::in_file(self.path))?;
        Ok(bytes)
    }
}

/// Replaces a chunk in one step, or deletes it.
pub fn store(path: &Path, bytes: Option<&[u8]>) -> Result<(), Failure> {
    let stored = match bytes {
        Some(bytes) => replace(path, bytes),
        None => fs::remove_file(path).or_else(|error| if is_absent(&error) { Ok(()) } else { Err(error) }),
    };
    stored.map_err(Failure::in_file(path))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    // Made here so that it gets the usual permissions, and not a temporary file's.
    let create =
        || tempfile::Builder::new().suffix(".partial").make_in(folder, |path| File::create_new(path));
    let mut file = match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| create())
        }
        file => file,
    }?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}
