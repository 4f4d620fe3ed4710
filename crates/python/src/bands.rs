//! Threads that write windows of one array.
//!
//! Neighbouring windows interleave in memory, so threads cannot each borrow one. They can borrow bands: layers of
//! the array along the axis with the largest stride.

use std::sync::{Mutex, PoisonError};

use zcodecs::{ArrayViewMut, Error, ErrorKind, Scratch};

use crate::buffer::Output;
use crate::chain::Region;
use crate::error::Failure;

/// A layer of the array, and the windows in it, each with its index and its place in the layer.
struct Band<'a> {
    view: ArrayViewMut<'a>,
    windows: Vec<(usize, Region)>,
}

fn split<'a>(output: &'a mut Output, windows: &[Region]) -> Result<Vec<Band<'a>>, Error> {
    let mut whole = output.view()?;
    windows.iter().try_for_each(|window| whole.window(window).map(drop))?;
    let (mut bytes, shape, strides, item_size) = output.parts();
    let mut order: Vec<_> = windows.iter().cloned().enumerate().collect();
    let layers_are_apart = |&axis: &usize| {
        let others = (0..shape.len()).filter(|&other| other != axis);
        others.map(|other| shape[other].saturating_sub(1) * strides[other]).sum::<usize>() + item_size
            <= strides[axis]
    };
    let Some(axis) = (0..shape.len()).find(layers_are_apart) else {
        return Ok(vec![Band {
            view: ArrayViewMut::strided(bytes, shape, strides, item_size)?,
            windows: order,
        }]);
    };
    order.sort_by_key(|(_, window)| window[axis].start);

    let (mut bands, mut order, mut start) = (Vec::new(), order.into_iter().peekable(), 0);
    while let Some(first) = order.next() {
        let (mut end, mut windows) = (first.1[axis].end, vec![first]);
        while let Some(next) = order.next_if(|(_, window)| window[axis].start < end) {
            end = end.max(next.1[axis].end);
            windows.push(next);
        }
        for (_, window) in &mut windows {
            window[axis] = window[axis].start - start..window[axis].end - start;
        }
        let mut layer = shape.to_vec();
        layer[axis] = end - start;
        let len = (layer[axis] * strides[axis]).min(bytes.len());
        let band =
            bytes.split_off_mut(..len).ok_or_else(|| Error::new(ErrorKind::Usage, "a band is too long"))?;
        bands.push(Band { view: ArrayViewMut::strided(band, &layer, strides, item_size)?, windows });
        start = end;
    }
    Ok(bands)
}

/// Has `write` set each window, which it gets with its index. `are_threaded` says that one window can keep every
/// thread busy.
pub fn write(
    output: &mut Output,
    windows: &[Region],
    are_threaded: bool,
    scratch: &mut Scratch,
    write: impl Fn(usize, &mut ArrayViewMut<'_>, &mut Scratch) -> Result<(), Failure> + Sync,
) -> Result<(), Failure> {
    let (bands, threads) = (split(output, windows)?, scratch.threads());
    let are_many = bands.len() >= 4 * threads;
    if are_many || are_threaded || threads == 1 || bands.len() == windows.len() {
        // With few bands, threads would idle unless they go to the inside of each window.
        let is_even = are_many || bands.len().is_multiple_of(threads);
        let concurrency = if are_threaded && !is_even { 1 } else { threads };
        return scratch.for_each(concurrency, bands.into_iter(), |mut band, scratch| {
            band.windows
                .iter()
                .try_for_each(|(index, window)| write(*index, &mut band.view.window(window)?, scratch))
        });
    }
    // Too few bands to share out: write each window aside, and lock its band only for the copy.
    let item_size = bands.first().and_then(|band| band.view.item_size());
    let bands: Vec<_> = bands.into_iter().map(|band| (Mutex::new(band.view), band.windows)).collect();
    let mut tasks: Vec<_> = bands
        .iter()
        .flat_map(|(view, windows)| windows.iter().map(move |window| (view, window)).enumerate())
        .collect();
    tasks.sort_by_key(|(turn, _)| *turn);
    scratch.for_each(threads, tasks.into_iter(), |(_, (view, (index, window))), scratch| {
        let shape: Vec<_> = window.iter().map(ExactSizeIterator::len).collect();
        ArrayViewMut::with_temporary(&shape, item_size, scratch, |aside, scratch| {
            write(*index, aside, scratch)?;
            Ok(view
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .window(window)?
                .copy_from(&aside.as_view())?)
        })
    })
}
