//! Noticing that the data has next to no matches, so that the search can take only samples.

use super::compare::hash_factor;
use crate::format::MAX_DISTANCE;

/// After so many bytes with next to no matches, the search only takes samples. It is more than a window, since any
/// period up to that looks like noise until it comes round.
const NOISE_LEN: usize = MAX_DISTANCE + 4096;
/// How much further the count goes, so that a few matches by chance do not end the sampling.
const NOISE_CREDIT: usize = 8 << 10;
/// Data counts as noise while matches save less than one item in so many bytes, which bounds what sampling loses.
const BYTES_PER_SAVED_ITEM: usize = 128;

#[derive(Default)]
pub struct Noise {
    /// How long the data has been noise.
    pub len: usize,
    /// How many batches are yet to become literals unsearched.
    skipped_batches: u32,
    /// A count of the samples, to spread them by.
    samples: u32,
}

impl Noise {
    /// Takes in a search that made so many items of so many bytes, and decides whether to skip what follows.
    pub fn note(&mut self, bytes: usize, items: usize) {
        // Samples see only the matches between them, which are about a quarter.
        let weight = BYTES_PER_SAVED_ITEM * if self.len > NOISE_LEN { 4 } else { 1 };
        self.len = (self.len + bytes).min(NOISE_LEN + NOISE_CREDIT).saturating_sub(weight * (bytes - items));
        if self.len > NOISE_LEN {
            // From 1 to 8, in no order, so that no period falls between the samples for long.
            self.samples = self.samples.wrapping_add(1);
            self.skipped_batches = 1 + (self.samples.wrapping_mul(hash_factor(4)) >> 29);
        }
    }

    /// Whether the next batch becomes literals unsearched. Asking counts it.
    pub fn skips_batch(&mut self) -> bool {
        let skips = self.skipped_batches > 0;
        self.skipped_batches -= u32::from(skips);
        skips
    }
}
