//! FSE tables, as the encoder walks them: from the last symbol to the first.

use super::distribution::{Distribution, MAX_SYMBOLS};
use crate::format::spread_symbols;

/// Two terms for a symbol. The first, added to a state, has the number of bits to write in its top half. The second, added
/// to what then remains of the state, gives the index of the next one.
pub type Rule = [u32; 2];

/// Lists each symbol's states in rising order, each plus the table's size, and makes its [`Rule`].
pub fn build<const STATES: usize>(
    states: &mut [u16; STATES],
    rules: &mut [Rule],
    distribution: &Distribution,
) {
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
    pub fn last(states: &[u16], [_, to_index]: Rule, share: i16) -> Self {
        Self(states[to_index.wrapping_add(share.unsigned_abs().into()) as usize].into())
    }

    /// Steps back to a state that gives the rule's symbol. Returns the bits that lead from there to here, and how many.
    #[inline(always)]
    pub fn precede<const STATES: usize>(
        &mut self,
        states: &[u16; STATES],
        &[to_count, to_index]: &Rule,
    ) -> (u64, u32) {
        let count = self.0.wrapping_add(to_count) >> 16;
        let bits = self.0 & ((1 << count) - 1);
        self.0 = states[(self.0 >> count).wrapping_add(to_index) as usize % STATES].into();
        (bits.into(), count)
    }

    /// The bits that start the decoder in this state.
    #[inline(always)]
    pub fn bits(self, distribution: &Distribution) -> u64 {
        u64::from(self.0 - (1 << distribution.log))
    }
}
