//! Finding, for each value, an earlier one that is near it and cheap to point to.

use alloc::vec::Vec;

use zcodecs_core::memory;

use crate::Result;

const MAX_WINDOW_LOG: u32 = 15;
/// Values that differ only in this many low bits share a slot of the second table.
const BLUR_BITS: u32 = 8;
/// Each distance up to this is tried in turn, to discover short periods.
const PROBED: usize = 16;

/// The window for a page of `count` values.
pub fn window_log(count: usize) -> u32 {
    count.next_power_of_two().ilog2().clamp(4, MAX_WINDOW_LOG)
}

#[derive(Default)]
pub struct Searcher {
    /// The latest position of each hash, for exact values and then for blurred ones.
    latest: Vec<[u32; 2]>,
    /// How often each distance has been chosen.
    uses: Vec<u32>,
}

impl Searcher {
    /// Chooses a lookback for each value but the first.
    pub fn search(&mut self, values: &[u64], lookbacks: &mut [u64]) -> Result<()> {
        let log = window_log(values.len());
        let window = 1 << log;
        let latest = memory::room(&mut self.latest, window)?;
        let uses = memory::room(&mut self.uses, window + 1)?;
        latest.fill([0; 2]);
        uses.fill(1);
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                let hash = |key: u64| (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - log)) as usize;
                let (mut recent, mut oldest) = ([1; 4], 0);
                for (position, lookback) in (1..values.len()).zip(lookbacks) {
                    let value = values[position];
                    let mut last_seen = |table: usize, key: u64| {
                        let slot = &mut latest[hash(key)][table];
                        (position - core::mem::replace(slot, position as u32) as usize).min(window)
                    };
                    let fresh = [
                        last_seen(0, value),
                        last_seen(1, value >> BLUR_BITS),
                        (position % PROBED + 1).min(position),
                    ];
                    // A rough count of bits saved, above the distance, so that the shorter one wins a tie.
                    let merit = |distance: usize| {
                        let closeness = value.abs_diff(values[position - distance]).leading_zeros();
                        (closeness + 32 - uses[distance].leading_zeros()) << 16 | (distance as u32 ^ 0xffff)
                    };
                    let mut best = 0;
                    for distance in recent {
                        best = best.max(merit(distance));
                    }
                    let familiar = best;
                    for distance in fresh {
                        best = best.max(merit(distance));
                    }
                    let distance = usize::from(!best as u16);
                    if best != familiar {
                        recent[oldest] = distance;
                        oldest = (oldest + 1) % recent.len();
                    }
                    uses[distance] += 1;
                    *lookback = distance as u64;
                }
            },
        );
        Ok(())
    }
}
