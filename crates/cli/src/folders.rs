//! Finding arrays, groups and chunks in folders.

use std::fs::{File, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use zcodecs::array::Folder;
use zcodecs::json::Strictness;
use zcodecs::{ArrayMetadata, Registry, Scratch};
use zcodecs_dataset::{NODE_DOCUMENTS, Node, Role, StoredArray};

use crate::documents::{is_absent, metadata_file};
use crate::failure::{Failure, Place, Result};
use crate::limits::read_within;
use crate::staging;

/// Opens a regular file. Anything else, such as a pipe, could block for ever.
pub fn open_file(path: &Path) -> Result<File> {
    if !path.metadata().at(path)?.is_file() {
        return Err(Failure::Data("is not a regular file".into())).at(path);
    }
    File::open(path).at(path)
}

/// The way from `root` to `path`, as Zarr spells it.
pub fn key_of(path: &Path, root: &Path) -> String {
    let names: Vec<_> =
        path.strip_prefix(root).unwrap_or(path).iter().map(|name| name.to_string_lossy()).collect();
    names.join("/")
}

/// The array or group in `folder`, as a node of the dataset at `root`.
pub fn open_node(folder: &Path, root: &Path, registry: &Registry, strictness: Strictness) -> Result<Node> {
    open_with(folder, root, |_| true, registry, strictness)
}

/// A node without its Zarr v2 attributes and consolidated metadata, which no value depends on.
pub fn open_values(folder: &Path, registry: &Registry) -> Result<Node> {
    open_with(folder, folder, |name| NODE_DOCUMENTS.contains(&name), registry, Strictness::Tolerant)
}

fn open_with(
    folder: &Path,
    root: &Path,
    is_wanted: impl Fn(&str) -> bool,
    registry: &Registry,
    strictness: Strictness,
) -> Result<Node> {
    let mut unread = None;
    let fetch = |name: &str| {
        let (file, limit) = (folder.join(name), registry.limits().metadata_bytes);
        let read = || read_within(&mut open_file(&file)?, &file, "metadata_bytes", limit);
        (is_wanted(name) && !is_absent(&file)).then(read).transpose().inspect_err(|_| unread = Some(()))
    };
    let node = Node::read(&key_of(folder, root), fetch, registry, strictness);
    // A file that could not be read has been named already.
    let node = if unread.is_some() { node } else { node.at(folder) }?.ok_or_else(|| not_a_node(folder))?;
    if let Some(array) = node.array() {
        Folder::new(folder).check_keys(array).at(folder)?;
    }
    Ok(node)
}

fn not_a_node(folder: &Path) -> Failure {
    let why = match folder.metadata() {
        Ok(_) => {
            "is not a Zarr array or group: it is not a folder with a zarr.json, .zarray or .zgroup".into()
        }
        Err(error) => error.to_string(),
    };
    Failure::Data(why).within(folder.display())
}

/// Our own unfinished output, and what a file system keeps at its root, are no part of a dataset.
fn is_foreign(entry: &DirEntry) -> bool {
    entry.depth() > 0 && staging::is_foreign(entry.file_name())
}

fn walk_files(folder: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> + use<> {
    WalkDir::new(folder).follow_links(true).min_depth(1).into_iter().filter_entry(|entry| !is_foreign(entry))
}

/// What lies in a dataset's folder.
pub struct Tree {
    /// The folders of the root and of every array and group below it, parents first.
    pub nodes: Vec<PathBuf>,
    /// The files that are in no array.
    pub files: Vec<PathBuf>,
}

pub fn walk(root: &Path, registry: &Registry) -> Result<Tree> {
    metadata_file(root).ok_or_else(|| not_a_node(root))?;
    let is_group = |folder: &Path, file: PathBuf| {
        file.ends_with(".zgroup") || open_values(folder, registry).is_ok_and(|node| node.array().is_none())
    };
    let mut tree = Tree { nodes: Vec::new(), files: Vec::new() };
    let entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut entries = entries.filter_entry(|entry| !is_foreign(entry));
    while let Some(entry) = entries.next().transpose()? {
        if !entry.file_type().is_dir() {
            tree.files.push(entry.into_path());
        } else if let Some(file) = metadata_file(entry.path()) {
            if !is_group(entry.path(), file) {
                entries.skip_current_dir();
            }
            tree.nodes.push(entry.into_path());
        }
    }
    Ok(tree)
}

/// An array in a folder.
pub struct FolderArray<'a> {
    pub folder: &'a Path,
    pub metadata: &'a ArrayMetadata,
    pub values: StoredArray<'a, Folder>,
}

impl<'a> FolderArray<'a> {
    pub fn new(folder: &'a Path, node: &'a Node, registry: &Registry) -> Result<Self> {
        let is_group = || Failure::Usage("is a group; `zcodecs info` lists its arrays".into());
        let metadata = node.array().ok_or_else(is_group).at(folder)?;
        let values = StoredArray::new(Folder::new(folder).with_limits(registry.limits()), metadata);
        Ok(Self { folder, metadata, values })
    }

    /// Names the array in an error about its data. One about a file has that file's name.
    pub fn locate(&self, error: io::Error) -> Failure {
        Failure::of_array(error, self.folder)
    }

    /// Every file in the folder, in no order.
    pub fn files(&self) -> impl Iterator<Item = Result<(Role, DirEntry)>> {
        let (keys, rank) = (self.metadata.key_encoding(), self.metadata.grid().shape().len());
        let file = move |entry: walkdir::Result<DirEntry>| {
            let entry = entry?;
            let key = key_of(entry.path(), self.folder);
            // A folder in a chunk's place counts as one, which then cannot be read.
            if entry.file_type().is_dir() && keys.decode(&key, rank).is_none() {
                return Ok(None);
            }
            let role = Role::in_array(&key, self.metadata).at(self.folder)?;
            if role == Role::Side
                && (1..=rank).any(|more| keys.decode(&(key.clone() + &"/0".repeat(more)), rank).is_some())
            {
                return Err(Failure::Data("should be a folder of chunks".into())).at(entry.path());
            }
            Ok(Some((role, entry)))
        };
        walk_files(self.folder).map(file).filter_map(Result::transpose)
    }

    /// The coordinates of the chunks that have a file.
    pub fn chunks(&self) -> impl Iterator<Item = Result<Vec<u64>>> {
        self.files().filter_map(|file| match file {
            Ok((Role::Chunk(coordinates), _)) => Some(Ok(coordinates)),
            other => other.err().map(Err),
        })
    }

    pub fn listing(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        for file in self.files() {
            let (role, entry) = file?;
            listing.add(role, entry.path(), self.folder, &entry.metadata()?);
        }
        Ok(listing)
    }

    /// The same array, which knows where its stored chunks are.
    pub fn listed(&self, listing: &Listing, scratch: &mut Scratch) -> Result<Self> {
        let chunks = self.chunks().map(|chunk| chunk.map_err(Failure::into_io));
        let values = self
            .values
            .clone()
            .with_chunks(listing.count, chunks, scratch)
            .map_err(|error| self.locate(error))?;
        Ok(Self { values, ..*self })
    }
}

/// A hash that is the same in every run of one build.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What some files are.
#[derive(Default)]
pub struct Listing {
    /// How many are chunks, and how many bytes those have.
    pub count: u64,
    pub bytes: u64,
    pub others: Vec<(Role, PathBuf)>,
    /// Changes with any file's name, length or time, and not with their order.
    pub stamp: u64,
}

impl Listing {
    fn add(&mut self, role: Role, file: &Path, root: &Path, found: &Metadata) {
        self.stamp = self.stamp.wrapping_add(digest((
            file.strip_prefix(root).ok(),
            found.len(),
            found.modified().ok(),
        )));
        match role {
            Role::Chunk(_) => (self.count, self.bytes) = (self.count + 1, self.bytes + found.len()),
            role => self.others.push((role, file.into())),
        }
    }
}

/// All the arrays and groups in a folder.
pub struct Dataset {
    pub nodes: Vec<Node>,
    /// Each node's.
    pub folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Dataset {
    pub fn open(root: &Path, registry: &Registry) -> Result<Self> {
        let Tree { nodes: folders, files } = walk(root, registry)?;
        let nodes = folders.iter().map(|folder| open_node(folder, root, registry, Strictness::Tolerant));
        Ok(Self { nodes: nodes.collect::<Result<_>>()?, folders, files })
    }

    pub fn array(&self, index: usize, registry: &Registry) -> Result<FolderArray<'_>> {
        FolderArray::new(&self.folders[index], &self.nodes[index], registry)
    }

    /// The files that are in no array.
    pub fn outside_arrays(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        for file in &self.files {
            let group = file
                .parent()
                .and_then(|parent| self.folders.binary_search_by(|node| node.as_path().cmp(parent)).ok());
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let role = group.map_or(Role::Side, |group| Role::in_group(&name, self.nodes[group].format()));
            listing.add(role, file, &self.folders[0], &file.metadata().at(file)?);
        }
        Ok(listing)
    }
}
