//! Filters: codecs from one array to another.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::slim::{Concrete, Debug};
use super::{Fidelity, NamedCodec};
use crate::chain::FilterStage;
use crate::{ArrayBytes, ChunkSpec, DataType, FillValue, Limits, NumpyType, Result};

/// A filter. The defaults describe one that keeps the shape and the data type.
///
/// An error about the configuration should name its member, as in `error.in_member("configuration.order")`.
pub trait ArrayToArrayCodec: NamedCodec {
    /// Checks the filter against the chunk that it is handed, and prepares it for such chunks.
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter>;

    /// The shape that a chunk has once it is encoded.
    fn encoded_shape(&self, decoded_shape: &[usize]) -> Result<Vec<usize>> {
        Ok(decoded_shape.into())
    }

    /// The shape that encodes to `encoded_shape`, or `None` if that cannot be told.
    fn decoded_shape(&self, encoded_shape: &[usize]) -> Option<Vec<usize>> {
        Some(encoded_shape.into())
    }

    /// The data type that a chunk has once it is encoded.
    fn encoded_data_type(&self, decoded_data_type: &DataType) -> Result<DataType> {
        Ok(decoded_data_type.clone())
    }

    /// The fill value that a chunk has once it is encoded. By default it is encoded as any element is.
    fn encoded_fill_value(
        &self,
        decoded_data_type: &DataType,
        decoded_fill_value: &FillValue,
    ) -> Result<FillValue> {
        let single = ChunkSpec::new(&[1], decoded_data_type.clone(), decoded_fill_value.clone())?;
        // A filter that cannot take one element only moves elements about.
        let Ok(BoundFilter::Elements(transform)) = self.bind(&single) else {
            return Ok(decoded_fill_value.clone());
        };
        let mut encoded = crate::memory::zeroed(self.encoded_data_type(decoded_data_type)?.slot_size())?;
        transform.encode(decoded_fill_value.as_bytes(), &mut encoded)?;
        Ok(FillValue::from_bytes(encoded))
    }

    /// The decoded and encoded types that a numcodecs filter names. In Zarr v2 it takes any bytes as the first.
    fn numpy_types(&self) -> Option<[NumpyType; 2]> {
        None
    }

    /// Whether other implementations of this filter hand on floats as the signed integers with their bits, as
    /// numcodecs' `BitRound` does. See [`ChunkSpec::floats_may_be_integers`].
    fn hands_on_integers(&self) -> bool {
        false
    }

    /// Whether [`bind`](Self::bind) always gives [`BoundFilter::Permute`], so that firmware needs no code for the others.
    fn only_permutes(&self) -> bool {
        false
    }

    /// Encodes one chunk, which `decoded` describes.
    fn encode(&self, value: &ArrayBytes, decoded: &ChunkSpec) -> Result<ArrayBytes>
    where
        Self: Concrete,
    {
        FilterStage::link(self);
        FilterStage::new(self, decoded, &Limits::default())?.encode_alone(value)
    }

    /// Decodes one chunk to what `decoded` describes.
    fn decode(&self, value: &ArrayBytes, decoded: &ChunkSpec) -> Result<ArrayBytes>
    where
        Self: Concrete,
    {
        FilterStage::link(self);
        FilterStage::new(self, decoded, &Limits::default())?.decode_alone(value)
    }
}

dyn_clone::clone_trait_object!(ArrayToArrayCodec);

/// What a filter does to a chunk. The chain works out partial reads from this.
#[derive(Debug)]
#[non_exhaustive]
pub enum BoundFilter {
    /// Axis `i` of the encoded chunk is axis `order[i]` of the decoded one.
    Permute(Vec<usize>),
    /// The elements stay as they are, in C order, under the encoded shape.
    Reshape,
    /// Each element is changed on its own, so the transform may get any number of them.
    Elements(Box<dyn Transform>),
    /// The transform needs the whole chunk.
    Chunk(Box<dyn Transform>),
}

/// A change of fixed-size elements, which are little-endian, in C order and not aligned.
///
/// The output has exactly the right length, and all of it must be set. An error about one element should
/// give its index in the input, with [`Error::at_element`](crate::Error::at_element).
pub trait Transform: Debug + Send + Sync {
    /// Sets `encoded` from `decoded`.
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()>;

    /// Sets `decoded` from `encoded`.
    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()>;

    /// What becomes of values. The default assumes the worst.
    fn fidelity(&self) -> Fidelity {
        Fidelity::Lossy
    }

    /// Whether [`decode`](Self::decode) only copies, so that the chain can skip it.
    fn decodes_verbatim(&self) -> bool {
        false
    }
}
