//! Setting the parts of one view, on several threads.

use core::ops::Range;

use super::ArrayViewMut;
use crate::{Error, Result, Scratch, Selection};

/// A view that tasks share. Each writes its own elements.
#[derive(Debug)]
pub struct Target<'t, 'v>(Access<'t, 'v>);

#[derive(Debug)]
enum Access<'t, 'v> {
    Alone(&'t mut ArrayViewMut<'v>),
    #[cfg(feature = "threads")]
    Band(&'t super::bands::Band<'v>),
}

impl<'t, 'v> From<&'t mut ArrayViewMut<'v>> for Target<'t, 'v> {
    fn from(view: &'t mut ArrayViewMut<'v>) -> Self {
        Self(Access::Alone(view))
    }
}

impl Target<'_, '_> {
    /// Has `write` set the elements in `selection`, which lie within the task's extent.
    pub fn write<E: From<Error>>(
        &mut self,
        selection: &Selection,
        scratch: &mut Scratch,
        write: impl FnOnce(&mut ArrayViewMut<'_>, &mut Scratch) -> Result<(), E>,
    ) -> Result<(), E> {
        match &mut self.0 {
            Access::Alone(view) => view.write_selection(selection, scratch, write),
            #[cfg(feature = "threads")]
            Access::Band(band) => band.write(selection, scratch, write),
        }
    }
}

impl ArrayViewMut<'_> {
    /// Runs `count` tasks that each set some elements, on up to `concurrency` threads. `extent` gives the bounds of
    /// a task's elements along an axis. The error, if any, is that of the first task that fails.
    #[allow(unused_variables, reason = "only threads use `extent` and `concurrency`")]
    pub fn write_parts<E: From<Error> + Send>(
        &mut self,
        count: usize,
        extent: impl Fn(usize, usize) -> Range<usize>,
        concurrency: usize,
        scratch: &mut Scratch,
        task: impl Fn(usize, &mut Target<'_, '_>, &mut Scratch) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        #[cfg(feature = "threads")]
        if concurrency.min(count) > 1 && scratch.threads() > 1 && !self.shape().is_empty() {
            let threads = concurrency.min(count).min(scratch.threads());
            return super::bands::write(self, count, &extent, threads, scratch, &|index, band, scratch| {
                task(index, &mut Target(Access::Band(band)), scratch)
            });
        }
        let mut target = Target::from(self);
        (0..count).try_for_each(|index| task(index, &mut target, scratch))
    }
}
