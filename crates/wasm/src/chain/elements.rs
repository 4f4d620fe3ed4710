//! Elements on their way to and from JavaScript. Each of variable length follows its length, as a `u32`.

use alloc::vec::Vec;

use zcodecs::{ArrayBytes, ChunkSpec, Result, memory};

use crate::exchange::append;

/// Makes `elements` the result.
pub fn write(elements: ArrayBytes, output: &mut Vec<u8>) -> Result<usize> {
    output.clear();
    if let Some(bytes) = elements.as_bytes() {
        return append(output, bytes);
    }
    for element in elements.elements() {
        append(output, &element.len().to_le_bytes())?;
        append(output, element)?;
    }
    Ok(output.len())
}

/// Reads a chunk whose elements vary in length.
pub fn read_variable(mut input: &[u8], spec: &ChunkSpec) -> Result<ArrayBytes> {
    let mut elements = Vec::new();
    while let Some((len, rest)) = input.split_first_chunk() {
        let element;
        (element, input) = rest.split_at(usize::from_le_bytes(*len));
        memory::reserve(&mut elements, 1)?;
        elements.push(element);
    }
    ArrayBytes::from_elements(spec.shape(), spec.data_type().clone(), &elements)
}
