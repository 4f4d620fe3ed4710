//! Elements as Python has them: in a buffer, or if they vary in length, as strings or bytes one by one.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyIterator, PyList, PyString};
use zcodecs::{ArrayBytes, ArrayView, DataType, memory};

use crate::buffer::Buffer;
use crate::error::Failure;

/// Elements to encode.
pub enum Values {
    Borrowed(Buffer),
    Owned(Box<ArrayBytes>),
}

impl Values {
    /// `shape` is for a list or an iterator. A buffer has its own.
    pub fn new(object: &Bound<'_, PyAny>, shape: &[usize], data_type: &DataType) -> Result<Self, Failure> {
        Ok(match object.is_instance_of::<PyList>() || object.is_instance_of::<PyIterator>() {
            true => Self::Owned(from_items(object, shape, data_type)?.into()),
            false => Self::Borrowed(object.extract()?),
        })
    }

    pub fn view(&self) -> zcodecs::Result<ArrayView<'_>> {
        match self {
            Self::Borrowed(buffer) => buffer.view(),
            Self::Owned(array) => Ok(array.view()),
        }
    }
}

pub fn to_list<'py>(
    py: Python<'py>,
    array: &ArrayView<'_>,
    data_type: &DataType,
) -> PyResult<Bound<'py, PyList>> {
    let mut items = Vec::with_capacity(array.shape().iter().product());
    array.try_for_each(|element| {
        items.push(match data_type {
            DataType::String => PyString::from_bytes(py, element)?.into_any(),
            _ => PyBytes::new(py, element).into_any(),
        });
        PyResult::Ok(())
    })?;
    PyList::new(py, items)
}

/// Copies each item before it takes the next. NumPy makes a `str` for each, and they then all reuse one piece of memory.
pub fn from_items(
    items: &Bound<'_, PyAny>,
    shape: &[usize],
    data_type: &DataType,
) -> Result<ArrayBytes, Failure> {
    let (mut bytes, mut offsets) = (Vec::new(), vec![0]);
    for item in items.try_iter()? {
        let item = item?;
        let element = bytes_of(&item, data_type)?;
        memory::reserve(&mut bytes, element.len())?;
        bytes.extend_from_slice(element);
        offsets.push(bytes.len());
    }
    Ok(ArrayBytes::from_offsets(shape, data_type.clone(), bytes, &offsets)?)
}

fn bytes_of<'a>(item: &'a Bound<'_, PyAny>, data_type: &DataType) -> PyResult<&'a [u8]> {
    let bytes = match data_type {
        DataType::String => item.extract::<&str>().map(str::as_bytes),
        _ => item.cast::<PyBytes>().map(|bytes| bytes.as_bytes()).map_err(PyErr::from),
    };
    // New arrays of objects hold None or 0, which stand for no value.
    let is_blank = || item.is_none() || (item.is_exact_instance_of::<PyInt>() && item.eq(0).unwrap_or(false));
    bytes.or_else(|error| if is_blank() { Ok(&[]) } else { Err(error) })
}
