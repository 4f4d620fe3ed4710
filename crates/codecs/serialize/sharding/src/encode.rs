//! Encoding a shard, and replacing part of one.

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::codec::Stored;
use zcodecs_core::memory::{output_prefix, reserve};
use zcodecs_core::{ArrayView, ByteRange, Result, Scratch, Tiling};

use crate::index::{ABSENT, Entry, entry, span};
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
        let threads = self.concurrency_for(count).min(scratch.threads());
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

            let mut end = start;
            for (batch, entries) in entries.chunks_mut(batch_len).enumerate() {
                let batch_start = end;
                for slot in entries {
                    if let Some(span) = span(slot)? {
                        *slot = entry(batch_start as u64 + span.start, span.end - span.start);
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
            *slot = ABSENT;
            if !self.inner.can_omit(&chunk, scratch) {
                let len = self
                    .inner
                    .encode_into(&chunk, &mut output[end..], scratch)
                    .map_err(in_inner_chunk(tile.cell()))?;
                *slot = entry(end as u64, len as u64);
                end += len;
            }
        }
        Ok(())
    }

    /// The shard `encoded` with `region` set to `values`, or no bytes if that leaves no inner chunk. Only inner
    /// chunks that the region covers in part are decoded.
    pub fn replace(
        &self,
        encoded: Option<&[u8]>,
        region: &[Range<usize>],
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
    ) -> Result<Vec<u8>> {
        let stored = Stored::from(encoded.unwrap_or_default());
        let touched = Tiling::new(region, self.inner.spec().shape())?;
        let rewrite = |entries: &mut [Entry], scratch: &mut Scratch| {
            let mut touched = touched.tiles().peekable();
            let mut shard = Vec::new();
            reserve(&mut shard, encoded.map_or(0, <[u8]>::len).max(self.index.body_start()))?;
            shard.resize(self.index.body_start(), 0);
            for (cell, slot) in self.tiling.tiles().zip(entries.iter_mut()) {
                let mut carry_over = || {
                    let old = span(slot)?.map(|span| stored.read(ByteRange::Span(span))).transpose()?;
                    let new = touched.next_if(|tile| tile.cell() == cell.cell()).map(|tile| {
                        self.inner.update(old, tile.in_cell(), &values.window(tile.in_region())?, scratch)
                    });
                    let new = new.transpose()?;
                    *slot = ABSENT;
                    if let Some(bytes) = new.as_ref().map_or(old, Option::as_deref) {
                        *slot = entry(shard.len() as u64, bytes.len() as u64);
                        reserve(&mut shard, bytes.len())?;
                        shard.extend_from_slice(bytes);
                    }
                    Ok(())
                };
                carry_over().map_err(in_inner_chunk(cell.cell()))?;
            }
            if !scratch.options().store_empty_chunks && entries.iter().all(|entry| *entry == ABSENT) {
                return Ok(Vec::new());
            }
            let (end, index_room) = (shard.len(), self.index.encoded_len - self.index.body_start());
            reserve(&mut shard, index_room)?;
            shard.resize(end + index_room, 0);
            self.index.finish(entries, &mut shard, end, scratch)?;
            Ok(shard)
        };
        match encoded {
            Some(_) => self.with_index(stored, stored.read(self.index.byte_range())?, scratch, rewrite),
            None => self.index.with_entries(scratch, |entries, scratch| {
                entries.fill(ABSENT);
                rewrite(entries, scratch)
            }),
        }
    }
}
