//! FSE tables, as the encoder walks them: from the last symbol to the first.

use super::distribution::{Distribution, MAX_SYMBOLS};
use crate::format::spread_symbols;

/// For each symbol its states in rising order, each plus the table's size, and a [`Rule`] to find them.
/// A tuple, so that it can be allocated zeroed.
pub type Table<const STATES: usize> = ([u16; STATES], [Rule; MAX_SYMBOLS]);

/// Two terms. The first, added to a state, has the number of bits to write in its top half. The second, added
/// to what then remains of the state, gives the index of the next one.
type Rule = [u32; 2];

pub fn build<const STATES: usize>(table: &mut Table<STATES>, distribution: &Distribution) {
    let (states, rules) = table;
    let size = 1 << distribution.log;
    let mut next = [0u16; MAX_SYMBOLS];
    let mut first = 0u32;
    for ((rule, next), share) in rules.iter_mut().zip(&mut next).zip(distribution.shares()) {
        let share = u32::from(share.unsigned_abs());
        let most_bits = distribution.log - (share | 1).ilog2();
        *rule = [(most_bits << 16).wrapping_sub(share << most_bits), first.wrapping_sub(share)];
        *next = first as u16;
        first += share;
    }
    if size == 1 {
        states[0] = 1;
        return;
    }
    let mut symbols = [0; STATES];
    spread_symbols(distribution.shares(), &mut symbols[..size]);
    for (state, &symbol) in (size as u16..).zip(&symbols[..size]) {
        let next = &mut next[usize::from(symbol) % MAX_SYMBOLS];
        states[usize::from(*next) % STATES] = state;
        *next += 1;
    }
}

#[derive(Clone, Copy)]
pub struct State(u32);

impl State {
    /// The state in which the decoder gives its last symbol. Of that symbol's states it is one that reads the
    /// most bits, as a stream of Huffman weights needs in order to end.
    #[inline(always)]
    pub fn last<const STATES: usize>(
        table: &Table<STATES>,
        distribution: &Distribution,
        symbol: u32,
    ) -> Self {
        let share = u32::from(distribution.shares()[symbol as usize].unsigned_abs());
        Self(table.0[table.1[symbol as usize][1].wrapping_add(share) as usize].into())
    }

    /// Steps back to a state that gives `symbol`. Returns the bits that lead from there to here, and how many.
    #[inline(always)]
    pub fn precede<const STATES: usize>(&mut self, table: &Table<STATES>, symbol: u32) -> (u64, u32) {
        let [to_count, to_index] = table.1[symbol as usize % MAX_SYMBOLS];
        let count = self.0.wrapping_add(to_count) >> 16;
        let bits = self.0 & ((1 << count) - 1);
        self.0 = table.0[(self.0 >> count).wrapping_add(to_index) as usize % STATES].into();
        (bits.into(), count)
    }

    /// The bits that start the decoder in this state.
    #[inline(always)]
    pub fn bits(self, distribution: &Distribution) -> u64 {
        u64::from(self.0 - (1 << distribution.log))
    }
}
