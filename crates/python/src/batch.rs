//! The chunks that zarr hands to a pipeline for one read or write.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use zcodecs::array::{Chunk, Control, Folder};
use zcodecs::{BoundChain, CodecOptions, DataType, Indices, Scratch, Selection};

use crate::chain::Chain;
use crate::error::Failure;
use crate::runtime::{Load, options, run_load};
use crate::selection;

/// As zarr has it: a location, a description, the selections in the chunk and in the values, and whether that is all
/// that the chunk holds of the array.
type Request<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyAny>, bool);

#[pyclass(frozen)]
pub struct Batch {
    pub chunks: Vec<Chunk<Arc<BoundChain>>>,
    chains: Vec<Chain>,
    /// The box of the caller's values that the chunks touch. Their selections count from its corner.
    window: Vec<Range<u64>>,
    options: CodecOptions,
    is_cancelled: Arc<AtomicBool>,
}

#[pymethods]
impl Batch {
    /// There is one chain for all the requests, or one for each.
    #[new]
    fn new(
        requests: Vec<Request<'_>>,
        chains: Vec<Chain>,
        drop_axes: Vec<usize>,
        #[pyo3(from_py_with = options)] options: CodecOptions,
    ) -> Result<Self, Failure> {
        if chains.is_empty() || requests.is_empty() {
            return Err(PyValueError::new_err("a batch cannot be empty").into());
        }
        let pairs = || requests.iter().zip(chains.iter().cycle());
        let selections = pairs().map(|((_, _, in_chunk, in_values, _), chain)| {
            selection::read(in_chunk, in_values, chain.bound.spec().shape(), &drop_axes)
        });
        let selections = selections.collect::<PyResult<Vec<_>>>()?;
        let mut window: Vec<_> = selections[0].1.iter().map(Indices::bounds).collect();
        for (_, in_values) in &selections {
            for (all, bounds) in window.iter_mut().zip(in_values.iter().map(Indices::bounds)) {
                *all = all.start.min(bounds.start)..all.end.max(bounds.end);
            }
        }
        let chunks =
            pairs().zip(selections).map(|(((location, .., is_complete), chain), (in_chunk, in_values))| {
                // A shard that zarr decodes itself has no keys for its inner chunks.
                let key: Option<String> = location
                    .getattr_opt(intern!(location.py(), "path"))?
                    .map(|key| key.extract())
                    .transpose()?;
                let in_window =
                    in_values.into_iter().zip(&window).map(|(indices, all)| shifted(indices, all.start));
                let key = key.unwrap_or_else(|| "of a shard".into());
                let chunk = Chunk::new(key, chain.bound.clone(), in_chunk, Selection::axes(in_window))?;
                // As in zarr, a shard keeps what lies past the array's edge, which a resize may bring back.
                Ok(if *is_complete && chain.bound.inner_chunk_shape().is_none() {
                    chunk.covered()
                } else {
                    chunk
                })
            });
        let chunks = chunks.collect::<Result<_, Failure>>()?;
        Ok(Self { chunks, chains, window, options, is_cancelled: Arc::default() })
    }

    #[getter]
    fn window(&self) -> Vec<(u64, u64)> {
        self.window.iter().map(|range| (range.start, range.end)).collect()
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}

/// At most how many bytes are decoded for this many elements of a chunk.
pub fn bytes_read(chain: &BoundChain, elements: usize) -> usize {
    let is_plain = chain.reads_ranges() && chain.index_range().is_none();
    let each = chain.spec().data_type().size().filter(|_| is_plain).unwrap_or(chain.inner_chunk_len());
    elements.saturating_mul(each).min(chain.spec().memory_len())
}

/// A chunk is replaced whole.
pub fn bytes_written(chain: &BoundChain, _: usize) -> usize {
    chain.spec().memory_len()
}

fn shifted(mut indices: Indices, origin: u64) -> Indices {
    match &mut indices {
        Indices::Slice { start, .. } => *start -= origin,
        Indices::List(list) => list.iter_mut().for_each(|index| *index -= origin),
        _ => {}
    }
    indices
}

impl Batch {
    /// The shape of the window.
    pub fn shape(&self) -> Vec<usize> {
        self.window.iter().map(|range| (range.end - range.start) as usize).collect()
    }

    pub fn data_type(&self) -> &DataType {
        self.chains[0].data_type()
    }

    pub fn folder(&self, root: std::path::PathBuf) -> Folder {
        Folder::new(root).with_limits(self.chains[0].bound.limits())
    }

    /// Runs `work` on the chunks at `indices`, without the GIL. `bytes_for` is [`bytes_read`] or [`bytes_written`].
    pub fn run<R: Send>(
        &self,
        py: Python<'_>,
        indices: impl IntoIterator<Item = usize>,
        bytes_for: fn(&BoundChain, usize) -> usize,
        work: impl FnOnce(Control<'_>, &mut Scratch) -> Result<R, Failure> + Send,
    ) -> PyResult<R> {
        let load = indices.into_iter().fold(Load::default(), |load, index| {
            let chain = &self.chains[index % self.chains.len()];
            load.add_chunk(chain, bytes_for(&chain.bound, self.chunks[index].in_chunk().count()))
        });
        run_load(py, self.options, load, |scratch| {
            let mut control = Control::default();
            control.cancel = Some(&self.is_cancelled);
            let outcome = scratch.with_cancel(control.cancel, |scratch| work(control, scratch));
            outcome.map_err(|failure| failure.among(self.chunks.iter().map(Chunk::key)))
        })
    }
}
