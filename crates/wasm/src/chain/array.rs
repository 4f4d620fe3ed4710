//! The open array, and its chunks.

use alloc::vec::Vec;
use core::ops::Range;

use serde_json::{Value, json};
use spin::mutex::SpinMutex;
use zcodecs::json::{Parser, Strictness};
use zcodecs::{
    ArrayBytes, ArrayMetadata, ArrayView, ArrayViewMut, ByteRange, ChunkGrid, Error, FillValue, Limits,
    PartialRead, Result, Scratch, ZarrFormat, memory, registry,
};

use super::{elements, member, misuse, reply, run_request};
use crate::exchange::{Call, Outcome, append, lock, run};

static OPEN: SpinMutex<Option<ArrayMetadata>> = SpinMutex::new(None);
/// Why the open chain may only decode: reading tolerates settings that writing must not replace in silence.
static REFUSAL: SpinMutex<Option<Error>> = SpinMutex::new(None);

fn with_array(work: impl FnOnce(&ArrayMetadata) -> Result<usize>) -> Result<usize> {
    work(lock(&OPEN).as_ref().ok_or_else(|| misuse("no array is open"))?)
}

/// Keeps `array`, and describes it.
fn open(array: ArrayMetadata, refusal: Option<Error>, output: &mut Vec<u8>) -> Result<usize> {
    let description = json!({
        "zarrFormat": if array.format() == ZarrFormat::V2 { 2 } else { 3 },
        "shape": array.grid().shape(),
        "chunkShape": array.grid().chunk_shape(),
        "dataType": array.data_type().to_json(),
        "itemSize": array.data_type().size(),
        "codecs": array.codecs().to_json(),
        "dimensionNames": array.dimension_names(),
        "attributes": array.attributes().as_json(),
    });
    (*lock(&OPEN), *lock(&REFUSAL)) = (Some(array), refusal);
    reply(output, &description)
}

/// An array of one chunk.
fn read_chain(request: &Value, strictness: Strictness) -> Result<ArrayMetadata> {
    let (data_type, fill_value, codecs) = Parser::run(&registry(), request, strictness, |root| {
        let (data_type, fill) = (root.get("dataType").required().data_type()?, root.get("fillValue"));
        let fill_value = if fill.value().is_some() {
            fill.fill_value(&data_type)
        } else {
            fill.accept(FillValue::zero(&data_type))
        };
        Some((data_type, fill_value?, root.get("codecs").required().chain()?))
    })?;
    let (shape, chunk_shape): (Vec<_>, Vec<_>) = (member!(request, "shape")?, member!(request, "shape")?);
    ArrayMetadata::new(ChunkGrid::new(&shape, &chunk_shape)?, data_type, fill_value, codecs)
}

fn region(request: &Value) -> Result<Vec<Range<usize>>> {
    let bounds: Vec<(usize, usize)> = member!(request, "region")?;
    Ok(bounds.into_iter().map(|(start, end)| start..end).collect())
}

fn shape_of(region: &[Range<usize>]) -> Vec<usize> {
    region.iter().map(Range::len).collect()
}

/// Has `write` set the elements of a result, which lie in the output itself if their size is fixed.
fn write_result(
    array: &ArrayMetadata,
    shape: &[usize],
    output: &mut Vec<u8>,
    write: &mut dyn FnMut(&mut ArrayViewMut<'_>) -> Result<()>,
) -> Result<usize> {
    let Some(item_size) = array.data_type().size() else {
        let mut values = ArrayBytes::zeroed(shape, array.data_type().clone())?;
        write(&mut values.view_mut())?;
        return elements::write(values, output);
    };
    let len = shape.iter().try_fold(item_size, |len, &extent| len.checked_mul(extent));
    let len = Limits::check("the result's size", len, "decoded_bytes", Limits::default().decoded_bytes)?;
    // With room for the byte that `region_read` adds.
    write(&mut ArrayViewMut::new(&mut memory::room(output, len + 1)?[..len], shape, item_size)?)?;
    Ok(len)
}

/// Replays a partial read with the replies so far, whose lengths the request has and whose bytes follow it.
/// Returns the ranges that it lacks.
fn replay<'a>(
    array: &'a ArrayMetadata,
    request: &Value,
    mut bytes: &[u8],
    scratch: &mut Scratch,
) -> Result<(PartialRead<&'a zcodecs::BoundChain>, Vec<ByteRange>)> {
    let mut read = PartialRead::new(array.chain(), &region(request)?)?;
    let rounds: Vec<Vec<usize>> = member!(request, "rounds")?;
    for lens in rounds {
        for (range, len) in read.needs(scratch)?.iter().zip(lens) {
            let mut reply = Vec::new();
            append(&mut reply, bytes.split_off(..len).ok_or_else(|| misuse("a reply is missing"))?)?;
            read.supply(range, reply)?;
        }
    }
    let needs = read.needs(scratch)?;
    Ok((read, needs))
}

fn range_to_json(range: &ByteRange) -> Value {
    match range {
        ByteRange::Span(span) => json!({ "offset": span.start, "length": span.end - span.start }),
        ByteRange::Suffix(len) => json!({ "suffixLength": len }),
        ByteRange::All => Value::Null,
    }
}

export! {
    /// Opens the array whose `zarr.json` or `.zarray` is the input.
    fn open_array() -> Outcome {
        run(&mut |call| open(zcodecs::read_metadata(call.input)?, None, call.output))
    }

    fn open_chain() -> Outcome {
        run(&mut |call| {
            let request = serde_json::from_slice(call.input).map_err(misuse)?;
            match read_chain(&request, Strictness::Strict) {
                Ok(array) => open(array, None, call.output),
                Err(refusal) => open(read_chain(&request, Strictness::Tolerant)?, Some(refusal), call.output),
            }
        })
    }

    fn chunk_key(split: usize) -> Outcome {
        run_request(split, |request, call| {
            let coordinates: Vec<u64> = member!(request, "coordinates")?;
            with_array(|array| reply(call.output, &array.chunk_key(&coordinates).into()))
        })
    }

    fn chunk_decode() -> Outcome {
        run(&mut |Call { input, output, scratch }| {
            with_array(|array| {
                let chain = array.chain();
                let shape = chain.spec().shape();
                write_result(array, shape, output, &mut |view| chain.decode_into(input, view, scratch))
            })
        })
    }

    fn chunk_encode() -> Outcome {
        run(&mut |Call { input, output, scratch }| {
            lock(&REFUSAL).clone().map_or(Ok(()), Err)?;
            with_array(|array| {
                let (spec, variable) = (array.chain().spec(), &mut None);
                let chunk = match spec.data_type().size() {
                    Some(item_size) => ArrayView::new(input, spec.shape(), item_size)?,
                    None => variable.insert(elements::read_variable(input, spec)?).view(),
                };
                Ok(array.chain().encode_with(&chunk, output, scratch)?.len())
            })
        })
    }

    /// A region of a chunk that is not stored.
    fn region_fill(split: usize) -> Outcome {
        run_request(split, |request, call| {
            let shape = shape_of(&region(request)?);
            with_array(|array| {
                write_result(array, &shape, call.output, &mut |view| view.fill(array.fill_value()))
            })
        })
    }

    /// The result is the ranges to fetch next and a byte of 0, or the elements and a byte of 1.
    fn region_read(split: usize) -> Outcome {
        run_request(split, |request, Call { input, output, scratch }| {
            with_array(|array| {
                let (read, needs) = replay(array, request, input, scratch)?;
                let len = if needs.is_empty() {
                    let shape = shape_of(&region(request)?);
                    write_result(array, &shape, output, &mut |view| read.decode_into(view, scratch))?
                } else {
                    reply(output, &needs.iter().map(range_to_json).collect())?
                };
                output.truncate(len);
                append(output, &[needs.is_empty().into()])
            })
        })
    }
}
