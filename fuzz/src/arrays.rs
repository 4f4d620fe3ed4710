//! Chunks and their regions, worked out without the library's views.

use std::ops::Range;

use zcodecs::{ArrayBytes, ChunkSpec, DataType, Result};

use crate::input::Input;

pub type Region = [Range<usize>];

/// The bytes of input that choose a region.
pub const REGION_LEN: usize = 8;

/// `bytes`, repeated or cut to this length.
pub fn cycled(bytes: &[u8], len: usize) -> Vec<u8> {
    let bytes = if bytes.is_empty() { &[0] } else { bytes };
    let mut cycled = bytes.repeat(len.div_ceil(bytes.len()));
    cycled.truncate(len);
    cycled
}

/// A chunk made of `bytes`, repeated as needed.
pub fn chunk_of(spec: &ChunkSpec, shape: &[usize], bytes: &[u8]) -> Result<ArrayBytes> {
    let (data_type, count) = (spec.data_type().clone(), shape.iter().product::<usize>());
    if let Some(size) = data_type.size() {
        return ArrayBytes::from_bytes(shape, data_type, cycled(bytes, count * size));
    }
    let unit = match &data_type {
        DataType::String => "é".into(),
        DataType::NdArray(array) => cycled(b"abc", array.row_size().min(64)),
        _ => b"abc".to_vec(),
    };
    let longest = unit.repeat(4);
    let elements: Vec<_> =
        cycled(bytes, count).into_iter().map(|byte| &longest[..unit.len() * usize::from(byte % 5)]).collect();
    ArrayBytes::from_elements(shape, data_type, &elements)
}

pub fn any_region(shape: &[usize], choices: &mut Input) -> Vec<Range<usize>> {
    let mut choices = choices.split(REGION_LEN);
    let range = |&len: &usize| {
        let start = choices.index(len.max(1));
        start..len - choices.index((len - start).max(1))
    };
    shape.iter().map(range).collect()
}

pub fn shape_of(region: &Region) -> Vec<usize> {
    region.iter().map(Range::len).collect()
}

/// The indices in C order of the elements of `region`.
fn indices(shape: &[usize], region: &Region) -> Vec<usize> {
    shape.iter().zip(region).fold(vec![0], |outer, (len, range)| {
        outer.iter().flat_map(|index| range.clone().map(move |step| index * len + step)).collect()
    })
}

pub fn slice(chunk: &ArrayBytes, region: &Region) -> ArrayBytes {
    let elements: Vec<_> = chunk.elements().collect();
    let picked: Vec<_> = indices(chunk.shape(), region).into_iter().map(|index| elements[index]).collect();
    ArrayBytes::from_elements(&shape_of(region), chunk.data_type().clone(), &picked).unwrap()
}

/// `chunk`, with `region` set to `values`.
pub fn replaced(chunk: &ArrayBytes, region: &Region, values: &ArrayBytes) -> ArrayBytes {
    let mut elements: Vec<_> = chunk.elements().collect();
    for (index, new) in indices(chunk.shape(), region).into_iter().zip(values.elements()) {
        elements[index] = new;
    }
    ArrayBytes::from_elements(chunk.shape(), chunk.data_type().clone(), &elements).unwrap()
}
