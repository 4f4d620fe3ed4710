//! Where the elements of a view lie in its bytes.

use core::ops::Range;

use crate::limits::check_rank;
use crate::shape::{Dims, check_region, product, shape_of};
use crate::{Error, ErrorKind, Result};

/// Changes whole elements in place, just after they are copied and while they are still in cache.
pub(super) type Finish<'a> = Option<&'a dyn Fn(&mut [u8])>;

/// An axis of a copy, with its stride in the source and in the target.
#[derive(Clone, Copy, Default)]
pub(super) struct Axis {
    pub len: usize,
    pub from: usize,
    pub to: usize,
}

/// A shape with strides. The constructors check that its [`extent`](Self::extent) lies inside the view's
/// bytes, and windows and permutations only shrink or keep that, so no offset overflows or is out of range.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub shape: Dims,
    /// In bytes.
    pub strides: Dims,
    /// The bytes of an element, or of its span if elements vary in length.
    pub slot_size: usize,
}

impl Layout {
    /// C order, filling exactly `len` bytes.
    pub fn contiguous(len: usize, shape: &[usize], slot_size: usize) -> Result<Self> {
        check_rank(shape.len())?;
        if slot_size == 0 || product(shape).and_then(|count| count.checked_mul(slot_size)) != Some(len) {
            let message =
                format_args!("{len} bytes are not the shape {shape:?} of {slot_size}-byte elements");
            return Err(Error::detailed(
                ErrorKind::Usage,
                "the bytes do not fill the shape exactly",
                message,
            ));
        }
        let shape: Dims = shape.iter().copied().collect();
        let (mut strides, mut stride) = (shape, slot_size);
        for slot in strides.iter_mut().rev() {
            (*slot, stride) = (stride, stride.saturating_mul(*slot));
        }
        Ok(Self { shape, strides, slot_size })
    }

    /// Any strides that stay within `len` bytes.
    pub fn strided(len: usize, shape: &[usize], strides: &[usize], slot_size: usize) -> Result<Self> {
        check_rank(shape.len())?;
        if shape.len() == strides.len() && slot_size > 0 && product(shape).is_some() {
            let (shape, strides) = (shape.iter().copied().collect(), strides.iter().copied().collect());
            let layout = Self { shape, strides, slot_size };
            if layout.extent() <= len {
                return Ok(layout);
            }
        }
        let message =
            format_args!("the shape {shape:?} with the strides {strides:?} does not lie in {len} bytes");
        Err(Error::detailed(ErrorKind::Usage, "the strides reach outside the bytes", message))
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The bytes from the first element to the end of the last.
    pub fn extent(&self) -> usize {
        if self.shape.contains(&0) {
            return 0;
        }
        let reaches = self.axes().map(|(len, stride)| stride.saturating_mul(len - 1));
        reaches.fold(self.slot_size, usize::saturating_add)
    }

    /// The length and the stride of each axis.
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    /// How many of the last axes lie side by side in C order, and the bytes that they span.
    pub fn run(&self) -> (usize, usize) {
        let (mut axes, mut bytes) = (0, self.slot_size);
        for (len, stride) in self.axes().rev() {
            if stride != bytes && len != 1 {
                break;
            }
            (axes, bytes) = (axes + 1, bytes * len);
        }
        (axes, bytes)
    }

    pub fn is_contiguous(&self) -> bool {
        self.run().0 == self.shape.len() || self.shape.contains(&0)
    }

    /// The layout of `region`, and its bytes.
    pub fn window(&self, region: &[Range<usize>]) -> Result<(Self, Range<usize>)> {
        check_region(region, &self.shape)?;
        let window = Self { shape: shape_of(region), ..*self };
        if window.shape.contains(&0) {
            return Ok((window, 0..0));
        }
        let start = region.iter().zip(&self.strides).map(|(range, stride)| range.start * stride).sum();
        Ok((window, start..start + window.extent()))
    }

    /// Axis `i` of the result is axis `order[i]` of this.
    pub fn permuted(&self, order: &[usize]) -> Self {
        let pick = |dims: &Dims| order.iter().map(|&axis| dims[axis]).collect();
        Self { shape: pick(&self.shape), strides: pick(&self.strides), slot_size: self.slot_size }
    }

    /// Visits, in C order, the bytes of each stretch of adjacent elements.
    pub fn try_for_each_run<E>(&self, mut visit: impl FnMut(Range<usize>) -> Result<(), E>) -> Result<(), E> {
        fn walk<E>(
            shape: &[usize],
            strides: &[usize],
            start: usize,
            visit: &mut impl FnMut(usize) -> Result<(), E>,
        ) -> Result<(), E> {
            match shape {
                [] => visit(start),
                [len] => (0..*len).try_for_each(|i| visit(start + i * strides[0])),
                [len, rest @ ..] => {
                    (0..*len).try_for_each(|i| walk(rest, &strides[1..], start + i * strides[0], visit))
                }
            }
        }
        if self.shape.contains(&0) {
            return Ok(());
        }
        let (axes, bytes) = self.run();
        walk(&self.shape[..self.shape.len() - axes], &self.strides, 0, &mut |start| {
            visit(start..start + bytes)
        })
    }
}
