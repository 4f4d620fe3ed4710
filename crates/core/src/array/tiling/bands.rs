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
            return scratch.for_each(threads, bands.into_iter().enumerate(), |(band, mut view), scratch| {
                (0..tiles_per_band).try_for_each(|index| {
                    let (tile, in_band) = locate(band, index);
                    write(&tile, &mut view.window(&in_band)?, scratch)
                })
            });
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
