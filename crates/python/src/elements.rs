//! Elements of variable length as Python's strings and bytes.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};
use zcodecs::{ArrayBytes, DataType};

use crate::error::Failure;

pub fn to_list<'py>(py: Python<'py>, array: &ArrayBytes) -> PyResult<Bound<'py, PyList>> {
    if *array.data_type() != DataType::String {
        return PyList::new(py, array.elements().map(|element| PyBytes::new(py, element)));
    }
    let strings = array.elements().map(|element| PyString::from_bytes(py, element));
    PyList::new(py, strings.collect::<PyResult<Vec<_>>>()?)
}

pub fn from_list(
    list: &Bound<'_, PyList>,
    shape: &[usize],
    data_type: &DataType,
) -> Result<ArrayBytes, Failure> {
    let objects: Vec<_> = list.iter().collect();
    let elements = objects.iter().map(|object| match data_type {
        DataType::String => object.extract::<&str>().map(str::as_bytes),
        _ => Ok(object.cast::<PyBytes>()?.as_bytes()),
    });
    Ok(ArrayBytes::from_elements(shape, data_type.clone(), &elements.collect::<PyResult<Vec<_>>>()?)?)
}
