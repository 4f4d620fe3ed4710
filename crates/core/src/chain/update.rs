//! Replacing some elements of a chunk, and leaving the others exactly as they are.
//!
//! Decoding and encoding again is not the identity for a lossy codec, so as little as possible goes that way. New values
//! pass through the filters by themselves, and a shard's untouched inner chunks keep their bytes.

use alloc::vec::Vec;
use core::ops::Range;

use super::compressors::compress;
use super::encode::apply_filters;
use super::select::{InnerGrid, in_inner_chunk};
use super::{BoundChain, FilterStage};
use crate::codec::{IndexEntry, InnerChunks, Stored};
use crate::memory::{reserve, room, zeroed};
use crate::shape::{check_region, unravel, whole};
use crate::{ArrayView, ArrayViewMut, ByteRange, FillValue, Part, Result, Scratch, Selection};

/// More batches of inner chunks than threads, so that a slow one does not hold the others up.
const BATCHES_PER_THREAD: usize = 4;

/// Elements and their new values.
#[derive(Clone, Copy)]
struct Change<'a> {
    selection: &'a Selection,
    values: &'a ArrayView<'a>,
    /// Whether most of the values are the old ones, which a filter of whole chunks has encoded again. An inner chunk
    /// then keeps its bytes if it decodes to its new values.
    is_mostly_old: bool,
}

/// What the serializer is handed for an element that was never written.
struct Blank {
    /// `None` if that is the serializer's own fill value.
    value: Option<FillValue>,
    /// Whether the filters decode it to the chunk's fill value.
    is_exact: bool,
}

/// Inner chunks that one thread has encoded: the position of each in the index, and its bytes unless it is omitted.
#[derive(Default)]
struct Batch {
    chunks: Vec<(usize, Option<Range<usize>>)>,
    bytes: Vec<u8>,
}

impl BoundChain {
    /// The chunk `encoded`, or one of fill values, with `region` set to `values`. It is `None` if the result
    /// [can be omitted](Self::can_omit), and a stored chunk should then be deleted.
    pub fn update(
        &self,
        encoded: Option<&[u8]>,
        region: &[Range<usize>],
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<u8>>> {
        check_region(region, self.spec.shape())?;
        let mut buffer = Vec::new();
        let updated =
            self.update_selection(encoded, &Selection::of_region(region), values, &mut buffer, scratch)?;
        Ok(updated.map(<[u8]>::len).map(|len| {
            buffer.truncate(len);
            buffer.shrink_to_fit();
            buffer
        }))
    }

    /// [`update`](Self::update) for any selection, into the start of a reused `buffer`. In a shard, time and memory
    /// follow the inner chunks that are stored or touched.
    pub fn update_selection<'b>(
        &self,
        encoded: Option<&[u8]>,
        selection: &Selection,
        values: &ArrayView<'_>,
        buffer: &'b mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<Option<&'b [u8]>> {
        selection.check_within(self.spec.shape())?;
        values.check_holds(&selection.dims(), self.spec.data_type())?;
        let len = self.apply(encoded, Change { selection, values, is_mostly_old: false }, buffer, scratch)?;
        Ok(len.map(|len| &buffer[..len]))
    }

    /// Makes `change` to the chunk `old`, by the way that decodes least. Returns the length in `buffer`, or
    /// `None` if the chunk can be omitted.
    fn apply(
        &self,
        old: Option<&[u8]>,
        change: Change<'_>,
        buffer: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<Option<usize>> {
        scratch.check_cancelled()?;
        let Change { selection, values, is_mostly_old } = change;
        let is_whole = selection.is_box() && selection.count() == self.spec.element_count();
        if selection.count() == 0 && !is_whole {
            return old.map(|old| copy_into(old, buffer)).transpose();
        }
        if let Some(old) = old.filter(|_| is_mostly_old) {
            return self.rewrite(old, values, buffer, scratch);
        }
        if (old.is_none() || is_whole) && self.can_omit(values, scratch) {
            return Ok(None);
        }
        if is_whole {
            return Ok(Some(self.encode_with(values, buffer, scratch)?.len()));
        }
        if self.filters.iter().all(FilterStage::encodes_regions) {
            return self.filter_change(&self.filters, old, change, buffer, scratch);
        }
        self.spec.check_limits(&self.limits)?;
        ArrayViewMut::with_temporary(self.spec.shape(), values.item_size(), scratch, |chunk, scratch| {
            match old {
                Some(old) => self.decode_into(old, chunk, scratch)?,
                None => chunk.fill(self.spec.fill_value())?,
            }
            chunk.scatter(selection, values)?;
            match old.filter(|_| self.serializer.inner_chunks().is_some()) {
                _ if self.can_omit(&chunk.as_view(), scratch) => Ok(None),
                Some(old) => self.rewrite(old, &chunk.as_view(), buffer, scratch),
                None => Ok(Some(self.encode_with(&chunk.as_view(), buffer, scratch)?.len())),
            }
        })
    }

    /// Encodes a whole `chunk`, and keeps the bytes of `old` wherever they decode to the same values.
    fn rewrite(
        &self,
        old: &[u8],
        chunk: &ArrayView<'_>,
        buffer: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<Option<usize>> {
        let Some(shard) = self.serializer.inner_chunks() else {
            let is_same = ArrayViewMut::with_temporary(
                chunk.shape(),
                chunk.item_size(),
                scratch,
                |before, scratch| {
                    self.decode_into(old, before, scratch)?;
                    chunk.equals(&before.as_view(), scratch)
                },
            )?;
            return match is_same {
                true => copy_into(old, buffer).map(Some),
                false if self.can_omit(chunk, scratch) => Ok(None),
                false => Ok(Some(self.encode_with(chunk, buffer, scratch)?.len())),
            };
        };
        let mut len = None;
        apply_filters(
            &self.filters,
            &whole(chunk.shape()),
            chunk,
            scratch,
            &mut |region, values, scratch| {
                let change = Change { selection: &Selection::of_region(region), values, is_mostly_old: true };
                let blank = Blank { value: None, is_exact: false };
                len = self.update_shard(shard, Some(old), change, &blank, buffer, scratch)?;
                Ok(())
            },
        )?;
        Ok(len)
    }

    /// Passes the new values alone through `filters`, and puts them among the old ones on the far side.
    fn filter_change(
        &self,
        filters: &[FilterStage],
        old: Option<&[u8]>,
        change: Change<'_>,
        buffer: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<Option<usize>> {
        let Some((first, rest)) = filters.split_first() else {
            let blank = self.blank(old.is_none())?;
            return match self.serializer.inner_chunks() {
                Some(shard) => self.update_shard(shard, old, change, &blank, buffer, scratch),
                None => self.update_plain(old, change, &blank, buffer, scratch),
            };
        };
        let mut len = None;
        first.encode_selection(
            change.selection,
            change.values,
            scratch,
            &mut |selection, values, scratch| {
                len =
                    self.filter_change(rest, old, Change { selection, values, ..change }, buffer, scratch)?;
                Ok(())
            },
        )?;
        Ok(len)
    }

    /// numcodecs' filters hand the fill value on as it is, so the serializer's may decode to another number.
    fn blank(&self, is_needed: bool) -> Result<Blank> {
        let fill_value = self.spec.fill_value();
        let decodes_to_fill = |value: &FillValue| {
            let decoded =
                self.filters.iter().try_rfold(value.clone(), |value, stage| stage.decode_element(value));
            decoded.is_ok_and(|decoded| self.spec.is_fill_value(decoded.as_bytes()))
        };
        if self.filters.is_empty() || decodes_to_fill(self.serialized_spec().fill_value()) {
            return Ok(Blank { value: None, is_exact: true });
        }
        match self.filters.iter().try_fold(fill_value.clone(), |value, stage| stage.encode_element(value)) {
            Ok(value) => Ok(Blank { is_exact: decodes_to_fill(&value), value: Some(value) }),
            Err(error) if is_needed => Err(error.within("the fill value")),
            Err(_) => Ok(Blank { value: None, is_exact: false }),
        }
    }

    /// Makes a filtered `change` to a chunk that is no shard.
    fn update_plain(
        &self,
        old: Option<&[u8]>,
        change: Change<'_>,
        blank: &Blank,
        buffer: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<Option<usize>> {
        if scratch.options().experimental_partial_encoding
            && change.selection.is_box()
            && blank.value.is_none()
            && let Some(serialized) = self.update_by_serializer(old, change, scratch)?
        {
            return (!serialized.is_empty()).then(|| self.finish(&serialized, buffer, scratch)).transpose();
        }
        let spec = self.serialized_spec();
        ArrayViewMut::with_temporary(spec.shape(), spec.data_type().size(), scratch, |chunk, scratch| {
            match old {
                Some(old) => chunk.with_limit(self.limits.decoded_bytes, |chunk| {
                    self.unfilter(&[], old.into(), &whole(spec.shape()), chunk, scratch)
                })?,
                None => chunk.fill(blank.value.as_ref().unwrap_or(spec.fill_value()))?,
            }
            chunk.scatter(change.selection, change.values)?;
            let chunk = chunk.as_view();
            let is_blank = || {
                blank
                    .value
                    .as_ref()
                    .map_or_else(|| spec.is_all_fill_value(&chunk), |value| chunk.is_all(value))
            };
            if !scratch.options().store_empty_chunks && blank.is_exact && is_blank() {
                return Ok(None);
            }
            let serialize = |output: &mut [u8]| self.serialize(&chunk, output, scratch);
            self.write_sized(self.encoded_size(), &chunk, buffer, serialize).map(Some)
        })
    }

    fn update_by_serializer(
        &self,
        old: Option<&[u8]>,
        change: Change<'_>,
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<u8>>> {
        let mut updated = None;
        self.with_old(old, scratch, &mut |old, scratch| {
            let old = old.map(|stored| stored.read(ByteRange::All)).transpose()?;
            let update = self.serializer.update(old, &change.selection.bounds(), change.values, scratch);
            updated = update.transpose().map_err(self.in_serializer())?;
            Ok(())
        })?;
        Ok(updated)
    }

    fn with_old(
        &self,
        old: Option<&[u8]>,
        scratch: &mut Scratch,
        work: &mut dyn FnMut(Option<Stored<'_>>, &mut Scratch) -> Result<()>,
    ) -> Result<()> {
        match old {
            Some(old) => {
                self.with_serialized(old.into(), scratch, &mut |old, scratch| work(Some(old), scratch))
            }
            None => work(None, scratch),
        }
    }

    /// Runs the compressors.
    fn finish(&self, serialized: &[u8], buffer: &mut Vec<u8>, scratch: &mut Scratch) -> Result<usize> {
        let Some((first, rest)) = self.compressors.split_first() else {
            return copy_into(serialized, buffer);
        };
        let most =
            self.compressors.iter().fold(serialized.len(), |len, stage| stage.codec.max_encoded_len(len));
        compress(first, rest, serialized, room(buffer, most)?, scratch)
    }

    /// Makes a filtered `change` to a shard.
    fn update_shard(
        &self,
        shard: &dyn InnerChunks,
        old: Option<&[u8]>,
        change: Change<'_>,
        blank: &Blank,
        buffer: &mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<Option<usize>> {
        let (grid, mut len) = (InnerGrid::new(self, shard), None);
        // An empty shard reads as the serializer's fill value, and an absent one as the chunk's.
        let may_omit = !scratch.options().store_empty_chunks && blank.is_exact && blank.value.is_none();
        let mut rebuild = |old: OldChunks<'_>, scratch: &mut Scratch| {
            let batches = encode_touched(shard.chain(), &grid, old, change, scratch)?;
            len = assemble(shard, &grid, old, &batches, may_omit, buffer, scratch)?;
            Ok(())
        };
        self.with_old(old, scratch, &mut |old, scratch| {
            match (old, &blank.value) {
                (Some(stored), _) => shard.read_index(stored, scratch, &mut |entries, scratch| {
                    rebuild(OldChunks::Indexed(stored, entries), scratch)
                }),
                (None, None) => rebuild(OldChunks::Alike(None), scratch),
                (None, Some(value)) => scratch.with_buffer(|buffer, scratch| {
                    let shape = shard.chain().spec().shape();
                    let strides = &[0; crate::MAX_RANK][..shape.len()];
                    let chunk = ArrayView::strided(value.as_bytes(), shape, strides, value.as_bytes().len())?;
                    let encoded = shard.chain().encode_with(&chunk, buffer, scratch)?;
                    rebuild(OldChunks::Alike(Some(encoded)), scratch)
                }),
            }
            .map_err(self.in_serializer())
        })?;
        match len.filter(|_| !self.compressors.is_empty()) {
            Some(len) => self.finish(&core::mem::take(buffer)[..len], buffer, scratch).map(Some),
            None => Ok(len),
        }
    }
}

/// A shard's inner chunks before an update.
#[derive(Clone, Copy)]
enum OldChunks<'a> {
    /// A stored shard, and the entries of its index.
    Indexed(Stored<'a>, &'a [[u8; 16]]),
    /// There was no shard, so all are absent or all have these bytes.
    Alike(Option<&'a [u8]>),
}

impl<'a> OldChunks<'a> {
    fn get(self, position: usize) -> Result<Option<&'a [u8]>> {
        match self {
            Self::Indexed(stored, entries) => IndexEntry(entries[position])
                .span()?
                .map(|span| stored.read(ByteRange::Span(span)))
                .transpose(),
            Self::Alike(bytes) => Ok(bytes),
        }
    }
}

/// Updates each inner chunk that `change` touches. The batches, and the chunks in each, are in the index's
/// order.
fn encode_touched(
    inner: &BoundChain,
    grid: &InnerGrid<'_>,
    old: OldChunks<'_>,
    change: Change<'_>,
    scratch: &mut Scratch,
) -> Result<Vec<Batch>> {
    let split = grid.split(change.selection)?;
    let threads = inner.concurrency_for(split.len()).min(scratch.threads());
    let batch_len = split.len().div_ceil(threads * BATCHES_PER_THREAD).max(1);
    let mut batches: Vec<_> = (0..split.len().div_ceil(batch_len)).map(|_| Batch::default()).collect();
    scratch.for_each(threads, batches.iter_mut().enumerate(), |(number, batch), scratch| {
        let mut part = Part::default();
        scratch.with_buffer(|buffer, scratch| {
            (number * batch_len..split.len()).take(batch_len).try_for_each(|index| {
                split.load(index, &mut part);
                let position = grid.position(&part.cell);
                let update = |values: &ArrayView<'_>, scratch: &mut Scratch| {
                    let change = Change { selection: &part.in_cell, values, ..change };
                    inner.apply(old.get(position)?, change, buffer, scratch)
                };
                let len = change.values.with_selection(&part.in_values, scratch, update);
                let len = len.map_err(in_inner_chunk(&part.cell))?;
                reserve(&mut batch.chunks, 1)?;
                reserve(&mut batch.bytes, len.unwrap_or(0))?;
                batch.chunks.push((position, len.map(|len| batch.bytes.len()..batch.bytes.len() + len)));
                batch.bytes.extend_from_slice(&buffer[..len.unwrap_or(0)]);
                Ok::<(), crate::Error>(())
            })
        })
    })?;
    Ok(batches)
}

/// Lays the old and new inner chunks out in C order, as encoding a whole shard does, and adds the index.
fn assemble(
    shard: &dyn InnerChunks,
    grid: &InnerGrid<'_>,
    old: OldChunks<'_>,
    batches: &[Batch],
    may_omit: bool,
    buffer: &mut Vec<u8>,
    scratch: &mut Scratch,
) -> Result<Option<usize>> {
    let chunks = || {
        let new =
            batches.iter().flat_map(|batch| batch.chunks.iter().map(move |chunk| (chunk, &batch.bytes)));
        let mut new = new.peekable();
        (0..grid.count()).map(move |position| match new.next_if(|((touched, _), _)| *touched == position) {
            Some(((_, span), bytes)) => Ok(span.clone().map(|span| &bytes[span])),
            None => {
                old.get(position).map_err(|error| in_inner_chunk(&unravel(position, &grid.counts))(error))
            }
        })
    };
    let mut body_len = None;
    for bytes in chunks() {
        body_len = bytes?.map(|bytes| bytes.len().saturating_add(body_len.unwrap_or(0))).or(body_len);
    }
    if may_omit && body_len.is_none() {
        return Ok(None);
    }
    let len = body_len.unwrap_or(0).saturating_add(shard.index_range().max_len() as usize);
    let (output, index) = (room(buffer, len)?, shard.index_range().within(len as u64));
    let index = index.start as usize..index.end as usize;
    let mut entries: Vec<[u8; 16]> = zeroed(grid.count())?;
    let mut end = if index.start == 0 { index.end } else { 0 };
    for (entry, bytes) in entries.iter_mut().zip(chunks()) {
        *entry = IndexEntry::ABSENT.0;
        if let Some(bytes) = bytes? {
            *entry = IndexEntry::new(end as u64, bytes.len() as u64).0;
            output[end..][..bytes.len()].copy_from_slice(bytes);
            end += bytes.len();
        }
    }
    shard.write_index(&entries, &mut output[index], scratch)?;
    Ok(Some(len))
}

fn copy_into(bytes: &[u8], buffer: &mut Vec<u8>) -> Result<usize> {
    room(buffer, bytes.len())?.copy_from_slice(bytes);
    Ok(bytes.len())
}
