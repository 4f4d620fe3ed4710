//! What zarr's indexers ask of a chunk, as the array layer's selections.

use pyo3::exceptions::PyIndexError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PySlice, PyTuple};
use zcodecs::{Indices, Selection};

use crate::buffer::Buffer;

/// One item of a NumPy index.
enum Item {
    Integer(u64),
    Slice(Indices),
    Array { indices: Vec<u64>, is_flat: bool },
}

impl Item {
    fn new(item: &Bound<'_, PyAny>, len: usize) -> PyResult<Self> {
        let py = item.py();
        if let Ok(slice) = item.cast::<PySlice>() {
            let slice = slice.indices(len as isize)?;
            let step =
                u64::try_from(slice.step).map_err(|_| PyIndexError::new_err("a step cannot be negative"))?;
            return Ok(Self::Slice(Indices::Slice {
                start: slice.start as u64,
                step,
                len: slice.slicelength as u64,
            }));
        }
        let rank: usize =
            if item.is_instance_of::<PyInt>() { 0 } else { item.getattr(intern!(py, "ndim"))?.extract()? };
        if rank == 0 {
            return item.extract().map(Self::Integer);
        }
        let is_mask = item.getattr(intern!(py, "dtype"))?.getattr(intern!(py, "kind"))?.eq("b")?;
        let flat = item.call_method0(intern!(py, "ravel"))?;
        let flat = if is_mask { flat.call_method0(intern!(py, "nonzero"))?.get_item(0)? } else { flat };
        let bytes: Buffer = flat.call_method1(intern!(py, "astype"), (intern!(py, "u8"),))?.extract()?;
        let indices = bytes.as_ref().as_chunks().0.iter().map(|index| u64::from_ne_bytes(*index)).collect();
        Ok(Self::Array { indices, is_flat: rank == 1 })
    }

    fn all(index: &Bound<'_, PyAny>, lens: impl Iterator<Item = usize>) -> PyResult<Vec<Self>> {
        // An item too many is kept, for the array layer to refuse.
        let mut lens = lens.chain(std::iter::repeat(isize::MAX as usize));
        let mut read = |item: &Bound<'_, PyAny>| Self::new(item, lens.next().unwrap_or(0));
        match index.cast::<PyTuple>() {
            Ok(items) => items.iter_borrowed().map(|item| read(&item)).collect(),
            Err(_) => Ok(vec![read(index)?]),
        }
    }

    /// zarr spells out slices when it crosses them with an array, and those are quicker as slices again.
    fn into_indices(self) -> Indices {
        match self {
            Self::Integer(index) => index.into(),
            Self::Slice(slice) => slice,
            Self::Array { indices, .. } => match indices.first() {
                Some(&start) if indices.iter().zip(0..).all(|(index, i)| index.wrapping_sub(start) == i) => {
                    Indices::Slice { start, step: 1, len: indices.len() as u64 }
                }
                _ => indices.into(),
            },
        }
    }
}

/// The elements of a chunk, and their indices along each axis of the caller's values. Those get an axis of length 1 for
/// each that an integer or `drop_axes` has taken away.
pub fn read(
    in_chunk: &Bound<'_, PyAny>,
    in_values: &Bound<'_, PyAny>,
    shape: &[usize],
    drop_axes: &[usize],
) -> PyResult<(Selection, Vec<Indices>)> {
    let in_chunk = Item::all(in_chunk, shape.iter().copied())?;
    let mut in_values: Vec<_> =
        Item::all(in_values, [].into_iter())?.into_iter().map(Item::into_indices).collect();
    // Arrays that are crossed with one another have as many axes as the chunk.
    if in_chunk.len() > 1 && in_chunk.iter().all(|item| matches!(item, Item::Array { is_flat: true, .. })) {
        let lists = in_chunk.into_iter().filter_map(|item| match item {
            Item::Array { indices, .. } => Some(indices),
            _ => None,
        });
        return Ok((Selection::points(lists), in_values));
    }
    for (axis, item) in in_chunk.iter().enumerate() {
        if (matches!(item, Item::Integer(_)) || drop_axes.contains(&axis)) && axis <= in_values.len() {
            in_values.insert(axis, 0.into());
        }
    }
    Ok((Selection::axes(in_chunk.into_iter().map(Item::into_indices)), in_values))
}
