//! Encoding a whole shard.

use zcodecs_core::codec::IndexEntry;
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{ArrayView, Result, Scratch};

use crate::index::Entry;
use crate::shard::{Shard, in_inner_chunk};

/// More batches than threads, so that a slow one does not hold the others up.
const BATCHES_PER_THREAD: usize = 4;

impl Shard {
    /// Batches of inner chunks are encoded side by side, each into room for its worst case, and then moved
    /// together. The bytes do not depend on the batches.
    pub fn encode_whole(
        &self,
        shard: &ArrayView<'_>,
        output: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let (count, start) = (self.index.count.max(1), self.index.body_start());
        output_prefix(output, self.index.encoded_len)?;
        let body_len = output.len() - start;
        let threads = self.inner.concurrency_for(count).min(scratch.threads());
        // Without a bound, or room for it, one batch takes all the inner chunks.
        let (batch_len, room) = match self.inner.encoded_size().bound() {
            Some(bound @ 1..) if threads > 1 && bound.saturating_mul(count) <= body_len => {
                let batch_len = count.div_ceil(threads * BATCHES_PER_THREAD);
                (batch_len, batch_len * bound)
            }
            _ => (count, body_len),
        };
        self.index.with_entries(scratch, |entries, scratch| {
            let mut rest = &mut output[start..];
            let batches = entries.chunks_mut(batch_len).enumerate().map(|(batch, entries)| {
                let (len, output);
                len = room.min(rest.len());
                (output, rest) = core::mem::take(&mut rest).split_at_mut(len);
                (batch * batch_len, entries, output)
            });
            scratch.for_each(threads, batches, |(first, entries, output), scratch| {
                self.encode_batch(shard, first, entries, output, scratch)
            })?;

            // Each batch moves down to the end of the one before, which is never past its own start.
            let mut end = start;
            for (batch, entries) in entries.chunks_mut(batch_len).enumerate() {
                let batch_start = end;
                for slot in entries {
                    if let Some(span) = IndexEntry(*slot).span()? {
                        *slot = IndexEntry::new(batch_start as u64 + span.start, span.end - span.start).0;
                        end = batch_start + span.end as usize;
                    }
                }
                if batch > 0 {
                    output.copy_within(
                        start + batch * room..start + batch * room + end - batch_start,
                        batch_start,
                    );
                }
            }
            self.index.finish(entries, output, end, scratch)
        })
    }

    /// Offsets count from the start of `output`.
    fn encode_batch(
        &self,
        shard: &ArrayView<'_>,
        first: usize,
        entries: &mut [Entry],
        output: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut end = 0;
        for (tile, slot) in self.tiling.some_tiles(first..first + entries.len()).zip(entries) {
            let chunk = shard.window(tile.in_region())?;
            *slot = IndexEntry::ABSENT.0;
            if !self.inner.can_omit(&chunk, scratch) {
                let len = self
                    .inner
                    .encode_into(&chunk, &mut output[end..], scratch)
                    .map_err(in_inner_chunk(tile.cell()))?;
                *slot = IndexEntry::new(end as u64, len as u64).0;
                end += len;
            }
        }
        Ok(())
    }
}
