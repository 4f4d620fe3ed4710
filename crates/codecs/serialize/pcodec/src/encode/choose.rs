//! Choosing a page's mode and delta encoding, by trials on samples.

use alloc::vec::Vec;

use zcodecs_core::memory;

use super::bins::Binner;
use super::lookback::{self, Searcher};
use super::{delta, modes, reset, scattered, split};
use crate::format::{Delta, MAX_ORDER, Mode};
use crate::width::Width;
use crate::{DeltaSpec, ModeSpec, NumberType, Result, Settings};

/// Each of these runs gives one value of any order. Neighbours would make rare values look common.
const SHORT_RUN: usize = MAX_ORDER + 1;
/// Lookbacks need longer runs to show their worth.
const LONG_RUN: usize = 256;
/// Lookbacks are slow to find and to follow, so they must save this many bits on each number.
const LOOKBACK_TOLL: f32 = 1.5;

#[derive(Default)]
pub struct Chooser {
    /// Runs of the page's numbers, and their values under some mode.
    runs: Vec<u8>,
    primary: Vec<u64>,
    secondary: Vec<u64>,
    /// The values that are being judged.
    trial: Vec<u64>,
}

/// Whether a more elaborate way is enough of a gain, given that both figures are estimates: half a percent,
/// and a hundredth of a bit.
fn is_gain(bits: f32, over: f32) -> bool {
    bits < over * 0.995 - 0.01
}

impl Chooser {
    pub fn choose(
        &mut self,
        page: &[u8],
        of: NumberType,
        settings: Settings,
        binner: &mut Binner,
        searcher: &mut Searcher,
    ) -> Result<(Mode, Delta)> {
        let count = page.len() / of.size();
        let fixed_order = match settings.delta {
            DeltaSpec::Consecutive(order) => Some(order as usize),
            DeltaSpec::Auto | DeltaSpec::Lookback => None,
        };
        let others = if settings.mode == ModeSpec::Auto { modes::candidates(page, of) } else { [None; 3] };
        let (mut mode, mut order, mut bits, mut primary_bits) =
            (Mode::Classic, fixed_order.unwrap_or(0), f32::MAX, 0.0);
        if count >= 2 * SHORT_RUN && (settings.delta == DeltaSpec::Auto || others != [None; 3]) {
            // More runs make the estimates steadier, and each trial sorts one value from each.
            self.take_runs(page, of, (count / 24).clamp(192, 2048).min(count - MAX_ORDER), SHORT_RUN)?;
            for candidate in [Mode::Classic].into_iter().chain(others.into_iter().flatten()) {
                let secondary_bits = self.split(of, candidate, count, binner)?;
                let (best_order, best_bits) = self.best_order(of.width(), fixed_order, count, binner)?;
                if is_gain(best_bits + secondary_bits, bits) {
                    (mode, order, bits, primary_bits) =
                        (candidate, best_order, best_bits + secondary_bits, best_bits);
                }
            }
        }
        let looks_back = match settings.delta {
            // Values that are cheap already cannot save the toll and pay for their lookbacks.
            DeltaSpec::Auto if count >= LONG_RUN && primary_bits > 2.0 * LOOKBACK_TOLL => {
                let (bits, plain_bits) = self.try_lookbacks(page, of, mode, order, binner, searcher)?;
                // The few long runs may be easier than the page, so they must show a gain of their own too.
                bits + LOOKBACK_TOLL < primary_bits && bits + LOOKBACK_TOLL / 2.0 < plain_bits
            }
            spec => spec == DeltaSpec::Lookback,
        };
        let delta = match order {
            _ if looks_back => Delta::Lookback { window_log: lookback::window_log(count), state_log: 0 },
            0 => Delta::None,
            _ => Delta::Consecutive { order },
        };
        Ok((mode, delta))
    }

    /// Copies `runs` runs of `run_len` numbers from all over the page.
    fn take_runs(&mut self, page: &[u8], of: NumberType, runs: usize, run_len: usize) -> Result<()> {
        let (size, count) = (of.size(), page.len() / of.size());

        reset(&mut self.runs, runs * run_len * size)?;
        // Where there is room, the runs do not overlap.
        let spacing = if runs * run_len <= count { run_len } else { 0 };
        for (index, gap) in scattered(runs, count - run_len - (runs - 1) * spacing + 1).enumerate() {
            self.runs.extend_from_slice(&page[(gap + index * spacing) * size..][..run_len * size]);
        }
        Ok(())
    }

    /// Splits the runs, and returns the bits that each secondary value takes.
    fn split(&mut self, of: NumberType, mode: Mode, count: usize, binner: &mut Binner) -> Result<f32> {
        let len = self.runs.len() / of.size();
        let secondary = memory::room(&mut self.secondary, len)?;
        split::split(&self.runs, of, mode, memory::room(&mut self.primary, len)?, secondary);
        if !mode.has_secondary() {
            return Ok(0.0);
        }
        reset(&mut self.trial, len / SHORT_RUN)?;
        self.trial.extend(secondary.iter().step_by(SHORT_RUN));
        binner.estimate_scattered(&mut self.trial, count, of.width())
    }

    /// The best order of differences for the primary values, and the bits that each then takes.
    fn best_order(
        &mut self,
        width: Width,
        fixed: Option<usize>,
        count: usize,
        binner: &mut Binner,
    ) -> Result<(usize, f32)> {
        let values = &mut self.primary[..self.runs.len() / width.size()];
        let mut best = (0, f32::MAX);
        for order in 0..=fixed.unwrap_or(MAX_ORDER) {
            if fixed.is_none_or(|fixed| fixed == order) {
                let centre = if order > 0 { width.middle() } else { 0 };
                reset(&mut self.trial, values.len() / SHORT_RUN)?;
                self.trial
                    .extend(values.iter().step_by(SHORT_RUN).map(|value| (value ^ centre) & width.mask()));
                let bits = binner.estimate_scattered(&mut self.trial, count, width)?;
                if is_gain(bits, best.1) {
                    best = (order, bits);
                } else if order >= 2 || bits > 1.25 * best.1 {
                    // Steep straight lines gain nothing before the second order.
                    break;
                }
            }
            delta::difference_once(values);
        }
        Ok(best)
    }

    /// The bits for each primary value of a few long runs, with lookbacks and with differences of this order.
    fn try_lookbacks(
        &mut self,
        page: &[u8],
        of: NumberType,
        mode: Mode,
        order: usize,
        binner: &mut Binner,
        searcher: &mut Searcher,
    ) -> Result<(f32, f32)> {
        let (width, count) = (of.width(), page.len() / of.size());
        let run_len = (count / 16).clamp(LONG_RUN, 4 * LONG_RUN);
        self.take_runs(page, of, (count >> 15).clamp(1, 4), run_len)?;
        let len = self.runs.len() / of.size();
        let (values, spare) =
            (memory::room(&mut self.primary, len)?, memory::room(&mut self.secondary, len)?);
        split::split(&self.runs, of, mode, values, spare);
        // The first half of a run has too little to look back at, so it is not judged.
        let mut judge = |values: &[u64], width| {
            reset(&mut self.trial, len / 2 + run_len)?;
            values.chunks(run_len).for_each(|run| self.trial.extend(&run[run_len / 2..]));
            binner.estimate(&mut self.trial, count, width)
        };

        spare.copy_from_slice(values);
        let plain_bits =
            judge(delta::subtract_neighbours(spare, &mut [0; MAX_ORDER][..order], width), width)?;

        let lookbacks = &mut spare[1..];
        searcher.search(values, lookbacks)?;
        let bits = judge(delta::subtract_earlier(values, lookbacks, width), width)?;
        Ok((bits + judge(lookbacks, Width::INDEX)?, plain_bits))
    }
}
