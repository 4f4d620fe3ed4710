//! Files in the debugger's current folder, which stand in for a file system on the board.
//!
//! If the folder has a file `journal`, each change is added to it, so that a test can replay them up to any byte.

use alloc::ffi::CString;
use alloc::vec::Vec;

use semihosting::fs::{self, File, OpenOptions};
use semihosting::io::{self, Read, Seek, SeekFrom, Write};

/// A file that is being written.
pub struct Writer(File);

impl Writer {
    /// Makes an empty file, in place of any other of that name.
    pub fn create(path: &str) -> Self {
        record(b'c', path.as_bytes());
        Self(checked(path, File::create))
    }

    pub fn append(&mut self, bytes: &[u8]) {
        record(b'a', bytes);
        checked("a new file", |_| self.0.write_all(bytes));
    }
}

/// Gives a file another name in one step, as littlefs does even if the power fails.
pub fn rename(from: &str, to: &str) {
    record(b'r', [from, to].join(" ").as_bytes());
    checked(from, |from| fs::rename(from, c_string(to)));
}

pub fn exists(path: &str) -> bool {
    File::open(c_string(path)).is_ok()
}

pub fn read(path: &str) -> Vec<u8> {
    checked(path, |path| {
        let mut file = File::open(path)?;
        let mut bytes = alloc::vec![0; file.metadata()?.len() as usize];
        file.read_exact(&mut bytes).map(|()| bytes)
    })
}

fn record(operation: u8, bytes: &[u8]) {
    if let Ok(mut journal) = OpenOptions::new().read(true).write(true).open(c"journal") {
        checked("journal", |_| {
            journal.seek(SeekFrom::End(0))?;
            [&[operation][..], &bytes.len().to_le_bytes(), bytes]
                .iter()
                .try_for_each(|part| journal.write_all(part))
        });
    }
}

// `expect` would bring in `Debug` and its Unicode tables, which are large.
fn checked<T>(path: &str, work: impl FnOnce(CString) -> io::Result<T>) -> T {
    work(c_string(path)).unwrap_or_else(|_| panic!("the host fails on {path}"))
}

fn c_string(path: &str) -> CString {
    CString::new(path).unwrap_or_default()
}
