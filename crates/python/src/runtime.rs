//! What the process keeps between calls: the registry with its limits, scratch memory and threads.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use rayon::{ThreadPool, ThreadPoolBuilder};
use zcodecs::{CodecOptions, Limits, Registry, Scratch};

use crate::error::Failure;

/// Work on fewer decoded bytes than this is not worth waking a thread for.
const THREADED_BYTES: usize = 128 << 10;
/// The scratch of a larger chunk is freed, rather than kept for the next call.
const KEPT_BYTES: usize = 256 << 20;

struct Shared {
    registry: Arc<Registry>,
    scratches: Vec<Scratch>,
    /// With the ID of the process that started it. A forked child inherits no threads, so it leaks its copy.
    pool: Option<(u32, &'static ThreadPool)>,
}

/// `work` must not call Python. The lock is then held only with the GIL, so no fork can find it taken.
fn with_shared<R>(_: Python<'_>, work: impl FnOnce(&mut Shared) -> R) -> R {
    static SHARED: Mutex<Option<Shared>> = Mutex::new(None);
    let new = || Shared { registry: zcodecs::registry().into(), scratches: Vec::new(), pool: None };
    work(SHARED.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(new))
}

pub fn registry(py: Python<'_>) -> Arc<Registry> {
    with_shared(py, |shared| shared.registry.clone())
}

#[pyfunction]
pub fn limits(py: Python<'_>) -> BTreeMap<&'static str, usize> {
    let mut limits = *registry(py).limits();
    Limits::NAMES.iter().filter_map(|name| Some((*name, *limits.get_mut(name)?))).collect()
}

#[pyfunction]
pub fn set_limits(py: Python<'_>, changes: BTreeMap<String, usize>) -> PyResult<()> {
    let mut limits = *registry(py).limits();
    for (name, value) in changes {
        let unknown = || PyTypeError::new_err(format!("{name:?} is not one of {:?}", Limits::NAMES));
        *limits.get_mut(&name).ok_or_else(unknown)? = value;
    }
    with_shared(py, |shared| *Arc::make_mut(&mut shared.registry).limits_mut() = limits);
    Ok(())
}

/// Reads a `CodecOptions` dict.
pub fn options(given: &Bound<'_, PyAny>) -> PyResult<CodecOptions> {
    let mut options = CodecOptions::default();
    for (name, value) in given.extract::<BTreeMap<String, Bound<'_, PyAny>>>()? {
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

fn pool(py: Python<'_>) -> PyResult<&'static ThreadPool> {
    let process = std::process::id();
    let pool = with_shared(py, |shared| match shared.pool {
        Some((owner, pool)) if owner == process => Ok(pool),
        _ => ThreadPoolBuilder::new()
            .thread_name(|index| format!("zcodecs-{index}"))
            .build()
            .map(|pool| shared.pool.insert((process, Box::leak(Box::new(pool)))).1),
    });
    pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))
}

/// Runs `work` without the GIL, on chunks whose decoded sizes are about `sizes`.
pub fn run<R: Send>(
    py: Python<'_>,
    mut options: CodecOptions,
    sizes: impl IntoIterator<Item = usize>,
    work: impl FnOnce(&mut Scratch) -> Result<R, Failure> + Send,
) -> PyResult<R> {
    let (total, largest) = sizes
        .into_iter()
        .fold((0, 0), |(total, largest), size| (size.saturating_add(total), size.max(largest)));
    if total < THREADED_BYTES {
        options.concurrent_target = 1;
    }
    let pool = (options.concurrent_target != 1).then(|| pool(py)).transpose()?;
    let mut scratch = with_shared(py, |shared| shared.scratches.pop()).unwrap_or_default();
    *scratch.options_mut() = options;
    let outcome = py.detach(|| match pool {
        Some(pool) => pool.install(|| work(&mut scratch)),
        None => work(&mut scratch),
    });
    if largest <= KEPT_BYTES && outcome.is_ok() {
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
            Ok(Python::attach(|py| PyBytes::new(py, &buffer[..len]).unbind()))
        })
    })?;
    Ok(bytes.into_bound(py))
}
