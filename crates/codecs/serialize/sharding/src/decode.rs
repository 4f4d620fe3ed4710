//! Decoding a shard, whole or in part.

use core::ops::Range;

use zcodecs_core::codec::{IndexEntry, IndexReader, InnerChunks, PartialDecoder, Plan, Stored};
use zcodecs_core::{ArrayViewMut, BoundChain, ByteRange, Result, Scratch, Tile, Tiling};

use crate::index::Entry;
use crate::shard::{Shard, in_inner_chunk};

impl Shard {
    /// Sets `target` to the region that `tiling` cuts. An inner chunk that is absent gives the fill value.
    pub fn decode_tiles(
        &self,
        stored: Stored<'_>,
        tiling: &Tiling,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.read_index(stored, scratch, &mut |entries, scratch| {
            tiling.write(
                target,
                self.inner.concurrency_for(tiling.tiles().len()),
                scratch,
                |tile, target, scratch| {
                    let mut decode = || match self.inner_chunk(stored, entries, tile)? {
                        Some(chunk) => self.inner.decode_region_into(chunk, tile.in_cell(), target, scratch),
                        None => target.fill(self.inner.spec().fill_value()),
                    };
                    decode().map_err(in_inner_chunk(tile.cell()))
                },
            )
        })
    }

    fn inner_chunk<'a>(
        &self,
        stored: Stored<'a>,
        entries: &[Entry],
        tile: &Tile,
    ) -> Result<Option<Stored<'a>>> {
        IndexEntry(entries[self.index.position(tile.cell())])
            .span()?
            .map(|span| stored.inner(span))
            .transpose()
    }
}

impl InnerChunks for Shard {
    fn chain(&self) -> &BoundChain {
        &self.inner
    }

    fn index_range(&self) -> ByteRange {
        self.index.byte_range()
    }

    fn write_index(&self, entries: &[Entry], output: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        self.index.encode(entries, output, scratch)
    }

    /// Fails if the entries' lengths are past a limit.
    fn read_index(&self, stored: Stored<'_>, scratch: &mut Scratch, read: IndexReader<'_>) -> Result<()> {
        let index = stored.read(self.index.byte_range()).map_err(|error| error.within("index"))?;
        self.index.decode(index, scratch, |entries, scratch| {
            // An entry that points outside the shard gets its own error, if and when it is read.
            let spans = entries.iter().filter_map(|entry| IndexEntry(*entry).span().ok()?);
            let inside = spans.filter(|span| stored.known_len().is_none_or(|len| span.end <= len));
            let excess =
                inside.map(|span| self.budget.excess(span.end - span.start)).fold(0, u64::saturating_add);
            self.budget.read_parts(excess, stored.known_len(), scratch, |scratch| read(entries, scratch))
        })
    }
}

impl PartialDecoder for Shard {
    fn plan(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        plan: &mut Plan,
        scratch: &mut Scratch,
    ) -> Result<()> {
        if plan.inspect(stored, self.index.byte_range()).map_err(|error| error.within("index"))?.is_none() {
            return Ok(());
        }
        self.read_index(stored, scratch, &mut |entries, scratch| {
            Tiling::new(region, self.inner.spec().shape())?.tiles().try_for_each(|tile| {
                let mut plan_tile = || match self.inner_chunk(stored, entries, &tile)? {
                    Some(chunk) => self.inner.plan(chunk, tile.in_cell(), plan, scratch),
                    None => Ok(()),
                };
                plan_tile().map_err(in_inner_chunk(tile.cell()))
            })
        })
    }

    fn decode_region(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.decode_tiles(stored, &Tiling::new(region, self.inner.spec().shape())?, target, scratch)
    }
}
