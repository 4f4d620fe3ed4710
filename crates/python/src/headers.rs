//! The formats whose streams state their own data type, which numcodecs decodes with no description of a chunk.

use pyo3::prelude::*;
use zcodecs::{memory, pcodec, zfp};

use crate::buffer::{Buffer, Output};
use crate::error::{Failure, name_limit};
use crate::runtime::{move_into, one_thread, run};
use crate::shared::registry;

type Array<'py> = Bound<'py, PyAny>;

/// The bytes of the numbers, and the name of their type, such as `F32`.
#[pyfunction]
pub fn decode_pcodec(py: Python<'_>, data: Buffer) -> Result<(Array<'_>, String), Failure> {
    let (data, limit) = (data.as_ref(), registry(py).limits().decoded_bytes);
    let number_type = pcodec::number_type(data)?.unwrap_or(pcodec::NumberType::U8);
    let numbers = run(py, one_thread(), [data.len()], |scratch| {
        Ok(scratch.with_state(|decoder: &mut pcodec::Decoder, _| {
            memory::filled(|buffer| decoder.decompress_unsized(data, buffer, number_type, limit))
                .map_err(name_limit)
        })?)
    })?;
    Ok((to_numpy(py, numbers)?, format!("{number_type:?}")))
}

/// The bytes of the numbers, the name of their type, and their shape.
#[pyfunction]
pub fn decode_zfp(py: Python<'_>, data: Buffer) -> Result<(Array<'_>, String, Vec<usize>), Failure> {
    let (data, limit) = (data.as_ref(), registry(py).limits().decoded_bytes);
    let settings = zfp::Settings::from_header(data)?;
    let numbers = py.detach(|| zfp::decompress(data, settings, limit)).map_err(name_limit)?;
    Ok((to_numpy(py, numbers)?, format!("{:?}", settings.number_type()), settings.shape().into()))
}

fn to_numpy(py: Python<'_>, bytes: Vec<u8>) -> PyResult<Array<'_>> {
    let array = py.import("numpy")?.call_method1("zeros", (bytes.len(), "u1"))?;
    move_into(bytes, Output::new(array.extract()?, [])?.bytes());
    Ok(array)
}
