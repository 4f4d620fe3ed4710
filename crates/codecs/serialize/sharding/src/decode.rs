//! Decoding a shard, whole or in part.

use alloc::format;
use core::ops::Range;

use zcodecs_core::codec::{PartialDecoder, Plan, Stored};
use zcodecs_core::{ArrayViewMut, Error, ErrorKind, Result, Scratch, Tile, Tiling};

use crate::index::{Entry, span};
use crate::shard::{Shard, in_inner_chunk};

impl Shard {
    pub fn decode_tiles(
        &self,
        stored: Stored<'_>,
        tiling: &Tiling,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let index = stored.read(self.index.byte_range()).map_err(|error| error.within("index"))?;
        self.index.decode(index, scratch, |entries, scratch| {
            self.check_entries(stored, entries)?;
            let entries = &*entries;
            tiling.write(
                target,
                self.concurrency_for(tiling.tiles().len()),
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
        span(&entries[self.index.position(tile.cell())])?.map(|span| stored.inner(span)).transpose()
    }

    /// Entries may share bytes, so a small shard could otherwise have one large range read without end.
    pub fn check_entries(&self, stored: Stored<'_>, entries: &[Entry]) -> Result<()> {
        let (usual, name, limit) = match self.inner.encoded_size().bound() {
            Some(bound) => (
                (bound as u64).saturating_mul(2).saturating_add(1024),
                "padding_bytes",
                self.limits.padding_bytes,
            ),
            None => (0, "decoded_bytes", self.limits.decoded_bytes),
        };
        // An entry that points outside the shard gets its own error, if and when it is read.
        let spans = entries.iter().filter_map(|entry| span(entry).ok()?);
        let inside = spans.filter(|span| stored.known_len().is_none_or(|len| span.end <= len));
        let excess =
            inside.fold(0u64, |sum, span| sum.saturating_add((span.end - span.start).saturating_sub(usual)));
        if excess > limit as u64 {
            let message = format!(
                "the lengths in the index come to {excess} extra bytes, past the limit `{name}` of {limit}"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        Ok(())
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
        let Some(index) =
            plan.inspect(stored, self.index.byte_range()).map_err(|error| error.within("index"))?
        else {
            return Ok(());
        };
        self.index.decode(index, scratch, |entries, scratch| {
            self.check_entries(stored, entries)?;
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
