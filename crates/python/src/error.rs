//! Errors as Python's exceptions.

use std::error::Error as _;
use std::io;

use pyo3::exceptions::{PyMemoryError, PyOSError, PyValueError};
use pyo3::prelude::*;
use zcodecs::json::Value;
use zcodecs::{Error, ErrorKind};

use crate::guard::NUMCODECS_SETTING;

pyo3::import_exception!(numcodecs.errors, DecompressedSizeLimitError);
pyo3::import_exception!(zcodecs.exceptions, CodecError);
pyo3::import_exception!(zcodecs.exceptions, PluginCreateError);

/// What stops a call while it runs without the GIL.
pub enum Failure {
    Codec(Error, Option<String>),
    File(io::Error),
    Python(PyErr),
}

impl Failure {
    /// Names the array or group at `path` in a codec's error.
    pub fn within(self, path: &str) -> Self {
        match self {
            Self::Codec(error, key) if !path.is_empty() => Self::Codec(error.within(path), key),
            other => other,
        }
    }

    /// Notes which of these keys is the place of a codec's error.
    pub fn among<'a>(self, keys: impl Iterator<Item = &'a str>) -> Self {
        let Self::Codec(error, _) = self else { return self };
        let place = error.place().and_then(|place| place.strip_prefix("chunk ")).unwrap_or_default();
        let is_named = |key: &&str| {
            place.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with(", "))
        };
        let key = keys.filter(is_named).max_by_key(|key| key.len()).map(String::from);
        Self::Codec(error, key)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast::<Error>().map_or_else(Self::File, Self::from)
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
            Failure::Codec(error, _)
                if error.kind() == ErrorKind::Limit && error.message().contains(NUMCODECS_SETTING) =>
            {
                DecompressedSizeLimitError::new_err(error.to_string())
            }
            Failure::Codec(error, key) => CodecError::new_err((error.to_string(), key)),
            Failure::File(error) => {
                // With its number, Python makes it the right subclass.
                let number =
                    error.source().and_then(|cause| cause.downcast_ref::<io::Error>()?.raw_os_error());
                match number.filter(|_| cfg!(unix)) {
                    Some(number) => PyOSError::new_err((number, error.to_string())),
                    None => error.into(),
                }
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
    match error.is_past_limit() {
        true => Error::new(ErrorKind::Limit, format!("{} (`decoded_bytes`)", error.message())),
        false => error,
    }
}

pub fn parse_json(text: &str) -> PyResult<Value> {
    serde_json::from_str(text).map_err(|error| PyValueError::new_err(error.to_string()))
}
