//! A read or a write of a selection, handed out chunk by chunk within a memory budget.

use core::ops::Deref;

use zcodecs_core::codec::Coalescing;
use zcodecs_core::{BoundChain, Result, Selection};
use zcodecs_metadata::ArrayMetadata;

use crate::touched::Touched;
use crate::{ChainOf, Chunk, ChunkRead, ReadOptions};

/// The memory that a job may hold by default, beside the caller's values: 2 GiB, or 512 MiB on a 32-bit CPU. It gives
/// 64 threads a chunk of 16 MiB each.
pub const DEFAULT_MEMORY: usize = if usize::BITS > 32 { 2 << 30 } else { 512 << 20 };

/// So many shards fit the budget at once, so that some are fetched while another is decoded.
const SHARDS_AT_ONCE: usize = 4;

/// A read or a write of a selection. It hands out chunks while they fit its memory, and takes them back in any order.
///
/// `A` is a reference to the metadata, or a pointer that owns it. To cancel, take no more chunks: each stored one is
/// then either old or new.
#[derive(Debug)]
pub struct Job<A> {
    touched: Touched<A, Selection>,
    coalescing: Coalescing,
    memory: usize,
    held: usize,
    started: usize,
    finished: usize,
    /// What the next chunk takes, if it has been found too large for now.
    waiting: usize,
}

impl<A: Deref<Target = ArrayMetadata> + Clone> Job<A> {
    /// Fails unless `selection` lies in the array.
    pub fn new(array: A, selection: Selection) -> Result<Self> {
        let (touched, coalescing) = (Touched::new(array, selection)?, Coalescing::REMOTE);
        Ok(Self { touched, coalescing, memory: DEFAULT_MEMORY, held: 0, started: 0, finished: 0, waiting: 0 })
    }

    /// Sets the bytes that unfinished chunks may take together. One chunk, or one inner chunk of a shard that is read, is
    /// always allowed. Elements that vary in length count as 16 bytes.
    #[must_use]
    pub fn with_memory(self, memory: usize) -> Self {
        Self { memory, ..self }
    }

    /// Sets which ranges become one request. The default is [`Coalescing::REMOTE`].
    #[must_use]
    pub fn with_coalescing(self, coalescing: Coalescing) -> Self {
        Self { coalescing, ..self }
    }

    /// The selection.
    pub fn selection(&self) -> &Selection {
        self.touched.split.selection()
    }

    /// The next chunk to read. `None` if none is left, or if another must be finished first.
    pub fn next_read(&mut self) -> Result<Option<ChunkRead<ChainOf<A>>>> {
        let memory = self.memory / self.touched.split.len().clamp(1, SHARDS_AT_ONCE);
        let options = ReadOptions::new(self.coalescing, memory);
        self.next(|chunk| ChunkRead::new(chunk, options), ChunkRead::memory)
    }

    /// Takes back a read that is done or given up.
    pub fn finish_read<C: Deref<Target = BoundChain>>(&mut self, read: &ChunkRead<C>) {
        self.finish(read.memory());
    }

    /// The next chunk to write. `None` if none is left, or if another must be finished first.
    pub fn next_write(&mut self) -> Result<Option<Chunk<ChainOf<A>>>> {
        self.next(Ok, Chunk::write_memory)
    }

    /// Takes back a chunk that has been put, deleted or given up.
    pub fn finish_write<C: Deref<Target = BoundChain>>(&mut self, chunk: &Chunk<C>) {
        self.finish(chunk.write_memory());
    }

    /// How many chunks are finished, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.finished, self.touched.split.len())
    }

    fn next<T>(
        &mut self,
        start: impl FnOnce(Chunk<ChainOf<A>>) -> Result<T>,
        memory: impl FnOnce(&T) -> usize,
    ) -> Result<Option<T>> {
        if self.started == self.touched.split.len() || !self.has_room() {
            return Ok(None);
        }
        let work = start(self.touched.chunk(self.started, Default::default())?)?;
        self.waiting = memory(&work);
        if !self.has_room() {
            return Ok(None);
        }
        self.held = self.held.saturating_add(core::mem::take(&mut self.waiting));
        self.started += 1;
        Ok(Some(work))
    }

    fn has_room(&self) -> bool {
        self.finished >= self.started || self.held.saturating_add(self.waiting) <= self.memory
    }

    fn finish(&mut self, memory: usize) {
        self.held = self.held.saturating_sub(memory);
        self.finished += 1;
    }
}
