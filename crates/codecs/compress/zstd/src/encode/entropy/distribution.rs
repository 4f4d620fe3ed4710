//! The probabilities behind an FSE table: choosing them, pricing them and describing them.

use zcodecs_kernels::logarithm::{FRACTION_BITS, log2};

use super::bits::BitWriter;
use crate::format::MIN_FSE_LOG;

/// More than any alphabet that FSE codes has.
pub const MAX_SYMBOLS: usize = 64;
/// The codes of literal lengths, offsets and match lengths, in the format's order, are numbered as one set of
/// symbols. A byte then indexes a table of all three with no check.
pub const FIRST_SYMBOLS: [u8; 3] = [0, MAX_SYMBOLS as u8, 2 * MAX_SYMBOLS as u8];
/// Costs are in bits times this.
pub const BIT: u32 = 256;

/// `log2(n) * BIT`, for every share that a symbol can have.
const LOG2: [u16; 513] = {
    let mut table = [0; 513];
    let mut n = 1usize;
    while n < table.len() {
        table[n] = (log2(n as u32) >> (FRACTION_BITS - BIT.ilog2())) as u16;
        n += 1;
    }
    table
};

/// How many of a table's `1 << log` states each symbol has. -1 stands for one state at the table's end.
#[derive(Clone, Copy, Debug)]
pub struct Distribution {
    shares: [i16; MAX_SYMBOLS],
    len: usize,
    pub log: u32,
}

impl Distribution {
    /// A distribution that can code nothing.
    pub const NONE: Self = Self::new(&[], 0);

    pub const fn new(shares: &[i16], log: u32) -> Self {
        let mut padded = [0; MAX_SYMBOLS];
        padded.split_at_mut(shares.len()).0.copy_from_slice(shares);
        Self { shares: padded, len: shares.len(), log }
    }

    /// The one state of a table for a single symbol.
    pub fn only(symbol: usize) -> Self {
        let mut shares = [0; MAX_SYMBOLS];
        shares[symbol] = 1;
        Self { shares, len: symbol + 1, log: 0 }
    }

    /// A distribution close to `counts`, which add up to `total` and do not end with 0.
    pub fn fitting(counts: &[u32], total: u32, max_log: u32) -> Self {
        let present = counts.iter().filter(|&&count| count > 0).count();
        // More states cost more to describe and to build than they save on few symbols.
        let log = total.ilog2().saturating_sub(2).max(present.ilog2() + 2).clamp(MIN_FSE_LOG, max_log);
        let scale = (1u64 << (32 + log)) / u64::from(total);
        let mut shares = [0; MAX_SYMBOLS];
        let (mut excess, mut largest) = (-1 << log, 0);
        for (symbol, (share, &count)) in shares.iter_mut().zip(counts).enumerate() {
            *share = (((u64::from(count) * scale + (1 << 31)) >> 32) as i16).max(i16::from(count > 0));
            excess += *share;
            largest = largest.max(count << 8 | symbol as u32);
        }
        let largest = usize::from(largest as u8);
        // Rare symbols were rounded up. Where the commonest cannot pay for that alone, others chip in.
        while excess > shares[largest] / 8 {
            let (mut cheapest, mut least_count, mut its_share) = (largest, 1, 0);
            for (symbol, (&share, &count)) in shares.iter().zip(counts).enumerate() {
                // A state less costs about `count / (share - 0.5)`.
                if share > 1 && count * its_share < least_count * (2 * share as u32 - 1) {
                    (cheapest, least_count, its_share) = (symbol, count, 2 * share as u32 - 1);
                }
            }
            let taken = (shares[cheapest] / 16).clamp(1, excess);
            shares[cheapest] -= taken;
            excess -= taken;
        }
        shares[largest] -= excess;
        Self { shares, len: counts.len(), log }
    }

    pub fn shares(&self) -> &[i16] {
        &self.shares[..self.len]
    }

    /// What one `symbol` costs. One that is absent gets a price above all others.
    #[cfg(feature = "strong")]
    pub fn price(&self, symbol: usize) -> u32 {
        let share = usize::from(self.shares[symbol].unsigned_abs());
        (self.log + if share == 0 { 4 } else { 0 }) * BIT - u32::from(LOG2[share])
    }

    /// What symbols with these counts would cost, if they can all be coded.
    pub fn cost(&self, counts: &[u32]) -> Option<u32> {
        let (mut cost, mut missing) = (0, false);
        for (&share, &count) in self.shares.iter().zip(counts) {
            cost += count * (self.log * BIT - u32::from(LOG2[usize::from(share.unsigned_abs())]));
            missing |= (share == 0) & (count > 0);
        }
        (!missing).then_some(cost + self.log * BIT)
    }

    /// Writes the table's description, and returns its length if it fits.
    pub fn describe(&self, output: &mut [u8]) -> Option<usize> {
        let mut writer = BitWriter::new(output);
        writer.put(u64::from(self.log - MIN_FSE_LOG), 4);
        let mut largest_value = (1u32 << self.log) + 1;
        let mut shares = self.shares();
        while let [share, rest @ ..] = shares {
            // The values that need not be told from a larger one go without their top bit.
            let short_len = largest_value.ilog2();
            let short_values = (2 << short_len) - 1 - largest_value;
            let value = (share + 1) as u32;
            let field = if value >> short_len == 0 { value } else { value + short_values };
            writer.put(u64::from(field), short_len + u32::from(value >= short_values));
            largest_value -= u32::from(share.unsigned_abs());
            shares = rest;
            if *share == 0 {
                let zeros = rest.iter().take_while(|&&share| share == 0).count();
                let full_bits = 2 * (zeros / 3) as u32;
                writer.flush();
                writer.put((zeros as u64 % 3) << full_bits | ((1 << full_bits) - 1), full_bits + 2);
                shares = &rest[zeros..];
            }
            writer.flush();
        }
        writer.finish()
    }
}
