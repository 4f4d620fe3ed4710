//! The driver for async stores, on any runtime. It spawns nothing: chunks are coded in the task that awaits it, while
//! other requests are on their way. To cancel, drop the future.

use alloc::vec::Vec;

use futures_util::stream::{self, FuturesUnordered, StreamExt, TryStreamExt};
use zcodecs_core::codec::Coalescing;
use zcodecs_core::{ArrayView, ArrayViewMut, ByteRange, Error, Scratch, Selection};
use zcodecs_metadata::ArrayMetadata;

use crate::chunk::in_chunk_of;
use crate::control::KEPT_BYTES;
use crate::{ChainOf, Chunk, ChunkRead, Control, Job, Reply};

/// How many chunks are on their way at once, and how many ranges of each. 128 requests of 100 kB, at 20 ms each, fill
/// 5 Gbit/s; more would only queue.
const CHUNKS_AT_ONCE: usize = 32;
const RANGES_AT_ONCE: usize = 4;

/// A [`Store`](crate::Store) whose calls are async. The driver's futures are `Send` if the store's are.
#[expect(async_fn_in_trait, reason = "a bound of `Send` would shut out browsers and firmware")]
pub trait AsyncStore {
    /// The store's own failures, and those of the codecs.
    type Error: From<Error>;

    /// One range of an object, or `None` if there is no such key. Any other failure must be an error.
    async fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>, Self::Error>;

    /// Replaces an object in one step, so that a failure leaves the old one.
    async fn put(&self, key: &str, bytes: Vec<u8>) -> Result<(), Self::Error>;

    /// Deletes an object, if there is one.
    async fn delete(&self, key: &str) -> Result<(), Self::Error>;

    /// Which ranges should become one request.
    fn coalescing(&self) -> Coalescing {
        Coalescing::REMOTE
    }
}

/// A read, and the bytes that it has fetched.
type Reading<'a> = (ChunkRead<ChainOf<&'a ArrayMetadata>>, u64);

/// Sets `values`, which has the selection's shape, to `selection` of an array.
pub async fn read<S: AsyncStore>(
    store: &S,
    array: &ArrayMetadata,
    selection: &Selection,
    values: &mut ArrayViewMut<'_>,
    control: &Control<'_>,
    scratch: &mut Scratch,
) -> Result<(), S::Error> {
    let mut job =
        Job::new(array, selection.clone())?.with_memory(control.memory).with_coalescing(store.coalescing());
    values.as_view().check_holds(&selection.shape(), array.data_type())?;
    let mut rounds = FuturesUnordered::new();
    loop {
        control.check()?;
        let started = if rounds.len() < CHUNKS_AT_ONCE { job.next_read()? } else { None };
        let next: Option<Result<Reading<'_>, S::Error>> = match started {
            Some(read) => Some(Ok((control.lend_index(read), 0))),
            None => rounds.next().await,
        };
        let Some((mut read, bytes)) = next.transpose()? else { break };
        scratch.with_cancel(control.cancel, |scratch| read.decode_into(values, scratch))?;
        if read.is_done() {
            job.finish_read(&read);
            control.finish_read(&read, bytes);
        } else {
            let ranges = read.needs(scratch)?;
            rounds.push(fetch(store, (read, bytes), ranges));
        }
    }
    scratch.trim(KEPT_BYTES);
    Ok(())
}

async fn fetch<'a, S: AsyncStore>(
    store: &S,
    (mut read, mut bytes): Reading<'a>,
    ranges: Vec<ByteRange>,
) -> Result<Reading<'a>, S::Error> {
    let key = alloc::string::String::from(read.chunk().key());
    let requests: Vec<_> = ranges.into_iter().map(|range| request(store, &key, range)).collect();
    let mut replies = stream::iter(requests).buffer_unordered(RANGES_AT_ONCE);
    while let Some((range, reply)) = replies.try_next().await? {
        bytes += reply.as_ref().map_or(0, |reply| reply.bytes.len() as u64);
        read.supply(&range, reply)?;
        if !read.wants(&range) {
            break;
        }
    }
    Ok((read, bytes))
}

async fn request<S: AsyncStore>(
    store: &S,
    key: &str,
    range: ByteRange,
) -> Result<(ByteRange, Option<Reply>), S::Error> {
    let reply = store.get(key, &range).await?;
    Ok((range, reply))
}

/// Where a chunk's write stands.
enum Step {
    /// The old chunk is to be fetched, if it is needed.
    Fetch,
    Encode(Option<Vec<u8>>),
    Store(Option<Vec<u8>>),
    Done(Option<u64>),
}

/// Sets `selection` of an array to `values`. After a failure each chunk is either old or new.
pub async fn write<S: AsyncStore>(
    store: &S,
    array: &ArrayMetadata,
    selection: &Selection,
    values: &ArrayView<'_>,
    control: &Control<'_>,
    scratch: &mut Scratch,
) -> Result<(), S::Error> {
    let mut job = Job::new(array, selection.clone())?.with_memory(control.memory);
    values.check_holds(&selection.shape(), array.data_type())?;
    let mut steps = FuturesUnordered::new();
    loop {
        control.check()?;
        let started = if steps.len() < CHUNKS_AT_ONCE { job.next_write()? } else { None };
        let next: Option<Result<Writing<'_>, S::Error>> = match started {
            Some(chunk) => Some(Ok((chunk, Step::Fetch))),
            None => steps.next().await,
        };
        let Some((chunk, step)) = next.transpose()? else { break };
        match step {
            Step::Encode(old) => {
                let mut new = Vec::new();
                let encode = |scratch: &mut Scratch| {
                    chunk.encode(old.as_deref(), values, &mut new, scratch).map(|new| new.map(<[u8]>::len))
                };
                let len = scratch.with_cancel(control.cancel, encode)?;
                new.truncate(len.unwrap_or(0));
                control.forget_index(chunk.key());
                steps.push(advance(store, chunk, Step::Store(len.map(|_| new))));
            }
            Step::Done(bytes) => {
                job.finish_write(&chunk);
                control.report(&chunk, bytes);
            }
            _ => steps.push(advance(store, chunk, step)),
        }
    }
    scratch.trim(KEPT_BYTES);
    Ok(())
}

type Writing<'a> = (Chunk<ChainOf<&'a ArrayMetadata>>, Step);

/// Takes the steps that call the store.
async fn advance<'a, S: AsyncStore>(
    store: &S,
    chunk: Chunk<ChainOf<&'a ArrayMetadata>>,
    step: Step,
) -> Result<Writing<'a>, S::Error> {
    let key = chunk.key();
    let next = match step {
        Step::Fetch if chunk.needs_old() => {
            let reply = store.get(key, &ByteRange::All).await?;
            Step::Encode(reply.map(Reply::into_object).transpose().map_err(in_chunk_of(key))?)
        }
        Step::Fetch => Step::Encode(None),
        Step::Store(Some(bytes)) => {
            let len = bytes.len() as u64;
            store.put(key, bytes).await?;
            Step::Done(Some(len))
        }
        Step::Store(None) => store.delete(key).await.map(|()| Step::Done(None))?,
        Step::Encode(_) | Step::Done(_) => step,
    };
    Ok((chunk, next))
}
