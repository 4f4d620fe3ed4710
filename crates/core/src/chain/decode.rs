//! Decoding with a bound chain, whole or in part: "Decoding procedure" in Zarr v3's core specification.
//!
//! The calls go from the first filter down to the stored bytes, each asking for the region that it needs, and
//! the elements come back up.

use core::ops::Range;

use super::compressors::{CompressorStage, check_len, decompress};
use super::{BoundChain, FilterStage};
use crate::codec::{Plan, Stored, Transform};
use crate::linked::{COMPRESSORS, FILTERS, REGIONS};
use crate::memory::room;
use crate::shape::{Region, check_region, is_whole, shape_of, whole};
use crate::{ArrayBytes, ArrayViewMut, ByteRange, Result, Scratch};

impl BoundChain {
    /// Decodes a chunk to new memory.
    pub fn decode(&self, encoded: &[u8]) -> Result<ArrayBytes> {
        let mut chunk = ArrayBytes::zeroed(self.spec.shape(), self.spec.data_type().clone())?;
        self.decode_into(encoded, &mut chunk.view_mut(), &mut Scratch::new())?;
        Ok(chunk)
    }

    /// Decodes a chunk into `target`, which may be a window of a larger array.
    /// After an error, the values in `target` are arbitrary.
    pub fn decode_into(
        &self,
        encoded: &[u8],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        scratch.check_cancelled()?;
        target.check_holds(self.spec.shape(), self.spec.data_type())?;
        if self.spec.shape().contains(&0) {
            return Ok(());
        }
        target.with_limit(self.limits.decoded_bytes, |target| {
            if self.filters.is_empty() {
                return self.decode_whole(encoded, target, scratch);
            }
            FILTERS.require();
            self.unfilter(&self.filters, encoded.into(), &whole(self.spec.shape()), target, scratch)
        })
    }

    /// Decodes `region` of a chunk into `target`, and as little else as the codecs allow.
    /// [`PartialRead`](crate::PartialRead) does so without having all of the chunk's bytes.
    pub fn decode_region_into<'a>(
        &self,
        encoded: impl Into<Stored<'a>>,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        scratch.check_cancelled()?;
        REGIONS.link();
        check_region(region, self.spec.shape())?;
        target.check_holds(&shape_of(region), self.spec.data_type())?;
        if region.iter().any(Range::is_empty) {
            return Ok(());
        }
        target.with_limit(self.limits.decoded_bytes, |target| {
            self.unfilter(&self.filters, encoded.into(), region, target, scratch)
        })
    }

    /// Tells `plan` which bytes `region` needs. It is for serializers that hold chains of their own.
    pub fn plan(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        plan: &mut Plan,
        scratch: &mut Scratch,
    ) -> Result<()> {
        check_region(region, self.spec.shape())?;
        if region.iter().any(Range::is_empty) {
            return Ok(());
        }
        let region: Region = region.iter().cloned().collect();
        let region = self.filters.iter().fold(region, |region, stage| stage.encoded_region(&region));
        let is_part = !is_whole(&region, self.serialized_spec().shape());
        match self.partial_decoder().filter(|_| is_part && self.compressors.is_empty()) {
            Some(decoder) => self
                .check_serialized_len(stored.known_len())
                .and_then(|()| decoder.plan(stored, &region, plan, scratch))
                .map_err(self.in_serializer()),
            None => plan.need(stored, ByteRange::All),
        }
    }

    /// Holds the serializer's bytes to their size, if that is fixed and their length is known.
    fn check_serialized_len(&self, len: Option<u64>) -> Result<()> {
        match (len, self.serializer.encoded_size().exact()) {
            (Some(found), Some(expected)) => check_len("has", found, expected),
            _ => Ok(()),
        }
    }

    /// Sets `target` to `region` of what the first of `filters` is handed. They are the last of the chain's.
    pub(super) fn unfilter(
        &self,
        filters: &[FilterStage],
        stored: Stored<'_>,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        if let ([_], Some((stage, transform))) = (filters, self.stored_transform())
            && stage.is_whole(region)
        {
            return self
                .decode_directly(transform, stored, target, scratch)
                .map_err(|error| stage.locate(error, region));
        }
        if let Some((first, rest)) = filters.split_first() {
            FILTERS.require();
            return first.decode(region, target, scratch, &|region, target, scratch| {
                // A filter may hand on a temporary, which has no limit yet.
                target.with_limit(self.limits.decoded_bytes, |target| {
                    self.unfilter(rest, stored, region, target, scratch)
                })
            });
        }
        if is_whole(region, self.serialized_spec().shape()) {
            return self.decode_whole(stored.read(ByteRange::All)?, target, scratch);
        }
        REGIONS.require();
        match self.compressors.split_first() {
            None => self.deserialize_region(stored, region, target, scratch),
            Some((first, rest)) => {
                COMPRESSORS.require();
                decompress(rest, stored.read(ByteRange::All)?, scratch, &mut |encoded, scratch| {
                    self.decompress_region(first, encoded, region, target, scratch)
                })
            }
        }
    }

    /// Lends what the serializer stored, once the compressors are undone.
    pub(super) fn with_serialized(
        &self,
        stored: Stored<'_>,
        scratch: &mut Scratch,
        work: &mut dyn FnMut(Stored<'_>, &mut Scratch) -> Result<()>,
    ) -> Result<()> {
        if self.compressors.is_empty() {
            return work(stored, scratch);
        }
        decompress(&self.compressors, stored.read(ByteRange::All)?, scratch, &mut |bytes, scratch| {
            work(bytes.into(), scratch)
        })
    }

    /// Has the last filter read the stored bytes. Not inlined, so that other chains do not pay for its stack.
    #[inline(never)]
    fn decode_directly(
        &self,
        transform: &dyn Transform,
        stored: Stored<'_>,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let encoded = stored.read(ByteRange::All)?;
        self.check_serialized_len(Some(encoded.len() as u64)).map_err(self.in_serializer())?;
        target.write_with(scratch, |bytes, _| transform.decode(encoded, bytes))
    }

    /// Undoes the compressors and the serializer.
    fn decode_whole(
        &self,
        encoded: &[u8],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let Some((first, rest)) = self.compressors.split_first() else {
            return self.deserialize(encoded, target, scratch);
        };
        COMPRESSORS.require();
        decompress(rest, encoded, scratch, &mut |encoded, scratch| match target
            .as_bytes_mut()
            .filter(|_| self.serializer.is_verbatim())
        {
            Some(output) => first.decode_exact(encoded, output, scratch),
            None => first.decode_then(encoded, scratch, &mut |bytes, scratch| {
                self.deserialize(bytes, target, scratch)
            }),
        })
    }

    fn deserialize(
        &self,
        encoded: &[u8],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.check_serialized_len(Some(encoded.len() as u64))
            .and_then(|()| self.serializer.decode(encoded, target, scratch))
            .map_err(self.in_serializer())
    }

    /// Runs the compressor that is next to the serializer, where whole blocks may be spared.
    fn decompress_region(
        &self,
        stage: &CompressorStage,
        encoded: &[u8],
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        if let Some(span) = self.serializer.partial_decoder().and_then(|decoder| decoder.span(region))
            && let Some(len) = stage.decoded.exact()
            && stage.declares(encoded, len)?
            && let Some(outcome) = scratch.with_buffer(|buffer, scratch| {
                let part = match room(buffer, span.len()) {
                    Ok(part) => part,
                    Err(error) => return Some(Err(error)),
                };
                let decoded = stage.codec.decode_range(encoded, span.start, part, scratch)?;
                let stored = Stored::partly(len, span.start, part);
                Some(
                    decoded
                        .map_err(|e| stage.named(e))
                        .and_then(|()| self.deserialize_region(stored, region, target, scratch)),
                )
            })
        {
            return outcome;
        }
        stage.decode_then(encoded, scratch, &mut |bytes, scratch| {
            self.deserialize_region(bytes.into(), region, target, scratch)
        })
    }

    fn deserialize_region(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut run = || {
            self.check_serialized_len(stored.known_len())?;
            if let Some(decoder) = self.serializer.partial_decoder() {
                return decoder.decode_region(stored, region, target, scratch);
            }
            let (encoded, shape) = (stored.read(ByteRange::All)?, self.serialized_spec().shape());
            ArrayViewMut::temporary(shape, target.item_size(), scratch, |chunk, scratch| {
                chunk.with_limit(self.limits.decoded_bytes, |chunk| {
                    self.serializer.decode(encoded, chunk, scratch)
                })?;
                target.copy_from(&chunk.as_view().window(region)?)
            })
        };
        run().map_err(self.in_serializer())
    }
}
