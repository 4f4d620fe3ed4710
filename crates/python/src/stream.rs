//! Streams of every format, between buffers. Python does the I/O.

use std::any::Any;

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zcodecs::json::Strictness;
use zcodecs::lzma::LzmaCodec;
use zcodecs::stream::{Decode, Encode, Fault, FileDecoder, Flush, Format, Status};
use zcodecs::{Codec, ErrorKind};

use crate::buffer::{Buffer, Output};
use crate::error::{invalid, parse_json};
use crate::shared::registry;

pyo3::import_exception!(zcodecs.exceptions, DamagedStreamError);
pyo3::import_exception!(zcodecs.exceptions, TruncatedStreamError);

/// The most that one call of an encoder gives: few calls of the file's `write`, and still within a cache.
const OUTPUT_LEN: usize = 128 << 10;

fn raise(fault: Fault) -> PyErr {
    let message = fault.to_string();
    match fault.kind() {
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::Truncated => TruncatedStreamError::new_err(message),
        ErrorKind::Config | ErrorKind::Usage => PyValueError::new_err(message),
        _ => DamagedStreamError::new_err(message),
    }
}

fn lzma_codec(py: Python<'_>, json: &str, strictness: Strictness) -> PyResult<LzmaCodec> {
    match registry(py).codec(&parse_json(json)?, strictness).map_err(invalid)? {
        Codec::Compressor(codec) => (&*codec as &dyn Any).downcast_ref().cloned(),
        _ => None,
    }
    .ok_or_else(|| PyValueError::new_err("not the settings of lzma"))
}

fn rest(data: &Buffer, start: usize) -> &[u8] {
    data.as_ref().get(start..).unwrap_or_default()
}

/// The format's own name, for any of its names.
#[pyfunction]
pub fn stream_format(name: &str) -> PyResult<&'static str> {
    name.parse().map(Format::name).map_err(invalid)
}

#[pyclass]
pub struct StreamEncoder {
    encoder: Box<dyn Encode + Send + Sync>,
    output: Vec<u8>,
}

#[pymethods]
impl StreamEncoder {
    #[new]
    fn new(format: &str, level: Option<i32>) -> PyResult<Self> {
        let encoder = format.parse().and_then(|format: Format| format.encoder(level)).map_err(invalid)?;
        Ok(Self { encoder, output: vec![0; OUTPUT_LEN] })
    }

    /// From the configuration of numcodecs' `lzma`.
    #[staticmethod]
    fn lzma(py: Python<'_>, json: &str) -> PyResult<Self> {
        let encoder = lzma_codec(py, json, Strictness::Strict)?.stream_encoder().map_err(invalid)?;
        Ok(Self { encoder: Box::new(encoder), output: vec![0; OUTPUT_LEN] })
    }

    /// Takes `data` from `start` on. Returns where it got to, the output, and whether it must be called again.
    fn encode<'py>(
        &mut self,
        py: Python<'py>,
        data: Buffer,
        start: usize,
        flush: &str,
    ) -> PyResult<(usize, Bound<'py, PyBytes>, bool)> {
        let flush = match flush {
            "sync" => Flush::Sync,
            "finish" => Flush::Finish,
            _ => Flush::None,
        };
        let mut encode = |flush| self.encoder.encode(rest(&data, start), &mut self.output, flush);
        let progress = py.detach(|| match encode(flush) {
            // A text file flushes unasked, so where the format cannot, a flush does nothing, as in Python's `lzma`.
            Err(fault) if flush == Flush::Sync && fault.kind() == ErrorKind::Unsupported => {
                encode(Flush::None)
            }
            result => result,
        });
        let progress = progress.map_err(raise)?;
        let output = PyBytes::new(py, &self.output[..progress.produced]);
        Ok((start + progress.consumed, output, progress.status == Status::NeedsOutput))
    }
}

#[pyclass]
pub struct StreamDecoder(Box<dyn Decode + Send + Sync>);

#[pymethods]
impl StreamDecoder {
    /// Without a format, it goes by the magic number.
    #[new]
    fn new(format: Option<&str>) -> PyResult<Self> {
        let format = format.map(str::parse).transpose().map_err(invalid)?;
        Ok(Self(Box::new(FileDecoder::new(format).map_err(raise)?)))
    }

    /// From the configuration of numcodecs' `lzma`.
    #[staticmethod]
    fn lzma(py: Python<'_>, json: &str) -> PyResult<Self> {
        Ok(Self(Box::new(lzma_codec(py, json, Strictness::Tolerant)?.stream_decoder())))
    }

    fn limit(&mut self, window: usize, output: Option<u64>) {
        self.0.window_limit(window).output_limit(output.unwrap_or(u64::MAX));
    }

    /// Takes `data` from `start` on. Returns where it got to, the output's length, and whether it needs more data.
    fn decode(
        &mut self,
        py: Python<'_>,
        data: Buffer,
        start: usize,
        output: Buffer,
    ) -> PyResult<(usize, usize, bool)> {
        let mut output = Output::new(output, [&data])?;
        let progress = py.detach(|| self.0.decode(rest(&data, start), output.bytes())).map_err(raise)?;
        Ok((start + progress.consumed, progress.produced, progress.status == Status::NeedsInput))
    }

    fn finish(&mut self) -> PyResult<()> {
        self.0.finish().map_err(raise)
    }

    fn reset(&mut self) {
        self.0.reset();
    }
}
