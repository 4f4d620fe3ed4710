//! Errors as Python's exceptions.

use std::io;
use std::path::{Path, PathBuf};

use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use zcodecs::json::Value;
use zcodecs::{Error, ErrorKind};

pyo3::import_exception!(zcodecs.exceptions, CodecError);
pyo3::import_exception!(zcodecs.exceptions, PluginCreateError);

/// What stops a call while it runs without the GIL.
pub enum Failure {
    Codec(Error, Option<String>),
    File(io::Error, PathBuf),
    Python(PyErr),
}

impl Failure {
    pub fn in_file(path: &Path) -> impl Fn(io::Error) -> Self {
        |error| Self::File(error, path.into())
    }

    pub fn in_chunk(self, key: Option<&str>) -> Self {
        match (self, key) {
            (Self::Codec(error, _), Some(key)) => {
                Self::Codec(error.within(format_args!("chunk {key}")), Some(key.into()))
            }
            (failure, _) => failure,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Codec(error, None)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Codec(error, _) if error.kind() == ErrorKind::OutOfMemory => {
                PyMemoryError::new_err(error.to_string())
            }
            Failure::Codec(error, key) => CodecError::new_err((error.to_string(), key)),
            Failure::File(error, path) => {
                PyOSError::new_err((error.raw_os_error(), error.to_string(), path.into_os_string()))
            }
            Failure::Python(error) => error,
        }
    }
}

/// For an error in metadata.
pub fn invalid(error: Error) -> PyErr {
    PluginCreateError::new_err(error.to_string())
}

/// For a function that was given `decoded_bytes` as a plain number.
pub fn name_limit(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Limit => Error::new(ErrorKind::Limit, format!("{} (`decoded_bytes`)", error.message())),
        _ => error,
    }
}

pub fn parse_json(text: &str) -> PyResult<Value> {
    serde_json::from_str(text).map_err(|error| PyValueError::new_err(error.to_string()))
}
