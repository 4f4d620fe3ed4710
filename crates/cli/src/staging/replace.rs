//! Putting finished files in the place of old ones.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zcodecs::array::rename;

use super::unfinished::PREFIX;
use crate::documents::metadata_file;

/// Makes all of the `moves`, or undoes them. With the error comes whether the undoing worked.
pub fn rename_all(moves: &[(PathBuf, PathBuf)]) -> Result<(), (io::Error, bool)> {
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = rename(from, to) {
            return Err((error, moves[..done].iter().rev().all(|(from, to)| rename(to, from).is_ok())));
        }
    }
    Ok(())
}

/// Whether an entry is unfinished output, or what a new file system comes with.
pub fn is_foreign(name: &OsStr) -> bool {
    name == "lost+found" || name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// What a folder holds for its user, with the file that makes it an array or a group last.
pub fn contents(folder: &Path) -> io::Result<Vec<OsString>> {
    let mut names = folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !is_foreign(name));
    names.sort_by_key(|name| zcodecs_dataset::NODE_DOCUMENTS.iter().any(|metadata| name == metadata));
    Ok(names)
}

/// Writes a folder's list of entries to the disk. Windows, and some network file systems, have no such call.
pub fn flush_entries(folder: &Path) -> io::Result<()> {
    match File::open(folder).map_or(Ok(()), |folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        outcome => outcome,
    }
}

/// Writes `new` to the disk, with the permissions of `old`. An entry that `old` lacks takes those of the nearest
/// folder above it there, or if it is a file, of the nearest metadata.
pub fn succeed(new: &Path, old: &Path, flush: bool) -> io::Result<()> {
    // For each level down to the entry in hand, the models for a folder and for a file.
    let mut models: Vec<(Metadata, Option<Metadata>)> = Vec::new();
    for entry in WalkDir::new(new) {
        let entry = entry?;
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let twin: PathBuf = old.iter().chain(path.strip_prefix(new).unwrap_or(path)).collect();
        let own = twin.metadata().ok().filter(|found| found.is_dir() == is_folder);
        models.truncate(entry.depth());
        let (folder, file) = models.last().cloned().unzip();
        let model = if is_folder { own.or(folder) } else { own.or(file.clone().flatten()) };
        match (flush, is_folder) {
            (true, true) => flush_entries(path)?,
            (true, false) => File::options().write(true).open(path)?.sync_data()?,
            _ => {}
        }
        let Some(model) = model else { continue };
        take_permissions(path, &model)?;
        if is_folder {
            let own = metadata_file(&twin).and_then(|file| file.metadata().ok());
            models.push((model, own.or(file.flatten())));
        }
    }
    Ok(())
}

#[cfg(unix)]
fn take_permissions(path: &Path, model: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    // Only root can give a file away, and only a member of a group can give it to that group.
    let has_group = chown(path, Some(model.uid()), Some(model.gid()))
        .or_else(|_| chown(path, None, Some(model.gid())))
        .is_ok();
    // Another group gets no more than everyone had. A folder must stay ours to move and remove.
    let group = if has_group { 0o070 } else { (model.mode() & 0o007) << 3 };
    let mode =
        if model.is_dir() { model.mode() & (0o3707 | group) | 0o700 } else { model.mode() & (0o707 | group) };
    // A file system with one mode for all, such as FAT, refuses any change.
    if path.metadata()?.mode() & 0o7777 == mode {
        return Ok(());
    }
    fs::set_permissions(path, PermissionsExt::from_mode(mode))
}

/// Elsewhere access is inherited from the enclosing folder, but for the flag that makes a file read-only.
#[cfg(not(unix))]
fn take_permissions(path: &Path, model: &Metadata) -> io::Result<()> {
    if model.is_file() { fs::set_permissions(path, model.permissions()) } else { Ok(()) }
}
