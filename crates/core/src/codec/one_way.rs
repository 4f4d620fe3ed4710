//! Leaving an encoder or a decoder out of a program.

use super::{ByteSpec, BytesToBytesCodec, Hints, NamedCodec};
#[cfg(feature = "json")]
use crate::json::Value;
use crate::{Error, ErrorKind, Limits, Result, Scratch};

/// A compressor that refuses to encode. A chain keeps all of a codec in the program, and with this
/// wrapper the linker can drop the encoder.
#[derive(Clone, Debug)]
pub struct DecodeOnly<C>(pub C);

/// A compressor that refuses to decode, so that the linker can drop the decoder.
#[derive(Clone, Debug)]
pub struct EncodeOnly<C>(pub C);

macro_rules! same_metadata {
    ($($wrapper:ident),+) => {$(
        impl<C: NamedCodec + Clone> NamedCodec for $wrapper<C> {
            fn name(&self) -> &'static str {
                self.0.name()
            }

            #[cfg(feature = "json")]
            fn config(&self) -> Option<Value> {
                self.0.config()
            }

            #[cfg(feature = "json")]
            fn canonical_config(&self) -> Option<Value> {
                self.0.canonical_config()
            }
        }
    )+};
}

same_metadata!(DecodeOnly, EncodeOnly);

impl<C: BytesToBytesCodec + Clone> BytesToBytesCodec for DecodeOnly<C> {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        self.0.max_encoded_len(decoded_len)
    }

    fn encode_into(&self, _: &[u8], _: &mut [u8], _: &mut Scratch) -> Result<usize> {
        Err(Error::new(ErrorKind::Unsupported, "this codec was set up only to decode"))
    }

    fn decode_into(&self, encoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        self.0.decode_into(encoded, output, scratch)
    }

    fn decode_unsized(
        &self,
        encoded: &[u8],
        buffer: &mut alloc::vec::Vec<u8>,
        limit: usize,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        self.0.decode_unsized(encoded, buffer, limit, scratch)
    }

    fn has_static_size(&self) -> bool {
        self.0.has_static_size()
    }

    fn bind(&mut self, decoded: ByteSpec, limits: &Limits) -> Result<usize> {
        self.0.bind(decoded, limits)
    }

    fn declared_len(&self, encoded: &[u8]) -> Result<Option<u64>> {
        self.0.declared_len(encoded)
    }

    fn decode_in_place<'a>(&self, encoded: &'a [u8], scratch: &mut Scratch) -> Option<Result<&'a [u8]>> {
        self.0.decode_in_place(encoded, scratch)
    }

    fn decode_range(
        &self,
        encoded: &[u8],
        start: usize,
        output: &mut [u8],
        scratch: &mut Scratch,
    ) -> Option<Result<()>> {
        self.0.decode_range(encoded, start, output, scratch)
    }
}

impl<C: BytesToBytesCodec + Clone> BytesToBytesCodec for EncodeOnly<C> {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        self.0.max_encoded_len(decoded_len)
    }

    fn encode_into(&self, decoded: &[u8], output: &mut [u8], scratch: &mut Scratch) -> Result<usize> {
        self.0.encode_into(decoded, output, scratch)
    }

    fn decode_into(&self, _: &[u8], _: &mut [u8], _: &mut Scratch) -> Result<usize> {
        Err(Error::new(ErrorKind::Unsupported, "this codec was set up only to encode"))
    }

    fn has_static_size(&self) -> bool {
        self.0.has_static_size()
    }

    fn bind(&mut self, decoded: ByteSpec, limits: &Limits) -> Result<usize> {
        self.0.bind(decoded, limits)
    }

    fn encoded_hints(&self, decoded: ByteSpec) -> Hints {
        self.0.encoded_hints(decoded)
    }
}
