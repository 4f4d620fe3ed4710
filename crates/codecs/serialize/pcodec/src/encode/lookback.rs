//! Finding, for each value, an earlier one that is near it and cheap to point to.
//!
//! The candidates are the last equal value and the distances that have served most often. The figures below are
//! mean sizes over the 20 arrays of the two benchmark corpora, with lookbacks forced on. Candidates from a table of
//! nearly equal values made those sizes 2.5% larger, and probing short distances gained nothing.

use alloc::vec::Vec;

use zcodecs_core::memory;

use crate::Result;

/// 2^10 costs 0.8%, and so does 2^17, whose far matches are dear. At this size both tables fill 32 KiB together.
const MAX_WINDOW_LOG: u32 = 12;
/// Four cost 2%, and eight gain nothing.
const FAVOURITES: usize = 6;

/// The window for a page of `count` values.
pub fn window_log(count: usize) -> u32 {
    count.next_power_of_two().ilog2().clamp(4, MAX_WINDOW_LOG)
}

/// Four times the logarithm of `number + 1`, plus a constant: a float's exponent and its next two bits.
#[inline(always)]
fn quarter_bits(number: u64) -> u32 {
    (number.min(i64::MAX as u64) as i64 as f32 + 1.0).to_bits() >> 21
}

#[derive(Default)]
pub struct Searcher {
    /// The latest position of each hash.
    latest: Vec<u32>,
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
        latest.fill(0);
        uses.fill(0);
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                // The most used come first, each with its rebate. Spare places repeat the distance 1, with no rebate.
                let mut favourites = [(1, rebate(0)); FAVOURITES];
                for (position, lookback) in (1..values.len()).zip(lookbacks) {
                    let value = values[position];
                    let slot =
                        &mut latest[(value.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - log)) as usize];
                    let equal = (position - core::mem::replace(slot, position as u32) as usize).min(window);
                    // The distance is in the low bits, so that the shorter one wins a tie.
                    let cost = |(distance, rebate): (usize, u32)| {
                        (2 * quarter_bits(value.abs_diff(values[position - distance])) - rebate) << 16
                            | distance as u32
                    };
                    let best =
                        favourites.into_iter().map(cost).fold(cost((equal, rebate(uses[equal]))), u32::min);
                    let distance = usize::from(best as u16);
                    uses[distance] += 1;
                    promote(&mut favourites, (distance, rebate(uses[distance])));
                    *lookback = distance as u64;
                }
            },
        );
        Ok(())
    }
}

/// What a distance saves by being common, in eighths of a bit. Its code really shortens by a bit each time that its
/// uses double, but counting all of that locks in the early choices: with half, a photograph in RGB finds its
/// period of 3 and is 21% smaller, and the mean is the same.
#[inline(always)]
fn rebate(uses: u32) -> u32 {
    quarter_bits(uses.into())
}

/// Keeps the favourites in order once a distance has been used again. A newcomer can take the last place.
#[inline(always)]
fn promote(favourites: &mut [(usize, u32); FAVOURITES], used: (usize, u32)) {
    let mut place = favourites.iter().position(|favourite| favourite.0 == used.0).unwrap_or(FAVOURITES - 1);
    if used.1 < favourites[place].1 {
        return;
    }
    while place > 0 && favourites[place - 1].1 < used.1 {
        favourites[place] = favourites[place - 1];
        place -= 1;
    }
    favourites[place] = used;
}
