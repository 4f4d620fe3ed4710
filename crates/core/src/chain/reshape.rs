//! Finding a region of one shape among the same elements under another shape.

use core::ops::Range;

use crate::shape::{Dims, Region, ravel, unravel, whole};

/// A box of the encoded shape that holds a region of the decoded shape, and where in the box that lies.
pub(super) struct Cover {
    pub region: Region,
    /// In elements of the box, counted in C order.
    pub start: usize,
    pub strides: Dims,
}

impl Cover {
    /// The axes fall into groups with equal products on both sides. Within a group the region lies between
    /// two flat indices, and the box is the smallest that holds those as one unbroken stretch.
    pub fn new(region: &[Range<usize>], decoded: &[usize], encoded: &[usize]) -> Self {
        let mut cover =
            Self { region: whole(encoded), start: 0, strides: decoded.iter().map(|_| 0).collect() };
        if region.iter().any(Range::is_empty) {
            return cover;
        }
        // Groups are taken from the last axes. `scale` is the box's elements in the groups so far.
        let (mut from_end, mut to_end, mut scale) = (decoded.len(), encoded.len(), 1);
        while from_end > 0 {
            let (mut from, mut to) = (from_end - 1, to_end);
            let (mut from_count, mut to_count) = (decoded[from], 1);
            while from_count != to_count {
                if from_count < to_count {
                    from -= 1;
                    from_count *= decoded[from];
                } else {
                    to -= 1;
                    to_count *= encoded[to];
                }
            }
            let (ranges, from_shape, to_shape) =
                (&region[from..from_end], &decoded[from..from_end], &encoded[to..to_end]);
            let first = ravel(ranges.iter().map(|range| range.start), from_shape);
            let last = ravel(ranges.iter().map(|range| range.end - 1), from_shape);
            let part = &mut cover.region[to..to_end];
            for ((range, low), high) in
                part.iter_mut().zip(unravel(first, to_shape)).zip(unravel(last, to_shape))
            {
                *range = low..high + 1;
                if low != high {
                    break;
                }
            }
            cover.start += (first - ravel(part.iter().map(|range| range.start), to_shape)) * scale;
            let mut stride = scale;
            for axis in (from..from_end).rev() {
                cover.strides[axis] = stride;
                stride *= decoded[axis];
            }
            scale *= part.iter().map(Range::len).product::<usize>();
            (from_end, to_end) = (from, to);
        }
        cover
    }
}
