//! "Undoing deltas" in FORMAT.md.
//!
//! A page's first values come from its state, so the values that leave a batch lag behind the differences
//! that entered it. What is left over from an earlier batch only ever lands beyond the page's end.

use alloc::vec::Vec;

use zcodecs_core::memory;
use zcodecs_kernels::bits::BitReader;

use super::model::Kernel;
use super::{Batch, require};
use crate::Result;
use crate::format::{BATCH_LEN, Delta};
use crate::width::Width;

#[derive(Default)]
pub struct Predictor {
    /// The running sums, the ring of earlier values, or the last values before the batch and then its own.
    history: Vec<u64>,
    history_len: usize,
    /// The index in the page of the batch's first value.
    position: usize,
}

impl Predictor {
    /// Reads the state of a page of `count` values.
    pub fn start(&mut self, reader: &mut BitReader, width: Width, delta: Delta, count: usize) -> Result<()> {
        let state_len = delta.state_len();
        require(reader, state_len, width.0)?;
        self.position = 0;
        self.history_len = match delta {
            Delta::None | Delta::Consecutive { .. } => state_len,
            Delta::Lookback { window_log, .. } => {
                // The ring holds the window, or the page if that is shorter, and a batch with its lag. As a
                // power of two it is a multiple of a batch, so no batch wraps around its end.
                count.min(1 << window_log).max(state_len + BATCH_LEN).next_power_of_two()
            }
            Delta::Conv { .. } => state_len + BATCH_LEN,
        };
        memory::room(&mut self.history, self.history_len)?[..state_len]
            .fill_with(|| reader.read_wide(width.0));
        Ok(())
    }

    /// Turns a batch of differences into values. There are as many differences as `lookbacks`, whose
    /// contents only matter to [`Delta::Lookback`].
    pub fn restore(
        &mut self,
        batch: &mut Batch,
        lookbacks: &[u64],
        width: Width,
        delta: Delta,
        kernel: &Kernel,
    ) -> Result<(), &'static str> {
        let history = &mut self.history[..self.history_len];
        match delta {
            Delta::None => {}
            Delta::Consecutive { .. } => {
                let (odd, pairs) = history.as_rchunks_mut::<2>();
                pairs.iter_mut().rev().for_each(|sums| accumulate(sums, batch));
                odd.first_chunk_mut::<1>().into_iter().for_each(|sums| accumulate(sums, batch));
            }
            Delta::Lookback { window_log, state_log } => {
                look_back(history, self.position + (1 << state_log), 1 << window_log, batch, lookbacks)?;
                batch.copy_from_slice(&history[self.position % history.len()..][..BATCH_LEN]);
                self.position += BATCH_LEN;
            }
            Delta::Conv { order } => {
                convolve(history, order, width, kernel, batch);
                batch.copy_from_slice(&history[..BATCH_LEN]);
                history.copy_within(BATCH_LEN.., 0);
            }
        }
        Ok(())
    }
}

/// Takes `ORDER` running sums in one pass.
fn accumulate<const ORDER: usize>(state: &mut [u64; ORDER], batch: &mut Batch) {
    let mut sums = *state;
    for value in batch {
        for sum in sums.iter_mut().rev() {
            (*value, *sum) = (*sum, sum.wrapping_add(*value));
        }
    }
    *state = sums;
}

/// Appends a batch's values to `ring`, whose length is a power of two. `start` is the first one's index in
/// the page.
fn look_back(
    ring: &mut [u64],
    start: usize,
    window: u32,
    batch: &Batch,
    lookbacks: &[u64],
) -> Result<(), &'static str> {
    let last = ring.len() - 1;
    // This shows the compiler that a masked index is in range.
    let ring = &mut ring[..=last];
    for ((&difference, &lookback), position) in batch.iter().zip(lookbacks).zip(start..) {
        if (lookback as u32).wrapping_sub(1) >= window {
            return Err("a lookback is outside its window");
        }
        // The values before a page are zeros.
        let earlier = position.checked_sub(lookback as u32 as usize).map_or(0, |index| ring[index & last]);
        ring[position & last] = earlier.wrapping_add(difference);
    }
    Ok(())
}

/// Appends a batch's values to the `order` that `history` starts with. They are masked to their width, for
/// which the model has checked that no sum overflows.
fn convolve(history: &mut [u64], order: usize, width: Width, kernel: &Kernel, batch: &Batch) {
    for (index, &difference) in batch.iter().enumerate() {
        let terms = history[index..index + order].iter().zip(&kernel.weights);
        let sum = terms.fold(kernel.bias, |sum, (&value, &weight)| sum + value as i64 * i64::from(weight));
        history[index + order] = difference.wrapping_add(sum.max(0) as u64 >> kernel.shift) & width.mask();
    }
}
