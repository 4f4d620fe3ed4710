//! The driver for stores whose calls block. Each thread fetches and codes its own chunks.

use alloc::vec::Vec;
use core::mem::take;
use core::ops::{Deref, Range};

use zcodecs_core::codec::Coalescing;
use zcodecs_core::{
    ArrayView, ArrayViewMut, BoundChain, ByteRange, Error, Indices, Scratch, Selection, Target,
};
use zcodecs_metadata::ArrayMetadata;

use crate::chunk::in_chunk_of;
use crate::touched::{Spare, Touched};
use crate::{Chunk, ChunkRead, Control, ReadOptions, Reply};

/// Where an array's chunks are. Keys count from the array, as in `c/0/1`.
pub trait Store: Sync {
    /// The store's own failures, and those of the codecs.
    type Error: From<Error> + Send;

    /// One range of an object, or `None` if there is no such key. Any other failure must be an error.
    fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>, Self::Error>;

    /// Replaces an object in one step, so that a failure leaves the old one.
    fn put(&self, key: &str, bytes: &[u8]) -> Result<(), Self::Error>;

    /// Deletes an object, if there is one.
    fn delete(&self, key: &str) -> Result<(), Self::Error>;

    /// [`get`](Self::get) for several ranges of one object, each with a buffer that may be reused for the reply.
    #[expect(clippy::type_complexity, reason = "`impl Trait` cannot have an alias")]
    fn open(
        &self,
        key: &str,
    ) -> Result<impl FnMut(&ByteRange, Vec<u8>) -> Result<Option<Reply>, Self::Error>, Self::Error> {
        Ok(move |range: &ByteRange, buffer| {
            drop(buffer);
            self.get(key, range)
        })
    }

    /// Which ranges should become one request.
    fn coalescing(&self) -> Coalescing {
        Coalescing::REMOTE
    }
}

/// Sets `values`, which has the selection's shape, to `selection` of an array.
pub fn read<S: Store>(
    store: &S,
    array: &ArrayMetadata,
    selection: &Selection,
    values: &mut ArrayViewMut<'_>,
    control: &Control<'_>,
    scratch: &mut Scratch,
) -> Result<(), S::Error> {
    let touched = Touched::new(array, selection)?;
    values.as_view().check_holds(&selection.shape(), array.data_type())?;
    let (count, extent) = (touched.split.len(), |index, axis| touched.split.extent(index, axis));
    let reader = Driver::for_reading(store, array.chain(), count, control, scratch);
    // Each chunk of strings is within the limit, but a selection can have any number of them.
    let limit = array.chain().limits().decoded_bytes.saturating_mul(scratch.threads());
    control.run(scratch, |scratch| {
        values.with_limit(limit, |values| {
            values.write_parts(count, extent, reader.concurrency, scratch, |index, values, scratch| {
                with_chunk(&touched, index, scratch, |chunk, scratch| reader.read(chunk, values, scratch))
            })
        })
    })
}

/// [`read`] for a caller that has cut its own selection into chunks.
pub fn read_chunks<S: Store, C: Deref<Target = BoundChain> + Sync>(
    store: &S,
    chunks: &[Chunk<C>],
    values: &mut ArrayViewMut<'_>,
    control: &Control<'_>,
    scratch: &mut Scratch,
) -> Result<(), S::Error> {
    let Some(largest) = largest(chunks) else { return Ok(()) };
    let extent = |index: usize, axis: usize| -> Range<usize> {
        let bounds = chunks[index].in_values().indices().get(axis).map_or(0..0, Indices::bounds);
        bounds.start as usize..bounds.end as usize
    };
    let reader = Driver::for_reading(store, largest, chunks.len(), control, scratch);
    control.run(scratch, |scratch| {
        values.write_parts(chunks.len(), extent, reader.concurrency, scratch, |index, values, scratch| {
            reader.read(&chunks[index], values, scratch)
        })
    })
}

/// Sets `selection` of an array to `values`. After a failure each chunk is either old or new.
pub fn write<S: Store>(
    store: &S,
    array: &ArrayMetadata,
    selection: &Selection,
    values: &ArrayView<'_>,
    control: &Control<'_>,
    scratch: &mut Scratch,
) -> Result<(), S::Error> {
    let touched = Touched::new(array, selection)?;
    values.check_holds(&selection.shape(), array.data_type())?;
    let writer = Driver::for_writing(store, array.chain(), touched.split.len(), control, scratch);
    control.run(scratch, |scratch| {
        scratch.for_each(writer.concurrency, 0..touched.split.len(), |index, scratch| {
            with_chunk(&touched, index, scratch, |chunk, scratch| writer.write(chunk, values, scratch))
        })
    })
}

/// [`write()`] for a caller that has cut its own selection into chunks, of which no two have one key.
pub fn write_chunks<S: Store, C: Deref<Target = BoundChain> + Sync>(
    store: &S,
    chunks: &[Chunk<C>],
    values: &ArrayView<'_>,
    control: &Control<'_>,
    scratch: &mut Scratch,
) -> Result<(), S::Error> {
    let Some(largest) = largest(chunks) else { return Ok(()) };
    let writer = Driver::for_writing(store, largest, chunks.len(), control, scratch);
    control.run(scratch, |scratch| {
        scratch.for_each(writer.concurrency, chunks.iter(), |chunk, scratch| {
            writer.write(chunk, values, scratch)
        })
    })
}

fn largest<C: Deref<Target = BoundChain>>(chunks: &[Chunk<C>]) -> Option<&BoundChain> {
    chunks.iter().map(Chunk::chain).max_by_key(|chain| chain.spec().memory_len())
}

/// Lends a chunk whose key and selections reuse the thread's memory.
fn with_chunk<'a, E: From<Error>>(
    touched: &Touched<&'a ArrayMetadata, &Selection>,
    index: usize,
    scratch: &mut Scratch,
    work: impl FnOnce(&Chunk<crate::ChainOf<&'a ArrayMetadata>>, &mut Scratch) -> Result<(), E>,
) -> Result<(), E> {
    scratch.with_state(|spare: &mut Spare, scratch| {
        let chunk = touched.chunk(index, take(spare))?;
        let outcome = work(&chunk, scratch);
        *spare = (chunk.key, chunk.part);
        Ok(outcome)
    })?
}

struct Driver<'a, S> {
    store: &'a S,
    control: &'a Control<'a>,
    /// How many chunks are in hand at once.
    concurrency: usize,
}

impl<'a, S: Store> Driver<'a, S> {
    fn for_reading(
        store: &'a S,
        chain: &BoundChain,
        count: usize,
        control: &'a Control<'a>,
        scratch: &Scratch,
    ) -> Self {
        // A shard can be read an inner chunk at a time.
        let least =
            if chain.index_range().is_some() { chain.inner_chunk_len() } else { chain.spec().memory_len() };
        let fitting = fitting(control.memory, least);
        Self { store, control, concurrency: worthwhile(chain, count, scratch).min(fitting) }
    }

    fn for_writing(
        store: &'a S,
        chain: &BoundChain,
        count: usize,
        control: &'a Control<'a>,
        scratch: &Scratch,
    ) -> Self {
        let concurrency =
            worthwhile(chain, count, scratch).min(fitting(control.memory, chain.spec().memory_len()));
        Self { store, control, concurrency }
    }

    fn read<C: Deref<Target = BoundChain>>(
        &self,
        chunk: &Chunk<C>,
        values: &mut Target<'_, '_>,
        scratch: &mut Scratch,
    ) -> Result<(), S::Error> {
        self.control.check()?;
        let (chain, in_chunk) = (chunk.chain(), chunk.in_chunk());
        let is_all = in_chunk.count() == chain.spec().element_count() && chain.index_range().is_none();
        if is_all || !chain.reads_ranges() {
            return self.with_object(chunk.key(), scratch, |object, scratch| {
                chunk.decode(object, values, scratch)?;
                self.control.report(chunk, object.map(|bytes| bytes.len() as u64));
                Ok(())
            });
        }
        let mut options = ReadOptions::new(self.store.coalescing(), self.control.memory / self.concurrency);
        // A shard's own threads each want a slab's worth.
        options.slab_bytes = options
            .slab_bytes
            .saturating_mul(scratch.threads())
            .min(self.control.memory / self.concurrency / 2);
        let mut read = self.control.lend_index(ChunkRead::new(chunk.borrowed(), options)?);
        let (mut get, mut bytes) = (self.store.open(chunk.key())?, 0);
        while !read.is_done() {
            self.control.check()?;
            for range in read.needs(scratch)? {
                if read.wants(&range) {
                    let reply = get(&range, read.spare_buffer())?;
                    bytes += reply.as_ref().map_or(0, |reply| reply.bytes.len() as u64);
                    read.supply(&range, reply)?;
                }
            }
            read.decode_to(values, scratch)?;
        }
        self.control.finish_read(&read, bytes);
        Ok(())
    }

    fn write<C: Deref<Target = BoundChain>>(
        &self,
        chunk: &Chunk<C>,
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), S::Error> {
        self.control.check()?;
        let replace = |old: Option<&[u8]>, scratch: &mut Scratch| {
            scratch.with_buffer(|buffer, scratch| {
                let new = chunk.encode(old, values, buffer, scratch)?;
                self.control.check()?;
                self.control.forget_index(chunk.key());
                match new {
                    Some(bytes) => self.store.put(chunk.key(), bytes)?,
                    None => self.store.delete(chunk.key())?,
                }
                self.control.report(chunk, new.map(|bytes| bytes.len() as u64));
                Ok(())
            })
        };
        if chunk.needs_old() {
            self.with_object(chunk.key(), scratch, replace)
        } else {
            replace(None, scratch)
        }
    }

    /// Lends all of an object, in a buffer of the thread's.
    fn with_object(
        &self,
        key: &str,
        scratch: &mut Scratch,
        work: impl FnOnce(Option<&[u8]>, &mut Scratch) -> Result<(), S::Error>,
    ) -> Result<(), S::Error> {
        scratch.with_buffer(|buffer, scratch| {
            let Some(reply) = self.store.open(key)?(&ByteRange::All, take(buffer))? else {
                return work(None, scratch);
            };
            *buffer = reply.into_object().map_err(in_chunk_of(key))?;
            work(Some(buffer), scratch)
        })
    }
}

/// How many chunks to work on at once. Each costs a call to the store, so even tiny ones are worth a thread.
fn worthwhile(chain: &BoundChain, count: usize, scratch: &Scratch) -> usize {
    chain.chunk_concurrency(scratch).min(count).max(1)
}

/// How many chunks of `len` bytes fit `memory`, each stored and decoded.
fn fitting(memory: usize, len: usize) -> usize {
    (memory / 2 / len.max(1)).max(1)
}
