//! What the caller of a driver sets, and hears back.

use core::fmt;
use core::ops::Deref;
use core::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use zcodecs_core::{BoundChain, Error, ErrorKind, Result, Scratch};

use crate::{Chunk, ChunkRead, DEFAULT_MEMORY, IndexCache};

/// A chunk that has just been read or written.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Its key.
    pub key: &'a str,
    /// How many of the selection's elements it holds.
    pub elements: usize,
    /// The bytes that were fetched or put. `None` if the chunk is absent.
    pub bytes: Option<u64>,
}

/// Bounds, stops and watches a read or a write. Threads are set in the scratch's options.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Control<'a> {
    /// The bytes that chunks in hand may take together, as in [`Job::with_memory`](crate::Job::with_memory).
    pub memory: usize,
    /// Once this is set, no chunk or inner chunk is started and none is put, and the call fails with [`ErrorKind::Cancelled`].
    pub cancel: Option<&'a Arc<AtomicBool>>,
    /// Called after each chunk, on the thread that did it.
    pub progress: Option<&'a (dyn Fn(Progress<'_>) + Sync)>,
    /// Where shard indexes are kept between reads.
    pub indexes: Option<&'a Mutex<IndexCache>>,
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self { memory: DEFAULT_MEMORY, cancel: None, progress: None, indexes: None }
    }
}

impl Control<'_> {
    /// Fails if the work has been cancelled.
    pub fn check(&self) -> Result<()> {
        match self.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
            true => Err(Error::new(ErrorKind::Cancelled, "was cancelled")),
            false => Ok(()),
        }
    }

    pub(crate) fn run<R>(&self, scratch: &mut Scratch, work: impl FnOnce(&mut Scratch) -> R) -> R {
        let outcome = scratch.with_cancel(self.cancel, work);
        scratch.trim(KEPT_BYTES);
        outcome
    }

    pub(crate) fn report<C: Deref<Target = BoundChain>>(&self, chunk: &Chunk<C>, bytes: Option<u64>) {
        if let Some(progress) = self.progress {
            progress(Progress { key: chunk.key(), elements: chunk.in_chunk().count(), bytes });
        }
    }

    fn indexes(&self) -> Option<MutexGuard<'_, IndexCache>> {
        self.indexes.map(|indexes| indexes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn lend_index<C: Deref<Target = BoundChain>>(&self, read: ChunkRead<C>) -> ChunkRead<C> {
        let index = self.indexes().and_then(|indexes| indexes.get(read.chunk().key()));
        read.with_index(index)
    }

    pub(crate) fn finish_read<C: Deref<Target = BoundChain>>(&self, read: &ChunkRead<C>, bytes: u64) {
        if let Some(mut indexes) = self.indexes() {
            indexes.set(read.chunk().key(), read.index());
        }
        self.report(read.chunk(), (!read.is_absent()).then_some(bytes));
    }

    pub(crate) fn forget_index(&self, key: &str) {
        if let Some(mut indexes) = self.indexes() {
            indexes.forget(key);
        }
    }
}

impl fmt::Debug for Control<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("memory", &self.memory)
            .field("cancel", &self.cancel)
            .finish_non_exhaustive()
    }
}

/// The buffers that a thread keeps after a call. Chunks of up to about 4 MiB stay warm, and larger ones cost so much more
/// than their page faults that nothing is lost.
pub(crate) const KEPT_BYTES: usize = 16 << 20;
