//! Folders for unfinished output, which go when the command fails or is told to stop.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;
use std::{fs, io, process, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

/// The names of such folders start with this.
pub const PREFIX: &str = ".zcodecs-unfinished-";
/// A handler can only set a flag. A thread looks at it this often, since the others may be waiting for a pipe.
const POLL: Duration = Duration::from_millis(50);

/// The folders to remove on a signal.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// Each [`hold`] is a reader, and the removal after a signal is the one writer.
static HOLDS: RwLock<()> = RwLock::new(());
/// The signal that has come, or 0. Until the first folder is made, signals do what they always do.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(|| {
    let flag = Arc::default();
    let watch = || {
        loop {
            thread::sleep(POLL);
            stop_if_told();
        }
    };
    if thread::Builder::new().spawn(watch).is_ok() {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, Arc::clone(&flag), signal as usize)
                .expect("these signals can be caught");
        }
    }
    flag
});

fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stop_if_told() {
    let signal @ 1.. = SIGNAL.load(SeqCst) as i32 else { return };
    let _alone = HOLDS.write();
    folders().iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
    // A shell ends its script only if the signal itself ended us.
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    process::exit(128 + signal);
}

/// Stops the process if a signal has come, and else puts off the next until the result is dropped. Whatever
/// makes or moves an entry of an unfinished folder needs one. Holds must not nest.
pub fn hold() -> RwLockReadGuard<'static, ()> {
    stop_if_told();
    HOLDS.read().unwrap_or_else(PoisonError::into_inner)
}

/// A folder that only its owner can enter.
pub struct Unfinished(PathBuf);

impl Unfinished {
    /// Needs a [`hold`].
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix(PREFIX).tempdir_in(parent)?.keep();
        folders().push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Needs a [`hold`].
    pub fn move_to(&mut self, parent: &Path) -> io::Result<()> {
        let path = parent.join(self.0.file_name().unwrap_or_default());
        fs::rename(&self.0, &path)?;
        self.keep();
        folders().push(path.clone());
        self.0 = path;
        Ok(())
    }

    /// One that is there already.
    pub fn adopt(path: PathBuf) -> Self {
        let folder = Self(path);
        folder.release();
        folder
    }

    /// Undoes [`keep`](Self::keep).
    pub fn release(&self) {
        self.keep();
        folders().push(self.0.clone());
    }

    /// Leaves the folder on the disk, whatever happens.
    pub fn keep(&self) {
        folders().retain(|folder| *folder != self.0);
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        if folders().contains(&self.0) {
            if let Err(error) = fs::remove_dir_all(&self.0)
                && SIGNAL.load(SeqCst) == 0
            {
                crate::terminal::warn(format_args!("note: {} is left over: {error}", self.0.display()));
            }
            self.keep();
        }
    }
}
