//! Copying elements between two layouts, in bounded memory and in time that is linear in their number.
//!
//! A copy goes in blocks of the destination's whole chunks, large enough that the source's are decoded about once.
//! Where no such block fits in memory, as from maps to time series, it is staged: blocks of the source's chunks are
//! cut into pieces and appended to a temporary file, from which each block of the destination then collects its own.

mod grain;
mod region;
mod staging;
#[cfg(test)]
mod tests;

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::json::Value;
use zcodecs_core::{ArrayView, ArrayViewMut, ChunkSpec, DataType, Error, Result, Scratch};
use zcodecs_metadata::ChunkGrid;

pub use grain::Grain;
use grain::Shaper;
pub(crate) use region::{Area, MAX_EMPTINESS, overlap, total_volume, volume};
pub use region::{Region, element_count, shape_of, whole};

/// A block is at least this large, so that small chunks come in batches that are worth the threads.
const LEAST_BLOCK_BYTES: u64 = 16 << 20;
/// A block is at most this large, unless chunks are. A copy holds it and its encoded chunks.
const MOST_BLOCK_BYTES: u64 = 128 << 20;
/// Large chunks share a block, one for each thread, up to this size.
const MOST_SHARED_BYTES: u64 = 1 << 30;
/// Staging costs about as much as decoding everything once more.
const MOST_WASTE: f64 = 2.0;
/// Staged blocks grow until their pieces have this size, at which a disk spends more on reading than on seeking.
const PIECE_BYTES: u64 = 256 << 10;
/// What an element of variable length is taken to need.
const VARIABLE_ITEM_BYTES: usize = 64;

/// What a copy needs of the program that runs it.
pub trait Host<E> {
    /// Writes `bytes` to a temporary file, which may be made on first use.
    fn write_temporary(&mut self, offset: u64, bytes: &[u8]) -> Result<(), E>;

    /// Sets `bytes` to what was written at `offset`.
    fn read_temporary(&mut self, offset: u64, bytes: &mut [u8]) -> Result<(), E>;

    /// Learns how far the copy is, from 0 to 1. An error ends it.
    fn progress(&mut self, share: f64) -> Result<(), E>;

    /// Other processes that do the work on whole arrays, if there are any.
    fn cluster(&mut self) -> Option<&mut dyn Cluster<E>> {
        None
    }
}

/// Workers that reach the same stores.
pub trait Cluster<E> {
    /// The results of [`task::run`](crate::task::run) for `tasks`, in any order. A task may run twice, and
    /// once a result has the member `refusal` the rest may be left out.
    fn run(&mut self, tasks: Vec<Value>) -> Result<Vec<Value>, E>;
}

/// Sets a block of elements, which are contiguous.
pub type Reader<'a, E> =
    &'a mut dyn FnMut(&[Range<u64>], &mut ArrayViewMut<'_>, &mut Scratch) -> Result<(), E>;
/// Takes a block of elements, which are contiguous.
pub type Writer<'a, E> = &'a mut dyn FnMut(&[Range<u64>], &ArrayView<'_>, &mut Scratch) -> Result<(), E>;

/// What to copy, and between which layouts.
#[derive(Clone, Debug)]
pub struct Plan {
    all: Area,
    source: Grain,
    destination: Grain,
    shards: Option<ChunkGrid>,
    elements: ChunkSpec,
}

/// The shapes in which a plan is cut, from the outside in.
struct Cuts {
    /// A unit is copied by itself.
    unit: Vec<u64>,
    /// The blocks that are read, if a unit is staged.
    read: Option<Vec<u64>>,
    write: Vec<u64>,
}

impl Plan {
    /// Copies `region`. The elements have the type and the fill value of `elements`.
    pub fn new(region: Region, source: Grain, destination: Grain, elements: &ChunkSpec) -> Self {
        Self {
            all: Area { region, stored: None },
            source,
            destination,
            shards: None,
            elements: elements.clone(),
        }
    }

    /// Leaves out what is far from `stored`, outside which the source holds only the fill value.
    #[must_use]
    pub fn with_stored(mut self, stored: Option<Vec<Region>>) -> Self {
        self.all.stored = stored;
        self
    }

    /// Writes no block across the edge of one of these shards, and all of one shard's before the next's.
    pub(crate) fn with_shards(self, shards: Option<ChunkGrid>) -> Self {
        Self { shards, ..self }
    }

    /// The side whose chunks no block may cut, and the other.
    fn sides(&self) -> (&Grain, &Grain) {
        if self.destination.is_file() {
            (&self.source, &self.destination)
        } else {
            (&self.destination, &self.source)
        }
    }

    fn cuts(&self, threads: u64) -> Cuts {
        let ((own, other), extents) = (self.sides(), shape_of(&self.all.region));
        let shaper = Shaper { extents: &extents, item_bytes: item_bytes(self.elements.data_type()) };
        let chunk = shaper.bytes(&own.cell_shape()).max(shaper.bytes(&other.cell_shape()));
        let shared = chunk.saturating_mul(threads).min(MOST_SHARED_BYTES).max(chunk);
        // Elements of variable length may be of any size, and only a chunk of them is known to fit in memory.
        let [least, most] = [LEAST_BLOCK_BYTES, MOST_BLOCK_BYTES]
            .map(|bytes| if self.elements.data_type().size().is_some() { bytes.max(shared) } else { shared });
        let shards = self.shards.clone().map(Grain::of_grid);
        let in_shard = |mut shape: Vec<u64>| {
            let limits = shards.iter().flat_map(Grain::cell_shape);
            shape.iter_mut().zip(limits).for_each(|(len, limit)| *len = limit.min(*len));
            shape
        };
        let write = in_shard(shaper.pad(shaper.fit(own, other, most), own, least));
        if shaper.waste(&write, own, other).factor <= MOST_WASTE {
            return Cuts {
                unit: shards.as_ref().map_or_else(|| write.clone(), Grain::cell_shape),
                read: None,
                write,
            };
        }
        let own = shards.as_ref().unwrap_or(own);
        let unit = shaper.pad(shaper.fit(own, other, u64::MAX), own, least);
        // With blocks of B bytes on both sides, a unit of U has pieces of at least about B^2 / U.
        let bytes = shaper.bytes(&unit).saturating_mul(PIECE_BYTES).isqrt().clamp(least, most);
        let extents: Vec<_> = unit.iter().zip(&extents).map(|(len, extent)| *len.min(extent)).collect();
        let shaper = Shaper { extents: &extents, ..shaper };
        let block = |grain: &Grain| shaper.pad(grain.cell_shape(), grain, bytes);
        Cuts { unit, read: Some(block(&self.source)), write: in_shard(block(&self.destination)) }
    }

    fn units<'a>(&'a self, cuts: &'a Cuts) -> impl Iterator<Item = Area> {
        self.all.cut(&cuts.unit, self.shards.as_ref().unwrap_or(&self.sides().0.cells))
    }

    /// Areas that can be copied apart, as no two share a chunk of the destination.
    pub(crate) fn parts(&self) -> Vec<Area> {
        self.units(&self.cuts(1)).collect()
    }

    /// Has `read` give every element once, and hands it to `write`.
    pub fn run<E: From<Error>>(
        &self,
        read: Reader<'_, E>,
        write: Writer<'_, E>,
        host: &mut dyn Host<E>,
        scratch: &mut Scratch,
    ) -> Result<(), E> {
        self.run_except(&|_| false, read, write, host, scratch)
    }

    /// The same without the blocks that have been written already.
    pub(crate) fn run_except<E: From<Error>>(
        &self,
        is_written: &dyn Fn(&Region) -> bool,
        read: Reader<'_, E>,
        write: Writer<'_, E>,
        host: &mut dyn Host<E>,
        scratch: &mut Scratch,
    ) -> Result<(), E> {
        let cuts = self.cuts(scratch.threads() as u64);
        let units = || self.units(&cuts);
        let total = match self.all.stored {
            Some(_) => units().map(|unit| volume(&unit.region) as f64).sum(),
            None => volume(&self.all.region) as f64,
        };
        let (item_size, mut done) = (self.elements.data_type().size(), 0.0);
        for unit in units() {
            let share = volume(&unit.region) as f64 / total;
            let mut writes = self.blocks_to_write(&unit, &cuts);
            writes.retain(|block| !is_written(block));
            if writes.is_empty() {
                done += share;
                continue;
            }
            let reads =
                cuts.read.as_ref().map(|shape| unit.cut(shape, &self.source.cells).map(|block| block.region));
            let reads: Vec<_> = reads.into_iter().flatten().collect();
            let step = share / (reads.len() + writes.len()) as f64;
            let mut stage = staging::Stage::new(&writes, self.elements.fill_value());
            for (index, block) in reads.iter().chain(&writes).enumerate() {
                let shape: Vec<_> = shape_of(block)
                    .into_iter()
                    .map(|len| usize::try_from(len).unwrap_or(usize::MAX))
                    .collect();
                ArrayViewMut::with_temporary(&shape, item_size, scratch, |values, scratch| {
                    if index < reads.len() {
                        read(block, values, scratch)?;
                        return stage.put(block, &values.as_view(), host, scratch);
                    }
                    match cuts.read {
                        Some(_) => stage.collect(block, values, host, scratch)?,
                        None => read(block, values, scratch)?,
                    }
                    write(block, &values.as_view(), scratch)
                })?;
                done += step;
                host.progress(done.min(1.0))?;
            }
        }
        Ok(())
    }

    fn blocks_to_write(&self, unit: &Area, cuts: &Cuts) -> Vec<Region> {
        let blocks = |area: &Area| area.cut(&cuts.write, &self.destination.cells).map(|block| block.region);
        match &self.shards {
            Some(shards) => {
                // A shape of ones leaves each shard by itself, however its length varies.
                let ones = alloc::vec![1; unit.region.len()];
                unit.cut(&ones, shards).flat_map(|shard| blocks(&shard)).collect()
            }
            None if cuts.read.is_some() => blocks(unit).collect(),
            None => [unit.region.clone()].into(),
        }
    }
}

pub(crate) fn item_bytes(data_type: &DataType) -> u64 {
    data_type.size().unwrap_or(VARIABLE_ITEM_BYTES) as u64
}

/// A chunk shape for a new array: its longest axis is halved until a chunk has at most `bytes`.
pub fn chunk_shape_for(shape: &[u64], data_type: &DataType, bytes: u64) -> Vec<usize> {
    let mut chunk: Vec<u64> = shape.iter().map(|&len| len.max(1)).collect();
    while element_count(&chunk) > (bytes / item_bytes(data_type)).max(1)
        && let Some(longest) = chunk.iter_mut().rev().max()
    {
        *longest = longest.div_ceil(2);
    }
    chunk.into_iter().map(|len| len as usize).collect()
}

/// The bytes in all the elements.
pub fn byte_len(values: &ArrayView<'_>) -> u64 {
    if let Some(size) = values.item_size() {
        return (size * values.shape().iter().product::<usize>()) as u64;
    }
    let mut total = 0;
    let Ok(()) = values.try_for_each(|element| {
        total += element.len() as u64;
        Ok::<(), core::convert::Infallible>(())
    });
    total
}
