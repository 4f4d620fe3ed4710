//! A canonical Huffman code, checked and sorted.

use super::fault::Fault;
use crate::format::{MAX_CODE_BITS, reversed};

pub struct Code<const SYMBOLS: usize> {
    /// By length, then by value, which is the order of their codewords. Absent ones come first.
    symbols: [u16; SYMBOLS],
    /// For each length, where its symbols end.
    ends: [u16; MAX_CODE_BITS + 1],
    /// For each length, the codeword after its last.
    limits: [u16; MAX_CODE_BITS + 1],
}

impl<const SYMBOLS: usize> Code<SYMBOLS> {
    pub const EMPTY: Self = Self { symbols: [0; _], ends: [0; _], limits: [0; _] };

    /// Takes an even number of lengths. Only a code with no codeword, or one of one bit, may be incomplete.
    #[inline(always)]
    pub fn assign(&mut self, lengths: &[u8]) -> Result<(), Fault> {
        // Neighbours often have one length. Two halves side by side wait less for each other's counters.
        let (low, high) = lengths.split_at(lengths.len() / 2);
        let mut places = [[0u16; MAX_CODE_BITS + 1]; 2];
        let slot = |length: u8| usize::from(length) & MAX_CODE_BITS;
        for (&a, &b) in low.iter().zip(high) {
            places[0][slot(a)] += 1;
            places[1][slot(b)] += 1;
        }
        let (mut end, mut limit) = (0, 0u32);
        let [low_places, high_places] = &mut places;
        for (length, (low, high)) in low_places.iter_mut().zip(high_places).enumerate() {
            let count = *low + *high;
            (*low, *high) = (end, end + *low);
            end += count;
            limit = if length == 0 { 0 } else { 2 * limit + u32::from(count) };
            (self.ends[length], self.limits[length]) = (end, limit as u16);
        }
        if limit > 1 << MAX_CODE_BITS {
            return Err(Fault::Oversubscribed);
        }
        if limit < 1 << MAX_CODE_BITS && self.ends[1] != end {
            return Err(Fault::Incomplete);
        }
        for (index, (&a, &b)) in low.iter().zip(high).enumerate() {
            for (half, length) in [a, b].into_iter().enumerate() {
                let place = &mut places[half][slot(length)];
                self.symbols[usize::from(*place)] = (half * low.len() + index) as u16;
                *place += 1;
            }
        }
        Ok(())
    }

    /// The symbols of one length, each after its codeword in the stream's bit order.
    #[inline(always)]
    pub fn of_length(&self, length: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let symbols = &self.symbols[self.ends[length - 1].into()..self.ends[length].into()];
        let first = self.limits[length] - symbols.len() as u16;
        symbols.iter().zip(first..).map(move |(&symbol, code)| (reversed(code, length).into(), symbol.into()))
    }

    /// The symbol at the start of `bits` and its length, if that is over `known`.
    #[inline(always)]
    pub fn search(&self, bits: u64, known: usize) -> Option<(usize, usize)> {
        let bits = reversed(bits as u16, MAX_CODE_BITS + 1);
        let code = |length: usize| bits >> (MAX_CODE_BITS + 1 - length);
        let longer =
            (known + 1..=MAX_CODE_BITS).filter(|&length| code(length) >= self.limits[length]).count();
        let length = known + 1 + longer;
        let index = self.ends.get(length)?.wrapping_sub(self.limits[length] - code(length));
        let symbol = *self.symbols.get(usize::from(index))?;
        // A shorter codeword falls outside the symbols of this length.
        (self.ends[length - 1]..self.ends[length]).contains(&index).then_some((symbol.into(), length))
    }

    /// Fills a table that is indexed by the next bits, with `missing` where no codeword is short enough.
    ///
    /// The table doubles as the codewords grow, so each entry is written once and then copied in bulk.
    #[inline(always)]
    pub fn fill(&self, table: &mut [u32], missing: u32, entry: impl Fn(usize, usize) -> u32) {
        table[0] = missing;
        for length in 1..=table.len().ilog2() as usize {
            table.copy_within(..1 << (length - 1), 1 << (length - 1));
            for (code, symbol) in self.of_length(length) {
                table[code] = entry(symbol, length);
            }
        }
    }
}
