//! A user's codec as each of the three kinds.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use serde_json::{Value, json};
use zcodecs::codec::{BoundFilter, BoundSerializer, Transform};
use zcodecs::json::{Parser, Strictness};
use zcodecs::memory::output_prefix;
use zcodecs::{
    ArrayToArrayCodec, ArrayToBytesCodec, ArrayView, ArrayViewMut, BytesToBytesCodec, ChunkSpec, DataType,
    Error, ErrorKind, FillValue, Limits, Registry, Result, Scratch, Size,
};

use super::{Own, failure_of};
use crate::elements;
use crate::request::misuse;

/// Chains size their buffers before they encode. This allows hexadecimal text, and a header such as JPEG's tables.
fn max_encoded_len(decoded_len: usize) -> usize {
    decoded_len.saturating_mul(2).saturating_add(1024)
}

fn put(bytes: &[u8], output: &mut [u8]) -> Result<usize> {
    output_prefix(output, bytes.len())?.copy_from_slice(bytes);
    Ok(bytes.len())
}

fn check_len(method: &str, found: usize, expected: usize) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::new(failure_of(method), format!("{method} gives {found} bytes instead of {expected}")))
}

fn describe(shape: &[usize], data_type: &DataType) -> Value {
    json!({ "shape": shape, "dataType": data_type.to_json(), "itemSize": data_type.size() })
}

impl BytesToBytesCodec for Own {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        max_encoded_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let encoded = self.call_on_bytes("encode", &json!({}), decoded)?;
        let (len, most) = (encoded.len(), max_encoded_len(decoded.len()));
        if len > most {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("encode gives {len} bytes, past the limit of {most}"),
            ));
        }
        put(&encoded, output)
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        put(&self.call_on_bytes("decode", &json!({}), encoded)?, output)
    }

    fn decode_unsized(
        &self,
        encoded: &[u8],
        buffer: &mut Vec<u8>,
        limit: usize,
        _: &mut Scratch,
    ) -> Result<usize> {
        *buffer = self.call_on_bytes("decode", &json!({}), encoded)?;
        Limits::check("the decoded size", Some(buffer.len()), "decoded_bytes", limit)
    }
}

#[derive(Debug)]
struct Bound {
    codec: Own,
    decoded: ChunkSpec,
    /// What the codec is told of the decoded chunk, and of the encoded one if that is an array.
    chunks: Value,
}

impl Bound {
    fn transform(&self, method: &str, from: &[u8], to: &mut [u8]) -> Result<()> {
        let result = self.codec.call_on_bytes(method, &self.chunks, from)?;
        check_len(method, result.len(), to.len())?;
        put(&result, to).map(drop)
    }
}

impl ArrayToArrayCodec for Own {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        let (shape, encoded) = (decoded.shape(), self.encoded_data_type(decoded.data_type())?);
        let chunks =
            json!({ "decoded": describe(shape, decoded.data_type()), "encoded": describe(shape, &encoded) });
        Ok(BoundFilter::Chunk(Box::new(Bound { codec: self.clone(), decoded: decoded.clone(), chunks })))
    }

    fn encoded_data_type(&self, decoded: &DataType) -> Result<DataType> {
        let answer =
            self.call_on_bytes("encodedDataType", &json!({ "decoded": describe(&[], decoded) }), &[])?;
        let name: Value = serde_json::from_slice(&answer).map_err(misuse)?;
        if name == decoded.to_json() {
            return Ok(decoded.clone());
        }
        Parser::run(&Registry::new(), &name, Strictness::Tolerant, |name| {
            Some(name.numpy_type()?.data_type().clone())
        })
    }

    /// As with a filter of zarr-python's, it stays as it is. In another type it has no meaning, and is zero.
    fn encoded_fill_value(&self, decoded: &DataType, fill_value: &FillValue) -> Result<FillValue> {
        let encoded = self.encoded_data_type(decoded)?;
        if encoded == *decoded { Ok(fill_value.clone()) } else { FillValue::zero(&encoded) }
    }
}

impl Transform for Bound {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        self.transform("encode", decoded, encoded)
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        self.transform("decode", encoded, decoded)
    }
}

impl ArrayToBytesCodec for Own {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let chunks = json!({ "decoded": describe(decoded.shape(), decoded.data_type()) });
        Ok(Box::new(Bound { codec: self.clone(), decoded: decoded.clone(), chunks }))
    }
}

impl BoundSerializer for Bound {
    fn encoded_size(&self) -> Size {
        Size::Unknown
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        put(&self.codec.call("encode", &self.chunks, &mut |message| elements::write(chunk, message))?, output)
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, _: &mut Scratch) -> Result<()> {
        let decoded = self.codec.call_on_bytes("decode", &self.chunks, encoded)?;
        if self.decoded.data_type().size().is_some() {
            check_len("decode", decoded.len(), self.decoded.memory_len())?;
        }
        elements::with_chunk(&decoded, &self.decoded, |decoded| chunk.copy_from(decoded))
    }
}
