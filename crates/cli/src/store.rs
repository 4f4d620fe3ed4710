//! Zarr arrays and groups in folders.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use zcodecs::json::Strictness;
use zcodecs::{
    ArrayMetadata, ArrayViewMut, Attributes, Limits, NodeMetadata, PartialRead, Registry, Scratch,
    ZarrFormat, memory,
};

use crate::failure::{Failure, Place, Result};
use crate::staging::STAGING_PREFIX;

/// The file that makes `folder` an array or a group.
pub fn metadata_file(folder: &Path) -> Option<PathBuf> {
    ["zarr.json", ".zarray", ".zgroup"]
        .map(|name| folder.join(name))
        .into_iter()
        .find(|file| !is_absent(file))
}

/// A file that cannot be looked up may well be there, and reading it will say what is wrong.
fn is_absent(path: &Path) -> bool {
    path.symlink_metadata()
        .is_err_and(|error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory))
}

/// Opens a regular file and gives its length. Anything else, such as a pipe, could block for ever.
fn open_file(path: &Path) -> io::Result<(File, u64)> {
    let found = path.metadata()?;
    if !found.is_file() {
        return Err(io::Error::other("is not a regular file"));
    }
    Ok((File::open(path)?, found.len()))
}

fn read_document(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    let (mut file, len) = open_file(path)?;
    let len = Limits::check(
        "the size of the metadata",
        len.try_into().ok(),
        "metadata_bytes",
        limits.metadata_bytes,
    )?;
    let mut json = memory::zeroed(len)?;
    file.read_exact(&mut json)?;
    Ok(json)
}

fn require_node(folder: &Path) -> Result<PathBuf> {
    let why = match folder.metadata() {
        Ok(_) => {
            "is not a Zarr array or group: it is not a folder with a zarr.json, .zarray or .zgroup".into()
        }
        Err(error) => error.to_string(),
    };
    metadata_file(folder).ok_or(Failure::Data(why)).at(folder)
}

/// A node without its Zarr v2 attributes, which its values do not depend on.
pub fn open_values(folder: &Path, registry: &Registry, strictness: Strictness) -> Result<NodeMetadata> {
    let file = require_node(folder)?;
    let node =
        NodeMetadata::from_json(&read_document(&file, registry.limits()).at(&file)?, registry, strictness)
            .at(&file)?;
    if let NodeMetadata::Array(array) = &node
        && array.format() == ZarrFormat::V2
    {
        check_separator(folder, array).at(&file)?;
    }
    Ok(node)
}

pub fn open_node(folder: &Path, registry: &Registry, strictness: Strictness) -> Result<NodeMetadata> {
    let (node, file) = (open_values(folder, registry, strictness)?, folder.join(".zattrs"));
    if folder.join("zarr.json").exists() || is_absent(&file) {
        return Ok(node);
    }
    let json = read_document(&file, registry.limits()).at(&file)?;
    Ok(node.with_v2_attributes(Attributes::from_json(&json, registry, strictness).at(&file)?))
}

/// Older writers did not record the separator. With the wrong one every chunk would seem to be absent.
fn check_separator(folder: &Path, array: &ArrayMetadata) -> Result<()> {
    let rank = array.grid().shape().len();
    let (other, other_parts) = if array.chunk_key(&[0, 0]).contains('/') { ('.', rank) } else { ('/', 1) };
    // A few entries show how all are named.
    let names = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .take(16)
        .filter_map(|entry| entry.file_name().into_string().ok());
    let fits_other = |name: &String| {
        name.split('.').count() == other_parts && name.split('.').all(|part| part.parse::<u64>().is_ok())
    };
    match names.into_iter().find(fits_other).filter(|_| rank > 1) {
        Some(name) => Err(Failure::Data(format!(
            "dimension_separator: should be \"{other}\", to judge by `{name}` beside it"
        ))),
        None => Ok(()),
    }
}

/// The folders of `root` and of every array and group below it, parents first.
pub fn walk_nodes(root: &Path, registry: &Registry) -> Result<Vec<PathBuf>> {
    require_node(root)?;
    let is_group = |file: PathBuf| {
        let says_group = || {
            let node = NodeMetadata::from_json(
                &read_document(&file, registry.limits()).ok()?,
                registry,
                Strictness::Tolerant,
            );
            node.ok().filter(|node| matches!(node, NodeMetadata::Group(_)))
        };
        file.ends_with(".zgroup") || says_group().is_some()
    };
    let mut folders = Vec::new();
    let mut entries = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next().transpose()? {
        if !entry.file_type().is_dir() {
            continue;
        }
        if entry.depth() > 0 && entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX) {
            entries.skip_current_dir();
        } else if let Some(file) = metadata_file(entry.path()) {
            if !is_group(file) {
                entries.skip_current_dir();
            }
            folders.push(entry.into_path());
        }
    }
    Ok(folders)
}

pub struct StoredChunk {
    pub coordinates: Vec<u64>,
    pub len: u64,
}

pub struct StoredArray {
    pub folder: PathBuf,
    pub metadata: Box<ArrayMetadata>,
    limits: Limits,
}

impl StoredArray {
    pub fn new(folder: &Path, metadata: Box<ArrayMetadata>, limits: &Limits) -> Self {
        Self { folder: folder.into(), metadata, limits: *limits }
    }

    pub fn open(folder: &Path, registry: &Registry) -> Result<Self> {
        match open_values(folder, registry, Strictness::Tolerant)? {
            NodeMetadata::Array(metadata) => Ok(Self::new(folder, metadata, registry.limits())),
            _ => Err(Failure::Usage("is a group; `zcodecs info` lists its arrays".into())).at(folder),
        }
    }

    /// Sets `target` to `region` of the array.
    pub fn read(
        &self,
        region: &[Range<u64>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (store, control) =
            (zcodecs::array::Folder::new(&self.folder).with_limits(&self.limits), Default::default());
        Ok(zcodecs::array::blocking::read(&store, &self.metadata, &region.into(), target, &control, scratch)?)
    }

    /// Sets `target` to `region` of one chunk, and reads only the bytes that this needs.
    pub fn read_chunk(
        &self,
        coordinates: &[u64],
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let key = self.metadata.chunk_key(coordinates);
        let mut read = || -> Result<()> {
            let Some((mut file, len)) = self.open_chunk(&key)? else {
                return Ok(target.fill(self.metadata.fill_value())?);
            };
            let mut read = PartialRead::new(self.metadata.chain(), region)?.with_stored_len(len);
            while let ranges = read.needs(scratch)?
                && !ranges.is_empty()
            {
                for range in ranges {
                    let span = range.within(len);
                    let mut bytes = Vec::new();
                    memory::reserve(&mut bytes, (span.end - span.start) as usize)?;
                    file.seek(SeekFrom::Start(span.start))?;
                    (&file).take(span.end - span.start).read_to_end(&mut bytes)?;
                    read.supply(&range, bytes)?;
                }
            }
            Ok(read.decode_into(target, scratch)?)
        };
        read().within(format_args!("{}: chunk {key}", self.folder.display()))
    }

    /// `None` only if the chunk is truly absent. A link to nothing stands for data that is not at hand.
    fn open_chunk(&self, key: &str) -> io::Result<Option<(File, u64)>> {
        match open_file(&self.folder.join(key)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let paths = Path::new(key).ancestors().map(|part| self.folder.join(part));
                match paths.into_iter().find(|path| path.symlink_metadata().is_ok()) {
                    Some(nearest) if nearest.exists() => Ok(None),
                    Some(_) => Err(io::Error::other("is behind a link that leads nowhere")),
                    None => Err(error),
                }
            }
            opened => opened.map(Some),
        }
    }

    /// The chunks that have a file, in no order. Those outside the array, left by a resize, are not among them.
    pub fn stored_chunks(&self) -> impl Iterator<Item = Result<StoredChunk>> {
        let counts = self.metadata.grid().counts();
        let first_key = self.metadata.chunk_key(&vec![0; counts.len()]);
        let depth = first_key.split('/').count();
        // The chunk that an entry is, or for a folder the first that it can hold.
        let chunk_at = move |entry: &walkdir::DirEntry| {
            let parts: Vec<_> =
                entry.path().iter().rev().take(entry.depth()).map(|part| part.to_string_lossy()).collect();
            let key: Vec<_> = parts
                .iter()
                .rev()
                .map(|part| &**part)
                .chain(first_key.split('/').skip(entry.depth()))
                .collect();
            let is_inside =
                |coordinates: &Vec<u64>| coordinates.iter().zip(&counts).all(|(index, count)| index < count);
            self.metadata.key_encoding().decode(&key.join("/"), counts.len()).filter(is_inside)
        };
        let is_on_the_way = chunk_at.clone();
        let entries = WalkDir::new(&self.folder).follow_links(true).min_depth(1).max_depth(depth).into_iter();
        let chunk = move |entry: walkdir::Result<walkdir::DirEntry>| {
            let entry = entry?;
            match chunk_at(&entry) {
                Some(coordinates) if entry.depth() == depth => {
                    Ok(Some(StoredChunk { coordinates, len: entry.metadata()?.len() }))
                }
                Some(_) if !entry.file_type().is_dir() => {
                    Err(Failure::Data("should be a folder of chunks".into())).at(entry.path())
                }
                _ => Ok(None),
            }
        };
        let entries =
            entries.filter_entry(move |entry| !entry.file_type().is_dir() || is_on_the_way(entry).is_some());
        entries.map(chunk).filter_map(Result::transpose)
    }

    /// How many chunks have a file, and how many bytes those have.
    pub fn stored_size(&self) -> Result<(u64, u64)> {
        self.stored_chunks().try_fold((0, 0), |(count, bytes), chunk| Ok((count + 1, bytes + chunk?.len)))
    }
}
