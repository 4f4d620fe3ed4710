//! Our compressors and checksums as zarrs' bytes-to-bytes codecs.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use zarrs::array::codec::api::{PartialDecoderCapability, PartialEncoderCapability};
use zarrs::array::{
    Array, ArrayBytesRaw, BytesRepresentation, BytesToBytesCodecTraits, CodecError, CodecMetadataOptions,
    CodecOptions, CodecSpecificOptions, CodecTraits, RecommendedConcurrency,
};
use zarrs::metadata::Configuration;
use zarrs::plugin::{ExtensionName, ZarrVersion};
use zcodecs::codec::ByteSpec;
use zcodecs::{BytesToBytesCodec, Error, ErrorKind, Limits, Result, Scratch, Size, memory};

use crate::metadata::Entry;
use crate::run::{codec_error, limits, to_usize, with_scratch};

/// A compressor or a checksum, for zarrs' `ArrayBuilder::bytes_to_bytes_codecs`.
pub fn compressor(codec: impl BytesToBytesCodec) -> Arc<dyn BytesToBytesCodecTraits> {
    Arc::new(Compressor::new(Box::new(codec), ZarrVersion::V3))
}

/// Tells the codecs of `array` the size of its elements. Use it before you write to a Zarr v2 array with blosc.
///
/// zarrs does not pass that size on, and v2 metadata does not hold it. Without it, blosc shuffles items of one
/// byte: the chunks are valid, but usually larger.
#[must_use]
pub fn with_item_size<S: ?Sized>(array: Array<S>) -> Array<S> {
    let codecs = array.codecs();
    let mut filters = codecs.array_to_array_codecs().iter();
    let stored =
        filters.try_fold(array.data_type().clone(), |handed, filter| filter.encoded_data_type(&handed));
    let size = stored.ok().and_then(|data_type| data_type.fixed_size()).unwrap_or(1);
    array.with_codec_specific_options(&CodecSpecificOptions::default().with_option(ItemSize(size)))
}

struct ItemSize(usize);

#[derive(Clone, Debug)]
pub(crate) struct Compressor {
    codec: Box<dyn BytesToBytesCodec>,
    /// The version of the metadata that it was made from.
    origin: ZarrVersion,
    item_size: usize,
}

impl Compressor {
    pub fn new(codec: Box<dyn BytesToBytesCodec>, origin: ZarrVersion) -> Self {
        Self { codec, origin, item_size: 1 }
    }

    fn entry(&self, version: ZarrVersion) -> Option<Entry> {
        let entry = Entry::new(&*self.codec);
        match (self.origin, version) {
            (ZarrVersion::V2, ZarrVersion::V3) => entry.standardized(self.item_size).in_version(version),
            _ => entry.in_version(version),
        }
    }

    fn decode_exact(&self, encoded: &[u8], expected: u64, scratch: &mut Scratch) -> Result<Vec<u8>> {
        let wrong = |message| Err(Error::new(ErrorKind::Corrupt, message));
        let check = |len: u64| match len == expected {
            true => Ok(()),
            false => wrong(format!("decodes to {len} bytes instead of {expected}")),
        };
        let limit = limits().decoded_bytes;
        let len =
            Limits::check("the chunk's size in bytes", expected.try_into().ok(), "decoded_bytes", limit)?;
        // These tell by the length how HDF5 has stored a chunk.
        let mut sized =
            ["lzf", "szip"].iter().any(|end| self.codec.name().ends_with(end)).then(|| self.codec.clone());
        if let Some(codec) = &mut sized {
            codec.bind(ByteSpec::new(Size::Exact(len), self.item_size), &limits())?;
        }
        let codec = sized.as_ref().unwrap_or(&self.codec);
        codec.declared_len(encoded)?.map_or(Ok(()), check)?;
        let mut decoded = memory::zeroed(len)?;
        match codec.decode_into(encoded, &mut decoded, scratch) {
            Err(error) if error.kind() == ErrorKind::OutputTooSmall => {
                wrong(format!("decodes to more than the {expected} bytes expected"))?
            }
            outcome => check(outcome? as u64)?,
        }
        Ok(decoded)
    }

    /// `bound` is the most that we would have encoded. Other writers may exceed it.
    fn decode_within(&self, encoded: &[u8], bound: Option<u64>, scratch: &mut Scratch) -> Result<Vec<u8>> {
        let size = bound.and_then(|bound| to_usize(bound).ok()).map_or(Size::Unknown, Size::AtMost);
        let (limit, limit_name) = limits().stage_bytes(size);
        let decoded = memory::filled(|buffer| self.codec.decode_unsized(encoded, buffer, limit, scratch));
        decoded.map_err(|error| match error.kind() {
            ErrorKind::Limit => Error::new(ErrorKind::Limit, format!("{} (`{limit_name}`)", error.message())),
            _ => error,
        })
    }

    fn finish(&self, outcome: Result<Vec<u8>>) -> Result<ArrayBytesRaw<'static>, CodecError> {
        outcome.map(Cow::Owned).map_err(|error| codec_error(error.in_codec(self.codec.name())))
    }
}

impl ExtensionName for Compressor {
    fn name(&self, version: ZarrVersion) -> Option<Cow<'static, str>> {
        self.entry(version).map(Entry::name)
    }
}

impl CodecTraits for Compressor {
    fn as_any(&self) -> &dyn Any {
        self
    }

    fn configuration(&self, version: ZarrVersion, _: &CodecMetadataOptions) -> Option<Configuration> {
        self.entry(version).map(Entry::configuration)
    }

    fn partial_decoder_capability(&self) -> PartialDecoderCapability {
        PartialDecoderCapability { partial_read: false, partial_decode: false }
    }

    fn partial_encoder_capability(&self) -> PartialEncoderCapability {
        PartialEncoderCapability { partial_encode: false }
    }
}

impl BytesToBytesCodecTraits for Compressor {
    fn into_dyn(self: Arc<Self>) -> Arc<dyn BytesToBytesCodecTraits> {
        self
    }

    fn with_codec_specific_options(
        self: Arc<Self>,
        options: &CodecSpecificOptions,
    ) -> Arc<dyn BytesToBytesCodecTraits> {
        let Some(&ItemSize(item_size)) = options.get_option() else { return self };
        // AEC has no use for the size, and would conclude that its readers lack the length.
        if self.codec.name().ends_with("aec") {
            return self;
        }
        let mut bound = Self { item_size, ..Self::clone(&self) };
        // zarrs takes no error here. A codec that refuses the size also refuses to run unbound.
        match bound.codec.bind(ByteSpec::new(Size::Unknown, item_size), &limits()) {
            Ok(_) => Arc::new(bound),
            Err(_) => self,
        }
    }

    fn recommended_concurrency(&self, _: &BytesRepresentation) -> Result<RecommendedConcurrency, CodecError> {
        Ok(RecommendedConcurrency::new_maximum(1))
    }

    fn encoded_representation(&self, decoded: &BytesRepresentation) -> BytesRepresentation {
        let most =
            decoded.size().and_then(|len| to_usize(len).ok()).map(|len| self.codec.max_encoded_len(len));
        match (most, decoded) {
            // The bound saturates.
            (None | Some(usize::MAX), _) => BytesRepresentation::UnboundedSize,
            (Some(len), BytesRepresentation::FixedSize(_)) if self.codec.has_static_size() => {
                BytesRepresentation::FixedSize(len as u64)
            }
            (Some(len), _) => BytesRepresentation::BoundedSize(len as u64),
        }
    }

    fn encode<'a>(
        &self,
        decoded: ArrayBytesRaw<'a>,
        options: &CodecOptions,
    ) -> Result<ArrayBytesRaw<'a>, CodecError> {
        self.finish(memory::encode_to_vec(self.codec.max_encoded_len(decoded.len()), |output| {
            with_scratch(options, |scratch| self.codec.encode_into(&decoded, output, scratch))
        }))
    }

    fn decode<'a>(
        &self,
        encoded: ArrayBytesRaw<'a>,
        decoded: &BytesRepresentation,
        options: &CodecOptions,
    ) -> Result<ArrayBytesRaw<'a>, CodecError> {
        self.finish(with_scratch(options, |scratch| match *decoded {
            BytesRepresentation::FixedSize(len) => self.decode_exact(&encoded, len, scratch),
            _ => self.decode_within(&encoded, decoded.size(), scratch),
        }))
    }
}
