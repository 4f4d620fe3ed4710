//! Sharing the states of an ANS table among the bins.

use core::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use crate::format::Bin;

/// The format allows 14, but such a table would not fit the fastest cache.
pub const MAX_TABLE_LOG: u32 = 12;

/// The logarithm of a number from 1 up, to five decimals. It vectorises, and is the same on every CPU.
#[inline(always)]
pub fn log2(value: f32) -> f32 {
    // Takes out the power of two that leaves a factor from √½ to √2. Its natural logarithm is 2 artanh(t),
    // and with |t| below 0.18 three terms of that series are enough.
    let exponent = (value.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 23;
    let near_one = f32::from_bits(value.to_bits() - (exponent << 23));
    let t = (near_one - 1.0) / (near_one + 1.0);
    exponent as i32 as f32 + 2.0 * LOG2_E * t * (1.0 + t * t * (1.0 / 3.0 + t * t * 0.2))
}

/// Turns the bins' weights from counts into shares of a table, and returns the logarithm of its size.
pub fn normalise(bins: &mut [Bin], detail: usize) -> u32 {
    let total: u32 = bins.iter().map(|bin| bin.weight).sum();
    let least = bins.len().next_power_of_two().ilog2();
    // The search starts at eight states for each bucket, but at most one for eight values and 1024 in all.
    // Each bin needs one.
    let usual = total.ilog2().saturating_sub(3).min(detail.ilog2() + 3).min(10).max(least);
    let cost = |log: u32| {
        let bits = bins.iter().zip(shares(bins, log)).map(|(bin, share)| {
            bin.weight as f32 * ((log + bin.offset_bits) as f32 - log2(share as f32)) + log as f32
        });
        // A larger table takes longer to build and to use, so it must earn that.
        bits.sum::<f32>() * (1.0 + 0.002 * log as f32)
    };
    let (mut log, mut bits) = (if bins.len() == 1 { 0 } else { usual }, cost(usual));
    while (1..MAX_TABLE_LOG).contains(&log) {
        let larger = cost(log + 1);
        if larger >= bits {
            break;
        }
        (log, bits) = (log + 1, larger);
    }
    let mut sharer = Sharer::new(bins, log);
    bins.iter_mut().for_each(|bin| bin.weight = sharer.next(bin.weight));
    log
}

fn shares(bins: &[Bin], log: u32) -> impl Iterator<Item = u32> {
    let mut sharer = Sharer::new(bins, log);
    bins.iter().map(move |bin| sharer.next(bin.weight))
}

/// Gives one state to each bin that deserves less, and the rest in proportion, carrying what rounding leaves.
/// The shares then add up to the table's size exactly.
struct Sharer {
    /// The states and the count of values of the bins that are not rare.
    states: u64,
    values: u64,
    carry: u64,
}

impl Sharer {
    fn new(bins: &[Bin], log: u32) -> Self {
        let total: u64 = bins.iter().map(|bin| u64::from(bin.weight)).sum();
        let (mut states, mut values) = (1 << log, total);
        // Each rare bin takes more than its due, which can make others rare.
        loop {
            let rare = bins.iter().map(|bin| u64::from(bin.weight)).filter(|count| count * states < values);
            let left = rare.fold((1 << log, total), |(states, values), count| (states - 1, values - count));
            if left == (states, values) {
                return Self { states, values, carry: values / 2 };
            }
            (states, values) = left;
        }
    }

    fn next(&mut self, count: u32) -> u32 {
        let claim = u64::from(count) * self.states;
        if claim < self.values {
            return 1;
        }
        let share = (claim + self.carry) / self.values;
        self.carry = (claim + self.carry) % self.values;
        share as u32
    }
}
