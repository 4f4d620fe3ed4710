//! Writing a batch: to a folder in one call, or to bytes that Python stores.

use std::path::PathBuf;

use pyo3::prelude::*;
use zcodecs::array::blocking;

use crate::batch::{Batch, bytes_written};
use crate::buffer::Buffer;
use crate::elements::Values;
use crate::error::Failure;

#[pyclass(frozen)]
pub struct Writer {
    batch: Py<Batch>,
    values: Values,
}

#[pymethods]
impl Writer {
    /// `values` are those of the batch's window.
    #[new]
    fn new(batch: Py<Batch>, values: &Bound<'_, PyAny>) -> Result<Self, Failure> {
        Ok(Self { values: Values::new(values, &batch.get().shape(), batch.get().data_type())?, batch })
    }

    fn write_folder(&self, py: Python<'_>, root: PathBuf) -> PyResult<()> {
        let batch = self.batch.get();
        batch.run(py, 0..batch.chunks.len(), bytes_written, |control, scratch| {
            Ok(blocking::write_chunks(
                &batch.folder(root),
                &batch.chunks,
                &self.values.view()?,
                &control,
                scratch,
            )?)
        })
    }

    fn needs_old(&self, index: usize) -> bool {
        self.batch.get().chunks[index].needs_old()
    }

    /// For each chunk's index and old bytes, the bytes to put, or `None` if it is to be deleted.
    fn encode(&self, py: Python<'_>, chunks: Vec<(usize, Option<Buffer>)>) -> PyResult<Vec<Option<Vec<u8>>>> {
        let (batch, mut results) = (self.batch.get(), vec![None; chunks.len()]);
        batch.run(py, chunks.iter().map(|chunk| chunk.0), bytes_written, |control, scratch| {
            let values = self.values.view()?;
            let concurrency = batch.chunks[0].chain().chunk_concurrency(scratch);
            scratch.for_each(
                concurrency,
                chunks.iter().zip(&mut results),
                |((index, old), result), scratch| {
                    control.check()?;
                    scratch.with_buffer(|buffer, scratch| {
                        let old = old.as_ref().map(Buffer::as_ref);
                        *result = batch.chunks[*index].encode(old, &values, buffer, scratch)?.map(Vec::from);
                        Ok(())
                    })
                },
            )
        })?;
        Ok(results)
    }
}
