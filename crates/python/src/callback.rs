//! Codecs that are written in Python, as stages of a chain. `_pipeline/callbacks.py` is their other half.

use std::cell::RefCell;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use zcodecs::codec::{BoundFilter, BoundSerializer, ByteSpec, Transform};
use zcodecs::json::{Config, Strictness, Value};
use zcodecs::{
    ArrayToArrayCodec, ArrayToBytesCodec, ArrayView, ArrayViewMut, BytesToBytesCodec, ChunkSpec, Codec,
    CodecChain, DataType, Error, ErrorKind, FillValue, Limits, NamedCodec, Result, Scratch, Size, memory,
};

use crate::buffer::Buffer;
use crate::data_type::read_data_type;
use crate::elements;
use crate::error::invalid;
use crate::shared::registry;

/// In a list of codecs, the name of the entries that stand for callbacks. Each has an `index`.
const NAME: &str = "python";

thread_local! {
    /// A registry holds plain functions, so what they give is set aside here while a chain is read.
    static OFFERED: RefCell<Vec<Codec>> = const { RefCell::new(Vec::new()) };
}

/// Reads a list of codecs in which [`NAME`] stands for one of `callbacks`.
pub fn read_chain(py: Python<'_>, codecs: &Value, callbacks: &[Bound<'_, PyAny>]) -> PyResult<CodecChain> {
    let mut registry = Arc::unwrap_or_clone(registry(py));
    OFFERED.set(callbacks.iter().map(codec).collect::<PyResult<_>>()?);
    let chain = registry.add_codec(NAME, read).chain(codecs, Strictness::Tolerant);
    OFFERED.take();
    chain.map_err(invalid)
}

fn read(config: &Config<'_>) -> Option<Codec> {
    let index = config.member("index").required();
    index.expect("a callback", |index| OFFERED.with_borrow(|all| all.get(index.as_u64()? as usize).cloned()))
}

fn codec(object: &Bound<'_, PyAny>) -> PyResult<Codec> {
    let callback = Callback(Arc::new(object.clone().unbind()));
    let (item_size, exact_len) =
        (object.getattr("item_size")?.extract()?, object.getattr("exact_len")?.extract()?);
    Ok(match object.getattr("kind")?.extract()? {
        "filter" => {
            let (shape, data_type, fill): (_, String, Vec<u8>) = object.getattr("encoded")?.extract()?;
            let data_type = read_data_type(object.py(), &data_type)?;
            Codec::Filter(Box::new(Filter { callback, shape, data_type, fill: FillValue::from_bytes(fill) }))
        }
        "serializer" => Codec::Serializer(Box::new(Serializer {
            callback,
            data_type: DataType::Bytes,
            item_size,
            exact_len,
        })),
        _ => Codec::Compressor(Box::new(Compressor { callback, exact_len })),
    })
}

#[derive(Clone, Debug)]
struct Callback(Arc<Py<PyAny>>);

impl Callback {
    /// The callback keeps what it raises, so the error here only has to stop the chain.
    fn with<R>(&self, work: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<Result<R>>) -> Result<R> {
        let failed = |error: PyErr| Error::new(ErrorKind::Corrupt, error.to_string());
        Python::attach(|py| work(self.0.bind(py)).map_err(failed)?)
    }

    /// Calls `method` on a copy of `input`, which it may keep or change, and copies the result to `output`.
    fn convert(&self, method: &str, input: &[u8], output: &mut [u8]) -> Result<usize> {
        self.with(|callback| {
            copy_out(&callback.call_method1(method, (PyByteArray::new(callback.py(), input),))?, output)
        })
    }

    fn convert_exactly(&self, method: &str, input: &[u8], output: &mut [u8]) -> Result<()> {
        match self.convert(method, input, output) {
            Ok(len) if len == output.len() => Ok(()),
            Err(error) if error.kind() != ErrorKind::OutputTooSmall => Err(error),
            _ => Err(Error::new(
                ErrorKind::Corrupt,
                format!("does not give the {} bytes expected", output.len()),
            )),
        }
    }
}

fn copy_out(result: &Bound<'_, PyAny>, output: &mut [u8]) -> PyResult<Result<usize>> {
    let bytes: Buffer = result.extract()?;
    let bytes = bytes.as_ref();
    Ok(memory::output_prefix(output, bytes.len())
        .map(|room| room.copy_from_slice(bytes))
        .map(|()| bytes.len()))
}

macro_rules! named {
    ($($codec:ty),*) => {$(
        impl NamedCodec for $codec {
            fn name(&self) -> &'static str {
                NAME
            }
        }
    )*};
}
named!(Filter, Serializer, Compressor);

/// With the description of the encoded chunk.
#[derive(Clone, Debug)]
struct Filter {
    callback: Callback,
    shape: Vec<usize>,
    data_type: DataType,
    fill: FillValue,
}

impl ArrayToArrayCodec for Filter {
    fn bind(&self, _: &ChunkSpec) -> Result<BoundFilter> {
        Ok(BoundFilter::Chunk(Box::new(self.callback.clone())))
    }

    fn encoded_shape(&self, _: &[usize]) -> Result<Vec<usize>> {
        Ok(self.shape.clone())
    }

    fn encoded_data_type(&self, _: &DataType) -> Result<DataType> {
        Ok(self.data_type.clone())
    }

    fn encoded_fill_value(&self, _: &DataType, _: &FillValue) -> Result<FillValue> {
        Ok(self.fill.clone())
    }
}

impl Transform for Callback {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        self.convert_exactly("encode", decoded, encoded)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        self.convert_exactly("decode", encoded, decoded)
    }
}

#[derive(Clone, Debug)]
struct Serializer {
    callback: Callback,
    /// Known once it is bound.
    data_type: DataType,
    item_size: usize,
    exact_len: Option<usize>,
}

impl ArrayToBytesCodec for Serializer {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        Ok(Box::new(Self { data_type: decoded.data_type().clone(), ..self.clone() }))
    }
}

impl BoundSerializer for Serializer {
    fn encoded_size(&self) -> Size {
        self.exact_len.map_or(Size::Unknown, Size::Exact)
    }

    fn item_size(&self) -> usize {
        self.item_size
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        if chunk.item_size().is_some() {
            return chunk.with_bytes(scratch, |bytes, _| self.callback.convert("encode", bytes, output));
        }
        self.callback.with(|callback| {
            let items = elements::to_list(callback.py(), chunk, &self.data_type)?;
            copy_out(&callback.call_method1("encode", (items,))?, output)
        })
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()> {
        if chunk.item_size().is_some() {
            return chunk
                .write_with(scratch, |bytes, _| self.callback.convert_exactly("decode", encoded, bytes));
        }
        self.callback.with(|callback| {
            let items = callback.call_method1("decode", (PyByteArray::new(callback.py(), encoded),))?;
            let array = elements::from_items(&items, chunk.shape(), &self.data_type)?;
            Ok(chunk.copy_from(&array.view()))
        })
    }
}

#[derive(Clone, Debug)]
struct Compressor {
    callback: Callback,
    exact_len: Option<usize>,
}

impl BytesToBytesCodec for Compressor {
    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        Ok(decoded.item_size)
    }

    /// zarr's codecs state no bound. This one holds text such as hex with spaces, and a header of a page.
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        self.exact_len.unwrap_or(decoded_len.saturating_mul(4).saturating_add(4096))
    }

    fn has_static_size(&self) -> bool {
        self.exact_len.is_some()
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let most = self.max_encoded_len(decoded.len());
        self.callback.convert("encode", decoded, output).map_err(|error| match error.kind() {
            ErrorKind::OutputTooSmall if output.len() >= most => {
                Error::new(ErrorKind::Limit, format!("makes more than {most} bytes of {}", decoded.len()))
            }
            _ => error,
        })
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        self.callback.convert("decode", encoded, output)
    }
}
