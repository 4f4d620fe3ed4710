//! Elements to read, borrowed.

use core::fmt;
use core::ops::Range;

use super::layout::Layout;
use super::read_span;
use crate::data_type::SPAN_SIZE;
use crate::linked::VARIABLE_LENGTH;
use crate::{ChunkSpec, DataType, Error, ErrorKind, FillValue, Result};

/// Decoded elements to read: a whole array, or a strided window of one.
#[derive(Clone, Copy)]
pub struct ArrayView<'a> {
    pub(super) slots: &'a [u8],
    /// What the slots point into, if the elements vary in length.
    pub(super) heap: Option<&'a [u8]>,
    pub(super) layout: Layout,
}

impl<'a> ArrayView<'a> {
    /// Little-endian elements of `item_size` bytes, in C order, that fill `bytes` exactly.
    pub fn new(bytes: &'a [u8], shape: &[usize], item_size: usize) -> Result<Self> {
        Ok(Self { slots: bytes, heap: None, layout: Layout::contiguous(bytes.len(), shape, item_size)? })
    }

    /// Elements that start at `bytes[0]` and lie `strides` bytes apart along each axis.
    pub fn strided(bytes: &'a [u8], shape: &[usize], strides: &[usize], item_size: usize) -> Result<Self> {
        Ok(Self {
            slots: bytes,
            heap: None,
            layout: Layout::strided(bytes.len(), shape, strides, item_size)?,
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

    /// The part of this view in `region`.
    pub fn window(&self, region: &[Range<usize>]) -> Result<Self> {
        let (layout, bytes) = self.layout.window(region)?;
        Ok(Self { slots: &self.slots[bytes], heap: self.heap, layout })
    }

    /// The bytes, if the elements have a fixed size and lie side by side in C order.
    pub fn as_bytes(&self) -> Option<&'a [u8]> {
        (self.heap.is_none() && self.layout.is_contiguous()).then(|| &self.slots[..self.layout.extent()])
    }

    /// Visits the bytes of each element in C order, until `visit` fails.
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(&'a [u8]) -> Result<(), E>) -> Result<(), E> {
        self.layout.try_for_each_run(|run| match self.heap {
            Some(heap) => {
                VARIABLE_LENGTH.require();
                let spans = self.slots[run].as_chunks::<SPAN_SIZE>().0;
                spans.iter().try_for_each(|span| visit(&heap[read_span(span)]))
            }
            None => self.slots[run].chunks_exact(self.layout.slot_size).try_for_each(&mut visit),
        })
    }

    /// Whether every element equals `fill_value`, bit for bit.
    pub fn is_all(&self, fill_value: &FillValue) -> bool {
        let fill = fill_value.as_bytes();
        let require = |equal: bool| if equal { Ok(()) } else { Err(()) };
        match self.item_size() {
            // A run is constant if it equals itself shifted by one element.
            Some(size) => self.layout.try_for_each_run(|run| {
                let run = &self.slots[run];
                require(run[..size] == *fill && run[size..] == run[..run.len() - size])
            }),
            None => {
                VARIABLE_LENGTH.require();
                self.try_for_each(|element| require(element == fill))
            }
        }
        .is_ok()
    }

    pub(crate) fn permuted(&self, order: &[usize]) -> Self {
        Self { layout: self.layout.permuted(order), ..*self }
    }

    /// Another shape for a contiguous view.
    pub(crate) fn reshaped(&self, shape: &[usize]) -> Result<Self> {
        Ok(Self { layout: Layout::contiguous(self.layout.extent(), shape, self.layout.slot_size)?, ..*self })
    }

    /// A view into a contiguous one, with `start` and `strides` in elements.
    pub(crate) fn restrided(&self, start: usize, shape: &[usize], strides: &[usize]) -> Result<Self> {
        let size = self.layout.slot_size;
        let strides: crate::shape::Dims = strides.iter().map(|stride| stride * size).collect();
        let slots = &self.slots[start * size..];
        Ok(Self { slots, heap: self.heap, layout: Layout::strided(slots.len(), shape, &strides, size)? })
    }

    /// Fails unless this holds `shape` elements of `data_type`'s size.
    pub fn check_holds(&self, shape: &[usize], data_type: &DataType) -> Result<()> {
        check_holds(Outline(self.shape(), self.item_size()), shape, data_type)
    }
}

impl ChunkSpec {
    /// Whether every element of `values` [is the fill value](Self::is_fill_value).
    pub fn is_all_fill_value(&self, values: &ArrayView<'_>) -> bool {
        let is_fill = |element| if self.is_fill_value(element) { Ok(()) } else { Err(()) };
        // The first test is many times quicker, and both stop at the first value that differs.
        values.is_all(self.fill_value())
            || (self.has_nan_fill_value() && values.try_for_each(is_fill).is_ok())
    }
}

/// A view's shape and item size.
#[derive(PartialEq)]
pub(super) struct Outline<'a>(pub &'a [usize], pub Option<usize>);

pub(super) fn check_holds(view: Outline<'_>, shape: &[usize], data_type: &DataType) -> Result<()> {
    if view == Outline(shape, data_type.size()) {
        return Ok(());
    }
    let message = format_args!("expected the shape {shape:?} of {data_type}, and got {view}");
    Err(Error::detailed(ErrorKind::Usage, "the view has another shape or item size", message))
}

#[cold]
pub(super) fn not_fixed() -> Error {
    Error::new(ErrorKind::Usage, "the elements vary in length")
}

impl fmt::Display for Outline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(shape, Some(size)) => write!(f, "{shape:?} of {size}-byte elements"),
            Self(shape, None) => write!(f, "{shape:?} of variable-length elements"),
        }
    }
}

impl fmt::Debug for ArrayView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&Outline(self.shape(), self.item_size()), f)
    }
}
