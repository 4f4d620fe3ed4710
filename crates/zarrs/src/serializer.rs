//! Our serializers, such as zfp and pcodec, as zarrs' array-to-bytes codecs.

use std::any::Any;
use std::borrow::Cow;
use std::num::NonZeroU64;
use std::sync::Arc;

use zarrs::array::codec::api::{PartialDecoderCapability, PartialEncoderCapability};
use zarrs::array::{
    ArrayBytes, ArrayBytesRaw, ArrayCodecTraits, ArrayToBytesCodecTraits, BytesRepresentation, CodecError,
    CodecMetadataOptions, CodecOptions, CodecTraits, DataType, FillValue, RecommendedConcurrency,
};
use zarrs::metadata::Configuration;
use zarrs::plugin::{ExtensionName, ZarrVersion};
use zcodecs::{
    ArrayToBytesCodec, ArrayView, ArrayViewMut, BoundChain, Codec, CodecChain, Result, Size, memory,
};

use crate::chunk::describe;
use crate::metadata::Entry;
use crate::run::{codec_error, limits, with_scratch};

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

impl ExtensionName for Serializer {
    fn name(&self, version: ZarrVersion) -> Option<Cow<'static, str>> {
        Entry::new(&*self.0).in_version(version).map(Entry::name)
    }
}

impl CodecTraits for Serializer {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn configuration(&self, version: ZarrVersion, _: &CodecMetadataOptions) -> Option<Configuration> {
        Entry::new(&*self.0).in_version(version).map(Entry::configuration)
    }

    fn partial_decoder_capability(&self) -> PartialDecoderCapability {
        PartialDecoderCapability { partial_read: false, partial_decode: false }
    }

    fn partial_encoder_capability(&self) -> PartialEncoderCapability {
        PartialEncoderCapability { partial_encode: false }
    }
}

impl ArrayCodecTraits for Serializer {
    fn recommended_concurrency(
        &self,
        _: &[NonZeroU64],
        _: &DataType,
    ) -> Result<RecommendedConcurrency, CodecError> {
        Ok(RecommendedConcurrency::new_maximum(1))
    }
}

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
