//! What a caller can set: options for each operation, and limits for untrusted input.

use alloc::format;

use crate::{Error, ErrorKind, Result, Size};

/// Settings that apply while a chain runs. None of those about threads changes the encoded bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CodecOptions {
    /// Whether decoding verifies checksums. Default: true.
    pub validate_checksums: bool,
    /// Whether decoding refuses chunks that break their format in a harmless way, such as bytes after a
    /// frame, with [`ErrorKind::Deviation`]. Default: false.
    pub refuse_deviations: bool,
    /// Whether a chunk that holds only the fill value is stored. Default: false.
    pub store_empty_chunks: bool,
    /// How many threads to use, with the `threads` feature. Default: 0, the size of rayon's pool.
    pub concurrent_target: usize,
    /// How many chunks to work on at once, within the target, before a chunk gets several threads.
    /// Default: 4.
    pub chunk_concurrent_minimum: usize,
    /// Whether an update of a shard copies the untouched inner chunks without decoding them. Default: false.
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

/// Bounds on what metadata and encoded bytes may ask for. An error for passing one names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of a decoded chunk, and of any stage of it. Default: 8 GiB, or 2 GiB on a 32-bit CPU.
    pub decoded_bytes: usize,
    /// How far a stage between two compressors may exceed twice the most that we would write there.
    /// Default: 32 MiB.
    pub padding_bytes: usize,
    /// The size of one fixed-size element. Default: 16 MiB.
    pub item_bytes: usize,
    /// The inner chunks of one shard. Default: 16,777,216.
    pub inner_chunks: usize,
    /// The codecs in one chain. Default: 32.
    pub codecs: usize,
    /// The depth of chains within chains, and of data types within data types. Default: 16.
    pub nesting: usize,
    /// The size of a metadata document. Default: 256 MiB.
    pub metadata_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            decoded_bytes: usize::try_from(8u64 << 30).unwrap_or(isize::MAX as usize),
            padding_bytes: 32 << 20,
            item_bytes: 16 << 20,
            inner_chunks: 1 << 24,
            codecs: 32,
            nesting: 16,
            metadata_bytes: 256 << 20,
        }
    }
}

impl Limits {
    /// The most bytes that a stage may decode to where we would write `size`, and the limit behind that.
    pub fn stage_bytes(&self, size: Size) -> (usize, &'static str) {
        match size.bound().map(|len| len.saturating_mul(2).saturating_add(self.padding_bytes)) {
            Some(padded) if padded < self.decoded_bytes => (padded, "padding_bytes"),
            _ => (self.decoded_bytes, "decoded_bytes"),
        }
    }

    /// Gives back `value` if it is within `limit`, and else an error that names `what` and the limit.
    /// `None` stands for a value that overflowed.
    pub fn check(what: &str, value: Option<usize>, name: &str, limit: usize) -> Result<usize> {
        value.filter(|&value| value <= limit).ok_or_else(|| {
            let found = value.map_or("too large to count".into(), |value| format!("{value}"));
            Error::new(ErrorKind::Limit, format!("{what} is {found}, past the limit `{name}` of {limit}"))
        })
    }
}
