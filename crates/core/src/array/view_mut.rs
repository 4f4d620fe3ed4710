//! Elements to write, borrowed.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::allowance::Allowance;
use super::copy::copy;
use super::layout::{Finish, Layout};
use super::view::{Outline, check_holds, not_fixed};
use super::{ArrayView, span};
use crate::data_type::SPAN_SIZE;
use crate::linked::VARIABLE_LENGTH;
use crate::memory::reserve;
use crate::{DataType, Error, ErrorKind, FillValue, Result};

/// Where decoded elements go: a whole array, or a strided window of one.
pub struct ArrayViewMut<'a> {
    pub(super) slots: &'a mut [u8],
    /// What the slots point into, if the elements vary in length. It only grows, so spans stay valid.
    pub(super) heap: Option<&'a mut Vec<u8>>,
    pub(super) allowance: Allowance,
    pub(super) layout: Layout,
}

impl<'a> ArrayViewMut<'a> {
    /// Little-endian elements of `item_size` bytes, in C order, that fill `bytes` exactly.
    pub fn new(bytes: &'a mut [u8], shape: &[usize], item_size: usize) -> Result<Self> {
        Ok(Self {
            layout: Layout::contiguous(bytes.len(), shape, item_size)?,
            slots: bytes,
            heap: None,
            allowance: Allowance::ANY,
        })
    }

    /// Elements that start at `bytes[0]` and lie `strides` bytes apart along each axis.
    pub fn strided(
        bytes: &'a mut [u8],
        shape: &[usize],
        strides: &[usize],
        item_size: usize,
    ) -> Result<Self> {
        Ok(Self {
            layout: Layout::strided(bytes.len(), shape, strides, item_size)?,
            slots: bytes,
            heap: None,
            allowance: Allowance::ANY,
        })
    }

    /// The length along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The bytes in one element, unless elements vary in length.
    pub fn item_size(&self) -> Option<usize> {
        self.heap.is_none().then_some(self.layout.slot_size)
    }

    /// The same elements, to read.
    pub fn as_view(&self) -> ArrayView<'_> {
        ArrayView { slots: self.slots, heap: self.heap.as_deref().map(Vec::as_slice), layout: self.layout }
    }

    /// The part of this view in `region`.
    pub fn window(&mut self, region: &[Range<usize>]) -> Result<ArrayViewMut<'_>> {
        let (layout, bytes) = self.layout.window(region)?;
        Ok(ArrayViewMut {
            slots: &mut self.slots[bytes],
            heap: self.heap.as_deref_mut(),
            allowance: self.allowance,
            layout,
        })
    }

    /// The bytes, if the elements have a fixed size and lie side by side in C order.
    pub fn as_bytes_mut(&mut self) -> Option<&mut [u8]> {
        (self.heap.is_none() && self.layout.is_contiguous()).then(|| &mut self.slots[..self.layout.extent()])
    }

    /// Sets the elements in C order to what `next` gives. `total` is about how many bytes that will be.
    pub fn write_each<'e>(&mut self, total: usize, mut next: impl FnMut() -> Result<&'e [u8]>) -> Result<()> {
        let size = self.layout.slot_size;
        let Some(heap) = self.heap.as_deref_mut() else {
            return self.layout.try_for_each_run(|run| {
                self.slots[run].chunks_exact_mut(size).try_for_each(|slot| {
                    slot.copy_from_slice(check_size(next()?, size)?);
                    Ok(())
                })
            });
        };
        let allowance = self.allowance;
        reserve(heap, total)?;
        self.layout.try_for_each_run(|run| {
            for slot in self.slots[run].as_chunks_mut::<SPAN_SIZE>().0 {
                *slot = allowance.append(heap, next()?)?;
            }
            Ok(())
        })
    }

    /// Sets elements of variable length, in C order, to the parts of `bytes` that `next` gives. What
    /// lies between them is copied too, which is quicker than [`write_each`](Self::write_each).
    pub fn write_spans(
        &mut self,
        bytes: &[u8],
        mut next: impl FnMut() -> Result<Range<usize>>,
    ) -> Result<()> {
        // Copied a little ahead of `next`, so that both find the bytes in cache.
        const STRETCH: usize = 2048;
        let misuse = |why: &'static str| Error::new(ErrorKind::Usage, why);
        let heap = self.heap.as_deref_mut().ok_or_else(|| misuse("the elements have a fixed size"))?;
        let base = heap.len();
        self.allowance.reserve(heap, bytes.len())?;
        self.layout.try_for_each_run(|run| {
            for slot in self.slots[run].as_chunks_mut::<SPAN_SIZE>().0 {
                let range = next()?;
                let element =
                    bytes.get(range.clone()).ok_or_else(|| misuse("an element lies outside the bytes"))?;
                if base + range.end > heap.len() {
                    heap.extend_from_slice(&bytes[heap.len() - base..bytes.len().min(range.end + STRETCH)]);
                }
                *slot = span(base + range.start, element.len());
            }
            Ok(())
        })
    }

    /// Sets every element to `fill_value`.
    pub fn fill(&mut self, fill_value: &FillValue) -> Result<()> {
        let span = self
            .heap
            .as_deref_mut()
            .map(|heap| self.allowance.append(heap, fill_value.as_bytes()))
            .transpose()?;
        let slot = match &span {
            Some(span) => span,
            None => check_size(fill_value.as_bytes(), self.layout.slot_size)?,
        };
        let is_uniform = slot.iter().all(|&byte| byte == slot[0]);
        self.layout.try_for_each_run(|run| {
            let run = &mut self.slots[run];
            if is_uniform {
                run.fill(slot[0]);
                return Ok(());
            }
            // Doubling what is done needs few copies, whatever the element's size.
            run[..slot.len()].copy_from_slice(slot);
            let mut done = slot.len();
            while done < run.len() {
                let len = done.min(run.len() - done);
                run.copy_within(..len, done);
                done += len;
            }
            Ok(())
        })
    }

    /// Copies the elements of a view of the same shape, whatever its strides.
    pub fn copy_from(&mut self, source: &ArrayView<'_>) -> Result<()> {
        self.copy(source, None)
    }

    /// Copies fixed-size elements, and lets `finish` change each stretch of them while it is in cache.
    pub fn copy_from_then(&mut self, source: &ArrayView<'_>, finish: &dyn Fn(&mut [u8])) -> Result<()> {
        self.item_size().ok_or_else(not_fixed)?;
        self.copy(source, Some(finish))
    }

    fn copy(&mut self, source: &ArrayView<'_>, finish: Finish<'_>) -> Result<()> {
        if self.shape() != source.shape() || self.item_size() != source.item_size() {
            let message = format_args!("cannot copy {source:?} to {self:?}");
            return Err(Error::detailed(ErrorKind::Usage, "the views differ in shape or item size", message));
        }
        copy(source.slots, &source.layout, self.slots, &self.layout, finish);
        let (Some(heap), Some(source_heap)) = (self.heap.as_deref_mut(), source.heap) else {
            return Ok(());
        };
        VARIABLE_LENGTH.require();
        // The spans now point into the source. One that cannot be moved is emptied, so that none dangles.
        let mut outcome = Ok(());
        self.layout.try_for_each_run(|run| {
            for slot in self.slots[run].as_chunks_mut::<SPAN_SIZE>().0 {
                let element = if outcome.is_ok() { &source_heap[super::read_span(slot)] } else { &[] };
                *slot = self.allowance.append(heap, element).unwrap_or_else(|error| {
                    outcome = Err(error);
                    span(0, 0)
                });
            }
            Ok::<(), Error>(())
        })?;
        outcome
    }

    /// Lets `work` add at most `limit` bytes of elements that vary in length. A refusal names `decoded_bytes`.
    #[inline]
    pub fn with_limit<R>(&mut self, limit: usize, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.allowance;
        if let Some(heap) = &self.heap {
            VARIABLE_LENGTH.require();
            self.allowance = outer.narrowed(heap.len(), limit);
        }
        let outcome = work(self);
        self.allowance = outer;
        outcome
    }

    pub(crate) fn check_holds(&self, shape: &[usize], data_type: &DataType) -> Result<()> {
        check_holds(Outline(self.shape(), self.item_size()), shape, data_type)
    }

    pub(crate) fn permuted(&mut self, order: &[usize]) -> ArrayViewMut<'_> {
        ArrayViewMut {
            slots: self.slots,
            heap: self.heap.as_deref_mut(),
            allowance: self.allowance,
            layout: self.layout.permuted(order),
        }
    }

    /// The same elements with another shape, if they are contiguous.
    pub(crate) fn reshaped(&mut self, shape: &[usize]) -> Option<ArrayViewMut<'_>> {
        let len = self.layout.is_contiguous().then(|| self.layout.extent())?;
        let layout = Layout::contiguous(len, shape, self.layout.slot_size).ok()?;
        Some(ArrayViewMut {
            slots: self.slots,
            heap: self.heap.as_deref_mut(),
            allowance: self.allowance,
            layout,
        })
    }
}

fn check_size(element: &[u8], size: usize) -> Result<&[u8]> {
    if element.len() == size {
        return Ok(element);
    }
    let message = format_args!("an element has {} bytes instead of {size}", element.len());
    Err(Error::detailed(ErrorKind::Usage, "an element has the wrong size", message))
}

impl fmt::Debug for ArrayViewMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_view().fmt(f)
    }
}
