//! Writing a shard one inner chunk at a time.

use alloc::vec::Vec;

use zcodecs_core::codec::IndexEntry;
use zcodecs_core::memory::{room, zeroed};
use zcodecs_core::{ArrayView, ByteRange, ChunkSpec, Error, ErrorKind, Limits, Result, Scratch};

use crate::codec::NAME;
use crate::index::Entry;
use crate::shard::{Shard, in_inner_chunk};
use crate::{Location, ShardingCodec};

/// Writes a shard one inner chunk at a time, in any order, and keeps only the index.
///
/// It does no I/O: a `store` function gets each offset and the bytes that belong there. With the index at
/// the end, the offsets only rise, so the shard can be streamed. The codec must be the whole chain.
#[derive(Debug)]
pub struct ShardWriter {
    shard: Shard,
    entries: Vec<Entry>,
    end: u64,
}

impl ShardWriter {
    /// Starts an empty shard, which `spec` describes.
    pub fn new(codec: &ShardingCodec, spec: &ChunkSpec) -> Result<Self> {
        Self::with_limits(codec, spec, &Limits::default())
    }

    /// [`new`](Self::new) under other limits than the default ones.
    pub fn with_limits(codec: &ShardingCodec, spec: &ChunkSpec, limits: &Limits) -> Result<Self> {
        let shard = Shard::new(codec, spec, limits).map_err(|error| error.in_codec(NAME))?;
        let mut entries = zeroed(shard.index.count)?;
        entries.fill(IndexEntry::ABSENT.0);
        Ok(Self { entries, end: shard.index.body_start() as u64, shard })
    }

    /// Where a stored shard has its index.
    pub fn index_range(&self) -> ByteRange {
        self.shard.index.byte_range()
    }

    /// Continues a stored shard of `len` bytes, whose [`index_range`](Self::index_range) holds `index`.
    /// New inner chunks go after its end, so that nothing of it is lost before [`finish`](Self::finish).
    pub fn resume(&mut self, index: &[u8], len: u64, scratch: &mut Scratch) -> Result<()> {
        let keep = |entries: &mut [Entry], _: &mut Scratch| {
            self.entries.copy_from_slice(entries);
            Ok(())
        };
        self.shard.index.decode(index, scratch, keep).map_err(|error| error.in_codec(NAME))?;
        self.end = len.max(index.len() as u64);
        Ok(())
    }

    /// Encodes the inner chunk at `cell` of the grid. The bytes of one that it replaces stay in the shard, unused.
    pub fn write<E: From<Error>>(
        &mut self,
        cell: &[usize],
        chunk: &ArrayView<'_>,
        scratch: &mut Scratch,
        store: impl FnOnce(u64, &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let Shard { inner, index, .. } = &self.shard;
        if cell.len() != index.grid.len()
            || cell.iter().zip(&index.grid).any(|(coordinate, len)| coordinate >= len)
        {
            let message = format_args!("the inner chunk {cell:?} is not in the grid {:?}", index.grid);
            let error = Error::detailed(ErrorKind::Usage, "the inner chunk is not in the grid", message);
            return Err(error.in_codec(NAME).into());
        }
        let slot = &mut self.entries[index.position(cell)];
        if chunk.shape() == inner.spec().shape() && inner.can_omit(chunk, scratch) {
            *slot = IndexEntry::ABSENT.0;
            return Ok(());
        }
        scratch.with_buffer(|buffer, scratch| {
            let bytes = inner.encode_with(chunk, buffer, scratch).map_err(in_inner_chunk(cell))?;
            store(self.end, bytes)?;
            *slot = IndexEntry::new(self.end, bytes.len() as u64).0;
            self.end = self.end.saturating_add(bytes.len() as u64);
            Ok(())
        })
    }

    /// Stores the index, which makes the shard readable, and returns the shard's length. More may be written
    /// afterwards, followed by another `finish`.
    pub fn finish<E: From<Error>>(
        &mut self,
        scratch: &mut Scratch,
        store: impl FnOnce(u64, &[u8]) -> Result<(), E>,
    ) -> Result<u64, E> {
        let index = &self.shard.index;
        let offset = if index.location == Location::Start { 0 } else { self.end };
        scratch.with_buffer(|buffer, scratch| {
            let bytes = room(buffer, index.encoded_len)?;
            index.encode(&self.entries, bytes, scratch)?;
            store(offset, bytes)
        })?;
        self.end = self.end.max(offset.saturating_add(index.encoded_len as u64));
        Ok(self.end)
    }
}
