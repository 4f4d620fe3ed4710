//! Reading a selection of a chunk from only the inner chunks and the bytes that it touches.
//!
//! A selection passes through filters that move axes or change single elements, and is cut along a shard's inner
//! chunks. Any other chunk decodes a box around it.

use core::ops::Range;

use super::{BoundChain, FilterStage};
use crate::codec::{IndexEntry, InnerChunks, Plan, Stored};
use crate::shape::{Dims, Region, product, shape_of, whole};
use crate::{ArrayViewMut, ByteRange, Error, Part, Result, Scratch, Selection, Split};

/// With fewer decoded bytes than this for each, a thread costs more to wake than it saves.
const BYTES_PER_THREAD: usize = 64 << 10;

/// Takes a piece of a selection, and its place among the values.
type PieceVisitor<'a> = &'a mut dyn FnMut(&Selection, &[Range<usize>]) -> Result<()>;

impl BoundChain {
    /// The inner chunks, if this is a shard whose filters let a selection through.
    pub(super) fn shard(&self) -> Option<&dyn InnerChunks> {
        self.serializer.inner_chunks().filter(|_| self.filters.iter().all(FilterStage::encodes_regions))
    }

    /// The shape, along this chunk's own axes, of the inner chunks that are coded one by one.
    pub fn inner_chunk_shape(&self) -> Option<impl core::ops::Deref<Target = [usize]> + use<>> {
        let shape: Dims = self.shard()?.chain().spec().shape().iter().copied().collect();
        Some(self.filters.iter().rfold(shape, |shape, stage| stage.decoded_axes(shape)))
    }

    /// The [`memory_len`](crate::ChunkSpec::memory_len) of such an inner chunk, or of this chunk if it has none.
    pub fn inner_chunk_len(&self) -> usize {
        let elements = self.shard().map_or(&self.spec, |shard| shard.chain().spec()).element_count();
        elements * self.spec.data_type().slot_size()
    }

    /// Where a shard has its index, if it can be fetched by itself.
    pub fn index_range(&self) -> Option<ByteRange> {
        self.serializer.inner_chunks().filter(|_| self.compressors.is_empty()).map(InnerChunks::index_range)
    }

    /// Whether some selections need only part of the stored bytes.
    pub fn reads_ranges(&self) -> bool {
        self.compressors.is_empty() && self.partial_decoder().is_some()
    }

    /// How many threads this many chunks are worth.
    pub fn concurrency_for(&self, chunks: usize) -> usize {
        (chunks.saturating_mul(self.spec.memory_len()) / BYTES_PER_THREAD).clamp(1, chunks.max(1))
    }

    /// Tells `plan` which bytes `selection` needs, as far as what is `stored` already shows.
    pub fn plan_selection(
        &self,
        stored: Stored<'_>,
        selection: &Selection,
        plan: &mut Plan,
        scratch: &mut Scratch,
    ) -> Result<()> {
        selection.check_within(self.spec.shape())?;
        if selection.count() == 0 {
            return Ok(());
        }
        let Some(shard) = self.shard().filter(|_| self.compressors.is_empty()) else {
            return self.for_each_piece(stored, selection, &mut |piece, _| {
                self.plan(stored, &self.cover(piece), plan, scratch)
            });
        };
        let permuted = self.filters.iter().fold(None, |permuted: Option<Selection>, stage| {
            stage.encoded_selection(permuted.as_ref().unwrap_or(selection)).or(permuted)
        });
        self.plan_inner_chunks(shard, stored, permuted.as_ref().unwrap_or(selection), plan, scratch)
            .map_err(self.in_serializer())
    }

    fn plan_inner_chunks(
        &self,
        shard: &dyn InnerChunks,
        stored: Stored<'_>,
        selection: &Selection,
        plan: &mut Plan,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (grid, inner) = (InnerGrid::new(self, shard), shard.chain());
        let split = grid.split(selection)?;
        // One request is better than two, if they would come to the same bytes.
        if split.len() == grid.count()
            && (!inner.reads_ranges() || selection.count() == self.spec.element_count())
            && !stored.has(shard.index_range())
        {
            return plan.need(stored, ByteRange::All);
        }
        if plan.inspect(stored, shard.index_range()).map_err(|error| error.within("index"))?.is_none() {
            return Ok(());
        }
        shard.read_index(stored, scratch, &mut |entries, scratch| {
            let mut part = Part::default();
            (0..split.len()).try_for_each(|index| {
                split.load(index, &mut part);
                let mut plan_part = || match grid.stored(stored, entries, &part.cell)? {
                    Some(chunk) if inner.reads_ranges() => {
                        inner.plan_selection(chunk, &part.in_cell, plan, scratch)
                    }
                    Some(chunk) => plan.need(chunk, ByteRange::All),
                    None => Ok(()),
                };
                plan_part().map_err(in_inner_chunk(&part.cell))
            })
        })
    }

    /// Decodes `selection` of a chunk into `target`, which has the selection's shape. Time and memory follow the inner
    /// chunks that it touches.
    pub fn decode_selection_into<'a>(
        &self,
        encoded: impl Into<Stored<'a>>,
        selection: &Selection,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.decode_selection(encoded.into(), selection, target, scratch)
    }

    fn decode_selection(
        &self,
        stored: Stored<'_>,
        selection: &Selection,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        selection.check_within(self.spec.shape())?;
        target.as_view().check_holds(&selection.dims(), self.spec.data_type())?;
        if selection.count() == 0 {
            return Ok(());
        }
        match self.shard() {
            Some(shard) => self.unfilter_selection(&self.filters, shard, stored, selection, target, scratch),
            None if self.max_gap(stored).is_none() => self.decode_covered(stored, selection, target, scratch),
            None => self.for_each_piece(stored, selection, &mut |piece, place| {
                self.decode_covered(stored, piece, &mut target.window(place)?, scratch)
            }),
        }
    }

    fn unfilter_selection(
        &self,
        filters: &[FilterStage],
        shard: &dyn InnerChunks,
        stored: Stored<'_>,
        selection: &Selection,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        target.with_limit(self.limits.decoded_bytes, |target| match filters.split_first() {
            Some((first, rest)) => {
                first.decode_selection(selection, target, scratch, &|selection, target, scratch| {
                    self.unfilter_selection(rest, shard, stored, selection, target, scratch)
                })
            }
            None => self.with_serialized(stored, scratch, &mut |stored, scratch| {
                self.decode_inner_chunks(shard, stored, selection, target, scratch)
                    .map_err(self.in_serializer())
            }),
        })
    }

    fn decode_inner_chunks(
        &self,
        shard: &dyn InnerChunks,
        stored: Stored<'_>,
        selection: &Selection,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let (grid, inner) = (InnerGrid::new(self, shard), shard.chain());
        let split = grid.split(selection)?;
        let (extent, threads) = (|index, axis| split.extent(index, axis), inner.concurrency_for(split.len()));
        shard.read_index(stored, scratch, &mut |entries, scratch| {
            target.write_parts(split.len(), extent, threads, scratch, |index, target, scratch| {
                scratch.with_state(|part: &mut Part, scratch| {
                    split.load(index, part);
                    let decode = |target: &mut ArrayViewMut<'_>, scratch: &mut Scratch| match grid
                        .stored(stored, entries, &part.cell)?
                    {
                        Some(chunk) => inner.decode_selection(chunk, &part.in_cell, target, scratch),
                        None => target.fill(inner.spec().fill_value()),
                    };
                    target.write(&part.in_values, scratch, decode).map_err(in_inner_chunk(&part.cell))
                })
            })
        })
    }

    /// The box to decode for a selection. A compressor decodes a whole chunk in place, which spares a copy.
    fn cover(&self, selection: &Selection) -> Region {
        let bounds = selection.bounds();
        let is_most = product(&shape_of(&bounds)).is_some_and(|count| count > self.spec.element_count() / 2);
        if is_most && !selection.is_box() && !self.compressors.is_empty() {
            whole(self.spec.shape())
        } else {
            bounds
        }
    }

    fn decode_covered(
        &self,
        stored: Stored<'_>,
        selection: &Selection,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let cover = self.cover(selection);
        if selection.is_box() {
            return self.decode_region_into(stored, &cover, target, scratch);
        }
        ArrayViewMut::with_temporary(&shape_of(&cover), target.item_size(), scratch, |covered, scratch| {
            self.decode_region_into(stored, &cover, covered, scratch)?;
            let origin: Dims = cover.iter().map(|range| range.start).collect();
            // A long element may be selected many times.
            target.with_limit(self.limits.decoded_bytes, |target| {
                target.gather_from(&covered.as_view(), selection, &origin)
            })
        })
    }

    /// The longest gap that is worth fetching, if elements can be fetched one by one.
    fn max_gap(&self, stored: Stored<'_>) -> Option<usize> {
        // Below this, decoding a piece costs more than copying the gap, whatever the store.
        const LEAST: u64 = 4 << 10;
        let max_gap = stored.coalescing().filter(|_| self.reads_ranges())?.max_gap.max(LEAST);
        usize::try_from(max_gap).ok()
    }

    /// Cuts a selection of an uncompressed chunk wherever that spares fetching long gaps, as in a pencil.
    fn for_each_piece(
        &self,
        stored: Stored<'_>,
        selection: &Selection,
        visit: PieceVisitor<'_>,
    ) -> Result<()> {
        let mut place = whole(&selection.dims());
        match self.max_gap(stored) {
            Some(max_gap) => self.cut(selection, &mut place, max_gap, visit),
            None => visit(selection, &place),
        }
    }

    /// Visits `selection` whole, or layer by layer along the first axis whose layers lie more than `max_gap`
    /// bytes apart on average. `place` is where it lies among the values of the whole selection.
    fn cut(
        &self,
        selection: &Selection,
        place: &mut Region,
        max_gap: usize,
        visit: PieceVisitor<'_>,
    ) -> Result<()> {
        // The stored bytes from a selection's first element to its last.
        let span = |selection: &Selection| {
            let region =
                self.filters.iter().fold(selection.bounds(), |region, stage| stage.encoded_region(&region));
            self.partial_decoder()?.span(&region).map(|span| span.len())
        };
        let (shape, all) = (selection.dims(), span(selection).unwrap_or(0));
        let layer = |axis: usize, position: usize| {
            let mut positions = whole(&shape);
            positions[axis] = position..position + 1;
            selection.pick(&Selection::of_region(&positions))
        };
        for axis in (0..shape.len()).filter(|&axis| shape[axis] > 1 && all / (shape[axis] - 1) > max_gap) {
            let layers = span(&layer(axis, 0)?).unwrap_or(all).saturating_mul(shape[axis]);
            if all.saturating_sub(layers) / (shape[axis] - 1) > max_gap {
                let before = place[axis].clone();
                for position in 0..shape[axis] {
                    place[axis] = before.start + position..before.start + position + 1;
                    self.cut(&layer(axis, position)?, place, max_gap, visit)?;
                }
                place[axis] = before;
                return Ok(());
            }
        }
        visit(selection, place)
    }
}

/// The grid of a shard's inner chunks.
pub(super) struct InnerGrid<'a> {
    shape: &'a [usize],
    inner_shape: &'a [usize],
    pub counts: Dims,
}

impl<'a> InnerGrid<'a> {
    pub fn new(chain: &'a BoundChain, shard: &'a dyn InnerChunks) -> Self {
        let (shape, inner_shape) = (chain.serialized_spec().shape(), shard.chain().spec().shape());
        let counts = shape.iter().zip(inner_shape).map(|(len, inner)| len / inner.max(&1)).collect();
        Self { shape, inner_shape, counts }
    }

    pub fn count(&self) -> usize {
        self.counts.iter().product()
    }

    pub fn split<'s>(&self, selection: &'s Selection) -> Result<Split<&'s Selection>> {
        Split::regular(selection, self.shape, self.inner_shape)
    }

    /// Where the entry of `cell` is in the index.
    pub fn position(&self, cell: &[u64]) -> usize {
        crate::shape::ravel(cell.iter().map(|&coordinate| coordinate as usize), &self.counts)
    }

    pub fn stored<'s>(
        &self,
        shard: Stored<'s>,
        entries: &[[u8; 16]],
        cell: &[u64],
    ) -> Result<Option<Stored<'s>>> {
        IndexEntry(entries[self.position(cell)]).span()?.map(|span| shard.inner(span)).transpose()
    }
}

pub(super) fn in_inner_chunk<T: core::fmt::Debug>(cell: &[T]) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("inner chunk {cell:?}"))
}
