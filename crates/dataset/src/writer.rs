//! Writing the chunks of a new array.
//!
//! Each block is encoded into memory. There it is checked if the codecs are lossy, and its inner chunks wait for the
//! rest of their shard. So the destination is only ever handed whole and sound chunks.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;
use core::ops::Range;
use core::time::Duration;
use std::sync::{PoisonError, RwLock};
use std::time::Instant;

use zcodecs_array::{Control, Reply, Store, blocking};
use zcodecs_core::codec::Coalescing;
use zcodecs_core::{
    ArrayView, ArrayViewMut, ByteRange, CodecOptions, Error, ErrorKind, Result, Scratch, memory,
};
use zcodecs_metadata::{ArrayMetadata, ChunkGrid};

use crate::copy::{Grain, Host, Plan, Reader, Region, byte_len, item_bytes, volume, whole};
use crate::guard::Guard;
use crate::shard::{Shard, bare_sharding};
use crate::{NewArray, Step, StoredArray};

/// A larger shard is made from blocks of inner chunks. A smaller one is one task, which spares a copy of its bytes.
const SMALL_SHARD_BYTES: u64 = 32 << 20;

/// A place for a new array's chunks, which nobody reads until the array is finished.
pub trait Destination<E>: Sync {
    /// Stores a chunk. No key comes twice.
    fn put(&self, key: &str, bytes: &[u8]) -> Result<(), E>;

    /// Deletes all that was put, so that other codecs can be tried.
    fn clear(&self) -> Result<(), E>;
}

/// What writing an array took.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Totals {
    /// The bytes of the elements that were copied.
    pub decoded_bytes: u64,
    /// The bytes of the new chunks.
    pub stored_bytes: u64,
    /// The time in which the source was read.
    pub reading: Duration,
    /// The rest of the time.
    pub writing: Duration,
}

impl NewArray {
    /// Writes the elements that `read` gives, from a source of this `grain`.
    pub fn write<E: From<Error> + Send>(
        &self,
        grain: Grain,
        read: Reader<'_, E>,
        destination: &dyn Destination<E>,
        host: &mut dyn Host<E>,
        scratch: &mut Scratch,
    ) -> Result<Totals, E> {
        Writer::new(self, destination, None, false)?.run(grain, None, read, host, scratch)
    }
}

impl Step<'_> {
    /// Copies the array's values from `source`, of which only the `sparse` regions are stored if those are given.
    ///
    /// If the source's codecs turn out to change a value, it starts again with lossless ones, and adds a note.
    pub fn copy<S: Store>(
        &mut self,
        source: &StoredArray<'_, S>,
        sparse: Option<Vec<Region>>,
        destination: &dyn Destination<S::Error>,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<Totals, S::Error> {
        let stores_empty = scratch.options().store_empty_chunks;
        let (sparse, mut keeps_bytes) = (sparse.filter(|_| !stores_empty), self.keeps_bytes && !stores_empty);
        let fetch = |coordinates: &[u64]| {
            let reply = source.store.get(&source.metadata.chunk_key(coordinates), &ByteRange::All)?;
            Ok(reply.map(Reply::into_object).transpose()?)
        };
        loop {
            let array =
                self.choices.first().ok_or_else(|| Error::new(ErrorKind::Usage, "a group has no values"))?;
            let mut writer =
                Writer::new(array, destination, keeps_bytes.then_some(&fetch), sparse.is_some())?;
            let read: Reader<'_, _> = &mut |block, values, scratch| source.read(block, values, scratch);
            let outcome = writer.run(Grain::of_array(source.metadata)?, sparse.clone(), read, host, scratch);
            match writer.refusal {
                Some(_) if keeps_bytes => keeps_bytes = false,
                Some(cause) if self.choices.len() > 1 => {
                    self.choices.remove(0);
                    self.note_fallback(&cause);
                }
                _ => return outcome,
            }
            destination.clear()?;
        }
    }
}

/// Gives the source's stored chunk at some coordinates.
type Fetch<'a, E> = &'a (dyn Fn(&[u64]) -> Result<Option<Vec<u8>>, E> + Sync);

struct Writer<'a, E> {
    array: &'a NewArray,
    destination: &'a dyn Destination<E>,
    /// Where the chunks come from, if they are not encoded.
    fetch: Option<Fetch<'a, E>>,
    /// The array of all the inner chunks, if shards are put together from those.
    inner: Option<ArrayMetadata>,
    /// Whether a chunk comes in several blocks.
    splits_shards: bool,
    pending: Pending,
    /// The coordinates of the first chunk in the last block.
    current: Option<Vec<u64>>,
    /// Why the codecs cannot keep the values, if that is what stopped the copy.
    refusal: Option<Error>,
    totals: Totals,
}

impl<'a, E: From<Error> + Send> Writer<'a, E> {
    fn new(
        array: &'a NewArray,
        destination: &'a dyn Destination<E>,
        fetch: Option<Fetch<'a, E>>,
        is_sparse: bool,
    ) -> Result<Self> {
        let (metadata, grid) = (&array.metadata, array.metadata.grid());
        let shard: Region = grid
            .chunk_shape()
            .iter()
            .zip(grid.shape())
            .map(|(&len, &extent)| 0..extent.min(len as u64))
            .collect();
        let is_large = volume(&shard).saturating_mul(item_bytes(metadata.data_type())) > SMALL_SHARD_BYTES;
        let sharding = bare_sharding(metadata).filter(|_| is_large || is_sparse);
        let inner = sharding.filter(|_| fetch.is_none()).map(|sharding| {
            let (grid, limits) =
                (ChunkGrid::new(grid.shape(), sharding.chunk_shape())?, metadata.chain().limits());
            let (data_type, fill_value) = (metadata.data_type().clone(), metadata.fill_value().clone());
            ArrayMetadata::with_limits(grid, data_type, fill_value, sharding.codecs().clone(), limits)
        });
        let (inner, splits_shards, (pending, current, refusal, totals)) =
            (inner.transpose()?, sharding.is_some(), Default::default());
        Ok(Self { array, destination, fetch, inner, splits_shards, pending, current, refusal, totals })
    }

    fn run(
        &mut self,
        source: Grain,
        sparse: Option<Vec<Region>>,
        read: Reader<'_, E>,
        host: &mut dyn Host<E>,
        scratch: &mut Scratch,
    ) -> Result<Totals, E> {
        let (metadata, start, mut reading) = (&self.array.metadata, Instant::now(), Duration::ZERO);
        let grid = metadata.grid();
        let grain =
            if self.splits_shards { Grain::of_array(metadata)? } else { Grain::of_grid(grid.clone()) };
        let plan = Plan::new(whole(grid.shape()), source, grain, metadata.chain().spec());
        let plan = plan.with_stored(sparse).with_shards(self.splits_shards.then(|| grid.clone()));
        let timed: Reader<'_, E> = &mut |block, values, scratch| {
            let start = Instant::now();
            read(block, values, scratch).inspect(|()| reading += start.elapsed())
        };
        plan.run(timed, &mut |block, values, scratch| self.write(block, values, scratch), host, scratch)?;
        self.flush(scratch)?;
        Ok(Totals { reading, writing: start.elapsed().saturating_sub(reading), ..self.totals })
    }

    fn write(
        &mut self,
        block: &[Range<u64>],
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), E> {
        let (metadata, edges) = (&self.array.metadata, self.array.metadata.grid().edges());
        let first =
            Some(block.iter().zip(edges).map(|(range, edges)| edges.locate(range.start).number).collect());
        if first != self.current {
            self.flush(scratch)?;
            self.current = first;
            if let Some(fetch) = self.fetch {
                scratch.for_each(scratch.threads(), metadata.grid().parts(block)?, |part, _| {
                    let bytes = fetch(part.coordinates())?;
                    self.pending.insert(metadata.chunk_key(part.coordinates()), bytes);
                    Ok::<_, E>(())
                })?;
            }
        }
        self.totals.decoded_bytes += byte_len(values);
        self.encode(block, values, scratch).map_err(|error| {
            self.refusal =
                (!matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Limit)).then(|| error.clone());
            error.into()
        })
    }

    fn encode(&self, block: &[Range<u64>], values: &ArrayView<'_>, scratch: &mut Scratch) -> Result<()> {
        let metadata = self.inner.as_ref().unwrap_or(&self.array.metadata);
        let (selection, control, exact) =
            (block.into(), Control::default(), Guard::exact(metadata.data_type()));
        if self.fetch.is_none() {
            blocking::write(&self.pending, metadata, &selection, values, &control, scratch).map_err(
                |error| {
                    if self.inner.is_some() { error.within("in the grid of inner chunks") } else { error }
                },
            )?;
        }
        let Some(guard) = self.array.guard.as_ref().or(self.fetch.and(Some(&exact))) else { return Ok(()) };
        ArrayViewMut::with_temporary(values.shape(), values.item_size(), scratch, |back, scratch| {
            // Chunks that are taken over must be as sound as those that we would write.
            let (options, mut strict) = (*scratch.options(), CodecOptions::default());
            (strict.refuse_deviations, strict.concurrent_target) = (true, options.concurrent_target);
            *scratch.options_mut() = strict;
            let outcome = blocking::read(&self.pending, metadata, &selection, back, &control, scratch);
            *scratch.options_mut() = options;
            outcome.and_then(|()| guard.check(block, values, &back.as_view()))
        })
    }

    fn flush(&mut self, scratch: &mut Scratch) -> Result<(), E> {
        let (metadata, mut chunks) = (&self.array.metadata, self.pending.take());
        if let Some((inner, coordinates)) =
            self.inner.as_ref().zip(self.current.as_ref()).filter(|_| !chunks.is_empty())
            && let Some(shard) = Shard::at(metadata, coordinates)?
        {
            let position = |key: &str| {
                let cell = inner.key_encoding().decode(key, coordinates.len())?;
                let corners = inner.grid().region_at(&cell).zip(metadata.grid().region_at(coordinates));
                Some(shard.position(corners.map(|(inner, outer)| inner.start - outer.start)))
            };
            let placed = chunks.into_iter().filter_map(|(key, bytes)| Some((position(&key)?, bytes)));
            chunks = [(metadata.chunk_key(coordinates), shard.assemble(placed.collect(), scratch)?)].into();
        }
        self.totals.stored_bytes += chunks.values().map(|bytes| bytes.len() as u64).sum::<u64>();
        let destination = self.destination;
        scratch.for_each(scratch.threads(), chunks.iter(), |(key, bytes), _| destination.put(key, bytes))
    }
}

/// Encoded chunks, by key.
#[derive(Default)]
struct Pending(RwLock<BTreeMap<String, Vec<u8>>>);

impl Pending {
    fn insert(&self, key: String, bytes: Option<Vec<u8>>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).extend(bytes.map(|bytes| (key, bytes)));
    }

    fn take(&mut self) -> BTreeMap<String, Vec<u8>> {
        take(self.0.get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}

fn copy_of(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = Vec::new();
    memory::reserve(&mut copy, bytes.len())?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

impl Store for Pending {
    type Error = Error;

    fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>> {
        let chunks = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let Some(bytes) = chunks.get(key) else { return Ok(None) };
        let (len, span) = (bytes.len() as u64, range.within(bytes.len() as u64));
        Ok(Some(Reply::new(copy_of(&bytes[span.start as usize..span.end as usize])?).with_object_len(len)))
    }

    fn put(&self, key: &str, bytes: &[u8]) -> Result<()> {
        copy_of(bytes).map(|bytes| self.insert(key.into(), Some(bytes)))
    }

    /// Each chunk is written once, so there is none to delete.
    fn delete(&self, _: &str) -> Result<()> {
        Ok(())
    }

    fn coalescing(&self) -> Coalescing {
        Coalescing::LOCAL
    }
}
