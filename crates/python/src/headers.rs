//! The formats whose streams state their own data type, which numcodecs decodes with no description of a chunk.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zcodecs::{memory, pcodec, zfp};

use crate::buffer::Buffer;
use crate::error::{Failure, name_limit};
use crate::runtime::{registry, written};

/// The numbers, and the name of their type, such as `F32`.
#[pyfunction]
pub fn decode_pcodec(py: Python<'_>, data: Buffer) -> Result<(Bound<'_, PyBytes>, String), Failure> {
    let (data, limit) = (data.as_ref(), registry(py).limits().decoded_bytes);
    let number_type = pcodec::number_type(data)?.unwrap_or(pcodec::NumberType::U8);
    let numbers = written(py, data.len(), |buffer, scratch| {
        Ok(scratch.with_state(|decoder: &mut pcodec::Decoder, _| {
            let decode = |output: &mut [u8]| decoder.decompress(data, output, number_type);
            memory::decode_growing(buffer, data.len(), None, limit, decode).map_err(name_limit)
        })?)
    })?;
    Ok((numbers, format!("{number_type:?}")))
}

/// The numbers, the name of their type, and their shape.
#[pyfunction]
pub fn decode_zfp(py: Python<'_>, data: Buffer) -> Result<(Vec<u8>, String, Vec<usize>), Failure> {
    let (data, limit) = (data.as_ref(), registry(py).limits().decoded_bytes);
    let settings = zfp::Settings::from_header(data)?;
    let numbers = py.detach(|| zfp::decompress(data, settings, limit)).map_err(name_limit)?;
    Ok((numbers, format!("{:?}", settings.number_type()), settings.shape().into()))
}
