//! Our serializers, such as zfp and pcodec, as zarrs' array-to-bytes codecs.

use std::num::NonZeroU64;
use std::sync::Arc;

use zarrs::array::{
    ArrayBytes, ArrayBytesRaw, ArrayToBytesCodecTraits, BytesRepresentation, CodecError, CodecOptions,
    DataType, FillValue,
};
use zcodecs::{
    ArrayToBytesCodec, ArrayView, ArrayViewMut, BoundChain, Codec, CodecChain, Result, Size, memory,
};

use crate::chunk::describe;
use crate::run::{codec_error, limits, with_scratch};
use crate::whole_chunks::takes_whole_chunks;

/// A serializer such as zfp or pcodec, for zarrs' `ArrayBuilder::array_to_bytes_codec`.
pub fn serializer(codec: impl ArrayToBytesCodec) -> Arc<dyn ArrayToBytesCodecTraits> {
    Arc::new(Serializer(Box::new(codec)))
}

#[derive(Debug)]
pub(crate) struct Serializer(pub Box<dyn ArrayToBytesCodec>);

impl Serializer {
    /// A chain of this codec alone, and the size of an element. zarrs describes the chunk anew on each call.
    fn bind(
        &self,
        shape: &[NonZeroU64],
        data_type: &DataType,
        fill: &FillValue,
    ) -> Result<(BoundChain, usize)> {
        let (spec, item_size) = describe(self.0.name(), shape, data_type, fill)?;
        let chain = CodecChain::from_codecs([Codec::Serializer(self.0.clone())])?;
        Ok((chain.bind_with_limits(&spec, &limits())?, item_size))
    }
}

takes_whole_chunks!(Serializer);

impl ArrayToBytesCodecTraits for Serializer {
    fn into_dyn(self: Arc<Self>) -> Arc<dyn ArrayToBytesCodecTraits> {
        self
    }

    fn encoded_representation(
        &self,
        shape: &[NonZeroU64],
        data_type: &DataType,
        fill_value: &FillValue,
    ) -> Result<BytesRepresentation, CodecError> {
        let (chain, _) = self.bind(shape, data_type, fill_value).map_err(codec_error)?;
        Ok(match chain.encoded_size() {
            Size::Exact(len) => BytesRepresentation::FixedSize(len as u64),
            Size::AtMost(len) if len < usize::MAX => BytesRepresentation::BoundedSize(len as u64),
            _ => BytesRepresentation::UnboundedSize,
        })
    }

    fn encode<'a>(
        &self,
        elements: ArrayBytes<'a>,
        shape: &[NonZeroU64],
        data_type: &DataType,
        fill_value: &FillValue,
        options: &CodecOptions,
    ) -> Result<ArrayBytesRaw<'a>, CodecError> {
        let (chain, item_size) = self.bind(shape, data_type, fill_value).map_err(codec_error)?;
        let elements = elements.into_fixed()?;
        let encoded = with_scratch(options, |scratch| {
            let (chunk, mut encoded) =
                (ArrayView::new(&elements, chain.spec().shape(), item_size)?, Vec::new());
            let len = chain.encode_with(&chunk, &mut encoded, scratch)?.len();
            encoded.truncate(len);
            encoded.shrink_to_fit();
            Ok(encoded.into())
        });
        encoded.map_err(codec_error)
    }

    fn decode<'a>(
        &self,
        encoded: ArrayBytesRaw<'a>,
        shape: &[NonZeroU64],
        data_type: &DataType,
        fill_value: &FillValue,
        options: &CodecOptions,
    ) -> Result<ArrayBytes<'a>, CodecError> {
        let decoded = with_scratch(options, |scratch| {
            let (chain, item_size) = self.bind(shape, data_type, fill_value)?;
            let mut elements = memory::zeroed(chain.spec().element_count() * item_size)?;
            let mut chunk = ArrayViewMut::new(&mut elements, chain.spec().shape(), item_size)?;
            chain.decode_into(&encoded, &mut chunk, scratch)?;
            Ok(elements.into())
        });
        decoded.map_err(codec_error)
    }
}
