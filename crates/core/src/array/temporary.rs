//! Views whose memory is lent by a scratch, and the detours through one that a strided view needs.

use super::view::not_fixed;
use super::{ArrayView, ArrayViewMut};
use crate::data_type::SPAN_SIZE;
use crate::linked::VARIABLE_LENGTH;
use crate::memory::room;
use crate::shape::product;
use crate::{Error, Result, Scratch};

impl ArrayViewMut<'_> {
    /// Lends elements from `scratch`, which vary in length if `item_size` is `None`. Their values are arbitrary.
    pub fn with_temporary<R, E: From<Error>>(
        shape: &[usize],
        item_size: Option<usize>,
        scratch: &mut Scratch,
        work: impl FnOnce(&mut ArrayViewMut<'_>, &mut Scratch) -> Result<R, E>,
    ) -> Result<R, E> {
        if item_size.is_none() {
            VARIABLE_LENGTH.link();
        }
        Self::temporary(shape, item_size, scratch, work)
    }

    /// [`with_temporary`](Self::with_temporary) for elements like those of a view that exists.
    pub(crate) fn temporary<R, E: From<Error>>(
        shape: &[usize],
        item_size: Option<usize>,
        scratch: &mut Scratch,
        work: impl FnOnce(&mut ArrayViewMut<'_>, &mut Scratch) -> Result<R, E>,
    ) -> Result<R, E> {
        let slot_size = item_size.unwrap_or(SPAN_SIZE);
        let len = product(shape).unwrap_or(usize::MAX).saturating_mul(slot_size);
        scratch.with_buffer(|slots, scratch| {
            let mut view = ArrayViewMut::new(room(slots, len)?, shape, slot_size)?;
            if item_size.is_some() {
                return work(&mut view, scratch);
            }
            VARIABLE_LENGTH.require();
            view.slots.fill(0);
            scratch.with_buffer(|heap, scratch| {
                heap.clear();
                work(&mut ArrayViewMut { heap: Some(heap), ..view }, scratch)
            })
        })
    }

    /// Has `write` set every fixed-size element in C order, through a copy only if they lie otherwise.
    pub fn write_with(
        &mut self,
        scratch: &mut Scratch,
        write: impl FnOnce(&mut [u8], &mut Scratch) -> Result<()>,
    ) -> Result<()> {
        if let Some(bytes) = self.as_bytes_mut() {
            return write(bytes, scratch);
        }
        let shape = self.layout.shape;
        Self::temporary(&shape, self.item_size(), scratch, |temporary, scratch| {
            write(temporary.as_bytes_mut().ok_or_else(not_fixed)?, scratch)?;
            self.copy_from(&temporary.as_view())
        })
    }
}

impl ArrayView<'_> {
    /// Lends fixed-size elements side by side in C order, copying them only if they lie otherwise.
    pub fn with_bytes<R>(
        &self,
        scratch: &mut Scratch,
        work: impl FnOnce(&[u8], &mut Scratch) -> Result<R>,
    ) -> Result<R> {
        self.with_contiguous(scratch, |view, scratch| work(view.as_bytes().ok_or_else(not_fixed)?, scratch))
    }

    pub(crate) fn with_contiguous<R>(
        &self,
        scratch: &mut Scratch,
        work: impl FnOnce(&ArrayView<'_>, &mut Scratch) -> Result<R>,
    ) -> Result<R> {
        if self.layout.is_contiguous() {
            return work(self, scratch);
        }
        ArrayViewMut::temporary(self.shape(), self.item_size(), scratch, |copy, scratch| {
            copy.copy_from(self)?;
            work(&copy.as_view(), scratch)
        })
    }
}
