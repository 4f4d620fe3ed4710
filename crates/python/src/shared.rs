//! What the process keeps between calls: the registry with its limits, scratch memory and threads.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rayon::ThreadPool;
use zcodecs::{Limits, Registry, Scratch};

pub struct Shared {
    registry: Arc<Registry>,
    pub scratches: Vec<Scratch>,
    /// With the ID of the process that started it. A forked child inherits no threads, so it leaks its copy.
    pub pool: Option<(u32, &'static ThreadPool)>,
}

/// `work` must not call Python. The lock is then held only with the GIL, so no fork can find it taken.
pub fn with_shared<R>(_: Python<'_>, work: impl FnOnce(&mut Shared) -> R) -> R {
    static SHARED: Mutex<Option<Shared>> = Mutex::new(None);
    let new = || Shared { registry: zcodecs::registry().into(), scratches: Vec::new(), pool: None };
    work(SHARED.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(new))
}

pub fn registry(py: Python<'_>) -> Arc<Registry> {
    with_shared(py, |shared| shared.registry.clone())
}

#[pyfunction]
pub fn codec_names(py: Python<'_>) -> Vec<&'static str> {
    registry(py).codec_names().collect()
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
