//! The header of a `.npy` file, in our types.

use std::fs::File;
use std::io::Read;

use npyz::{DType, NpyHeader, Order, WriteOptions, WriterBuilder};
use zcodecs::{DataType, Endian, Limits, MAX_RANK, NumpyType};

use crate::failure::{Failure, Result};

/// NumPy itself refuses a header of more than 10,000 bytes unless it is told otherwise.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct Header {
    pub numpy_type: NumpyType,
    pub shape: Vec<u64>,
    pub is_fortran: bool,
}

/// Leaves `file` at the first element.
pub fn read_header(file: &File, limits: &Limits) -> Result<Header> {
    let header = NpyHeader::from_reader(file.take(MAX_HEADER_BYTES))
        .map_err(|error| Failure::Data(format!("is not a NumPy file that can be read: {error}")))?;
    Limits::check("the number of axes", Some(header.shape().len()), "rank", MAX_RANK)?;
    let numpy_type = from_dtype(&header.dtype())?;
    Limits::check("an element's size", numpy_type.data_type().size(), "item_bytes", limits.item_bytes)?;
    Ok(Header { numpy_type, shape: header.shape().into(), is_fortran: header.order() == Order::Fortran })
}

fn from_dtype(dtype: &DType) -> Result<NumpyType> {
    let DType::Record(fields) = dtype else {
        let parsed = if let DType::Plain(text) = dtype { NumpyType::parse(&text.to_string()) } else { None };
        return parsed
            .ok_or_else(|| Failure::Data(format!("Zarr has no data type for NumPy's {}", dtype.descr())));
    };
    let field = |field: &npyz::Field| {
        let (mut scalar, mut shape) = (&field.dtype, Vec::new());
        while let DType::Array(len, inner) = scalar {
            shape.push(usize::try_from(*len).unwrap_or(usize::MAX));
            scalar = inner;
        }
        Ok((field.name.clone(), from_dtype(scalar)?, shape))
    };
    Ok(NumpyType::structured(fields.iter().map(field).collect::<Result<Vec<_>>>()?)?)
}

pub fn header_bytes(data_type: &DataType, shape: &[u64]) -> Result<Vec<u8>> {
    let refuse = || {
        Failure::Usage(format!("a .npy file cannot hold {data_type}; any other file name gets raw elements"))
    };
    let (mut dtype, mut shape) = (to_dtype(data_type).ok_or_else(refuse)?, shape.to_vec());
    // NumPy takes an array of arrays for one with more axes.
    while let DType::Array(len, inner) = dtype {
        shape.push(len);
        dtype = *inner;
    }
    Ok(WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(Vec::new()).write_header_only()?)
}

fn to_dtype(data_type: &DataType) -> Option<DType> {
    match data_type {
        DataType::Struct(fields) => {
            let field = |field: &zcodecs::Field| {
                Some(npyz::Field { name: field.name().into(), dtype: to_dtype(field.data_type())? })
            };
            fields.iter().map(field).collect::<Option<_>>().map(DType::Record)
        }
        DataType::NdArray(array) => {
            array.shape().iter().rev().try_fold(to_dtype(array.scalar())?, |inner, len| {
                Some(DType::Array((*len)? as u64, inner.into()))
            })
        }
        _ => NumpyType::new(data_type.clone(), Endian::Little).type_string()?.parse().ok().map(DType::Plain),
    }
}
