//! The options that a caller can set for each operation.

use crate::{Error, ErrorKind, Result};

/// Settings that apply while a chain runs. None of those about threads changes the encoded bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CodecOptions {
    /// Whether decoding verifies checksums. Default: true.
    pub validate_checksums: bool,
    /// Whether decoding refuses chunks that break their format in a harmless way, such as bytes after a
    /// frame, with [`ErrorKind::Deviation`]. Default: false.
    pub refuse_deviations: bool,
    /// Whether a chunk that holds only [the fill value](crate::ChunkSpec::is_fill_value) is stored. Default: false.
    pub store_empty_chunks: bool,
    /// How many threads to use, with the `threads` feature. Default: 0, the size of rayon's pool.
    pub concurrent_target: usize,
    /// How many chunks to work on at once, within the target, before a chunk gets several threads.
    /// Default: 4.
    pub chunk_concurrent_minimum: usize,
    /// Whether an update tries a serializer's own [`update`](crate::codec::BoundSerializer::update) before it codes
    /// the whole chunk. Shards keep their untouched inner chunks either way. Default: false.
    pub experimental_partial_encoding: bool,
}

impl Default for CodecOptions {
    fn default() -> Self {
        Self {
            validate_checksums: true,
            refuse_deviations: false,
            store_empty_chunks: false,
            concurrent_target: 0,
            chunk_concurrent_minimum: 4,
            experimental_partial_encoding: false,
        }
    }
}

impl CodecOptions {
    /// For a decoder: fails with `message` if deviations are refused and `is_found` says that there is one.
    pub fn check_deviation(&self, is_found: impl FnOnce() -> bool, message: &'static str) -> Result<()> {
        if self.refuse_deviations && is_found() {
            Err(Error::new(ErrorKind::Deviation, message))
        } else {
            Ok(())
        }
    }
}
