//! Elements on their way to and from JavaScript. Each of variable length follows its length, as a `u32`.

use alloc::vec::Vec;

use zcodecs::{ArrayBytes, ArrayView, ArrayViewMut, ChunkSpec, Result, memory};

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

/// Makes the chunk that `decode` sets the result.
pub fn make_chunk(
    spec: &ChunkSpec,
    output: &mut Vec<u8>,
    decode: impl FnOnce(&mut ArrayViewMut<'_>) -> Result<()>,
) -> Result<usize> {
    let Some(item_size) = spec.data_type().size() else {
        let mut values = ArrayBytes::zeroed(spec.shape(), spec.data_type().clone())?;
        decode(&mut values.view_mut())?;
        return give(values, output);
    };
    let room = memory::room(output, spec.memory_len())?;
    decode(&mut ArrayViewMut::new(room, spec.shape(), item_size)?).map(|()| spec.memory_len())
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
