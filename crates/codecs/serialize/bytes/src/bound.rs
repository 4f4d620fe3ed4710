//! Encoding and decoding, which are each one strided copy: "Format and algorithm" in Zarr v3's "Bytes codec".

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::codec::{BoundSerializer, Fidelity, PartialDecoder, Plan, Stored};
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{ArrayView, ArrayViewMut, ByteRange, Result, Scratch, Size};

use crate::conversion::Conversion;

#[derive(Debug)]
pub(crate) struct BoundBytes {
    shape: Vec<usize>,
    strides: Vec<usize>,
    item_size: usize,
    len: usize,
    conversion: Conversion,
}

impl BoundBytes {
    pub fn new(shape: &[usize], item_size: usize, conversion: Conversion) -> Self {
        let (mut strides, mut len) = (shape.to_vec(), item_size);
        for stride in strides.iter_mut().rev() {
            (*stride, len) = (len, len.saturating_mul(*stride));
        }
        Self { shape: shape.into(), strides, item_size, len, conversion }
    }

    fn copy(&self, source: &ArrayView<'_>, target: &mut ArrayViewMut<'_>) -> Result<()> {
        match &self.conversion {
            Conversion::None => target.copy_from(source),
            conversion => target.copy_from_then(source, &|bytes| conversion.apply(bytes)),
        }
    }

    /// From the region's first element to the end of its last.
    fn extent(&self, region: &[Range<usize>]) -> Range<usize> {
        let offset = |index: fn(&Range<usize>) -> usize| -> usize {
            region.iter().zip(&self.strides).map(|(range, stride)| index(range) * stride).sum()
        };
        offset(|range| range.start)..offset(|range| range.end - 1) + self.item_size
    }

    fn byte_range(&self, region: &[Range<usize>]) -> ByteRange {
        let extent = self.extent(region);
        ByteRange::Span(extent.start as u64..extent.end as u64)
    }
}

impl BoundSerializer for BoundBytes {
    fn fidelity(&self) -> Fidelity {
        Fidelity::Exact
    }

    fn encoded_size(&self) -> Size {
        Size::Exact(self.len)
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        self.copy(
            chunk,
            &mut ArrayViewMut::new(output_prefix(output, self.len)?, &self.shape, self.item_size)?,
        )?;
        Ok(self.len)
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, _: &mut Scratch) -> Result<()> {
        self.copy(&ArrayView::new(encoded, &self.shape, self.item_size)?, chunk)
    }

    fn is_verbatim(&self) -> bool {
        self.conversion == Conversion::None
    }

    fn item_size(&self) -> usize {
        self.item_size
    }

    fn partial_decoder(&self) -> Option<&dyn PartialDecoder> {
        self.offered()
    }
}

impl PartialDecoder for BoundBytes {
    fn plan(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        plan: &mut Plan,
        _: &mut Scratch,
    ) -> Result<()> {
        plan.need(stored, self.byte_range(region))
    }

    fn decode_region(
        &self,
        stored: Stored<'_>,
        region: &[Range<usize>],
        target: &mut ArrayViewMut<'_>,
        _: &mut Scratch,
    ) -> Result<()> {
        let bytes = stored.read(self.byte_range(region))?;
        self.copy(&ArrayView::strided(bytes, target.shape(), &self.strides, self.item_size)?, target)
    }

    fn span(&self, region: &[Range<usize>]) -> Option<Range<usize>> {
        Some(self.extent(region))
    }
}
