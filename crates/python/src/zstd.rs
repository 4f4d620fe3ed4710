//! zstd streams in memory.

use std::io::{self, BufRead, Cursor, Write};

use pyo3::prelude::*;
use zcodecs::zstd::{Reader, Settings, Writer};
use zcodecs::{Error, ErrorKind, Limits, memory};

use crate::buffer::Buffer;
use crate::error::{Failure, invalid};
use crate::shared::registry;

/// Memory has no faults of its own, so each error is the codec's.
fn unwrap(error: io::Error) -> Failure {
    error.downcast().unwrap_or_else(|other| Error::new(ErrorKind::Corrupt, other.to_string())).into()
}

#[pyclass]
pub struct ZstdWriter(Writer<Vec<u8>>);

#[pymethods]
impl ZstdWriter {
    #[new]
    fn new(level: i32, window_log: Option<u32>, ldm: bool) -> PyResult<Self> {
        let settings = Settings::new(level).with_ldm(ldm);
        let settings =
            window_log.map_or(Ok(settings), |log| settings.with_window_log(log)).map_err(invalid)?;
        Writer::new(Vec::new(), settings).map(Self).map_err(invalid)
    }

    fn write(&mut self, py: Python<'_>, data: Buffer) -> Result<(), Failure> {
        py.detach(|| self.0.write_all(data.as_ref())).map_err(unwrap)
    }

    fn flush(&mut self, py: Python<'_>) -> Result<(), Failure> {
        py.detach(|| self.0.flush()).map_err(unwrap)
    }

    /// The compressed bytes that are ready.
    fn written(&self) -> &[u8] {
        self.0.get_ref()
    }

    fn reset(&mut self, py: Python<'_>) -> Result<Vec<u8>, Failure> {
        py.detach(|| self.0.reset(Vec::new())).map_err(unwrap)
    }
}

#[pyclass]
pub struct ZstdReader(Reader<Cursor<Buffer>>);

#[pymethods]
impl ZstdReader {
    #[new]
    fn new(source: Buffer, window_limit: usize) -> Self {
        let mut reader = Reader::new(Cursor::new(source));
        reader.window_limit(window_limit);
        Self(reader)
    }

    fn reset(&mut self, source: Buffer) {
        self.0.reset(Cursor::new(source));
    }

    /// Reads `len` bytes, or fewer at the end. Memory grows with what is decoded, and not with `len`.
    fn read(&mut self, py: Python<'_>, len: usize) -> Result<Vec<u8>, Failure> {
        let limit = registry(py).limits().decoded_bytes;
        py.detach(|| {
            let mut bytes = Vec::new();
            while bytes.len() < len
                && let ready @ [_, ..] = self.0.fill_buf().map_err(unwrap)?
            {
                let count = ready.len().min(len - bytes.len());
                Limits::check("the size so far", Some(bytes.len() + count), "decoded_bytes", limit)?;
                memory::reserve(&mut bytes, count)?;
                bytes.extend_from_slice(&ready[..count]);
                self.0.consume(count);
            }
            Ok(bytes)
        })
    }
}
