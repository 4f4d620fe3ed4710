//! Writing the chunks of a new array.
//!
//! Each block is encoded into memory. There it is checked if the codecs are lossy, and its inner chunks wait for the
//! rest of their shard. So the destination is only ever handed whole and sound chunks.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::{replace, take};
use core::ops::Range;
use core::time::Duration;
use std::sync::{PoisonError, RwLock};
use std::time::Instant;

use zcodecs_array::{Control, Reply, Store, blocking};
use zcodecs_core::codec::Coalescing;
use zcodecs_core::json::{Value, json};
use zcodecs_core::{
    ArrayView, ArrayViewMut, ByteRange, CodecOptions, Error, ErrorKind, Result, Scratch, memory,
};
use zcodecs_metadata::{ArrayMetadata, ChunkGrid};
use zcodecs_sharding::ShardingCodec;

use crate::copy::{Area, Grain, Host, Plan, Reader, Region, byte_len, item_bytes, volume, whole};
use crate::guard::Guard;
use crate::shard::{Shard, bare_sharding};
use crate::{NewArray, StoredArray};

/// A larger shard is made from blocks of inner chunks. A smaller one is one task, which spares a copy of its bytes.
const SMALL_SHARD_BYTES: u64 = 32 << 20;
/// A thread rounds this much at a time, which is a whole number of any numbers.
const ROUNDING_BYTES: usize = 1 << 20;

/// A place for a new array's chunks, which nobody reads until the array is finished.
///
/// One that keeps a record of what is finished lets an interrupted copy go on.
pub trait Destination<E>: Sync {
    /// Stores a chunk. A key comes twice only after an interruption.
    fn put(&self, key: &str, bytes: &[u8]) -> Result<(), E>;

    /// Starts an attempt, counted from 0, at the array with these `documents`, and deletes what earlier ones put.
    /// Returns false if that attempt is known to have failed.
    fn begin(&self, attempt: usize, documents: &[(&str, String)]) -> Result<bool, E>;

    /// Learns that all the chunks of `region`, with `decoded_bytes` in their elements, have been put.
    fn finish(&self, _region: &[Range<u64>], _decoded_bytes: u64) -> Result<(), E> {
        Ok(())
    }

    /// Whether `region` was finished before an interruption.
    fn has(&self, _region: &[Range<u64>]) -> bool {
        false
    }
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

impl Totals {
    pub(crate) fn to_json(self) -> Value {
        json!({ "decoded_bytes": self.decoded_bytes, "stored_bytes": self.stored_bytes })
    }

    /// The sum of some tasks' results, or the first refusal among them.
    pub(crate) fn from_json(results: &[Value]) -> Result<Self> {
        if let Some(refusal) = results.iter().find_map(|result| result["refusal"].as_str()) {
            return Err(Error::new(ErrorKind::Value, String::from(refusal)));
        }
        let sum = |key: &str| results.iter().filter_map(|result| result[key].as_u64()).sum();
        Ok(Self { decoded_bytes: sum("decoded_bytes"), stored_bytes: sum("stored_bytes"), ..Self::default() })
    }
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
        let area = Area { region: whole(self.metadata.grid().shape()), stored: None };
        Writer::new(self, destination, None, &area)?.run(&plan(self, grain, area)?, read, host, scratch)
    }
}

/// How chunks are made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Manner {
    /// The source's chunks are taken as they are.
    pub keeps_bytes: bool,
    pub stores_empty: bool,
}

/// Copies `area` of `source`. The inner error is why the codecs cannot keep the values.
pub(crate) fn copy<S: Store>(
    array: &NewArray,
    source: &StoredArray<'_, S>,
    area: Area,
    manner: Manner,
    destination: &dyn Destination<S::Error>,
    host: &mut dyn Host<S::Error>,
    scratch: &mut Scratch,
) -> Result<Result<Totals>, S::Error> {
    let fetch = |coordinates: &[u64]| {
        let reply = source.store.get(&source.metadata.chunk_key(coordinates), &ByteRange::All)?;
        Ok(reply.map(Reply::into_object).transpose()?)
    };
    let mut writer = Writer::new(array, destination, manner.keeps_bytes.then_some(&fetch), &area)?;
    let read: Reader<'_, _> = &mut |block, values, scratch| source.read(block, values, scratch);
    let plan = plan(array, Grain::of_array(source.metadata)?, area)?;
    let before = replace(&mut scratch.options_mut().store_empty_chunks, manner.stores_empty);
    let outcome = writer.run(&plan, read, host, scratch);
    scratch.options_mut().store_empty_chunks = before;
    writer.refusal.map_or(outcome.map(Ok), |refusal| Ok(Err(refusal)))
}

/// The sharding codec, if shards are put together from blocks of inner chunks.
fn split_shards<'a>(metadata: &'a ArrayMetadata, area: &Area) -> Option<&'a ShardingCodec> {
    let lens = metadata.grid().chunk_shape().iter().zip(metadata.grid().shape());
    let shard: Region = lens.map(|(&len, &extent)| 0..extent.min(len as u64)).collect();
    let is_large = volume(&shard).saturating_mul(item_bytes(metadata.data_type())) > SMALL_SHARD_BYTES;
    bare_sharding(metadata).filter(|_| is_large || area.stored.is_some())
}

pub(crate) fn plan(array: &NewArray, source: Grain, area: Area) -> Result<Plan> {
    let (metadata, grid) = (&array.metadata, array.metadata.grid());
    let shards = split_shards(metadata, &area).map(|_| grid.clone());
    let grain = if shards.is_some() { Grain::of_array(metadata)? } else { Grain::of_grid(grid.clone()) };
    Ok(Plan::new(area.region, source, grain, metadata.chain().spec())
        .with_stored(area.stored)
        .with_shards(shards))
}

/// The coordinates of the first chunk in `region`.
fn first_chunk(grid: &ChunkGrid, region: &[Range<u64>]) -> Vec<u64> {
    region.iter().zip(grid.edges()).map(|(range, edges)| edges.locate(range.start).number).collect()
}

/// The region whose chunks are put together with those of `block`.
fn batch_of(grid: &ChunkGrid, splits_shards: bool, block: &[Range<u64>]) -> Region {
    if splits_shards { grid.region_at(&first_chunk(grid, block)).collect() } else { block.into() }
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
    /// The region of the pending chunks, and the bytes of its elements so far.
    current: Option<(Region, u64)>,
    /// Why the codecs cannot keep the values, if that is what stopped the copy.
    refusal: Option<Error>,
    totals: Totals,
}

impl<'a, E: From<Error> + Send> Writer<'a, E> {
    fn new(
        array: &'a NewArray,
        destination: &'a dyn Destination<E>,
        fetch: Option<Fetch<'a, E>>,
        area: &Area,
    ) -> Result<Self> {
        let (metadata, grid) = (&array.metadata, array.metadata.grid());
        let sharding = split_shards(metadata, area);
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
        plan: &Plan,
        read: Reader<'_, E>,
        host: &mut dyn Host<E>,
        scratch: &mut Scratch,
    ) -> Result<Totals, E> {
        let (start, mut reading) = (Instant::now(), Duration::ZERO);
        let (grid, destination, splits_shards) =
            (self.array.metadata.grid(), self.destination, self.splits_shards);
        let is_written = |block: &Region| destination.has(&batch_of(grid, splits_shards, block));
        let timed: Reader<'_, E> = &mut |block, values, scratch| {
            let start = Instant::now();
            read(block, values, scratch).inspect(|()| reading += start.elapsed())
        };
        plan.run_except(
            &is_written,
            timed,
            &mut |block, values, scratch| self.write(block, values, scratch),
            host,
            scratch,
        )?;
        self.flush(scratch)?;
        Ok(Totals { reading, writing: start.elapsed().saturating_sub(reading), ..self.totals })
    }

    fn write(
        &mut self,
        block: &[Range<u64>],
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), E> {
        let metadata = &self.array.metadata;
        let batch = batch_of(metadata.grid(), self.splits_shards, block);
        if self.current.as_ref().is_none_or(|(current, _)| *current != batch) {
            self.flush(scratch)?;
            self.current = Some((batch, 0));
            if let Some(fetch) = self.fetch {
                scratch.for_each(scratch.threads(), metadata.grid().parts(block)?, |part, _| {
                    let bytes = fetch(part.coordinates())?;
                    self.pending.insert(metadata.chunk_key(part.coordinates()), bytes);
                    Ok::<_, E>(())
                })?;
            }
        }
        self.current.iter_mut().for_each(|(_, bytes)| *bytes += byte_len(values));
        self.encode(block, values, scratch).map_err(|error| {
            self.refusal =
                (!matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Limit | ErrorKind::Cancelled))
                    .then(|| error.clone());
            error.into()
        })
    }

    fn encode(&self, block: &[Range<u64>], values: &ArrayView<'_>, scratch: &mut Scratch) -> Result<()> {
        let metadata = self.inner.as_ref().unwrap_or(&self.array.metadata);
        let (selection, control, exact) =
            (block.into(), Control::default(), Guard::exact(metadata.data_type()));
        if self.fetch.is_none() {
            let write = |values: &ArrayView<'_>, scratch: &mut Scratch| {
                blocking::write(&self.pending, metadata, &selection, values, &control, scratch)
            };
            match self.array.guard.as_ref().and_then(|guard| Some((guard, guard.step?))) {
                Some((guard, step)) => ArrayViewMut::with_temporary(
                    values.shape(),
                    values.item_size(),
                    scratch,
                    |rounded, scratch| {
                        rounded.copy_from(values)?;
                        scratch.for_each(
                            scratch.threads(),
                            rounded.as_bytes_mut().unwrap_or_default().chunks_mut(ROUNDING_BYTES),
                            |bytes, _| {
                                guard.round(step, bytes);
                                Ok::<_, Error>(())
                            },
                        )?;
                        write(&rounded.as_view(), scratch)
                    },
                ),
                None => write(values, scratch),
            }
            .map_err(|error| {
                if self.inner.is_some() { error.within("in the grid of inner chunks") } else { error }
            })?;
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
        let Some((region, decoded_bytes)) = self.current.take() else { return Ok(()) };
        let coordinates = &first_chunk(metadata.grid(), &region);
        if let Some(inner) = self.inner.as_ref().filter(|_| !chunks.is_empty())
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
        self.totals.decoded_bytes += decoded_bytes;
        let destination = self.destination;
        scratch.for_each(scratch.threads(), chunks.iter(), |(key, bytes), _| destination.put(key, bytes))?;
        destination.finish(&region, decoded_bytes)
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
