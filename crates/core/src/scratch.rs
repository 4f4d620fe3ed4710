//! The memory that chains reuse between chunks, and the threads that they may spread over.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
#[cfg(feature = "std")]
use std::sync::{Arc, atomic::AtomicBool, atomic::Ordering};

use crate::{CodecOptions, Result, memory};

/// Buffers and codec state to reuse, with the options to run under. Keep one for each thread.
///
/// Any chain works with any scratch, and what a scratch did before never changes a result. Once warm, and
/// on one thread, a fixed-size chunk allocates nothing.
#[derive(Default)]
pub struct Scratch {
    options: CodecOptions,
    /// A stack, so that each stage of a chain gets the same buffer every time.
    buffers: Vec<Vec<u8>>,
    states: Vec<Box<dyn Any + Send>>,
    /// How much of its [`Budget`](crate::codec::Budget) the chunk in hand has used. `None` between chunks.
    pub(crate) spent: Option<usize>,
    #[cfg(feature = "std")]
    cancel: Option<Arc<AtomicBool>>,
    #[cfg(feature = "threads")]
    workers: Vec<Scratch>,
}

impl Scratch {
    /// An empty scratch with the default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty scratch with these options.
    pub fn with_options(options: CodecOptions) -> Self {
        Self { options, ..Self::default() }
    }

    /// The options in force.
    pub fn options(&self) -> &CodecOptions {
        &self.options
    }

    /// The options, to change.
    pub fn options_mut(&mut self) -> &mut CodecOptions {
        &mut self.options
    }

    /// Runs `work`, in which chains fail with [`Cancelled`](crate::ErrorKind::Cancelled) at the next chunk or inner chunk
    /// once `cancel` is set.
    #[cfg(feature = "std")]
    pub fn with_cancel<R>(
        &mut self,
        cancel: Option<&Arc<AtomicBool>>,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.cancel.clone();
        self.cancel = cancel.or(outer.as_ref()).cloned();
        let result = work(self);
        self.cancel = outer;
        result
    }

    /// Fails if the work has been cancelled. A codec whose chunks take long may call it too.
    #[inline]
    pub fn check_cancelled(&self) -> Result<()> {
        #[cfg(feature = "std")]
        if self.cancel.as_ref().is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
            return Err(crate::Error::new(crate::ErrorKind::Cancelled, "was cancelled"));
        }
        Ok(())
    }

    /// Lends a buffer whose length and contents are arbitrary; see [`room`](crate::memory::room). Calls nest.
    pub fn with_buffer<R>(&mut self, work: impl FnOnce(&mut Vec<u8>, &mut Self) -> R) -> R {
        let mut buffer = self.buffers.pop().unwrap_or_default();
        let result = work(&mut buffer, self);
        self.buffers.push(buffer);
        result
    }

    /// Lends a codec's own state, such as its encoder, which is made on first use. Calls nest.
    pub fn with_state<T: Any + Default + Send, R>(
        &mut self,
        work: impl FnOnce(&mut T, &mut Self) -> Result<R>,
    ) -> Result<R> {
        let position = self.states.iter().rposition(|state| state.is::<[T; 1]>());
        let kept = position.and_then(|position| self.states.remove(position).downcast().ok());
        let mut state: Box<[T; 1]> = kept.map_or_else(memory::default_box, Ok)?;
        let result = work(&mut state[0], self);
        self.states.push(state);
        result
    }

    /// Gives back what large chunks have left, so that each thread keeps at most `bytes` of buffers. Codecs size their
    /// state by the chunk too, so it goes with them.
    pub fn trim(&mut self, bytes: usize) {
        if self.buffers.iter().map(Vec::capacity).sum::<usize>() > bytes {
            (self.buffers, self.states) = Default::default();
        }
        #[cfg(feature = "threads")]
        self.workers.iter_mut().for_each(|worker| worker.trim(bytes));
    }

    /// How many threads [`for_each`](Self::for_each) may use.
    pub fn threads(&self) -> usize {
        match self.options.concurrent_target {
            #[cfg(feature = "threads")]
            0 => rayon::current_num_threads(),
            #[cfg(feature = "threads")]
            target => target,
            #[cfg(not(feature = "threads"))]
            _ => 1,
        }
    }

    /// Runs every task, on up to `concurrency` threads, each with a scratch of its own and a share of the
    /// remaining threads. The error, if any, is that of the first task that fails.
    pub fn for_each<T, E: Send>(
        &mut self,
        concurrency: usize,
        mut tasks: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T, &mut Self) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        match concurrency.min(tasks.len()) {
            #[cfg(feature = "threads")]
            count @ 2.. if self.threads() > 1 => self.spread(count.min(self.threads()), tasks, work),
            _ => tasks.try_for_each(|task| work(task, self)),
        }
    }

    #[cfg(feature = "threads")]
    fn spread<T, E: Send>(
        &mut self,
        count: usize,
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(T, &mut Self) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        use rayon::prelude::*;

        let options = CodecOptions { concurrent_target: self.threads() / count, ..self.options };
        let (spent, cancel) = (self.spent, &self.cancel);
        self.workers.resize_with(count.max(self.workers.len()), Self::new);
        // Tasks start in order and none starts after a failure, so the earliest failure is always found.
        let queue = std::sync::Mutex::new(Some(tasks.enumerate()));
        let next = || queue.lock().ok()?.as_mut()?.next();
        let failures = self.workers[..count].par_iter_mut().with_max_len(1).filter_map(|worker| {
            (worker.options, worker.spent) = (options, spent);
            worker.cancel.clone_from(cancel);
            let failure =
                core::iter::from_fn(next).find_map(|(i, task)| Some((i, work(task, worker).err()?)))?;
            *queue.lock().ok()? = None;
            Some(failure)
        });
        let failure = failures.min_by_key(|(index, _)| *index);
        self.spent = spent.map(|before| {
            let added =
                self.workers[..count].iter().map(|worker| worker.spent.unwrap_or(0).saturating_sub(before));
            added.fold(before, usize::saturating_add)
        });
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("options", &self.options).finish_non_exhaustive()
    }
}
