//! One codec, outside any chain.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zcodecs::codec::{BoundFilter, ByteSpec, Hints};
use zcodecs::json::Strictness;
use zcodecs::{ArrayToArrayCodec, BytesToBytesCodec, ChunkSpec, Error, ErrorKind, FillValue, Size, memory};

use crate::buffer::{Buffer, Output, new_bytes};
use crate::chain::fill_value;
use crate::data_type::read_data_type;
use crate::error::{Failure, invalid, name_limit, parse_json};
use crate::guard::Guards;
use crate::runtime::{one_thread, run, written};
use crate::shared::registry;

#[pyclass(frozen)]
pub struct Codec(zcodecs::Codec);

impl Codec {
    fn filter(&self) -> PyResult<&dyn ArrayToArrayCodec> {
        let zcodecs::Codec::Filter(filter) = &self.0 else {
            return Err(PyTypeError::new_err("not an array-to-array codec"));
        };
        Ok(&**filter)
    }

    fn compressor(
        &self,
        py: Python<'_>,
        item_size: usize,
        hints: Hints,
    ) -> Result<Box<dyn BytesToBytesCodec>, Failure> {
        let zcodecs::Codec::Compressor(mut compressor) = self.0.clone() else {
            return Err(PyTypeError::new_err("not a bytes-to-bytes codec").into());
        };
        let bytes = ByteSpec::new(Size::Unknown, item_size).with_hints(hints);
        compressor.bind(bytes, registry(py).limits()).map_err(self.named())?;
        Ok(compressor)
    }

    fn named(&self) -> impl Fn(zcodecs::Error) -> Failure {
        |error| error.in_codec(self.0.as_named().name()).into()
    }
}

#[pymethods]
impl Codec {
    #[new]
    fn new(py: Python<'_>, json: &str, strict: bool) -> PyResult<Self> {
        let strictness = if strict { Strictness::Strict } else { Strictness::Tolerant };
        registry(py).codec(&parse_json(json)?, strictness).map(Self).map_err(invalid)
    }

    #[getter]
    fn kind(&self) -> &'static str {
        match self.0 {
            zcodecs::Codec::Filter(_) => "array-to-array",
            zcodecs::Codec::Serializer(_) => "array-to-bytes",
            _ => "bytes-to-bytes",
        }
    }

    #[getter]
    fn json(&self) -> String {
        self.0.as_named().to_json().to_string()
    }

    fn encoded_shape(&self, shape: Vec<usize>) -> Result<Vec<usize>, Failure> {
        self.filter()?.encoded_shape(&shape).map_err(self.named())
    }

    fn decoded_shape(&self, shape: Vec<usize>) -> PyResult<Option<Vec<usize>>> {
        Ok(self.filter()?.decoded_shape(&shape))
    }

    fn encoded_data_type(&self, py: Python<'_>, data_type: &str) -> Result<String, Failure> {
        let encoded = self.filter()?.encoded_data_type(&read_data_type(py, data_type)?);
        Ok(encoded.map_err(self.named())?.to_json().to_string())
    }

    /// The decoded type, if the configuration names it.
    fn decoded_data_type(&self) -> PyResult<Option<String>> {
        Ok(self.filter()?.numpy_types().map(|[decoded, _]| decoded.data_type().to_json().to_string()))
    }

    fn encoded_fill_value(&self, py: Python<'_>, data_type: &str, fill: &[u8]) -> Result<Vec<u8>, Failure> {
        let spec = ChunkSpec::new(&[], read_data_type(py, data_type)?, FillValue::from_bytes(fill))?;
        let encoded = self.filter()?.encoded_fill_value(spec.data_type(), spec.fill_value());
        Ok(encoded.map_err(self.named())?.as_bytes().into())
    }

    /// A value of the decoded `data_type` that encodes to `fill`, or else zero.
    fn decoded_fill_value(&self, py: Python<'_>, data_type: &str, fill: &[u8]) -> Result<Vec<u8>, Failure> {
        let (filter, data_type) = (self.filter()?, read_data_type(py, data_type)?);
        let zero = fill_value(None, &data_type)?;
        let mut decoded = zero.as_bytes().to_vec();
        let fits = filter.encoded_data_type(&data_type).map_err(self.named())?.size() == Some(fill.len());
        if let Ok(BoundFilter::Elements(transform)) = filter.bind(&ChunkSpec::new(&[1], data_type, zero)?)
            && fits
        {
            transform.decode(fill, &mut decoded).map_err(self.named())?;
        }
        Ok(decoded)
    }

    /// `layout` is the item size and the shape, in C order, of the array that `data` holds.
    #[pyo3(signature = (data, item_size, layout = None))]
    fn encode<'py>(
        &self,
        py: Python<'py>,
        data: Buffer,
        item_size: usize,
        layout: Option<(usize, Vec<usize>)>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let hints = layout.map_or(Hints::NONE, |(size, shape)| Hints::for_array(size, &shape));
        let (codec, data) = (self.compressor(py, item_size, hints)?, data.as_ref());
        written(py, data.len(), |buffer, scratch| {
            let output = memory::room(buffer, codec.max_encoded_len(data.len()))?;
            codec.encode_into(data, output, scratch).map_err(self.named())
        })
    }

    #[pyo3(signature = (data, guards = None))]
    fn decode<'py>(
        &self,
        py: Python<'py>,
        data: Buffer,
        guards: Option<Guards>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (codec, data) =
            (guards.unwrap_or_default().around(self.compressor(py, 1, Hints::NONE)?), data.as_ref());
        let limit = registry(py).limits().decoded_bytes;
        let declared = codec.declared_len(data).map_err(self.named())?;
        match declared.and_then(|len| usize::try_from(len).ok()).filter(|&len| len <= limit) {
            Some(len) => new_bytes(py, len, |output| {
                run(py, one_thread(), [len], |scratch| match codec.decode_into(data, output, scratch) {
                    Ok(found) if found != len => {
                        let message = format!("decodes to {found} bytes, and states {len}");
                        Err(self.named()(Error::new(ErrorKind::Corrupt, message)))
                    }
                    outcome => outcome.map(drop).map_err(self.named()),
                })
            }),
            None => written(py, data.len(), |buffer, scratch| {
                codec.decode_unsized(data, buffer, limit, scratch).map_err(name_limit).map_err(self.named())
            }),
        }
    }

    fn decode_into(&self, py: Python<'_>, data: Buffer, output: Buffer) -> PyResult<usize> {
        let (codec, mut output) = (self.compressor(py, 1, Hints::NONE)?, Output::new(output, [&data])?);
        let output = output.bytes();
        run(py, one_thread(), [output.len()], |scratch| {
            codec.decode_into(data.as_ref(), output, scratch).map_err(self.named())
        })
    }
}
