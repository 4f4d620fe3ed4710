//! numcodecs' filter: one byte with the number of padding bits, then bools, most significant bit first.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::codec::{BoundFilter, Fidelity, Transform};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{
    ArrayToArrayCodec, ChunkSpec, DataType, Endian, Error, ErrorKind, FillValue, NamedCodec, NumpyType,
    Result,
};

use crate::bools;
use crate::bound::check_padding;

/// `numcodecs.packbits`, which turns bools into a flat array of bytes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NumcodecsPackbitsCodec;

impl NumcodecsPackbitsCodec {
    /// The filter. It has no settings.
    pub fn new() -> Self {
        Self
    }
}

impl NamedCodec for NumcodecsPackbitsCodec {
    fn name(&self) -> &'static str {
        "numcodecs.packbits"
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(json!({}))
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        None
    }
}

impl ArrayToArrayCodec for NumcodecsPackbitsCodec {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        match decoded.data_type() {
            DataType::Bool => Ok(BoundFilter::Chunk(Box::new(Pack))),
            other => Err(Error::new(ErrorKind::Config, format!("needs bool, not {other}"))),
        }
    }

    fn encoded_shape(&self, decoded_shape: &[usize]) -> Result<Vec<usize>> {
        Ok([1 + decoded_shape.iter().fold(1usize, |count, &len| count.saturating_mul(len)).div_ceil(8)]
            .into())
    }

    fn decoded_shape(&self, _: &[usize]) -> Option<Vec<usize>> {
        None
    }

    fn encoded_data_type(&self, _: &DataType) -> Result<DataType> {
        Ok(DataType::UINT8)
    }

    fn encoded_fill_value(&self, _: &DataType, fill_value: &FillValue) -> Result<FillValue> {
        Ok(fill_value.clone())
    }

    fn numpy_types(&self) -> Option<[NumpyType; 2]> {
        Some([DataType::Bool, DataType::UINT8].map(|data_type| NumpyType::new(data_type, Endian::Little)))
    }
}

#[derive(Debug)]
struct Pack;

fn padding_bits(count: usize) -> u8 {
    (count.wrapping_neg() % 8) as u8
}

impl Transform for Pack {
    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        encoded[0] = padding_bits(decoded.len());
        bools::pack(decoded, &mut encoded[1..], true);
        Ok(())
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        check_padding(encoded, 0, padding_bits(decoded.len()))?;
        bools::unpack(&encoded[1..], decoded, true);
        Ok(())
    }
}

#[cfg(feature = "json")]
impl FromConfig for NumcodecsPackbitsCodec {
    const NAMES: &'static [&'static str] = &["numcodecs.packbits"];

    fn read(_: &Config<'_>) -> Option<Self> {
        Some(Self)
    }
}
