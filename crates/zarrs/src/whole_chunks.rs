//! What zarrs asks of every array codec, for those of ours that take whole chunks on one thread.

/// Implements zarrs' common traits for `$codec`, whose field is one of our codecs.
macro_rules! takes_whole_chunks {
    ($codec:ident) => {
        const _: () = {
            use std::any::Any;
            use std::borrow::Cow;
            use std::num::NonZeroU64;

            use zarrs::array::codec::api::{PartialDecoderCapability, PartialEncoderCapability};
            use zarrs::array::{
                ArrayCodecTraits, CodecError, CodecMetadataOptions, CodecTraits, DataType,
                RecommendedConcurrency,
            };
            use zarrs::metadata::Configuration;
            use zarrs::plugin::{ExtensionName, ZarrVersion};

            use crate::metadata::Entry;

            impl ExtensionName for $codec {
                fn name(&self, version: ZarrVersion) -> Option<Cow<'static, str>> {
                    Entry::new(&*self.0).in_version(version).map(Entry::name)
                }
            }

            impl CodecTraits for $codec {
                fn as_any(&self) -> &dyn Any {
                    self
                }

                fn configuration(
                    &self,
                    version: ZarrVersion,
                    _: &CodecMetadataOptions,
                ) -> Option<Configuration> {
                    Entry::new(&*self.0).in_version(version).map(Entry::configuration)
                }

                fn partial_decoder_capability(&self) -> PartialDecoderCapability {
                    PartialDecoderCapability { partial_read: false, partial_decode: false }
                }

                fn partial_encoder_capability(&self) -> PartialEncoderCapability {
                    PartialEncoderCapability { partial_encode: false }
                }
            }

            impl ArrayCodecTraits for $codec {
                fn recommended_concurrency(
                    &self,
                    _: &[NonZeroU64],
                    _: &DataType,
                ) -> Result<RecommendedConcurrency, CodecError> {
                    Ok(RecommendedConcurrency::new_maximum(1))
                }
            }
        };
    };
}

pub(crate) use takes_whole_chunks;
