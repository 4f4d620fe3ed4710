//! Whether a folder has the metadata of an array or a group, without reading it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use zcodecs_dataset::NODE_DOCUMENTS;

/// The file that makes `folder` an array or a group.
pub fn metadata_file(folder: &Path) -> Option<PathBuf> {
    NODE_DOCUMENTS.map(|name| folder.join(name)).into_iter().find(|file| !is_absent(file))
}

/// A file that cannot be looked up may well be there, and reading it will say what is wrong.
pub fn is_absent(path: &Path) -> bool {
    path.symlink_metadata()
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}
