//! A box cut along a regular grid with no allocation, for coding whole shards. [`Split`](crate::Split) cuts any selection.

use core::ops::Range;

use super::ArrayViewMut;
use crate::limits::check_rank;
use crate::shape::{Dims, Region, product, shape_of, unravel, whole};
use crate::{Error, ErrorKind, Result, Scratch};

/// The cells of a regular grid that a region touches.
#[derive(Clone, Debug)]
pub struct Tiling {
    region: Region,
    cell_shape: Dims,
    /// The cells touched along each axis.
    counts: Dims,
}

/// The part of a region that lies in one cell.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    cell: Dims,
    in_cell: Region,
    in_region: Region,
}

impl Tile {
    /// The cell's coordinates in the grid.
    pub fn cell(&self) -> &[usize] {
        &self.cell
    }

    /// Where the tile lies in its cell.
    pub fn in_cell(&self) -> &[Range<usize>] {
        &self.in_cell
    }

    /// Where the tile lies in the region.
    pub fn in_region(&self) -> &[Range<usize>] {
        &self.in_region
    }
}

impl Tiling {
    /// Cuts `region` along the grid of `cell_shape` that starts at the origin.
    pub fn new(region: &[Range<usize>], cell_shape: &[usize]) -> Result<Self> {
        check_rank(region.len())?;
        if region.len() != cell_shape.len() || cell_shape.contains(&0) || product(&shape_of(region)).is_none()
        {
            let message = format_args!("cannot cut {region:?} into {cell_shape:?}");
            return Err(Error::detailed(ErrorKind::Usage, "cannot cut the region into such cells", message));
        }
        let touched = |(range, &len): (&Range<usize>, &usize)| {
            if range.is_empty() { 0 } else { range.end.div_ceil(len) - range.start / len }
        };
        let counts = region.iter().zip(cell_shape).map(touched).collect();
        Ok(Self {
            region: region.iter().cloned().collect(),
            cell_shape: cell_shape.iter().copied().collect(),
            counts,
        })
    }

    /// The tiles, in C order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = Tile> + Send {
        self.some_tiles(0..usize::MAX)
    }

    /// The tiles whose indices in C order are in `indices`.
    pub fn some_tiles(&self, indices: Range<usize>) -> impl ExactSizeIterator<Item = Tile> + Send {
        let end = indices.end.min(self.counts.iter().product());
        (indices.start..end).map(|index| self.tile(&unravel(index, &self.counts)))
    }

    /// Cuts all of `shape`.
    pub fn whole(shape: &[usize], cell_shape: &[usize]) -> Result<Self> {
        check_rank(shape.len())?;
        Self::new(&whole(shape), cell_shape)
    }

    /// The tile that is `steps` cells from the first.
    fn tile(&self, steps: &[usize]) -> Tile {
        let mut tile = Tile::default();
        for ((range, &len), step) in self.region.iter().zip(&self.cell_shape).zip(steps) {
            let cell = range.start / len + step;
            let origin = cell * len;
            let (start, end) = (range.start.max(origin), range.end.min(origin.saturating_add(len)));
            tile.cell.push(cell);
            tile.in_cell.push(start - origin..end - origin);
            tile.in_region.push(start - range.start..end - range.start);
        }
        tile
    }

    /// Has `write` set each tile's window of `target`, which holds the region, on up to `concurrency` threads.
    #[allow(unused_variables, reason = "only threads use `concurrency`")]
    pub fn write<E: From<Error> + Send>(
        &self,
        target: &mut ArrayViewMut<'_>,
        concurrency: usize,
        scratch: &mut Scratch,
        write: impl Fn(&Tile, &mut ArrayViewMut<'_>, &mut Scratch) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        if *target.shape() != *shape_of(&self.region) {
            let message = format_args!("{target:?} does not hold {:?}", self.region);
            return Err(
                Error::detailed(ErrorKind::Usage, "the target does not hold the region", message).into()
            );
        }
        #[cfg(feature = "threads")]
        if concurrency.min(self.tiles().len()).min(scratch.threads()) > 1 {
            let tile = |index| self.tile(&unravel(index, &self.counts));
            let extent = |index, axis: usize| tile(index).in_region[axis].clone();
            return target.write_parts(
                self.tiles().len(),
                extent,
                concurrency,
                scratch,
                |index, target, scratch| {
                    let tile = tile(index);
                    let window = crate::Selection::of_region(tile.in_region());
                    target.write(&window, scratch, |target, scratch| write(&tile, target, scratch))
                },
            );
        }
        self.tiles().try_for_each(|tile| write(&tile, &mut target.window(tile.in_region())?, scratch))
    }
}
