//! Serializers: codecs from an array to bytes.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use super::slim::Debug;
use super::{Fidelity, InnerChunks, NamedCodec, Plan, Size, Stored};
use crate::linked::REGIONS;
use crate::{ArrayBytes, ArrayView, ArrayViewMut, ChunkSpec, CodecChain, Limits, Result, Scratch};

/// A serializer.
///
/// An error about the configuration should name its member, as in `error.in_member("configuration.endian")`.
pub trait ArrayToBytesCodec: NamedCodec {
    /// Checks the serializer against the chunk that it is handed, and prepares it for such chunks.
    fn bind(&self, decoded: &ChunkSpec, limits: &Limits) -> Result<Box<dyn BoundSerializer>>;

    /// Encodes one chunk, which `decoded` describes.
    fn encode(&self, value: &ArrayBytes, decoded: &ChunkSpec) -> Result<Vec<u8>>
    where
        Self: Sized,
    {
        CodecChain::new(dyn_clone::clone(self)).bind(decoded)?.encode(value)
    }

    /// Decodes one chunk to what `decoded` describes.
    fn decode(&self, encoded: &[u8], decoded: &ChunkSpec) -> Result<ArrayBytes>
    where
        Self: Sized,
    {
        CodecChain::new(dyn_clone::clone(self)).bind(decoded)?.decode(encoded)
    }
}

dyn_clone::clone_trait_object!(ArrayToBytesCodec);

impl NamedCodec for Box<dyn ArrayToBytesCodec> {
    fn name(&self) -> &'static str {
        (**self).name()
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<crate::json::Value> {
        (**self).config()
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<crate::json::Value> {
        (**self).canonical_config()
    }
}

impl ArrayToBytesCodec for Box<dyn ArrayToBytesCodec> {
    fn bind(&self, decoded: &ChunkSpec, limits: &Limits) -> Result<Box<dyn BoundSerializer>> {
        (**self).bind(decoded, limits)
    }
}

/// A serializer that is ready for chunks of one description. The chain has checked that views match it.
pub trait BoundSerializer: Debug + Send + Sync {
    /// The size of an encoded chunk.
    fn encoded_size(&self) -> Size;

    /// Encodes into the start of `output` and returns the length, or fails with `OutputTooSmall`.
    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], scratch: &mut Scratch) -> Result<usize>;

    /// Sets every element of `chunk`. An [`Exact`](Size::Exact) size has been checked already.
    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, scratch: &mut Scratch) -> Result<()>;

    /// Whether the encoded bytes are just the elements in memory, so that the chain can skip this stage.
    fn is_verbatim(&self) -> bool {
        false
    }

    /// What becomes of values. The default assumes the worst, unless the bytes are verbatim.
    fn fidelity(&self) -> Fidelity {
        if self.is_verbatim() { Fidelity::Exact } else { Fidelity::Lossy }
    }

    /// False for an element that never comes back, whatever its neighbours are.
    #[expect(unused_variables, reason = "the name documents the argument")]
    fn holds(&self, element: &[u8]) -> bool {
        true
    }

    /// The size of the items in the encoded bytes, for a compressor that shuffles them.
    fn item_size(&self) -> usize {
        1
    }

    /// How many threads one chunk can keep busy.
    fn concurrency(&self) -> usize {
        1
    }

    /// A way to decode a region from part of the bytes. Without one, the whole chunk is decoded.
    fn partial_decoder(&self) -> Option<&dyn PartialDecoder> {
        None
    }

    /// The inner chunks, if this is a shard. The chain then reads and replaces them one by one.
    fn inner_chunks(&self) -> Option<&dyn InnerChunks> {
        None
    }

    /// `encoded`, or a chunk of fill values, with `region` set to `values`, if that can be done without coding it
    /// all. The result is empty if nothing is left to store. It is tried under `experimental_partial_encoding`.
    #[expect(unused_variables, reason = "the names document the arguments")]
    fn update(
        &self,
        encoded: Option<&[u8]>,
        region: &[Range<usize>],
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
    ) -> Option<Result<Vec<u8>>> {
        None
    }
}

/// Decodes regions, which are never empty, from only the bytes that they need.
pub trait PartialDecoder {
    /// Tells `plan` which bytes `region` needs, as far as what is `stored` already shows.
    fn plan(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        plan: &mut Plan,
        scratch: &mut Scratch,
    ) -> Result<()>;

    /// Sets `target` to the elements in `region`, once all that was planned is `stored`.
    fn decode_region(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()>;

    /// The one span of bytes that `region` needs, if no stored byte has to be seen to tell it.
    #[expect(unused_variables, reason = "the name documents the argument")]
    fn span(&self, region: &[Range<usize>]) -> Option<Range<usize>> {
        None
    }

    /// What [`BoundSerializer::partial_decoder`] returns to offer this decoder, so that firmware which reads only whole
    /// chunks links none of it. There it is `None` until a chain has been asked for a part.
    #[inline]
    fn offered(&self) -> Option<&dyn PartialDecoder>
    where
        Self: Sized,
    {
        // A plain `None` leaves the vtable's word undefined, and the optimiser would keep this vtable for it.
        if REGIONS.is_linked() { Some(self) } else { core::hint::black_box(None) }
    }
}
