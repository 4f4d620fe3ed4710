//! Passing a selection, or one element, through a filter that moves axes or changes single elements.

use super::FilterStage;
use crate::codec::BoundFilter;
use crate::memory::zeroed;
use crate::shape::Dims;
use crate::{ArrayView, ArrayViewMut, Error, FillValue, Result, Scratch, Selection};

/// Takes a selection of a stage's encoded elements, and their values.
type Consumer<'a> = &'a mut dyn FnMut(&Selection, &ArrayView<'_>, &mut Scratch) -> Result<()>;
/// Sets a view to a selection of a stage's encoded elements.
type Producer<'a> = &'a dyn Fn(&Selection, &mut ArrayViewMut<'_>, &mut Scratch) -> Result<()>;

impl FilterStage {
    fn order(&self) -> Option<&[usize]> {
        if let BoundFilter::Permute(order) = &self.filter { Some(order) } else { None }
    }

    /// The same elements among the encoded ones, if they have moved.
    pub(super) fn encoded_selection(&self, selection: &Selection) -> Option<Selection> {
        self.order().map(|order| selection.permuted(order))
    }

    /// One number for each encoded axis, in the order of the decoded axes.
    pub(super) fn decoded_axes(&self, encoded: Dims) -> Dims {
        let mut decoded = encoded;
        self.order().into_iter().flatten().zip(encoded).for_each(|(&axis, number)| decoded[axis] = number);
        decoded
    }

    pub(super) fn encode_selection(
        &self,
        selection: &Selection,
        values: &ArrayView<'_>,
        scratch: &mut Scratch,
        consume: Consumer<'_>,
    ) -> Result<()> {
        let Some(transform) = self.transform() else {
            let order = self.order().unwrap_or_default();
            let values = if selection.is_points { *values } else { values.permuted(order) };
            return consume(&selection.permuted(order), &values, scratch)
                .map_err(|e| self.unpermute(e, order));
        };
        let size = self.encoded.data_type().size();
        ArrayViewMut::with_temporary(values.shape(), size, scratch, |encoded, scratch| {
            values
                .with_bytes(scratch, |from, scratch| {
                    encoded.write_with(scratch, |to, _| transform.encode(from, to))
                })
                .map_err(|error| self.locate_in(error, selection))?;
            consume(selection, &encoded.as_view(), scratch)
        })
    }

    pub(super) fn decode_selection(
        &self,
        selection: &Selection,
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
        produce: Producer<'_>,
    ) -> Result<()> {
        let Some(transform) = self.transform() else {
            let order = self.order().unwrap_or_default();
            let mut target = target.permuted(if selection.is_points { &[0] } else { order });
            return produce(&selection.permuted(order), &mut target, scratch)
                .map_err(|e| self.unpermute(e, order));
        };
        if transform.decodes_verbatim() {
            return produce(selection, target, scratch);
        }
        let size = self.encoded.data_type().size();
        ArrayViewMut::with_temporary(&selection.dims(), size, scratch, |encoded, scratch| {
            produce(selection, encoded, scratch)?;
            let decode = |from: &[u8], scratch: &mut Scratch| {
                target.write_with(scratch, |to, _| transform.decode(from, to))
            };
            encoded.as_view().with_bytes(scratch, decode).map_err(|error| self.locate_in(error, selection))
        })
    }

    pub(super) fn encode_element(&self, value: FillValue) -> Result<FillValue> {
        let Some(transform) = self.transform() else { return Ok(value) };
        let mut encoded = zeroed(self.encoded.data_type().slot_size())?;
        transform.encode(value.as_bytes(), &mut encoded).map_err(|error| error.in_codec(self.name))?;
        Ok(FillValue::from_bytes(encoded))
    }

    pub(super) fn decode_element(&self, value: FillValue) -> Result<FillValue> {
        let Some(transform) = self.transform() else { return Ok(value) };
        let mut decoded = zeroed(self.decoded.data_type().slot_size())?;
        transform.decode(value.as_bytes(), &mut decoded)?;
        Ok(FillValue::from_bytes(decoded))
    }

    /// Turns the index of an element among a selection's values into its index in the chunk.
    #[cold]
    fn locate_in(&self, error: Error, selection: &Selection) -> Error {
        self.reindex(error.in_codec(self.name), |index| selection.coordinates(index))
    }
}
