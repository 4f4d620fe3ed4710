//! A selection cut along a grid: an array's chunks, or a shard's inner chunks.
//!
//! Work and memory follow the cells that are touched, never those of the bounding box.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::ops::Range;

use super::{Indices, Selection};
use crate::Result;
use crate::memory::{reserve, zeroed};

/// A cell of a grid along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// How many cells come before it.
    pub number: u64,
    /// Its first index.
    pub start: u64,
    /// How many indices it has.
    pub len: u64,
}

impl Cell {
    /// The cell that holds `index`, if all have `len` indices. A `len` of 0 is taken as 1.
    pub fn regular(index: u64, len: u64) -> Self {
        let len = len.max(1);
        Self { number: index / len, start: index - index % len, len }
    }
}

/// The part of a selection that lies in one cell of a grid.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Part {
    /// The cell's coordinates in the grid.
    pub cell: Vec<u64>,
    /// The elements, counted from the cell's origin.
    pub in_cell: Selection,
    /// Where they are among the values of the whole selection.
    pub in_values: Selection,
}

/// The touched cells along one axis of the values.
#[derive(Clone, Debug, Default)]
struct Groups {
    /// Positions in the list, sorted by cell. Empty for a slice, which is in order.
    order: Vec<usize>,
    /// Where each cell's positions end.
    ends: Vec<usize>,
    /// For each group, its cell; for points, its cell along every axis.
    cells: Vec<Cell>,
}

impl Groups {
    /// Steps from each touched cell straight to the next, so cells that a long step skips cost nothing.
    fn of_slice(indices: &Indices, step: u64, locate: impl Fn(u64) -> Cell) -> Result<Self> {
        let (mut groups, mut end, len) = (Self::default(), 0, indices.len());
        while end < len {
            let index = indices.at(end as usize);
            let cell = locate(index);
            let left = cell.len.saturating_sub(index.saturating_sub(cell.start)).max(1);
            end += left.div_ceil(step).min(len - end);
            groups.push(end as usize, [cell].into_iter())?;
        }
        Ok(groups)
    }

    /// `axes` advance together, and the first of them is `first_axis` of the grid.
    fn of_lists(axes: &[Indices], first_axis: usize, locate: &dyn Fn(usize, u64) -> Cell) -> Result<Self> {
        let mut members: Vec<[u64; 2]> = zeroed(axes[0].len() as usize)?;
        members.iter_mut().zip(0..).for_each(|(member, position)| member[1] = position);
        let mut groups = Self::default();
        reserve(&mut groups.order, members.len())?;
        let cell = |axis: usize, position: u64| locate(first_axis + axis, axes[axis].at(position as usize));
        groups.sort(&mut members, 0..axes.len(), &cell).map(|()| groups)
    }

    /// Adds `members`, which share their cells along the axes before `axes`. Each is a cell's number and a position, so
    /// equal indices stay in their order, and the last value written to one stays.
    fn sort(
        &mut self,
        members: &mut [[u64; 2]],
        axes: Range<usize>,
        cell: &impl Fn(usize, u64) -> Cell,
    ) -> Result<()> {
        if axes.is_empty() {
            self.order.extend(members.iter().map(|member| member[1] as usize));
            return self.push(self.order.len(), (0..axes.end).map(|axis| cell(axis, members[0][1])));
        }
        members.iter_mut().for_each(|member| member[0] = cell(axes.start, member[1]).number);
        members.sort_unstable_by_key(|&[number, position]| (number, position));
        let mut runs = members.chunk_by_mut(|a, b| a[0] == b[0]);
        runs.try_for_each(|run| self.sort(run, axes.start + 1..axes.end, cell))
    }

    fn push(&mut self, end: usize, cells: impl Iterator<Item = Cell>) -> Result<()> {
        reserve(&mut self.ends, 1)?;
        reserve(&mut self.cells, cells.size_hint().0)?;
        self.ends.push(end);
        self.cells.extend(cells);
        Ok(())
    }

    fn members(&self, group: usize) -> Range<usize> {
        group.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[group]
    }
}

/// The parts of a selection, one for each cell that it touches, in C order. `S` is the selection or a reference to it.
#[derive(Clone, Debug)]
pub struct Split<S> {
    selection: S,
    /// One for each axis of the values.
    groups: Vec<Groups>,
    len: usize,
}

impl<S: Borrow<Selection>> Split<S> {
    /// Cuts a selection of an array of `shape`. `locate` gives the cell that holds an index along an axis.
    pub fn new(
        selection: S,
        shape: impl ExactSizeIterator<Item = u64>,
        locate: &dyn Fn(usize, u64) -> Cell,
    ) -> Result<Self> {
        let whole: &Selection = selection.borrow();
        whole.check(shape)?;
        let along = |(axis, indices): (usize, &Indices)| match indices {
            Indices::Slice { step, .. } => Groups::of_slice(indices, *step, |index| locate(axis, index)),
            Indices::List(_) => Groups::of_lists(core::slice::from_ref(indices), axis, locate),
        };
        let groups: Vec<_> = match (whole.count(), whole.is_points) {
            (0, _) => [Groups::default()].into(),
            (_, true) => [Groups::of_lists(&whole.axes, 0, locate)?].into(),
            (_, false) => whole.axes.iter().enumerate().map(along).collect::<Result<_>>()?,
        };
        Ok(Self { len: groups.iter().map(|groups| groups.ends.len()).product(), groups, selection })
    }

    /// Cuts a selection of a chunk of `shape` into cells of `cell_shape`.
    pub fn regular(selection: S, shape: &[usize], cell_shape: &[usize]) -> Result<Self> {
        let locate =
            |axis: usize, index| Cell::regular(index, cell_shape.get(axis).map_or(1, |&len| len as u64));
        Self::new(selection, shape.iter().map(|&len| len as u64), &locate)
    }

    /// The selection that was cut.
    pub fn selection(&self) -> &Selection {
        self.selection.borrow()
    }

    /// All the values, in an order that keeps each part's together along every axis.
    pub fn order(&self) -> Selection {
        Selection::axes(self.groups.iter().map(|groups| {
            let mut positions = Indices::from(0..groups.ends.last().map_or(0, |&end| end as u64));
            if !groups.order.is_empty() {
                positions.set(groups.order.iter().map(|&position| position as u64));
            }
            positions
        }))
    }

    /// The number of parts.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether nothing is selected.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Sets `part` to the one at `index`, reusing its memory.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    pub fn load(&self, mut index: usize, part: &mut Part) {
        assert!(index < self.len);
        let whole = self.selection();
        let together = if whole.is_points { whole.axes.len() } else { 1 };
        part.cell.resize(whole.axes.len(), 0);
        part.in_cell.axes.resize(whole.axes.len(), 0.into());
        part.in_values.axes.resize(self.groups.len(), 0.into());
        (part.in_cell.is_points, part.in_values.is_points) = (whole.is_points, false);
        for (first_axis, groups) in self.groups.iter().enumerate().rev() {
            let group = index % groups.ends.len();
            index /= groups.ends.len();
            let members = groups.members(group);
            let positions = groups.order.get(members.clone());
            match positions {
                Some(positions) => part.in_values.axes[first_axis].set(positions.iter().map(|&i| i as u64)),
                None => part.in_values.axes[first_axis] = (members.start as u64..members.end as u64).into(),
            }
            for (axis, cell) in (first_axis..).zip(&groups.cells[group * together..][..together]) {
                let (indices, in_cell) = (&whole.axes[axis], &mut part.in_cell.axes[axis]);
                let from_origin = |position: usize| indices.at(position).saturating_sub(cell.start);
                part.cell[axis] = cell.number;
                match (positions, indices) {
                    (None, &Indices::Slice { step, .. }) => {
                        *in_cell = Indices::Slice {
                            start: from_origin(members.start),
                            step,
                            len: members.len() as u64,
                        };
                    }
                    _ => in_cell
                        .set(positions.unwrap_or_default().iter().map(|&position| from_origin(position))),
                }
            }
        }
    }

    /// The bounds along `axis` of the values of the part at `index`.
    ///
    /// # Panics
    /// If there is no such part or axis.
    pub fn extent(&self, index: usize, axis: usize) -> Range<usize> {
        let later: usize = self.groups[axis + 1..].iter().map(|groups| groups.ends.len()).product();
        let groups = &self.groups[axis];
        let members = groups.members(index / later % groups.ends.len());
        match groups.order.get(members.clone()) {
            Some(positions) => positions[0]..positions[positions.len() - 1] + 1,
            None => members,
        }
    }
}
