//! Serializers that store a grid of inner chunks with an index, as `sharding_indexed` does.

use core::ops::Range;

use super::Stored;
use crate::{BoundChain, ByteRange, Error, ErrorKind, Result, Scratch};

/// Where an inner chunk lies in its shard: an offset and a length, as little-endian `u64`s ("Binary shard
/// format" in the sharding codec's specification).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexEntry(pub [u8; 16]);

impl IndexEntry {
    /// The entry of an inner chunk that is not stored: both numbers are 2^64 - 1.
    pub const ABSENT: Self = Self([0xff; 16]);

    /// The entry of `len` bytes at `offset`.
    pub fn new(offset: u64, len: u64) -> Self {
        Self((u128::from(len) << 64 | u128::from(offset)).to_le_bytes())
    }

    /// The bytes that it points at, unless its chunk is absent.
    pub fn span(self) -> Result<Option<Range<u64>>> {
        if self == Self::ABSENT {
            return Ok(None);
        }
        let both = u128::from_le_bytes(self.0);
        let (offset, len) = (both as u64, (both >> 64) as u64);
        let overflow = || {
            let message = format_args!("the index gives the offset {offset} and length {len}");
            Error::detailed(ErrorKind::Corrupt, "an entry of the index overflows", message)
        };
        Ok(Some(offset..offset.checked_add(len).ok_or_else(overflow)?))
    }
}

/// Takes the bytes of one [`IndexEntry`] for each inner chunk, in C order.
pub type IndexReader<'a> = &'a mut dyn FnMut(&[[u8; 16]], &mut Scratch) -> Result<()>;

/// What a chain must know of a shard to read and replace its inner chunks one by one.
pub trait InnerChunks: Sync {
    /// The chain of an inner chunk, whose shape divides the shard's.
    fn chain(&self) -> &BoundChain;

    /// Where the index is: a span from 0, or a suffix.
    fn index_range(&self) -> ByteRange;

    /// Decodes the index of `stored`, and has `read` work on its entries.
    fn read_index(&self, stored: Stored<'_>, scratch: &mut Scratch, read: IndexReader<'_>) -> Result<()>;

    /// Encodes an index into `output`, which is as long as the [`index_range`](Self::index_range).
    fn write_index(&self, entries: &[[u8; 16]], output: &mut [u8], scratch: &mut Scratch) -> Result<()>;
}
