//! The objects of `zcodecs._datasets`, as the traits that the dataset crate works through.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use zcodecs::ByteRange;
use zcodecs::array::{Reply, Store};
use zcodecs::json::Value;
use zcodecs_dataset::copy::{Cluster, Host};
use zcodecs_dataset::{Destination, join};

use crate::error::{Failure, parse_json};

/// A path below a Python `Folder`.
pub struct Folder<'a> {
    object: &'a Py<PyAny>,
    path: String,
}

impl<'a> Folder<'a> {
    pub fn new(object: &'a Py<PyAny>) -> Self {
        Self { object, path: String::new() }
    }

    pub fn at(&self, path: &str) -> Self {
        Self { object: self.object, path: join(&self.path, path) }
    }

    pub fn read(&self, key: &str) -> Result<Option<Vec<u8>>, Failure> {
        Ok(self.get(key, &ByteRange::All)?.map(Reply::into_object).transpose()?)
    }
}

impl Store for Folder<'_> {
    type Error = Failure;

    fn get(&self, key: &str, range: &ByteRange) -> Result<Option<Reply>, Failure> {
        let (start, len) = match range {
            ByteRange::Span(span) => (Some(span.start), Some(span.end - span.start)),
            ByteRange::Suffix(len) => (None, Some(*len)),
            ByteRange::All => (None, None),
        };
        let bytes: Option<PyBackedBytes> = Python::attach(|py| {
            self.object
                .call_method1(py, "get", (join(&self.path, key), start, len))?
                .extract(py)
                .map_err(PyErr::from)
        })?;
        // More than was asked for comes from a store that ignores ranges.
        let is_whole = |bytes: &[u8]| len.is_none_or(|len| bytes.len() as u64 > len);
        Ok(bytes.map(|bytes| {
            if is_whole(&bytes) { Reply::whole(bytes.to_vec()) } else { Reply::new(bytes.to_vec()) }
        }))
    }

    fn put(&self, key: &str, bytes: &[u8]) -> Result<(), Failure> {
        Destination::put(self, key, bytes)
    }

    fn delete(&self, key: &str) -> Result<(), Failure> {
        Ok(Python::attach(|py| self.object.call_method1(py, "delete", (join(&self.path, key),)).map(drop))?)
    }
}

impl Destination<Failure> for Folder<'_> {
    fn put(&self, key: &str, bytes: &[u8]) -> Result<(), Failure> {
        Ok(Python::attach(|py| {
            self.object.call_method1(py, "put", (join(&self.path, key), PyBytes::new(py, bytes))).map(drop)
        })?)
    }

    fn begin(&self, attempt: usize, documents: &[(&str, String)]) -> Result<bool, Failure> {
        Python::attach(|py| {
            self.object.call_method1(py, "begin", (&self.path, attempt, documents.to_vec())).map(drop)
        })?;
        Ok(true)
    }
}

/// A Python `Workplace`.
pub struct Workplace<'a> {
    object: &'a Py<PyAny>,
    has_cluster: bool,
}

impl<'a> Workplace<'a> {
    pub fn new(object: &'a Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self { object: object.as_unbound(), has_cluster: !object.getattr("cluster")?.is_none() })
    }

    /// Says which array the progress is of.
    pub fn start(&self, path: &str) -> PyResult<()> {
        Python::attach(|py| self.object.setattr(py, "path", path))
    }
}

impl Host<Failure> for Workplace<'_> {
    fn write_temporary(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Failure> {
        Ok(Python::attach(|py| {
            self.object.call_method1(py, "write", (offset, PyBytes::new(py, bytes))).map(drop)
        })?)
    }

    fn read_temporary(&mut self, offset: u64, bytes: &mut [u8]) -> Result<(), Failure> {
        let read: PyBackedBytes = Python::attach(|py| {
            self.object.call_method1(py, "read", (offset, bytes.len()))?.extract(py).map_err(PyErr::from)
        })?;
        Ok(std::io::Read::read_exact(&mut &*read, bytes)?)
    }

    fn progress(&mut self, share: f64) -> Result<(), Failure> {
        Ok(Python::attach(|py| self.object.call_method1(py, "progress", (share,)).map(drop))?)
    }

    fn cluster(&mut self) -> Option<&mut dyn Cluster<Failure>> {
        if self.has_cluster { Some(self) } else { None }
    }
}

impl Cluster<Failure> for Workplace<'_> {
    fn run(&mut self, tasks: Vec<Value>) -> Result<Vec<Value>, Failure> {
        let tasks: Vec<_> = tasks.iter().map(Value::to_string).collect();
        let results: Vec<String> =
            Python::attach(|py| self.object.call_method1(py, "distribute", (tasks,))?.extract(py))?;
        Ok(results.iter().map(|text| parse_json(text)).collect::<PyResult<_>>()?)
    }
}
