//! What each file in a node's folder is.

use alloc::vec::Vec;

use zcodecs_core::Result;
use zcodecs_metadata::{ArrayMetadata, ZarrFormat};

/// The part that a file plays in an array or a group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// One of the node's own documents.
    Metadata,
    /// A Zarr v2 document beside a `zarr.json`, which readers prefer.
    OldMetadata,
    /// The chunk at these coordinates.
    Chunk(Vec<u64>),
    /// A chunk beyond the array's shape, left by a resize.
    OldChunk,
    /// Anything else, such as OME's XML or a README.
    Side,
}

impl Role {
    /// The role of the file `key` below a group, outside its members.
    pub fn in_group(key: &str, format: ZarrFormat) -> Self {
        match key {
            "zarr.json" => Self::Metadata,
            ".zarray" | ".zgroup" | ".zattrs" | ".zmetadata" if format == ZarrFormat::V2 => Self::Metadata,
            ".zarray" | ".zgroup" | ".zattrs" | ".zmetadata" => Self::OldMetadata,
            _ => Self::Side,
        }
    }

    /// The role of the file `key` below an array.
    /// Fails as [`ArrayMetadata::chunk_at`] does.
    pub fn in_array(key: &str, array: &ArrayMetadata) -> Result<Self> {
        Ok(match array.chunk_at(key)? {
            Some(coordinates) if array.grid().region_at(&coordinates).any(|range| range.is_empty()) => {
                Self::OldChunk
            }
            Some(coordinates) => Self::Chunk(coordinates),
            None => Self::in_group(key, array.format()),
        })
    }
}
