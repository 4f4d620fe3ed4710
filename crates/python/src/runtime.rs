//! Running a call without the GIL: its options, its scratch, and the threads that it is worth.

use std::collections::BTreeMap;

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use rayon::{ThreadPool, ThreadPoolBuilder};
use zcodecs::{CodecOptions, Scratch};

use crate::buffer::new_bytes;
use crate::chain::Chain;
use crate::error::Failure;
use crate::shared::with_shared;

/// Work on fewer decoded bytes than this is not worth waking a thread for.
const THREADED_BYTES: usize = 128 << 10;
/// However small a chunk is, opening its file takes about as long as decoding this much.
const CHUNK_BYTES: usize = 8 << 10;
/// The buffers that each thread keeps for the next call. Larger chunks cost so much more than their page faults that
/// nothing is lost.
const KEPT_BYTES: usize = 16 << 20;

/// Reads a `CodecOptions` dict.
pub fn options(given: &Bound<'_, PyAny>) -> PyResult<CodecOptions> {
    let mut options = CodecOptions::default();
    for (name, value) in given.extract::<BTreeMap<String, Bound<'_, PyAny>>>()? {
        if value.is_instance_of::<PyString>() {
            return Err(PyTypeError::new_err(format!("the codec option {name:?} cannot be text")));
        }
        match &*name {
            "validate_checksums" => options.validate_checksums = value.is_truthy()?,
            "store_empty_chunks" => options.store_empty_chunks = value.is_truthy()?,
            "experimental_partial_encoding" => options.experimental_partial_encoding = value.is_truthy()?,
            "concurrent_target" => options.concurrent_target = value.extract()?,
            "chunk_concurrent_minimum" => options.chunk_concurrent_minimum = value.extract()?,
            _ => return Err(PyTypeError::new_err(format!("{name:?} is not a codec option"))),
        }
    }
    Ok(options)
}

pub fn one_thread() -> CodecOptions {
    let mut options = CodecOptions::default();
    options.concurrent_target = 1;
    options
}

fn new_pool() -> PyResult<ThreadPool> {
    let pool = ThreadPoolBuilder::new().thread_name(|index| format!("zcodecs-{index}")).build();
    pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))
}

fn pool(py: Python<'_>) -> PyResult<&'static ThreadPool> {
    let process = std::process::id();
    with_shared(py, |shared| match shared.pool {
        Some((owner, pool)) if owner == process => Ok(pool),
        _ => Ok(shared.pool.insert((process, Box::leak(Box::new(new_pool()?)))).1),
    })
}

#[pyfunction]
pub fn threads(py: Python<'_>) -> PyResult<usize> {
    pool(py).map(ThreadPool::current_num_threads)
}

/// How much a call has to do.
#[derive(Default)]
pub struct Load {
    bytes: usize,
    /// The most that a codec works on at once.
    largest: usize,
    calls_python: bool,
}

impl Load {
    fn add(self, bytes: usize, at_once: usize) -> Self {
        Self { bytes: self.bytes.saturating_add(bytes), largest: self.largest.max(at_once), ..self }
    }

    /// Adds `bytes` of one chunk.
    pub fn add_chunk(self, Chain { bound, calls_python }: &Chain, bytes: usize) -> Self {
        Self { calls_python: *calls_python, ..self.add(bytes.max(CHUNK_BYTES), bound.inner_chunk_len()) }
    }
}

/// Runs `work` without the GIL, on buffers of about these `sizes`.
pub fn run<R: Send>(
    py: Python<'_>,
    options: CodecOptions,
    sizes: impl IntoIterator<Item = usize>,
    work: impl FnOnce(&mut Scratch) -> Result<R, Failure> + Send,
) -> PyResult<R> {
    run_load(py, options, sizes.into_iter().fold(Load::default(), |load, size| load.add(size, size)), work)
}

/// [`run`] on one chunk.
pub fn run_chain<R: Send>(
    py: Python<'_>,
    options: CodecOptions,
    chain: &Chain,
    work: impl FnOnce(&mut Scratch) -> Result<R, Failure> + Send,
) -> PyResult<R> {
    run_load(py, options, Load::default().add_chunk(chain, chain.bound.spec().memory_len()), work)
}

/// Runs `work` without the GIL, and on threads if the `load` is worth them.
pub fn run_load<R: Send>(
    py: Python<'_>,
    mut options: CodecOptions,
    load: Load,
    work: impl FnOnce(&mut Scratch) -> Result<R, Failure> + Send,
) -> PyResult<R> {
    if load.bytes < THREADED_BYTES {
        options.concurrent_target = 1;
    }
    let own;
    let pool = match options.concurrent_target {
        1 => None,
        // A Python codec may call us in turn, and would wait for ever if its callers held all the shared threads.
        _ if load.calls_python => {
            own = new_pool()?;
            Some(&own)
        }
        _ => Some(pool(py)?),
    };
    let mut scratch = with_shared(py, |shared| shared.scratches.pop()).unwrap_or_default();
    *scratch.options_mut() = options;
    let outcome = py.detach(|| match pool {
        Some(pool) => pool.install(|| work(&mut scratch)),
        None => work(&mut scratch),
    });
    if load.largest <= KEPT_BYTES && outcome.is_ok() {
        scratch.trim(KEPT_BYTES);
        with_shared(py, |shared| shared.scratches.push(scratch));
    }
    Ok(outcome?)
}

/// Runs `write`, which returns how much of a reused buffer it has set, and copies that out.
pub fn written<'py>(
    py: Python<'py>,
    size: usize,
    write: impl FnOnce(&mut Vec<u8>, &mut Scratch) -> Result<usize, Failure> + Send,
) -> PyResult<Bound<'py, PyBytes>> {
    let bytes = run(py, one_thread(), [size], |scratch| {
        scratch.with_buffer(|buffer, scratch| {
            let len = write(buffer, scratch)?;
            if buffer.len() <= KEPT_BYTES {
                return Ok(Python::attach(|py| PyBytes::new(py, &buffer[..len]).unbind()));
            }
            let hand_over = |output: &mut [u8]| {
                move_into(std::mem::take(buffer), output);
                Ok(())
            };
            Ok(Python::attach(|py| new_bytes(py, len, hand_over).map(Bound::unbind))?)
        })
    })?;
    Ok(bytes.into_bound(py))
}

/// Sets `output` to the start of `bytes`. It frees those as it goes, so that the two are never both whole.
pub fn move_into(mut bytes: Vec<u8>, output: &mut [u8]) {
    for (index, piece) in output.chunks_mut(KEPT_BYTES).enumerate().rev() {
        piece.copy_from_slice(&bytes[index * KEPT_BYTES..][..piece.len()]);
        bytes.truncate(index * KEPT_BYTES);
        bytes.shrink_to_fit();
    }
}
