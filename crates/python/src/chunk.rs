//! Coding one chunk that is in memory.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};
use zcodecs::{ArrayBytes, ArrayViewMut, CodecOptions, Scratch};

use crate::buffer::{Buffer, Output};
use crate::chain::{Chain, Region, region};
use crate::elements::{self, Values};
use crate::error::Failure;
use crate::runtime::{one_thread, options, run, run_chain, written};

/// A region of a chunk.
#[derive(FromPyObject)]
pub struct Part {
    chain: Chain,
    stored: Option<Buffer>,
    #[pyo3(from_py_with = region)]
    region: Region,
}

impl Part {
    fn shape(&self) -> Vec<usize> {
        self.region.iter().map(ExactSizeIterator::len).collect()
    }

    fn decode(&self, target: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<(), Failure> {
        let chain = &self.chain.bound;
        Ok(match &self.stored {
            Some(bytes) => chain.decode_region_into(bytes.as_ref(), &self.region, target, scratch),
            None => target.fill(chain.spec().fill_value()),
        }?)
    }
}

#[pyfunction]
pub fn decode_into(
    py: Python<'_>,
    part: Part,
    output: Buffer,
    #[pyo3(from_py_with = options)] options: CodecOptions,
) -> PyResult<()> {
    let mut output = Output::new(output, &part.stored)?;
    run_chain(py, options, &part.chain, |scratch| part.decode(&mut output.view()?, scratch))
}

/// For elements that vary in length.
#[pyfunction]
pub fn decode_list(
    py: Python<'_>,
    part: Part,
    #[pyo3(from_py_with = options)] options: CodecOptions,
) -> PyResult<Bound<'_, PyList>> {
    let array = run_chain(py, options, &part.chain, |scratch| {
        let mut array = ArrayBytes::zeroed(&part.shape(), part.chain.data_type().clone())?;
        part.decode(&mut array.view_mut(), scratch).map(|()| array)
    })?;
    elements::to_list(py, &array.view(), array.data_type())
}

/// The chunk with the part set to `values`, unless it can be omitted.
#[pyfunction]
pub fn update(
    part: Part,
    values: &Bound<'_, PyAny>,
    #[pyo3(from_py_with = options)] options: CodecOptions,
) -> PyResult<Option<Vec<u8>>> {
    let (py, values) = (values.py(), Values::new(values, &part.shape(), part.chain.data_type())?);
    run_chain(py, options, &part.chain, |scratch| {
        let old = part.stored.as_ref().map(Buffer::as_ref);
        Ok(part.chain.bound.update(old, &part.region, &values.view()?, scratch)?)
    })
}

/// Encodes a whole chunk, even if it could be omitted.
#[pyfunction]
pub fn encode<'py>(chain: Chain, values: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    let (py, values) = (values.py(), Values::new(values, chain.bound.spec().shape(), chain.data_type())?);
    written(py, chain.bound.spec().memory_len(), |buffer, scratch| {
        Ok(chain.bound.encode_with(&values.view()?, buffer, scratch)?.len())
    })
}

/// Encodes a whole chunk into the start of `output`, and returns the length.
#[pyfunction]
pub fn encode_into(py: Python<'_>, chain: Chain, values: Buffer, output: Buffer) -> PyResult<usize> {
    let mut output = Output::new(output, [&values])?;
    run(py, one_thread(), [chain.bound.spec().memory_len()], |scratch| {
        Ok(chain.bound.encode_into(&values.view()?, output.bytes(), scratch)?)
    })
}
