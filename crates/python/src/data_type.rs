//! Data types, which Python hands over as JSON.

use pyo3::prelude::*;
use zcodecs::DataType;
use zcodecs::json::{Parser, Strictness};

use crate::error::{invalid, parse_json};
use crate::shared::registry;

/// Reads a data type in Zarr v3's spelling or in NumPy's.
pub fn read_data_type(py: Python<'_>, json: &str) -> PyResult<DataType> {
    let read = Parser::run(&registry(py), &parse_json(json)?, Strictness::Tolerant, |root| root.numpy_type());
    Ok(read.map_err(invalid)?.data_type().clone())
}
