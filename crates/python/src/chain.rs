//! Chains that are bound to a chunk.

use std::ops::Range;
use std::sync::Arc;

use pyo3::prelude::*;
use zcodecs::json::{Strictness, Value};
use zcodecs::{ArrayMetadata, BoundChain, ChunkSpec, CodecChain, DataType, FillValue};

use crate::callback;
use crate::data_type::read_data_type;
use crate::error::{Failure, invalid, parse_json};
use crate::guard::Guards;
use crate::shared::registry;

pub type Region = Vec<Range<usize>>;

/// Reads a start and an end for each axis.
pub fn region(object: &Bound<'_, PyAny>) -> PyResult<Region> {
    Ok(object.extract::<Vec<(usize, usize)>>()?.into_iter().map(|(start, end)| start..end).collect())
}

/// A data type's Zarr v3 metadata, and its size.
#[pyfunction]
pub fn data_type(py: Python<'_>, json: &str) -> PyResult<(String, Option<usize>)> {
    read_data_type(py, json).map(|data_type| (data_type.to_json().to_string(), data_type.size()))
}

pub fn fill_value(bytes: Option<&[u8]>, data_type: &DataType) -> zcodecs::Result<FillValue> {
    bytes.map_or_else(|| FillValue::zero(data_type), |bytes| Ok(FillValue::from_bytes(bytes)))
}

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Chain {
    pub bound: Arc<BoundChain>,
    pub calls_python: bool,
}

impl Chain {
    fn bind(
        py: Python<'_>,
        codecs: &CodecChain,
        shape: &[usize],
        data_type: DataType,
        fill: Option<&[u8]>,
    ) -> Result<Self, Failure> {
        let (fill, limits) = (fill_value(fill, &data_type)?, *registry(py).limits());
        let bound = codecs.bind_with_limits(&ChunkSpec::new(shape, data_type, fill)?, &limits)?;
        Ok(Self { bound: bound.into(), calls_python: false })
    }

    pub fn data_type(&self) -> &DataType {
        self.bound.spec().data_type()
    }
}

#[pymethods]
impl Chain {
    #[staticmethod]
    #[pyo3(signature = (codecs, shape, data_type, fill, guards = None, callbacks = None))]
    fn v3(
        py: Python<'_>,
        codecs: &str,
        shape: Vec<usize>,
        data_type: &str,
        fill: Option<&[u8]>,
        guards: Option<Guards>,
        callbacks: Option<Vec<Bound<'_, PyAny>>>,
    ) -> PyResult<Self> {
        let codecs: Value = parse_json(codecs)?;
        let codecs = match &callbacks {
            Some(callbacks) => callback::read_chain(py, &codecs, callbacks)?,
            None => registry(py).chain(&codecs, Strictness::Tolerant).map_err(invalid)?,
        };
        let codecs = guards.unwrap_or_default().throughout(&codecs).map_err(invalid)?;
        let chain = Self::bind(py, &codecs, &shape, read_data_type(py, data_type)?, fill)?;
        Ok(Self { calls_python: callbacks.is_some(), ..chain })
    }

    #[staticmethod]
    #[pyo3(signature = (zarray, fill, guards = None))]
    fn v2(py: Python<'_>, zarray: &str, fill: Option<&[u8]>, guards: Option<Guards>) -> PyResult<Self> {
        let array = ArrayMetadata::from_json(zarray.as_bytes(), &registry(py), Strictness::Tolerant);
        let array = array.map_err(invalid)?;
        let codecs = guards.unwrap_or_default().throughout(array.codecs()).map_err(invalid)?;
        Ok(Self::bind(py, &codecs, array.grid().chunk_shape(), array.data_type().clone(), fill)?)
    }

    #[getter]
    fn item_size(&self) -> Option<usize> {
        self.data_type().size()
    }

    #[getter]
    fn encoded_len(&self) -> Option<usize> {
        self.bound.encoded_size().exact()
    }

    #[getter]
    fn is_shard(&self) -> bool {
        self.bound.index_range().is_some()
    }

    fn check_fill_value(&self) -> PyResult<()> {
        self.bound.check_fill_value().map_err(invalid)
    }
}
