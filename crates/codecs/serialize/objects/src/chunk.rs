//! A chunk as nested lists of its elements, in either syntax.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::memory::{output_prefix, reserve};
use zcodecs_core::{ArrayView, ArrayViewMut, Error, ErrorKind, MAX_RANK, Result};

use crate::lists::{Grammar, corrupt};

/// Fails unless `element` is exactly one value.
pub fn check_element<G: Grammar>(element: &[u8]) -> Result<()> {
    let parseable = G::parseable(element)?;
    match G::value(&parseable, 0)? {
        value if value == (0..element.len()) => Ok(()),
        _ => Err(corrupt("something surrounds the value", 0)),
    }
}

/// An empty element stands for no value, and is written as null.
pub fn encode<G: Grammar>(chunk: &ArrayView<'_>, output: &mut [u8], syntax: &mut Vec<u8>) -> Result<usize> {
    // A single element is stored as a list of one.
    let (shape, mut written) = (if chunk.shape().is_empty() { &[1] } else { chunk.shape() }, 0);
    let mut put = |syntax: &mut Vec<u8>, element: &[u8]| {
        for bytes in [syntax, element] {
            output_prefix(&mut output[written..], bytes.len())?.copy_from_slice(bytes);
            written += bytes.len();
        }
        syntax.clear();
        Ok::<_, Error>(written)
    };
    // How many of the inner axes start anew at an element.
    let starting = |index: usize| {
        let spans = shape[1..].iter().rev().scan(1, |span, len| {
            *span *= len;
            Some(*span)
        });
        spans.take_while(|&span| index.is_multiple_of(span)).count()
    };
    syntax.clear();
    G::write_open(syntax, shape[0] + 2);
    let mut index = 0;
    chunk.try_for_each(|element| {
        let element = if element.is_empty() { G::NULL } else { element };
        check_element::<G>(element).map_err(|error| {
            Error::new(ErrorKind::Value, format!("is not one object: {}", error.message()))
                .at_element(index as u64)
        })?;
        shape[shape.len() - starting(index)..].iter().for_each(|&len| G::write_open(syntax, len));
        put(syntax, element)?;
        index += 1;
        (0..starting(index)).for_each(|_| syntax.extend(G::CLOSE));
        syntax.extend(G::SEPARATOR);
        Ok::<_, Error>(())
    })?;
    G::write_text(syntax, "|O");
    syntax.extend(G::SEPARATOR);
    G::write_open(syntax, shape.len());
    for (axis, &len) in shape.iter().enumerate() {
        syntax.extend(if axis > 0 { G::SEPARATOR } else { &[] });
        G::write_length(syntax, len);
    }
    syntax.extend(G::CLOSE);
    put(syntax, G::CLOSE)
}

/// As numcodecs' readers do, it takes any shape that has the chunk's number of elements.
pub fn decode<G: Grammar>(encoded: &[u8], chunk: &mut ArrayViewMut<'_>) -> Result<()> {
    let bytes = &*G::parseable(encoded)?;
    let (mut items, mut last) = (0, 0);
    let end = G::list(bytes, 0, &mut |position| {
        (items, last) = (items + 1, position);
        Ok(G::value(bytes, position)?.end)
    })?;
    if !G::ends_at(bytes, end) {
        return Err(corrupt("something follows the list", end));
    }
    let shape = read_shape::<G>(bytes, last)?;
    let (first, inner) = shape.split_first().unwrap_or((&1, &[]));
    let count = shape.iter().try_fold(1, |count: usize, &len| count.checked_mul(len));
    if count != Some(chunk.shape().iter().product()) || first.checked_add(2) != Some(items) {
        let message =
            format!("has {items} items and the shape {shape:?}, and the chunk has {:?}", chunk.shape());
        return Err(corrupt(message, last));
    }
    let (mut spans, mut index) = (Vec::new(), 0);
    G::list(bytes, 0, &mut |position| {
        index += 1;
        if index <= *first {
            find_elements::<G>(bytes, position, inner, &mut spans)
        } else {
            Ok(G::value(bytes, position)?.end)
        }
    })?;
    let mut spans = spans.into_iter();
    chunk.write_spans(encoded, || Ok(spans.next().unwrap_or_default()))
}

fn read_shape<G: Grammar>(bytes: &[u8], position: usize) -> Result<Vec<usize>> {
    let (mut shape, invalid) = (Vec::new(), || corrupt("the list does not end with a shape", position));
    let outcome = G::list(bytes, position, &mut |position| {
        let value = G::value(bytes, position)?;
        shape.push(G::length(&bytes[value.clone()]).filter(|_| shape.len() < MAX_RANK).ok_or_else(invalid)?);
        Ok(value.end)
    });
    outcome.map(|_| shape).map_err(|_| invalid())
}

/// Adds the elements in the nested lists of `shape` at `position`, and returns where those end.
fn find_elements<G: Grammar>(
    bytes: &[u8],
    position: usize,
    shape: &[usize],
    spans: &mut Vec<Range<usize>>,
) -> Result<usize> {
    let Some((&len, inner)) = shape.split_first() else {
        let value = G::value(bytes, position)?;
        reserve(spans, 1)?;
        spans.push(value.clone());
        return Ok(value.end);
    };
    let (mut left, misfit) =
        (len, || corrupt(format!("a list does not have the {len} items of its axis"), position));
    let end = G::list(bytes, position, &mut |position| {
        left = left.checked_sub(1).ok_or_else(misfit)?;
        find_elements::<G>(bytes, position, inner, spans)
    })?;
    if left == 0 { Ok(end) } else { Err(misfit()) }
}
