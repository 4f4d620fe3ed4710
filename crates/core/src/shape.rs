//! Arithmetic on shapes, regions and coordinates, without an allocation.

use core::ops::Range;

use tinyvec::ArrayVec;

use crate::{Error, ErrorKind, Result};

/// The most axes that an array can have.
pub const MAX_RANK: usize = 32;

/// One number for each axis, without an allocation.
pub(crate) type Dims = ArrayVec<[usize; MAX_RANK]>;

/// One range for each axis, without an allocation.
pub(crate) type Region = ArrayVec<[Range<usize>; MAX_RANK]>;

/// The number of elements. `None` on overflow, even if an empty axis would hide it.
pub(crate) fn product(shape: &[usize]) -> Option<usize> {
    let count = shape.iter().try_fold(1usize, |count, &len| count.checked_mul(len.max(1)))?;
    Some(if shape.contains(&0) { 0 } else { count })
}

pub(crate) fn whole(shape: &[usize]) -> Region {
    shape.iter().map(|&len| 0..len).collect()
}

pub(crate) fn is_whole(region: &[Range<usize>], shape: &[usize]) -> bool {
    region.iter().zip(shape).all(|(range, &len)| range.len() == len)
}

pub(crate) fn shape_of(region: &[Range<usize>]) -> Dims {
    region.iter().map(Range::len).collect()
}

pub(crate) fn check_region(region: &[Range<usize>], shape: &[usize]) -> Result<()> {
    let inside = |(range, &len): (&Range<usize>, &usize)| range.start <= range.end && range.end <= len;
    if region.len() == shape.len() && region.iter().zip(shape).all(inside) {
        return Ok(());
    }
    let message = format_args!("the region {region:?} does not lie in the shape {shape:?}");
    Err(Error::detailed(ErrorKind::Usage, "the region does not lie in the shape", message))
}

/// The coordinates of the element at `index` in C order.
pub(crate) fn unravel(mut index: usize, shape: &[usize]) -> Dims {
    let mut coordinates: Dims = shape.iter().copied().collect();
    for slot in coordinates.iter_mut().rev() {
        let len = (*slot).max(1);
        (index, *slot) = (index / len, index % len);
    }
    coordinates
}

/// The index in C order of the element at `coordinates`.
pub(crate) fn ravel(coordinates: impl IntoIterator<Item = usize>, shape: &[usize]) -> usize {
    coordinates.into_iter().zip(shape).fold(0, |index, (coordinate, len)| index * len + coordinate)
}
