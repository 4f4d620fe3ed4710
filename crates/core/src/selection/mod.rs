//! Which elements of an array or a chunk are meant: boxes, steps, index arrays and points.

mod split;

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

pub use split::{Cell, Part, Split};

use crate::limits::check_rank;
use crate::shape::{Dims, Region, product, unravel};
use crate::{Error, ErrorKind, Result};

/// Indices along one axis.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Indices {
    /// `len` indices, `step` apart.
    Slice {
        /// The first index.
        start: u64,
        /// At least 1. Use a list to go backwards.
        step: u64,
        /// How many there are.
        len: u64,
    },
    /// Any indices, in any order. If a write names one twice, the later value stays.
    List(Vec<u64>),
}

impl Indices {
    /// Every `step`th index of `range`, as Python's `start:end:step`.
    pub fn stepped(range: Range<u64>, step: u64) -> Self {
        Self::Slice {
            start: range.start,
            step,
            len: range.end.saturating_sub(range.start).div_ceil(step.max(1)),
        }
    }

    /// How many there are.
    pub fn len(&self) -> u64 {
        match self {
            Self::Slice { len, .. } => *len,
            Self::List(list) => list.len() as u64,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The index at `position`, which is below [`len`](Self::len).
    #[inline]
    pub(crate) fn at(&self, position: usize) -> u64 {
        match self {
            Self::Slice { start, step, .. } => start + position as u64 * step,
            Self::List(list) => list[position],
        }
    }

    /// From the lowest index to just past the highest. It saturates.
    pub fn bounds(&self) -> Range<u64> {
        match self {
            Self::Slice { start, len: 0, .. } => *start..*start,
            Self::Slice { start, step, len } => {
                *start..start.saturating_add((len - 1).saturating_mul(*step)).saturating_add(1)
            }
            Self::List(list) => {
                let end = list.iter().max().map_or(0, |last| last.saturating_add(1));
                list.iter().min().map_or(0, |first| *first)..end
            }
        }
    }

    fn is_range(&self) -> bool {
        matches!(self, Self::Slice { step: 1, .. } | Self::Slice { len: 0 | 1, .. })
    }

    /// Takes these indices, as a slice if they are consecutive, since a box is read in place.
    fn set(&mut self, indices: impl Iterator<Item = u64> + Clone) {
        let start = indices.clone().next().unwrap_or(0);
        let follows = |len: u64, index: u64| (index.checked_sub(start) == Some(len)).then_some(len + 1);
        match (indices.clone().try_fold(0, follows), &mut *self) {
            (Some(len), _) => *self = Self::Slice { start, step: 1, len },
            (None, Self::List(list)) => {
                list.clear();
                list.extend(indices);
            }
            (None, _) => *self = Self::List(indices.collect()),
        }
    }

    /// Those of these indices that are at `positions`.
    fn pick(&self, positions: &Self) -> Self {
        match (self, positions) {
            (Self::Slice { start, step, .. }, Self::Slice { start: first, step: stride, len }) => {
                Self::Slice { start: start + first * step, step: step.saturating_mul(*stride), len: *len }
            }
            _ => {
                Self::List((0..positions.len() as usize).map(|i| self.at(positions.at(i) as usize)).collect())
            }
        }
    }
}

impl From<Range<u64>> for Indices {
    fn from(range: Range<u64>) -> Self {
        Self::stepped(range, 1)
    }
}

/// One index. Its axis stays, with a length of 1.
impl From<u64> for Indices {
    fn from(start: u64) -> Self {
        Self::Slice { start, step: 1, len: 1 }
    }
}

impl From<Vec<u64>> for Indices {
    fn from(list: Vec<u64>) -> Self {
        Self::List(list)
    }
}

/// Elements of an array or a chunk: every combination of some indices along each axis, or a list of points.
///
/// ```
/// use zcodecs_core::{Indices, Selection};
///
/// assert_eq!(*Selection::from([0..4, 2..5]).shape(), [4, 3]);
/// assert_eq!(*Selection::axes([Indices::stepped(0..9, 2), vec![7, 1].into()]).shape(), [5, 2]);
/// assert_eq!(*Selection::points([vec![0, 8, 3], vec![1, 1, 2]]).shape(), [3]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub(crate) axes: Vec<Indices>,
    /// Whether the axes advance together.
    pub(crate) is_points: bool,
}

impl Selection {
    /// Every combination of these indices, as zarr's `oindex`. The values have one axis for each.
    pub fn axes(axes: impl IntoIterator<Item = Indices>) -> Self {
        Self { axes: axes.into_iter().collect(), is_points: false }
    }

    /// Points, given by one list for each axis, as zarr's `vindex`. The values have one axis.
    pub fn points(coordinates: impl IntoIterator<Item = Vec<u64>>) -> Self {
        let axes: Vec<_> = coordinates.into_iter().map(Indices::List).collect();
        Self { is_points: !axes.is_empty(), axes }
    }

    /// All of an array of `shape`.
    pub fn all(shape: &[u64]) -> Self {
        Self::axes(shape.iter().map(|&len| (0..len).into()))
    }

    pub(crate) fn of_region(region: &[Range<usize>]) -> Self {
        Self::axes(region.iter().map(|range| (range.start as u64..range.end as u64).into()))
    }

    /// The indices along each axis.
    pub fn indices(&self) -> &[Indices] {
        &self.axes
    }

    /// The shape of the selected values.
    pub fn shape(&self) -> impl core::ops::Deref<Target = [usize]> + use<> {
        self.dims()
    }

    pub(crate) fn dims(&self) -> Dims {
        let rank = if self.is_points { 1 } else { crate::MAX_RANK };
        self.axes.iter().take(rank).map(|axis| usize::try_from(axis.len()).unwrap_or(usize::MAX)).collect()
    }

    /// How many elements are selected. It saturates.
    pub fn count(&self) -> usize {
        product(&self.dims()).unwrap_or(usize::MAX)
    }

    /// Fails unless every element lies in an array of `shape`, and their number fits a `usize`.
    pub fn check(&self, shape: impl ExactSizeIterator<Item = u64>) -> Result<()> {
        let refuse = |why| Err(Error::new(ErrorKind::Usage, format!("the selection {why}")));
        check_rank(self.axes.len())?;
        if self.axes.len() != shape.len() {
            return refuse(format!("has {} axes instead of {}", self.axes.len(), shape.len()));
        }
        for (axis, (indices, len)) in self.axes.iter().zip(shape).enumerate() {
            if matches!(indices, Indices::Slice { step: 0, .. }) {
                return refuse(format!("has a step of 0 along axis {axis}"));
            }
            if self.is_points && indices.len() != self.axes[0].len() {
                return refuse(format!(
                    "has {} points, but {} along axis {axis}",
                    self.axes[0].len(),
                    indices.len()
                ));
            }
            // The highest index of all has no end that can be told from a saturated one.
            let end = indices.bounds().end;
            if !indices.is_empty() && (end > len || end == u64::MAX) {
                return refuse(format!("has the index {} along axis {axis}, whose length is {len}", end - 1));
            }
        }
        if self.count() == usize::MAX { refuse("is too large for memory".into()) } else { Ok(()) }
    }

    /// [`check`](Self::check) for a chunk or a view. The indices then fit a `usize`.
    pub(crate) fn check_within(&self, shape: &[usize]) -> Result<()> {
        self.check(shape.iter().map(|&len| len as u64))
    }

    /// The smallest box that holds a checked selection.
    pub(crate) fn bounds(&self) -> Region {
        let bounds = self.axes.iter().map(|axis| if axis.is_empty() { 0..0 } else { axis.bounds() });
        bounds.map(|range| range.start as usize..range.end as usize).collect()
    }

    /// Whether it is all of its bounds, in order.
    pub fn is_box(&self) -> bool {
        (!self.is_points || self.axes.len() == 1) && self.axes.iter().all(Indices::is_range)
    }

    /// Whether every axis is a slice, so that strides can describe it.
    pub(crate) fn is_strided(&self) -> bool {
        !self.is_points && self.axes.iter().all(|axis| matches!(axis, Indices::Slice { .. }))
    }

    /// The elements that `values` selects among this selection's values.
    pub fn pick(&self, values: &Self) -> Result<Self> {
        values.check_within(&self.dims())?;
        let positions = values.axes.iter().cycle();
        let axes = self.axes.iter().zip(positions).map(|(axis, positions)| axis.pick(positions)).collect();
        Ok(Self { axes, is_points: self.is_points || values.is_points })
    }

    /// Axis `i` of the result is axis `order[i]` of this.
    pub(crate) fn permuted(&self, order: &[usize]) -> Self {
        Self { axes: order.iter().map(|&axis| self.axes[axis].clone()).collect(), is_points: self.is_points }
    }

    /// The coordinates of the value at `index` in C order.
    pub(crate) fn coordinates(&self, index: usize) -> Dims {
        let positions = unravel(index, &self.dims());
        self.axes
            .iter()
            .zip(positions.iter().cycle())
            .map(|(axis, &position)| axis.at(position) as usize)
            .collect()
    }
}

impl From<&[Range<u64>]> for Selection {
    fn from(region: &[Range<u64>]) -> Self {
        Self::axes(region.iter().cloned().map(Indices::from))
    }
}

impl<const N: usize> From<[Range<u64>; N]> for Selection {
    fn from(region: [Range<u64>; N]) -> Self {
        Self::axes(region.map(Indices::from))
    }
}
