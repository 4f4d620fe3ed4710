//! Whether writing to one path could change what is read from another.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// The absolute path, with links followed as far as it exists.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Err(error), Some(parent), Some(name)) if error.kind() == io::ErrorKind::NotFound => {
            Ok(resolve(parent)?.join(name))
        }
        (resolved, ..) => resolved,
    }
}

/// Whether either lies in the other, or the way to `destination` leads through `source`.
pub fn overlaps(destination: &Path, source: &Path) -> io::Result<bool> {
    let Ok(source) = source.canonicalize() else { return Ok(false) };
    let destination = std::path::absolute(destination)?;
    // What comes before a `..` has been left again.
    let mut way = destination.ancestors().take_while(|part| !part.ends_with(".."));
    let is_in_source = |part: &Path| part.canonicalize().is_ok_and(|part| part.starts_with(&source));
    Ok(way.any(is_in_source) || are_nested(&resolve(&destination)?, &source))
}

/// Whether a link below `source` leads into the resolved `destination`, or to a folder around it.
pub fn is_linked_from(destination: &Path, source: &Path) -> bool {
    // What cannot be walked cannot be read either, and so gets its own error.
    let entries = WalkDir::new(source).follow_links(true).into_iter().flatten();
    let mut links = entries.filter(|entry| entry.path_is_symlink());
    links.any(|link| link.path().canonicalize().is_ok_and(|target| are_nested(destination, &target)))
}

fn are_nested(a: &Path, b: &Path) -> bool {
    a.starts_with(b) || b.starts_with(a)
}
