//! Reading a batch: from a folder in one call, or from what Python fetches.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use pyo3::types::PyList;
use zcodecs::array::{ChunkRead, Coalescing, Progress, ReadOptions, Reply, blocking};
use zcodecs::{ArrayBytes, ArrayViewMut, BoundChain, ByteRange, Indices, Scratch};

use crate::batch::{Batch, bytes_read};
use crate::buffer::{Buffer, Output};
use crate::elements;
use crate::error::Failure;

/// What one shard's slab of inner chunks may decode to. Some tens of shards are in hand at once, and each slab costs a
/// round of requests.
const SLAB_BYTES: usize = 128 << 20;

/// A start and an end, with no start for a suffix.
type Request = (Option<u64>, u64);

enum Target {
    Borrowed(Output),
    Owned(Box<ArrayBytes>),
}

impl Target {
    fn view(&mut self) -> zcodecs::Result<ArrayViewMut<'_>> {
        match self {
            Self::Borrowed(output) => output.view(),
            Self::Owned(array) => Ok(array.view_mut()),
        }
    }
}

/// What there is of a chunk.
#[derive(Default)]
enum Fetch {
    #[default]
    Nothing,
    /// Python's own bytes, which are not copied, or `None` if it is absent.
    Whole(Option<Buffer>),
    Ranges(Box<ChunkRead<Arc<BoundChain>>>),
    Done {
        is_stored: bool,
    },
}

#[pyclass(frozen)]
pub struct Reader {
    batch: Py<Batch>,
    target: Mutex<Target>,
    fetches: Vec<Mutex<Fetch>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pymethods]
impl Reader {
    /// `output` is the batch's window. Elements that vary in length have none, and are taken with `items`.
    #[new]
    fn new(batch: Py<Batch>, output: Option<Buffer>) -> Result<Self, Failure> {
        let target = match output {
            Some(output) => Target::Borrowed(Output::new(output, [])?),
            None => Target::Owned(
                ArrayBytes::zeroed(&batch.get().shape(), batch.get().data_type().clone())?.into(),
            ),
        };
        let fetches = batch.get().chunks.iter().map(|_| Mutex::default()).collect();
        Ok(Self { batch, target: target.into(), fetches })
    }

    fn read_folder(&self, py: Python<'_>, root: PathBuf) -> PyResult<()> {
        let batch = self.batch.get();
        batch.run(py, 0..batch.chunks.len(), bytes_read, |control, scratch| {
            let absent = Mutex::new(HashSet::<String>::new());
            let note = |progress: Progress<'_>| {
                if progress.bytes.is_none() {
                    lock(&absent).insert(progress.key.into());
                }
            };
            let mut control = control;
            control.progress = Some(&note);
            let mut target = lock(&self.target);
            blocking::read_chunks(
                &batch.folder(root),
                &batch.chunks,
                &mut target.view()?,
                &control,
                scratch,
            )?;
            let absent = lock(&absent);
            for (chunk, fetch) in batch.chunks.iter().zip(&self.fetches) {
                *lock(fetch) = Fetch::Done { is_stored: !absent.contains(chunk.key()) };
            }
            Ok(())
        })
    }

    /// The ranges of a chunk to fetch next, joined as `coalescing` says, or `None` for all of it. With no ranges, there
    /// is something to decode.
    fn needs(&self, py: Python<'_>, index: usize, coalescing: (u64, u64)) -> PyResult<Option<Vec<Request>>> {
        let batch = self.batch.get();
        let chunk = &batch.chunks[index];
        if !chunk.chain().reads_ranges() {
            return Ok(None);
        }
        let ranges = batch.run(py, [], bytes_read, |_, scratch| {
            let mut fetch = lock(&self.fetches[index]);
            if matches!(*fetch, Fetch::Nothing) {
                let mut options =
                    ReadOptions::new(Coalescing { max_gap: coalescing.0, max_len: coalescing.1 }, 0);
                options.slab_bytes = SLAB_BYTES;
                *fetch = Fetch::Ranges(ChunkRead::new(chunk.clone(), options)?.into());
            }
            let Fetch::Ranges(read) = &mut *fetch else { return Ok(Vec::new()) };
            Ok(read.needs(scratch)?)
        })?;
        let request = |range| match range {
            ByteRange::Span(span) => Some((Some(span.start), span.end)),
            ByteRange::Suffix(len) => Some((None, len)),
            ByteRange::All => None,
        };
        Ok(ranges.into_iter().map(request).collect())
    }

    /// Takes the store's reply to `request`, or with none, all of the chunk.
    fn supply(
        &self,
        py: Python<'_>,
        index: usize,
        request: Option<Request>,
        reply: Option<Buffer>,
    ) -> PyResult<()> {
        let Some((start, end)) = request else {
            *lock(&self.fetches[index]) = Fetch::Whole(reply);
            return Ok(());
        };
        self.batch.get().run(py, [], bytes_read, |_, _| {
            let Fetch::Ranges(read) = &mut *lock(&self.fetches[index]) else { return Ok(()) };
            let range = start.map_or(ByteRange::Suffix(end), |start| ByteRange::Span(start..end));
            Ok(read.supply(&range, reply.as_ref().map(|bytes| Reply::new(bytes.as_ref().into())))?)
        })
    }

    /// Decodes what has been fetched of these chunks, and gives those that need more.
    fn decode(&self, py: Python<'_>, indices: Vec<usize>) -> PyResult<Vec<usize>> {
        let batch = self.batch.get();
        // Taken out, so that Python's buffers are released here and not on another thread.
        let fetches: Vec<_> = indices
            .iter()
            .map(|&index| Mutex::new(std::mem::take(&mut *lock(&self.fetches[index]))))
            .collect();
        batch.run(py, indices.iter().copied(), bytes_read, |control, scratch| {
            let mut target = lock(&self.target);
            for fetch in &fetches {
                if let (Target::Borrowed(output), Fetch::Whole(Some(bytes))) = (&*target, &*lock(fetch)) {
                    output.check_apart(bytes)?;
                }
            }
            let chunk = |task: usize| &batch.chunks[indices[task]];
            let extent = |task, axis: usize| {
                let bounds = chunk(task).in_values().indices().get(axis).map_or(0..0, Indices::bounds);
                bounds.start as usize..bounds.end as usize
            };
            let concurrency = indices.first().map_or(1, |_| chunk(0).chain().chunk_concurrency(scratch));
            let decode = |task, values: &mut zcodecs::Target<'_, '_>, scratch: &mut Scratch| {
                control.check()?;
                match &mut *lock(&fetches[task]) {
                    Fetch::Whole(bytes) => {
                        chunk(task).decode(bytes.as_ref().map(Buffer::as_ref), values, scratch)
                    }
                    Fetch::Ranges(read) => read.decode_to(values, scratch),
                    Fetch::Nothing | Fetch::Done { .. } => Ok(()),
                }
            };
            Ok(target.view()?.write_parts(indices.len(), extent, concurrency, scratch, decode)?)
        })?;
        let unfinished = indices.into_iter().zip(fetches).filter_map(|(index, fetch)| {
            let mut kept = lock(&self.fetches[index]);
            *kept = match fetch.into_inner().unwrap_or_else(PoisonError::into_inner) {
                Fetch::Whole(bytes) => Fetch::Done { is_stored: bytes.is_some() },
                Fetch::Ranges(read) if read.is_done() => Fetch::Done { is_stored: !read.is_absent() },
                fetch => fetch,
            };
            (!matches!(*kept, Fetch::Done { .. })).then_some(index)
        });
        Ok(unfinished.collect())
    }

    /// Whether each chunk has been found in the store.
    fn stored(&self) -> Vec<bool> {
        self.fetches.iter().map(|fetch| matches!(*lock(fetch), Fetch::Done { is_stored: true })).collect()
    }

    /// The elements, if they vary in length.
    fn items<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyList>, Failure> {
        Ok(elements::to_list(py, &lock(&self.target).view()?.as_view(), self.batch.get().data_type())?)
    }
}
