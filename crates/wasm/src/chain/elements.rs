//! Elements on their way to and from JavaScript. Each of variable length follows its length, as a `u32`.

use alloc::vec::Vec;

use zcodecs::{ArrayBytes, ArrayView, ChunkSpec, Result, memory};

use crate::exchange::append;

/// Makes `elements` the result. Those of a fixed size are not copied.
pub fn give(elements: ArrayBytes, output: &mut Vec<u8>) -> Result<usize> {
    if elements.as_bytes().is_some() {
        *output = elements.into_bytes().unwrap_or_default();
    } else {
        output.clear();
        write(&elements.view(), output)?;
    }
    Ok(output.len())
}

/// Appends `elements` to `output`.
pub fn write(elements: &ArrayView<'_>, output: &mut Vec<u8>) -> Result<()> {
    if let Some(bytes) = elements.as_bytes() {
        return append(output, bytes).map(drop);
    }
    elements.try_for_each(|element| {
        if elements.item_size().is_none() {
            append(output, &element.len().to_le_bytes())?;
        }
        append(output, element).map(drop)
    })
}

/// Lends the chunk that `input` holds.
pub fn with_chunk<R>(
    input: &[u8],
    spec: &ChunkSpec,
    work: impl FnOnce(&ArrayView<'_>) -> Result<R>,
) -> Result<R> {
    match spec.data_type().size() {
        Some(item_size) => work(&ArrayView::new(input, spec.shape(), item_size)?),
        None => work(&read_variable(input, spec)?.view()),
    }
}

fn read_variable(mut input: &[u8], spec: &ChunkSpec) -> Result<ArrayBytes> {
    let mut elements = Vec::new();
    while let Some((len, rest)) = input.split_first_chunk() {
        let element;
        (element, input) = rest.split_at(usize::from_le_bytes(*len));
        memory::reserve(&mut elements, 1)?;
        elements.push(element);
    }
    ArrayBytes::from_elements(spec.shape(), spec.data_type().clone(), &elements)
}
