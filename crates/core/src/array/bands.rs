//! Threads that set parts of one view, without `unsafe`.
//!
//! Neighbouring chunks interleave in memory, so threads cannot each borrow one. They can borrow bands: layers
//! of chunks along the axis with the largest stride.
//!
//! A thread takes a band for itself and decodes in place. Once none is free it joins another thread's, and
//! both then decode aside and lock the band only to copy.

use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::ArrayViewMut;
use crate::memory::reserve;
use crate::{Error, ErrorKind, Indices, Result, Scratch, Selection};

#[derive(Debug)]
pub(super) struct Band<'v> {
    view: Mutex<ArrayViewMut<'v>>,
    item_size: Option<usize>,
    axis: usize,
    /// The band's first index along `axis`.
    start: usize,
    /// The next of the sorted tasks to start, and the end of those in this band.
    next: AtomicUsize,
    end: usize,
    /// How many threads work in it. It only chooses between decoding in place and aside: the lock alone keeps
    /// writes apart, so a stale count costs time and nothing else.
    threads: AtomicUsize,
}

impl<'v> Band<'v> {
    pub fn write<E: From<Error>>(
        &self,
        selection: &Selection,
        scratch: &mut Scratch,
        write: impl FnOnce(&mut ArrayViewMut<'_>, &mut Scratch) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut in_band = None;
        let outcome = scratch.with_state(|shifted: &mut Selection, scratch| {
            self.shift(selection, shifted)?;
            in_band = Some(if self.threads.load(Relaxed) == 1 {
                self.lock().write_selection(shifted, scratch, write)
            } else {
                ArrayViewMut::with_temporary(&shifted.dims(), self.item_size, scratch, |aside, scratch| {
                    write(aside, scratch)?;
                    Ok(self.lock().scatter(shifted, &aside.as_view())?)
                })
            });
            Ok(())
        });
        in_band.unwrap_or_else(|| Ok(outcome?))
    }

    /// Sets `shifted` to `selection` as counted from the band's start.
    fn shift(&self, selection: &Selection, shifted: &mut Selection) -> Result<()> {
        shifted.axes.clone_from(&selection.axes);
        shifted.is_points = selection.is_points;
        let indices = match shifted.axes.get_mut(self.axis) {
            Some(Indices::Slice { start, .. }) => core::slice::from_mut(start),
            Some(Indices::List(list)) => list,
            None => &mut [],
        };
        let outside = || Error::new(ErrorKind::Usage, "a task writes outside its extent");
        indices.iter_mut().try_for_each(|index| {
            *index = index.checked_sub(self.start as u64).ok_or_else(outside)?;
            Ok(())
        })
    }

    fn lock(&self) -> MutexGuard<'_, ArrayViewMut<'v>> {
        self.view.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

type Task<'a, E> = &'a (dyn Fn(usize, &Band<'_>, &mut Scratch) -> Result<(), E> + Sync);

/// Runs `count` tasks on `threads` threads. `extent` gives the bounds of a task's elements along an axis.
pub(super) fn write<E: From<Error> + Send>(
    view: &mut ArrayViewMut<'_>,
    count: usize,
    extent: &dyn Fn(usize, usize) -> Range<usize>,
    threads: usize,
    scratch: &mut Scratch,
    task: Task<'_, E>,
) -> Result<(), E> {
    let (tasks, bands) = cut(view, count, extent)?;
    // A task with threads of its own runs other work while it waits for them, and that must never need a lock which the
    // task holds. So either nobody joins a band, or all count as shared from the start and nobody decodes under a lock.
    let tasks_spread = scratch.threads() / threads > 1;
    let may_join = !tasks_spread || bands.len() < threads;
    bands.iter().for_each(|band| band.threads.store((tasks_spread && may_join).into(), Relaxed));
    let claimed = AtomicUsize::new(0);
    // After a failure only earlier tasks start, so that the earliest failure is always found.
    let (first_failed, failure) = (AtomicUsize::new(usize::MAX), Mutex::new(None));
    let next_band = || {
        let left = |band: &&Band<'_>| band.end.saturating_sub(band.next.load(Relaxed));
        let busiest = || bands.iter().max_by_key(left).filter(|band| left(band) > 0);
        let free = spread(claimed.fetch_add(1, Relaxed), bands.len(), threads);
        free.map(|index| &bands[index]).or_else(|| may_join.then(busiest)?)
    };
    scratch.for_each(threads, 0..threads, |_, scratch| {
        while let Some(band) = next_band() {
            band.threads.fetch_add(1, Relaxed);
            while let Some(&(_, index)) = tasks[..band.end].get(band.next.fetch_add(1, Relaxed)) {
                if index < first_failed.load(Relaxed)
                    && let Err(error) = task(index, band, scratch)
                {
                    let mut failure = failure.lock().unwrap_or_else(PoisonError::into_inner);
                    if index < first_failed.fetch_min(index, Relaxed) {
                        *failure = Some(error);
                    }
                }
            }
            band.threads.fetch_sub(1, Relaxed);
        }
        Ok::<(), E>(())
    })?;
    failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), Err)
}

/// The band for the claim numbered `turn`, which takes `ways` stretches of the bands in turn. Threads in neighbouring
/// bands would fault on the same huge page of a fresh result at once, and each would clear 2 MiB for it.
fn spread(turn: usize, bands: usize, ways: usize) -> Option<usize> {
    let stretch = turn % ways;
    // Each stretch has `bands / ways` bands, and the first `bands % ways` of them have one more.
    (turn < bands).then(|| stretch * (bands / ways) + stretch.min(bands % ways) + turn / ways)
}

/// A task's extent along the bands' axis, and its index.
type Placed = (Range<usize>, usize);

/// Sorts the tasks along the bands' axis, and cuts the view wherever none reaches across.
fn cut<'v>(
    view: &'v mut ArrayViewMut<'_>,
    count: usize,
    extent: &dyn Fn(usize, usize) -> Range<usize>,
) -> Result<(Vec<Placed>, Vec<Band<'v>>)> {
    let (layout, allowance, item_size) = (view.layout, view.allowance, view.item_size());
    let long_axes = (0..layout.shape.len()).filter(|&axis| layout.shape[axis] > 1);
    let axis = long_axes.max_by_key(|&axis| layout.strides[axis]).unwrap_or(0);
    let layer = |len: usize| {
        let mut layer = layout;
        layer.shape[axis] = len;
        layer
    };
    // Elements of variable length share one heap, and layers with odd strides may interleave.
    let can_cut = item_size.is_some() && layer(1).extent() <= layout.strides[axis];
    let mut tasks: Vec<Placed> = Vec::new();
    reserve(&mut tasks, count)?;
    tasks.extend((0..count).map(|index| (extent(index, axis), index)));
    tasks.sort_unstable_by_key(|(extent, index)| (extent.start, *index));

    let (mut slots, mut heap) = (&mut *view.slots, view.heap.as_deref_mut());
    // The open band starts at index `start` and at task `first`, and its tasks so far end before `reach`.
    let (mut bands, mut start, mut first, mut reach) = (Vec::new(), 0, 0, 0);
    for (position, (extent, _)) in tasks.iter().enumerate() {
        reach = reach.max(extent.end);
        let end = match tasks.get(position + 1) {
            None => layout.shape[axis],
            Some((next, _)) if can_cut && (reach..layout.shape[axis]).contains(&next.start) => next.start,
            Some(_) => continue,
        };
        let is_last = position + 1 == count;
        let len = if is_last { slots.len() } else { ((end - start) * layout.strides[axis]).min(slots.len()) };
        let own;
        (own, slots) = core::mem::take(&mut slots).split_at_mut(len);
        let view =
            Mutex::new(ArrayViewMut { slots: own, heap: heap.take(), allowance, layout: layer(end - start) });
        reserve(&mut bands, 1)?;
        bands.push(Band {
            view,
            item_size,
            axis,
            start,
            next: first.into(),
            end: position + 1,
            threads: 0.into(),
        });
        (start, first) = (end, position + 1);
    }
    Ok((tasks, bands))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_band_is_claimed_once() {
        for (bands, ways) in (0..20).flat_map(|bands| (1..6).map(move |ways| (bands, ways))) {
            let mut claimed: Vec<_> =
                (0..bands + ways).filter_map(|turn| spread(turn, bands, ways)).collect();
            claimed.sort_unstable();
            assert_eq!(claimed, Vec::from_iter(0..bands), "{ways} ways");
        }
    }
}
