//! Encoding with a bound chain: "Encoding procedure" in Zarr v3's core specification.

use alloc::vec::Vec;
use core::ops::Range;

use super::compressors::compress;
use super::{BoundChain, FilterStage};
use crate::codec::Transform;
use crate::linked::{COMPRESSORS, FILTERS};
use crate::memory::{decode_growing, output_prefix, room};
use crate::shape::whole;
use crate::{ArrayBytes, ArrayView, ErrorKind, Limits, Result, Scratch, Size};

/// Takes a region's elements once every filter has encoded them.
type Consumer<'a> = &'a mut dyn FnMut(&[Range<usize>], &ArrayView<'_>, &mut Scratch) -> Result<()>;

impl BoundChain {
    /// Encodes a chunk to a new vector.
    pub fn encode(&self, chunk: &ArrayBytes) -> Result<Vec<u8>> {
        chunk.check_matches(&self.spec)?;
        self.encode_to_vec(&chunk.view(), &mut Scratch::new())
    }

    /// Encodes a chunk into the start of `output`, and returns the length.
    /// The bound of [`encoded_size`](Self::encoded_size) is always enough room.
    pub fn encode_into(
        &self,
        chunk: &ArrayView<'_>,
        output: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<usize> {
        scratch.check_cancelled()?;
        chunk.check_holds(self.spec.shape(), self.spec.data_type())?;
        if self.filters.is_empty() {
            return self.serialize(chunk, output, scratch);
        }
        FILTERS.require();
        if let Some(((stage, transform), len)) = self.stored_transform().zip(self.encoded_size().exact()) {
            return self
                .encode_directly(stage, transform, chunk, output_prefix(output, len)?, scratch)
                .map(|()| len);
        }
        let mut len = 0;
        apply_filters(&self.filters, &whole(self.spec.shape()), chunk, scratch, &mut |_, chunk, scratch| {
            len = self.serialize(chunk, output, scratch)?;
            Ok(())
        })?;
        Ok(len)
    }

    /// Has the last filter write the stored bytes. Not inlined, so that other chains do not pay for its stack.
    #[inline(never)]
    fn encode_directly(
        &self,
        last: &FilterStage,
        transform: &dyn Transform,
        chunk: &ArrayView<'_>,
        output: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let others = &self.filters[..self.filters.len() - 1];
        apply_filters(others, &whole(self.spec.shape()), chunk, scratch, &mut |region, chunk, scratch| {
            let encoded = chunk.with_bytes(scratch, |bytes, _| transform.encode(bytes, output));
            encoded.map_err(|error| last.locate(error, region))
        })
    }

    /// Encodes a chunk into the start of a reused `buffer`, which grows as needed, and returns that part.
    pub fn encode_with<'b>(
        &self,
        chunk: &ArrayView<'_>,
        buffer: &'b mut Vec<u8>,
        scratch: &mut Scratch,
    ) -> Result<&'b [u8]> {
        let len = self.write_sized(self.encoded_size(), chunk, buffer, |output| {
            self.encode_into(chunk, output, scratch)
        })?;
        Ok(&buffer[..len])
    }

    /// Whether a chunk should be left out of the store, because it holds only the fill value.
    pub fn can_omit(&self, chunk: &ArrayView<'_>, scratch: &Scratch) -> bool {
        !scratch.options().store_empty_chunks && self.spec.is_all_fill_value(chunk)
    }

    fn encode_to_vec(&self, chunk: &ArrayView<'_>, scratch: &mut Scratch) -> Result<Vec<u8>> {
        let mut buffer = Vec::new();
        let len = self.encode_with(chunk, &mut buffer, scratch)?.len();
        buffer.truncate(len);
        buffer.shrink_to_fit();
        Ok(buffer)
    }

    /// Runs the serializer and the compressors on what the filters have given.
    pub(super) fn serialize(
        &self,
        chunk: &ArrayView<'_>,
        output: &mut [u8],
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let encode = |output: &mut [u8], scratch: &mut Scratch| {
            self.serializer.encode(chunk, output, scratch).map_err(self.in_serializer())
        };
        let Some((first, rest)) = self.compressors.split_first() else {
            return encode(output, scratch);
        };
        COMPRESSORS.require();
        if let Some(bytes) = chunk.as_bytes().filter(|_| self.serializer.is_verbatim()) {
            return compress(first, rest, bytes, output, scratch);
        }
        scratch.with_buffer(|buffer, scratch| {
            let len = self.write_sized(first.decoded, chunk, buffer, |output| encode(output, scratch))?;
            compress(first, rest, &buffer[..len], output, scratch)
        })
    }

    /// Runs `write` with enough room: the size's bound, or else a guess from the elements that then grows.
    pub(super) fn write_sized(
        &self,
        size: Size,
        chunk: &ArrayView<'_>,
        buffer: &mut Vec<u8>,
        mut write: impl FnMut(&mut [u8]) -> Result<usize>,
    ) -> Result<usize> {
        if let Some(bound) = size.bound() {
            return write(room(buffer, bound)?);
        }
        // The first buffer is four times what `decode_growing` is told, so a third more than the elements
        // with 8 bytes for each length. Too small a guess only costs another try.
        let mut total = 1024usize;
        chunk.try_for_each(|element| {
            total = total.saturating_add(element.len() + 8);
            Ok::<(), crate::Error>(())
        })?;
        let limit = self.limits.decoded_bytes;
        decode_growing(buffer, total / 3, None, limit, write).map_err(|error| match error.kind() {
            ErrorKind::Limit if error.codec().is_none() => {
                Limits::passed("the encoded bytes", "decoded_bytes", limit)
            }
            _ => error,
        })
    }
}

/// Passes `values`, which fill `region`, through `filters`.
pub(super) fn apply_filters(
    filters: &[FilterStage],
    region: &[Range<usize>],
    values: &ArrayView<'_>,
    scratch: &mut Scratch,
    consume: Consumer<'_>,
) -> Result<()> {
    match filters.split_first() {
        None => consume(region, values, scratch),
        Some((first, rest)) => first.encode(region, values, scratch, &mut |encoded, scratch| {
            apply_filters(rest, &first.encoded_region(region), encoded, scratch, consume)
        }),
    }
}
