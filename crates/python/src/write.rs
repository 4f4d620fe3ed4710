//! Encoding regions of many chunks at once.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList};
use zcodecs::{ArrayBytes, ArrayView, CodecOptions, Scratch};

use crate::buffer::{Buffer, Output};
use crate::chain::Chain;
use crate::elements;
use crate::error::Failure;
use crate::file::{self, ChunkFile};
use crate::read::{Part, Source};
use crate::runtime::{one_thread, options, run, written};

enum Values {
    Borrowed(Buffer),
    Owned(Box<ArrayBytes>),
}

impl Values {
    fn new(object: &Bound<'_, PyAny>, shape: &[usize], chain: &Chain) -> Result<Self, Failure> {
        let Ok(list) = object.cast::<PyList>() else { return Ok(Self::Borrowed(object.extract()?)) };
        Ok(Self::Owned(elements::from_list(list, shape, chain.bound.spec().data_type())?.into()))
    }

    fn view(&self) -> zcodecs::Result<ArrayView<'_>> {
        match self {
            Self::Borrowed(buffer) => buffer.view(),
            Self::Owned(array) => Ok(array.view()),
        }
    }
}

/// Hands `take` the chunk with its region set to `values`, unless it can be omitted.
fn update(
    part: &Part,
    values: &ArrayView<'_>,
    scratch: &mut Scratch,
    take: impl FnOnce(Option<&[u8]>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Chain { bound, limits } = &part.chain;
    scratch.with_buffer(|buffer, scratch| {
        if values.shape() == bound.spec().shape() {
            let is_needed = !bound.can_omit(values, scratch);
            return take(is_needed.then(|| bound.encode_with(values, buffer, scratch)).transpose()?);
        }
        let old = match &part.source {
            Source::File(path) => {
                ChunkFile::open(path)?.map(|mut file| file.read(0..file.len, limits, buffer)).transpose()?
            }
            _ => part.input().map(Buffer::as_ref),
        };
        take(bound.update(old, &part.region, values, scratch)?.as_deref())
    })
}

/// Sets each part to its values. A chunk with a path goes to that file. The bytes of the others are returned,
/// unless they can be omitted.
#[pyfunction]
pub fn write(
    py: Python<'_>,
    updates: Vec<(Part, Bound<'_, PyAny>, Option<PathBuf>)>,
    #[pyo3(from_py_with = options)] options: CodecOptions,
) -> PyResult<Vec<Option<Vec<u8>>>> {
    let prepare = |(part, values, path): (Part, Bound<'_, PyAny>, _)| {
        Ok((Values::new(&values, &part.shape(), &part.chain)?, part, path))
    };
    let updates = updates.into_iter().map(prepare).collect::<Result<Vec<_>, Failure>>()?;
    let mut results = vec![None; updates.len()];
    run(py, options, updates.iter().map(|(_, part, _)| part.chain.size()), |scratch| {
        let concurrency =
            updates.first().map_or(1, |(_, part, _)| part.chain.bound.chunk_concurrency(scratch));
        scratch.for_each(
            concurrency,
            updates.iter().zip(&mut results),
            |((values, part, path), result), scratch| {
                let take = |bytes: Option<&[u8]>| match path {
                    Some(path) => file::store(path, bytes),
                    None => {
                        *result = bytes.map(Vec::from);
                        Ok(())
                    }
                };
                update(part, &values.view()?, scratch, take)
                    .map_err(|failure| failure.in_chunk(part.key.as_deref()))
            },
        )
    })?;
    Ok(results)
}

/// Encodes a whole chunk, even if it could be omitted.
#[pyfunction]
pub fn encode<'py>(chain: Chain, values: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    let (py, values) = (values.py(), Values::new(values, chain.bound.spec().shape(), &chain)?);
    written(py, chain.size(), |buffer, scratch| {
        Ok(chain.bound.encode_with(&values.view()?, buffer, scratch)?.len())
    })
}

/// Encodes a whole chunk into the start of `output`, and returns the length.
#[pyfunction]
pub fn encode_into(py: Python<'_>, chain: Chain, values: Buffer, output: Buffer) -> PyResult<usize> {
    let mut output = Output::new(output, [&values])?;
    run(py, one_thread(), [chain.size()], |scratch| {
        Ok(chain.bound.encode_into(&values.view()?, output.bytes(), scratch)?)
    })
}
