//! Reads that are under way. The array layer plans and decodes, and js/read.ts fetches.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use serde_json::{Value, json};
use spin::mutex::SpinMutex;
use zcodecs::array::{Chunk, ChunkRead, Coalescing, DEFAULT_MEMORY, IndexCache, Job, ReadOptions, Reply};
use zcodecs::{ArrayBytes, ArrayMetadata, ByteRange, DataType, Indices, Limits, Result, Scratch, Selection};

use super::chunk::{Chain, chain};
use super::node;
use crate::elements;
use crate::exchange::{Call, Outcome, append, lock, run};
use crate::handles::Handles;
use crate::request::{member, misuse, reply, run_request};

/// For all arrays together: the indexes of 64 shards of 32^3 inner chunks, and an eighth of what an instance may keep.
const INDEX_BYTES: usize = 32 << 20;

static READS: SpinMutex<Handles<Read>> = SpinMutex::new(Handles::new());
static INDEXES: SpinMutex<Option<IndexCache>> = SpinMutex::new(None);

fn with_indexes<R>(work: impl FnOnce(&mut IndexCache) -> R) -> R {
    work(lock(&INDEXES).get_or_insert_with(|| IndexCache::new(INDEX_BYTES)))
}

enum Work {
    /// A selection of an array, and the number that sets its kept indexes apart from other arrays'.
    Array(Job<Arc<ArrayMetadata>>, u64),
    /// A selection of one chunk, until that is handed out.
    Chunk(Option<ChunkRead<Chain>>),
}

struct Fetching {
    read: ChunkRead<Chain>,
    /// Where its index is kept.
    index_key: Option<String>,
    /// Whether the store's versions would show that a kept index is stale.
    is_versioned: bool,
}

struct Read {
    work: Work,
    chunks: Handles<Fetching>,
    values: ArrayBytes,
}

impl Read {
    fn new(request: &Value) -> Result<Self> {
        let (array, selection) = (node::current()?.array, selection(request)?);
        let (shape, data_type) = (selection.shape(), array.data_type().clone());
        let work = if request["coordinates"].is_null() {
            Work::Array(Job::new(array, selection)?, member!(request, "array")?)
        } else {
            let chain = chain(request)?;
            let name = format!("of shape {:?}", chain.spec().shape());
            let all = Selection::all(&shape.iter().map(|&len| len as u64).collect::<Vec<_>>());
            let options = ReadOptions::new(Coalescing::REMOTE, DEFAULT_MEMORY);
            Work::Chunk(Some(ChunkRead::new(Chunk::new(name, chain, selection, all)?, options)?))
        };
        Ok(Self { work, chunks: Handles::new(), values: room_for(&shape, data_type)? })
    }

    fn next(&mut self) -> Result<Option<Fetching>> {
        let (read, array) = match &mut self.work {
            Work::Array(job, array) => (job.next_read()?, Some(*array)),
            Work::Chunk(read) => (read.take(), None),
        };
        Ok(read.map(|read| {
            let index_key = array.map(|array| format!("{array}/{}", read.chunk().key()));
            let index = index_key.as_ref().and_then(|key| with_indexes(|indexes| indexes.get(key)));
            Fetching { read: read.with_index(index), index_key, is_versioned: true }
        }))
    }

    /// Decodes what has come of a chunk, and says what to fetch next. That is nothing once it is finished.
    fn step(&mut self, chunk: usize, scratch: &mut Scratch) -> Result<Vec<ByteRange>> {
        let Fetching { read, index_key, is_versioned } = self.chunks.get(chunk)?;
        while !read.is_done() {
            let ranges = read.needs(scratch)?;
            if !ranges.is_empty() {
                return Ok(ranges);
            }
            read.decode_into(&mut self.values.view_mut(), scratch)?;
        }
        if let (Work::Array(job, _), Some(key)) = (&mut self.work, index_key) {
            job.finish_read(read);
            with_indexes(|indexes| indexes.set(key, read.index().filter(|_| *is_versioned)));
        }
        self.chunks.close(chunk);
        Ok(Vec::new())
    }
}

fn room_for(shape: &[usize], data_type: DataType) -> Result<ArrayBytes> {
    // An element of variable length takes an offset and a length.
    let item_size = data_type.size().unwrap_or(size_of::<[usize; 2]>());
    let len = shape.iter().try_fold(item_size, |len, &extent| len.checked_mul(extent));
    Limits::check("the selection's size", len, "decoded_bytes", Limits::default().decoded_bytes)?;
    ArrayBytes::zeroed(shape, data_type)
}

fn selection(request: &Value) -> Result<Selection> {
    if !request["points"].is_null() {
        let points: Vec<Vec<u64>> = member!(request, "points")?;
        return Ok(Selection::points(points));
    }
    let axes: Vec<Value> = member!(request, "axes")?;
    let read = |(axis, value): (usize, &Value)| {
        indices(value).ok_or_else(|| {
            let forms = "[start, end], [start, end, step], an index or { indices }";
            misuse(format_args!(
                "axis {axis} of the selection must be {forms}, with 0 <= start <= end, in integers"
            ))
        })
    };
    Ok(Selection::axes(axes.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?))
}

fn indices(axis: &Value) -> Option<Indices> {
    let integers = |list: &Value| list.as_array()?.iter().map(Value::as_u64).collect::<Option<Vec<_>>>();
    match axis {
        Value::Array(_) => match integers(axis)?[..] {
            [start, end] if start <= end => Some((start..end).into()),
            [start, end, step] if start <= end => Some(Indices::stepped(start..end, step)),
            _ => None,
        },
        Value::Object(_) => integers(&axis["indices"]).map(Indices::from),
        _ => axis.as_u64().map(Indices::from),
    }
}

fn range_to_json(range: &ByteRange) -> Value {
    match range {
        ByteRange::Span(span) => json!({ "offset": span.start, "length": span.end - span.start }),
        ByteRange::Suffix(len) => json!({ "suffixLength": len }),
        ByteRange::All => Value::Null,
    }
}

fn range_from_json(range: &Value) -> ByteRange {
    match ["offset", "length", "suffixLength"].map(|key| range[key].as_u64()) {
        [Some(offset), Some(len), _] => ByteRange::Span(offset..offset.saturating_add(len)),
        [_, _, Some(len)] => ByteRange::Suffix(len),
        _ => ByteRange::All,
    }
}

fn store_reply(facts: &Value, bytes: &[u8]) -> Result<Reply> {
    let mut owned = Vec::new();
    append(&mut owned, bytes)?;
    let mut reply = Reply::new(owned);
    if let Some(len) = facts["size"].as_u64() {
        reply = reply.with_object_len(len);
    }
    if let Some(version) = facts["version"].as_str() {
        reply = reply.with_version(version);
    }
    Ok(reply)
}

export! {
    /// Starts to read `axes` or `points` of the open array, or of its chunk at `coordinates`.
    fn read_open(split: usize) -> Outcome {
        run_request(split, |request, call| {
            let read = Read::new(request)?;
            let shape = json!(read.values.shape());
            reply(call.output, &json!({ "number": lock(&READS).open(read)?, "shape": shape }))
        })
    }

    /// The next chunk, or null if none is left or another must be finished first.
    fn read_next(number: usize) -> Outcome {
        run(&mut |call| {
            let reads = &mut lock(&READS);
            let read = reads.get(number)?;
            let Some(chunk) = read.next()? else { return reply(call.output, &Value::Null) };
            let key = json!(chunk.read.chunk().key());
            reply(call.output, &json!({ "chunk": read.chunks.open(chunk)?, "key": key }))
        })
    }

    fn read_step(number: usize, chunk: usize) -> Outcome {
        run(&mut |call| {
            let ranges = lock(&READS).get(number)?.step(chunk, call.scratch)?;
            reply(call.output, &ranges.iter().map(range_to_json).collect())
        })
    }

    /// Takes the store's reply for one range, and says whether the round's other ranges are still wanted.
    fn read_supply(split: usize) -> Outcome {
        run_request(split, |request, Call { input, output, .. }| {
            let reads = &mut lock(&READS);
            let chunk = reads.get(member!(request, "number")?)?.chunks.get(member!(request, "chunk")?)?;
            let (range, facts) = (range_from_json(&request["range"]), &request["reply"]);
            chunk.is_versioned &= facts["version"].is_string() && facts["isVersionWeak"] != true;
            chunk.read.supply(&range, (!facts.is_null()).then(|| store_reply(facts, input)).transpose()?)?;
            reply(output, &chunk.read.wants(&range).into())
        })
    }

    /// Ends a read whose chunks are all finished. The result is its values.
    fn read_finish(number: usize) -> Outcome {
        run(&mut |call| {
            let read = lock(&READS).close(number).ok_or_else(|| misuse("the read has ended"))?;
            elements::give(read.values, call.output)
        })
    }

    /// Gives a read up.
    fn read_close(number: usize) -> Outcome {
        lock(&READS).close(number);
        0
    }
}
