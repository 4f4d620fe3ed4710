//! The versions of Zarr.

/// A version of the Zarr format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ZarrFormat {
    /// Metadata in `.zarray` or `.zgroup`, with attributes in `.zattrs`.
    V2,
    /// Metadata in `zarr.json`.
    V3,
}
