//! An array in a store, as the source of a copy.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_array::{Chunk, Control, Reply, Store, blocking};
use zcodecs_core::codec::Coalescing;
use zcodecs_core::{ArrayViewMut, ByteRange, Error, ErrorKind, Result, Scratch, Selection};
use zcodecs_metadata::{ArrayMetadata, ChunkGrid};

use crate::copy::{
    Area, Grain, Host, MAX_EMPTINESS, Plan, Region, element_count, shape_of, total_volume, whole,
};
use crate::shard::{Shard, bare_sharding};

/// An array's store and metadata.
#[derive(Clone, Debug)]
pub struct StoredArray<'a, S> {
    pub(crate) store: S,
    pub(crate) metadata: &'a ArrayMetadata,
    /// The only regions that hold more than the fill value, if those are known and few.
    pub(crate) sparse: Option<Vec<Region>>,
    /// What errors about its chunks call it, where a caller could not tell which array they are about.
    name: Option<String>,
}

impl<'a, S: Store> StoredArray<'a, S> {
    /// Nothing is read.
    pub fn new(store: S, metadata: &'a ArrayMetadata) -> Self {
        Self { store, metadata, sparse: None, name: None }
    }

    pub(crate) fn named(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Its metadata.
    pub fn metadata(&self) -> &'a ArrayMetadata {
        self.metadata
    }

    /// Sets `values` to `region`.
    pub fn read(
        &self,
        region: &[Range<u64>],
        values: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), S::Error> {
        let (store, control) = (Apart(&self.store), Control::default());
        let outcome = blocking::read(&store, self.metadata, &region.into(), values, &control, scratch);
        outcome.map_err(|failure| match failure {
            Failure::Store(error) => error,
            Failure::Chunk(error) => self.name.iter().fold(error, Error::within).into(),
        })
    }

    /// Learns which chunks are stored, so that work on a sparse array follows those.
    ///
    /// `chunks` are the coordinates of all `count` that are stored. They are not used if that tells enough.
    pub fn with_chunks(
        self,
        count: u64,
        chunks: impl Iterator<Item = Result<Vec<u64>, S::Error>>,
        scratch: &mut Scratch,
    ) -> Result<Self, S::Error> {
        let grid = self.metadata.grid();
        let are_few = count.saturating_mul(MAX_EMPTINESS) < element_count(&grid.counts());
        if !are_few && grid.is_regular() && bare_sharding(self.metadata).is_none() {
            return Ok(self);
        }
        let mut regions = Vec::new();
        for coordinates in chunks {
            regions.extend(self.regions_of(&coordinates?, scratch)?);
        }
        let stored = total_volume(&regions);
        // A listing has no order, and a sample must not depend on it.
        regions.sort_by_cached_key(|region| Vec::from_iter(region.iter().map(|range| range.start)));
        Ok(Self { sparse: (stored < element_count(grid.shape()) / MAX_EMPTINESS).then_some(regions), ..self })
    }

    /// All of the array.
    pub(crate) fn area(&self) -> Area {
        Area { region: whole(self.metadata.grid().shape()), stored: self.sparse.clone() }
    }

    /// A plan that reads `area` in blocks of whole cells of `grain`.
    pub(crate) fn plan(&self, area: Area, grain: Grain) -> Result<Plan> {
        let own = Grain::of_array(self.metadata)?;
        Ok(Plan::new(area.region, own, grain, self.metadata.chain().spec()).with_stored(area.stored))
    }

    /// The parts of the array that a stored chunk has values for.
    fn regions_of(&self, coordinates: &[u64], scratch: &mut Scratch) -> Result<Vec<Region>, S::Error> {
        let outer: Region = self.metadata.grid().region_at(coordinates).collect();
        let Some(inner) = self.sparse_inner_chunks(coordinates, scratch)? else { return Ok([outer].into()) };
        let place = |inner: Region| -> Region {
            let axes = inner.iter().zip(&outer);
            axes.map(|(inner, outer)| {
                outer.start.saturating_add(inner.start)..outer.start.saturating_add(inner.end).min(outer.end)
            })
            .collect()
        };
        Ok(inner.into_iter().map(place).filter(|region| !region.iter().any(Range::is_empty)).collect())
    }

    /// Where a shard's inner chunks lie in it, if they are few.
    fn sparse_inner_chunks(
        &self,
        coordinates: &[u64],
        scratch: &mut Scratch,
    ) -> Result<Option<Vec<Region>>, S::Error> {
        let Some(shard) = Shard::at(self.metadata, coordinates)? else { return Ok(None) };
        let key = self.metadata.chunk_key(coordinates);
        let Some(index) = self.store.get(&key, &shard.index_range()?)? else { return Ok(Some(Vec::new())) };
        Ok(shard
            .sparse_regions(index.bytes(), scratch)
            .map_err(|error| error.within(format_args!("chunk {key}")))?)
    }

    /// Decodes all that a chunk stores, even beyond the array's edge. A large shard goes in blocks.
    pub fn check_chunk(&self, coordinates: &[u64], scratch: &mut Scratch) -> Result<(), S::Error> {
        let (key, shape) = (
            self.metadata.chunk_key(coordinates),
            Vec::from_iter(self.metadata.grid().shape_at(coordinates)),
        );
        let own =
            (shape != self.metadata.grid().chunk_shape()).then(|| self.metadata.bind(&shape)).transpose()?;
        let (chain, extents) = (
            own.as_ref().unwrap_or(self.metadata.chain()),
            Vec::from_iter(shape.iter().map(|&len| len as u64)),
        );
        let grain =
            Grain::of_grid(ChunkGrid::new(&extents, chain.inner_chunk_shape().as_deref().unwrap_or(&shape))?);
        let plan = Plan::new(whole(&extents), grain.clone(), grain, chain.spec());
        let mut read = |block: &[Range<u64>], values: &mut ArrayViewMut<'_>, scratch: &mut Scratch| {
            let chunk = Chunk::new(&key, chain, block.into(), Selection::all(&shape_of(block)))?;
            blocking::read_chunks(&self.store, &[chunk], values, &Control::default(), scratch)
        };
        let plan = plan.with_stored(self.sparse_inner_chunks(coordinates, scratch)?);
        plan.run(&mut read, &mut |_, _, _| Ok(()), &mut Unstaged, scratch)
    }
}

/// A store whose own failures stay apart from those of its chunks, so that a place can be added to the latter.
struct Apart<'a, S>(&'a S);

enum Failure<E> {
    Store(E),
    Chunk(Error),
}

impl<E> From<Error> for Failure<E> {
    fn from(error: Error) -> Self {
        Self::Chunk(error)
    }
}

impl<S: Store> Store for Apart<'_, S> {
    type Error = Failure<S::Error>;

    fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>, Self::Error> {
        self.0.get(key, range).map_err(Failure::Store)
    }

    fn put(&self, key: &str, bytes: &[u8]) -> Result<(), Self::Error> {
        self.0.put(key, bytes).map_err(Failure::Store)
    }

    fn delete(&self, key: &str) -> Result<(), Self::Error> {
        self.0.delete(key).map_err(Failure::Store)
    }

    fn open(
        &self,
        key: &str,
    ) -> Result<impl FnMut(&ByteRange, Vec<u8>) -> Result<Option<Reply>, Self::Error>, Self::Error> {
        let mut get = self.0.open(key).map_err(Failure::Store)?;
        Ok(move |range: &ByteRange, buffer| get(range, buffer).map_err(Failure::Store))
    }

    fn coalescing(&self) -> Coalescing {
        self.0.coalescing()
    }
}

/// The host of a copy whose two sides have one grain.
struct Unstaged;

impl<E: From<Error>> Host<E> for Unstaged {
    fn write_temporary(&mut self, _: u64, _: &[u8]) -> Result<(), E> {
        Err(Error::new(ErrorKind::Usage, "there is no temporary file").into())
    }

    fn read_temporary(&mut self, offset: u64, _: &mut [u8]) -> Result<(), E> {
        self.write_temporary(offset, &[])
    }

    fn progress(&mut self, _: f64) -> Result<(), E> {
        Ok(())
    }
}
