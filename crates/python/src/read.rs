//! Decoding regions of many chunks at once.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use zcodecs::{ArrayBytes, ArrayViewMut, BoundChain, ByteRange, CodecOptions, PartialRead, Scratch};

use crate::buffer::{Buffer, Output};
use crate::chain::{Chain, Region, region, regions};
use crate::error::Failure;
use crate::file::ChunkFile;
use crate::runtime::{options, run};
use crate::{bands, elements};

/// Where a chunk's bytes are.
pub enum Source {
    Missing,
    File(PathBuf),
    Whole(Buffer),
    Ranges(Py<RangeRead>),
}

impl FromPyObject<'_, '_> for Source {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if object.is_none() {
            Ok(Self::Missing)
        } else if object.is_instance_of::<PyString>() {
            object.extract().map(Self::File)
        } else if let Ok(ranges) = object.cast::<RangeRead>() {
            Ok(Self::Ranges(ranges.to_owned().unbind()))
        } else {
            object.extract().map(Self::Whole)
        }
    }
}

/// A region of a stored chunk.
#[derive(FromPyObject)]
pub struct Part {
    pub chain: Chain,
    pub key: Option<String>,
    pub source: Source,
    #[pyo3(from_py_with = region)]
    pub region: Region,
    /// The parts of the region that matter, if not all of it does.
    #[pyo3(from_py_with = regions)]
    pieces: Vec<Region>,
}

impl Part {
    pub fn shape(&self) -> Vec<usize> {
        self.region.iter().map(ExactSizeIterator::len).collect()
    }

    pub fn input(&self) -> Option<&Buffer> {
        if let Source::Whole(buffer) = &self.source { Some(buffer) } else { None }
    }

    fn start_read<C: Deref<Target = BoundChain>>(&self, chain: C) -> zcodecs::Result<PartialRead<C>> {
        let read = PartialRead::new(chain, &self.region)?;
        if self.pieces.is_empty() { Ok(read) } else { read.with_pieces(self.pieces.clone()) }
    }

    /// Returns whether the chunk is stored. If not, `target` gets the fill value.
    fn decode(&self, target: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<bool, Failure> {
        let chain = &*self.chain.bound;
        let mut decode = || {
            match &self.source {
                Source::Whole(bytes) => {
                    chain.decode_region_into(bytes.as_ref(), &self.region, target, scratch)?
                }
                Source::Ranges(ranges) => ranges.get().lock().decode_into(target, scratch)?,
                Source::File(path) if self.decode_file(path, target, scratch)? => {}
                Source::File(_) | Source::Missing => {
                    target.fill(chain.spec().fill_value())?;
                    return Ok(false);
                }
            }
            Ok(true)
        };
        decode().map_err(|failure: Failure| failure.in_chunk(self.key.as_deref()))
    }

    fn decode_file(
        &self,
        path: &Path,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<bool, Failure> {
        let Some(mut file) = ChunkFile::open(path)? else { return Ok(false) };
        let Chain { bound, limits } = &self.chain;
        let mut read = self.start_read(&**bound)?.with_stored_len(file.len);
        while let ranges = read.needs(scratch)?
            && !ranges.is_empty()
        {
            if ranges[0].within(file.len) == (0..file.len) {
                return scratch.with_buffer(|buffer, scratch| {
                    let bytes = file.read(0..file.len, limits, buffer)?;
                    bound.decode_region_into(bytes, &self.region, target, scratch)?;
                    Ok(true)
                });
            }
            for range in ranges {
                let mut bytes = Vec::new();
                file.read(range.within(file.len), limits, &mut bytes)?;
                read.supply(&range, bytes)?;
            }
        }
        read.decode_into(target, scratch)?;
        Ok(true)
    }
}

/// Decodes each part into its window of `output`, and returns whether each chunk is stored.
#[pyfunction]
pub fn read_windows(
    py: Python<'_>,
    parts: Vec<Part>,
    #[pyo3(from_py_with = regions)] mut windows: Vec<Region>,
    output: Buffer,
    #[pyo3(from_py_with = options)] options: CodecOptions,
) -> PyResult<Vec<bool>> {
    let mut output = Output::new(output, parts.iter().filter_map(Part::input))?;
    windows.truncate(parts.len());
    let stored: Vec<_> = parts.iter().map(|_| AtomicBool::new(false)).collect();
    run(py, options, parts.iter().map(|part| part.chain.size()), |scratch| {
        // With no least number of chunks, one at a time means that a chunk can use every thread.
        let least = std::mem::replace(&mut scratch.options_mut().chunk_concurrent_minimum, 1);
        let are_threaded = parts.iter().all(|part| {
            2 * part.shape().iter().product::<usize>() > part.chain.bound.spec().element_count()
                && part.chain.bound.chunk_concurrency(scratch) == 1
        });
        scratch.options_mut().chunk_concurrent_minimum = least;
        bands::write(&mut output, &windows, are_threaded, scratch, |index, target, scratch| {
            stored[index].store(parts[index].decode(target, scratch)?, Ordering::Relaxed);
            Ok(())
        })
    })?;
    Ok(stored.into_iter().map(AtomicBool::into_inner).collect())
}

/// Decodes each part into its own output, or to a list if there are no outputs. Also says which chunks are stored.
#[pyfunction]
pub fn read_each<'py>(
    py: Python<'py>,
    parts: Vec<Part>,
    outputs: Vec<Buffer>,
    #[pyo3(from_py_with = options)] options: CodecOptions,
) -> PyResult<(Vec<bool>, Vec<Bound<'py, PyList>>)> {
    let mut outputs = Output::all(outputs, parts.iter().filter_map(Part::input))?.into_iter();
    let mut tasks: Vec<_> = parts.iter().map(|part| (part, outputs.next(), false, None)).collect();
    run(py, options, parts.iter().map(|part| part.chain.size()), |scratch| {
        scratch.for_each(scratch.threads(), tasks.iter_mut(), |(part, output, is_stored, array), scratch| {
            let mut target = match output {
                Some(output) => output.view()?,
                None => {
                    let data_type = part.chain.bound.spec().data_type().clone();
                    array.insert(ArrayBytes::zeroed(&part.shape(), data_type)?).view_mut()
                }
            };
            *is_stored = part.decode(&mut target, scratch)?;
            Ok(())
        })
    })?;
    let lists = tasks.iter().filter_map(|task| Some(elements::to_list(py, task.3.as_ref()?)));
    Ok((tasks.iter().map(|task| task.2).collect(), lists.collect::<PyResult<_>>()?))
}

/// A start and an end, with no start for a suffix, and neither for the whole chunk.
type Request = (Option<u64>, Option<u64>);

/// A read for which Python fetches the ranges.
#[pyclass(frozen)]
pub struct RangeRead {
    read: std::sync::Mutex<PartialRead<Arc<BoundChain>>>,
    key: Option<String>,
}

impl RangeRead {
    fn lock(&self) -> std::sync::MutexGuard<'_, PartialRead<Arc<BoundChain>>> {
        self.read.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

#[pymethods]
impl RangeRead {
    #[new]
    fn new(part: Part) -> Result<Self, Failure> {
        Ok(Self { read: part.start_read(part.chain.bound.clone())?.into(), key: part.key })
    }

    fn needs(
        &self,
        py: Python<'_>,
        #[pyo3(from_py_with = options)] options: CodecOptions,
    ) -> PyResult<Vec<Request>> {
        let ranges = run(py, options, [], |scratch| {
            self.lock().needs(scratch).map_err(|error| Failure::from(error).in_chunk(self.key.as_deref()))
        })?;
        let request = |range| match range {
            ByteRange::Span(span) => (Some(span.start), Some(span.end)),
            ByteRange::Suffix(len) => (None, Some(len)),
            ByteRange::All => (None, None),
        };
        Ok(ranges.into_iter().map(request).collect())
    }

    fn supply(&self, py: Python<'_>, request: Request, bytes: Buffer) -> Result<(), Failure> {
        let range = match request {
            (Some(start), Some(end)) => ByteRange::Span(start..end),
            (None, Some(len)) => ByteRange::Suffix(len),
            (_, None) => ByteRange::All,
        };
        let supplied = py.detach(|| self.lock().supply(&range, bytes.as_ref().into()));
        supplied.map_err(|error| Failure::from(error).in_chunk(self.key.as_deref()))
    }
}
