//! A canonical Huffman code (RFC 1951, 3.2.2), checked and sorted.

use super::problem::Problem;
use crate::format::{DISTANCE_SYMBOLS, END_OF_BLOCK, MAIN_SYMBOLS, MAX_CODE_BITS, reversed};

/// A block's two codes.
pub struct Codes {
    pub main: Code<[u16; MAIN_SYMBOLS]>,
    /// While a header is read, this is the code of its code lengths.
    pub distance: Code<[u16; DISTANCE_SYMBOLS]>,
}

pub struct Code<S: ?Sized = [u16]> {
    /// For each length, where its symbols end.
    ends: [u16; MAX_CODE_BITS + 1],
    /// For each length, the codeword after its last.
    limits: [u16; MAX_CODE_BITS + 1],
    /// By length, then by value, which is the order of their codewords. Absent ones come first.
    symbols: S,
}

impl Codes {
    pub const EMPTY: Self = Self {
        main: Code { ends: [0; _], limits: [0; _], symbols: [0; _] },
        distance: Code { ends: [0; _], limits: [0; _], symbols: [0; _] },
    };

    #[inline(always)]
    pub fn both(&self) -> (&Code, &Code) {
        (&self.main, &self.distance)
    }
}

impl Code {
    /// Takes an even number of lengths. Only a code with no codeword, or one of one bit, may be incomplete.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn assign(&mut self, lengths: &[u8]) -> Result<(), Problem> {
        // Neighbours often have one length. Two halves side by side wait less for each other's counters.
        let (low, high) = lengths.split_at(lengths.len() / 2);
        let mut places = [[0u16; MAX_CODE_BITS + 1]; 2];
        let slot = |length: u8| usize::from(length) & MAX_CODE_BITS;
        for (&a, &b) in low.iter().zip(high) {
            places[0][slot(a)] += 1;
            places[1][slot(b)] += 1;
        }
        let (mut end, mut limit) = (0, 0u32);
        #[expect(clippy::needless_range_loop, reason = "it indexes four arrays")]
        for length in 0..MAX_CODE_BITS + 1 {
            let count = places[0][length] + places[1][length];
            (places[0][length], places[1][length]) = (end, end + places[0][length]);
            end += count;
            limit = if length == 0 { 0 } else { 2 * limit + u32::from(count) };
            (self.ends[length], self.limits[length]) = (end, limit as u16);
        }
        if limit > 1 << MAX_CODE_BITS {
            return Err(Problem::Oversubscribed);
        }
        if limit < 1 << MAX_CODE_BITS && self.ends[1] != end {
            return Err(Problem::Incomplete);
        }
        let mut put = |place: &mut u16, symbol: usize| {
            if let Some(entry) = self.symbols.get_mut(usize::from(*place)) {
                *entry = symbol as u16;
            }
            *place += 1;
        };
        for (index, (&a, &b)) in low.iter().zip(high).enumerate() {
            put(&mut places[0][slot(a)], index);
            put(&mut places[1][slot(b)], low.len() + index);
        }
        Ok(())
    }

    /// The symbols of one length.
    #[inline(always)]
    pub fn symbols(&self, length: usize) -> &[u16] {
        let (shorter, length) = ((length - 1) & MAX_CODE_BITS, length & MAX_CODE_BITS);
        self.symbols.get(self.ends[shorter].into()..self.ends[length].into()).unwrap_or_default()
    }

    /// That of the first symbol of one length, highest bit first. The others count up from it.
    #[inline(always)]
    pub fn first_codeword(&self, length: usize) -> u16 {
        self.limits[length & MAX_CODE_BITS] - self.symbols(length).len() as u16
    }

    /// The symbols of one length, each after its codeword in the stream's bit order.
    #[inline(always)]
    pub fn of_length(
        &self,
        length: usize,
    ) -> impl DoubleEndedIterator<Item = (usize, usize)> + ExactSizeIterator + Clone {
        let (symbols, first, length) =
            (self.symbols(length), self.first_codeword(length), length & MAX_CODE_BITS);
        let codeword = move |index: usize| usize::from(reversed(first + index as u16, length));
        symbols.iter().enumerate().map(move |(index, &symbol)| (codeword(index), symbol.into()))
    }

    /// How many symbols of one length are literals. The few others come last.
    #[inline(always)]
    pub fn count_literals(&self, length: usize) -> usize {
        let symbols = self.symbols(length);
        symbols.len()
            - symbols.iter().rev().take_while(|&&symbol| usize::from(symbol) >= END_OF_BLOCK).count()
    }

    /// The symbol at the start of `bits` and its length, if that is over `known`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn search(&self, bits: u16, known: usize) -> Option<(usize, usize)> {
        let bits = reversed(bits, MAX_CODE_BITS + 1);
        let code = |length: usize| bits >> (MAX_CODE_BITS + 1 - length);
        let longer =
            (known + 1..MAX_CODE_BITS + 1).filter(|&length| code(length) >= self.limits[length]).count();
        let length = known + 1 + longer;
        let (start, end) = (*self.ends.get(length - 1)?, *self.ends.get(length)?);
        let index = end.wrapping_sub(self.limits[length] - code(length));
        let symbol = *self.symbols.get(usize::from(index))?;
        // A shorter codeword falls outside the symbols of this length.
        (start..end).contains(&index).then_some((symbol.into(), length))
    }
}
