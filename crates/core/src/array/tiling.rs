//! A region cut along a regular grid: an array's chunks, or a shard's inner chunks.

use alloc::format;
use core::ops::Range;

use super::{ArrayViewMut, Dims, Region, check_rank, product, shape_of, unravel, whole};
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
            return Err(Error::new(ErrorKind::Usage, format!("cannot cut {region:?} into {cell_shape:?}")));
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
            return Err(
                Error::new(ErrorKind::Usage, format!("{target:?} does not hold {:?}", self.region)).into()
            );
        }
        #[cfg(feature = "threads")]
        if let threads @ 2.. = concurrency.min(self.tiles().len())
            && scratch.threads() > 1
        {
            return self.write_bands(target, threads.min(scratch.threads()), scratch, &write);
        }
        self.tiles().try_for_each(|tile| write(&tile, &mut target.window(tile.in_region())?, scratch))
    }
}

#[cfg(feature = "threads")]
mod bands {
    //! Neighbouring tiles interleave in memory, so threads cannot each borrow one. They can borrow bands:
    //! layers of tiles along the axis with the largest stride.

    use alloc::vec::Vec;
    use std::sync::{Mutex, PoisonError};

    use super::*;

    impl Tiling {
        pub(super) fn write_bands<E: From<Error> + Send>(
            &self,
            target: &mut ArrayViewMut<'_>,
            threads: usize,
            scratch: &mut Scratch,
            write: &(impl Fn(&Tile, &mut ArrayViewMut<'_>, &mut Scratch) -> Result<(), E> + Sync),
        ) -> Result<(), E> {
            let item_size = target.item_size();
            let (axis, bands) = self.split(target);
            let mut per_band = self.counts;
            per_band[axis] /= bands.len();
            let tiles_per_band: usize = per_band.iter().product();
            // A tile, and where it lies in its band.
            let locate = |band: usize, index: usize| {
                let mut steps = unravel(index, &per_band);
                steps[axis] += band;
                let tile = self.tile(&steps);
                let mut in_band = tile.in_region.clone();
                if per_band[axis] == 1 {
                    in_band[axis] = 0..in_band[axis].len();
                }
                (tile, in_band)
            };
            if tiles_per_band == 1 || bands.len() >= 4 * threads {
                return scratch.for_each(
                    threads,
                    bands.into_iter().enumerate(),
                    |(band, mut view), scratch| {
                        (0..tiles_per_band).try_for_each(|index| {
                            let (tile, in_band) = locate(band, index);
                            write(&tile, &mut view.window(&in_band)?, scratch)
                        })
                    },
                );
            }
            // Too few bands to share out: write each tile aside, and lock its band only for the copy.
            let bands: Vec<_> = bands.into_iter().map(Mutex::new).collect();
            scratch.for_each(threads, 0..tiles_per_band * bands.len(), |task, scratch| {
                let band = task % bands.len();
                let (tile, in_band) = locate(band, task / bands.len());
                ArrayViewMut::with_temporary(&shape_of(&in_band), item_size, scratch, |aside, scratch| {
                    write(&tile, aside, scratch)?;
                    let mut view = bands[band].lock().unwrap_or_else(PoisonError::into_inner);
                    Ok(view.window(&in_band)?.copy_from(&aside.as_view())?)
                })
            })
        }

        /// An axis, and either one band for each cell along it or the whole target as a single band.
        fn split<'t>(&self, target: &'t mut ArrayViewMut<'_>) -> (usize, Vec<ArrayViewMut<'t>>) {
            let (layout, allowance) = (target.layout, target.allowance);
            let long_axes = (0..layout.shape.len()).filter(|&axis| layout.shape[axis] > 1);
            let axis = long_axes.max_by_key(|&axis| layout.strides[axis]).unwrap_or(0);
            let layer = |len: usize| {
                let mut layer = layout;
                layer.shape[axis] = len;
                layer
            };
            let mut slots = &mut *target.slots;
            if target.heap.is_some() || layer(1).extent() > layout.strides[axis] {
                return (
                    axis,
                    [ArrayViewMut { slots, heap: target.heap.as_deref_mut(), allowance, layout }].into(),
                );
            }
            let mut steps: Dims = self.counts.iter().map(|_| 0).collect();
            let bands = (0..self.counts[axis]).map(|band| {
                steps[axis] = band;
                let len = self.tile(&steps).in_region[axis].len();
                let end = (len * layout.strides[axis]).min(slots.len());
                let band;
                (band, slots) = core::mem::take(&mut slots).split_at_mut(end);
                ArrayViewMut { slots: band, heap: None, allowance, layout: layer(len) }
            });
            (axis, bands.collect())
        }
    }
}
