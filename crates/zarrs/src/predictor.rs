//! TIFF's predictors as zarrs' array-to-array codecs.

use std::num::NonZeroU64;
use std::sync::Arc;

use zarrs::array::{
    ArrayBytes, ArrayPartialDecoderTraits, ArraySubset, ArrayToArrayCodecTraits, CodecError, CodecOptions,
    DataType, FillValue, Indexer, data_type,
};
use zarrs::storage::StorageError;
use zcodecs::codec::{BoundFilter, Transform};
use zcodecs::{ArrayToArrayCodec, Error, ErrorKind, Result, memory};

use crate::chunk::describe;
use crate::run::codec_error;
use crate::whole_chunks::takes_whole_chunks;

/// A filter that needs the whole chunk, and keeps its size.
#[derive(Debug)]
pub(crate) struct Predictor(pub Box<dyn ArrayToArrayCodec>);

impl Predictor {
    fn run(
        &self,
        elements: ArrayBytes<'_>,
        (shape, data_type, fill): (&[NonZeroU64], &DataType, &FillValue),
        work: impl FnOnce(&dyn Transform, &[u8], &mut [u8]) -> Result<()>,
    ) -> Result<ArrayBytes<'static>, CodecError> {
        let input = elements.into_fixed()?;
        let run = || {
            let (spec, _) = describe(self.0.name(), shape, data_type, fill)?;
            match self.0.bind(&spec)? {
                BoundFilter::Chunk(transform) if input.len() == spec.memory_len() => {
                    let mut output = memory::zeroed(input.len())?;
                    work(&*transform, &input, &mut output).map(|()| output.into())
                }
                _ => Err(Error::new(ErrorKind::Usage, "needs a whole chunk")),
            }
        };
        run().map_err(|error| codec_error(error.in_codec(self.0.name())))
    }
}

takes_whole_chunks!(Predictor);

impl ArrayToArrayCodecTraits for Predictor {
    fn into_dyn(self: Arc<Self>) -> Arc<dyn ArrayToArrayCodecTraits> {
        self
    }

    fn encoded_data_type(&self, decoded: &DataType) -> Result<DataType, CodecError> {
        // The floating-point predictor's planes have no byte order.
        let planes = decoded.fixed_size().filter(|_| self.0.name().ends_with("floatpred"));
        Ok(planes.map_or_else(|| decoded.clone(), data_type::raw_bits))
    }

    fn encoded_fill_value(&self, _: &DataType, fill: &FillValue) -> Result<FillValue, CodecError> {
        Ok(fill.clone())
    }

    fn encode<'a>(
        &self,
        elements: ArrayBytes<'a>,
        shape: &[NonZeroU64],
        data_type: &DataType,
        fill: &FillValue,
        _: &CodecOptions,
    ) -> Result<ArrayBytes<'a>, CodecError> {
        self.run(elements, (shape, data_type, fill), |transform, decoded, encoded| {
            transform.encode(decoded, encoded)?;
            check_present(encoded, fill)
        })
    }

    fn decode<'a>(
        &self,
        elements: ArrayBytes<'a>,
        shape: &[NonZeroU64],
        data_type: &DataType,
        fill: &FillValue,
        _: &CodecOptions,
    ) -> Result<ArrayBytes<'a>, CodecError> {
        self.run(elements, (shape, data_type, fill), |transform, encoded, decoded| {
            transform.decode(encoded, decoded)?;
            if encoded == decoded { Ok(()) } else { check_present(encoded, fill) }
        })
    }

    fn partial_decoder(
        self: Arc<Self>,
        input: Arc<dyn ArrayPartialDecoderTraits>,
        shape: &[NonZeroU64],
        data_type: &DataType,
        fill: &FillValue,
        _: &CodecOptions,
    ) -> Result<Arc<dyn ArrayPartialDecoderTraits>, CodecError> {
        let (shape, data_type, fill) = (shape.to_vec(), data_type.clone(), fill.clone());
        #[allow(
            clippy::arc_with_non_send_sync,
            reason = "zarrs asks for an `Arc`, also on wasm, which has no threads"
        )]
        Ok(Arc::new(WholeChunk { predictor: self, input, shape, data_type, fill }))
    }
}

/// Reads a part of a chunk by decoding all of it, unless it is absent.
struct WholeChunk {
    predictor: Arc<Predictor>,
    input: Arc<dyn ArrayPartialDecoderTraits>,
    shape: Vec<NonZeroU64>,
    data_type: DataType,
    fill: FillValue,
}

impl ArrayPartialDecoderTraits for WholeChunk {
    fn data_type(&self) -> &DataType {
        &self.data_type
    }

    fn exists(&self) -> Result<bool, StorageError> {
        self.input.exists()
    }

    fn size_held(&self) -> usize {
        self.input.size_held()
    }

    fn supports_partial_decode(&self) -> bool {
        false
    }

    fn partial_decode(
        &self,
        indexer: &dyn Indexer,
        options: &CodecOptions,
    ) -> Result<ArrayBytes<'_>, CodecError> {
        let lens: Vec<_> = self.shape.iter().map(|len| len.get()).collect();
        let mut chunk = self.input.partial_decode(&ArraySubset::new_with_shape(lens.clone()), options)?;
        // Asking takes a request, and an absent chunk reads as fill values.
        if !chunk.is_fill_value(&self.fill) || self.input.exists()? {
            chunk = self.predictor.decode(chunk, &self.shape, &self.data_type, &self.fill, options)?;
        }
        Ok(chunk.extract_array_subset(indexer, &lens, &self.data_type)?.into_owned())
    }
}

/// For a part of an absent chunk, zarrs' async reader hands a filter fill values to decode, which must not be summed up.
fn check_present(encoded: &[u8], fill: &FillValue) -> Result<()> {
    let fill = fill.as_ne_bytes();
    if fill.iter().all(|&byte| byte == 0)
        || encoded.len() == fill.len()
        || encoded.chunks(fill.len()).any(|item| item != fill)
    {
        return Ok(());
    }
    let why =
        "every difference equals the fill value, and zarrs does not tell such a chunk from an absent one";
    Err(Error::new(ErrorKind::Unsupported, why))
}
