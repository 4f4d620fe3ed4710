//! The distributions from which FSE tables are built.

use super::fault::Fault;
use super::frame::little_endian;
use crate::format::{self, Alphabet, MIN_FSE_LOG};

/// More than any alphabet has.
const MAX_SYMBOLS: usize = 64;
pub const MAX_STATES: usize = 512;

/// How many states of an FSE table each symbol has.
#[derive(Clone, Debug)]
pub struct Distribution {
    counts: [i16; MAX_SYMBOLS],
    len: usize,
    /// The table has `1 << log` states.
    pub log: u32,
}

impl Distribution {
    pub fn predefined(alphabet: &Alphabet) -> Self {
        let (mut counts, len) = ([0; MAX_SYMBOLS], alphabet.predefined.len());
        counts[..len].copy_from_slice(alphabet.predefined);
        Self { counts, len, log: alphabet.predefined_log }
    }

    /// Reads a description from the front of `input`.
    pub fn read(input: &mut &[u8], symbols: usize, max_log: u32) -> Result<Self, Fault> {
        let bytes = *input;
        let peek = |position: usize| {
            let rest = bytes.get(position / 8..).unwrap_or_default();
            let word =
                rest.first_chunk().map_or_else(|| little_endian(rest) as u32, |w| u32::from_le_bytes(*w));
            word >> (position % 8)
        };
        let log = (peek(0) & 15) + MIN_FSE_LOG;
        if log > max_log {
            return Err(Fault::Distribution);
        }
        let (mut counts, mut len, mut position) = ([0; MAX_SYMBOLS], 0, 4);
        let mut left = 1u32 << log;
        while left > 0 {
            if len >= symbols {
                return Err(Fault::Distribution);
            }
            // The value is from 0 to `left + 1`, and the lowest ones take a bit less.
            let (bits, width) = (peek(position), (left + 1).ilog2());
            let short_values = (2 << width) - (left + 2);
            let low = bits & ((1 << width) - 1);
            let is_long = low >= short_values;
            let value =
                if is_long && bits >> width & 1 != 0 { low + (1 << width) - short_values } else { low };
            position += width as usize + usize::from(is_long);
            counts[len] = value as i16 - 1;
            left -= value.abs_diff(1);
            len += 1;
            let mut more_zeros = value == 1;
            while more_zeros && len < symbols {
                let zeros = peek(position) & 3;
                position += 2;
                len += zeros as usize;
                more_zeros = zeros == 3;
            }
        }
        *input = bytes.get(position.div_ceil(8)..).ok_or(Fault::Distribution)?;
        Ok(Self { counts, len, log })
    }

    /// The count of each symbol up to the last one present, in which -1 means "less than one".
    pub fn counts(&self) -> &[i16] {
        &self.counts[..self.len]
    }

    /// Sets each of the first `1 << log` entries from its symbol, how many bits lead to the next state, and
    /// the number to which they are added.
    #[inline(always)]
    pub fn fill<T>(&self, table: &mut [T], entry: impl Fn(usize, u32, u32) -> T) {
        let size = 1 << self.log;
        let mut symbols = [0; MAX_STATES];
        format::spread_symbols(self.counts(), &mut symbols[..size]);
        let mut ranks = self.counts.map(i16::unsigned_abs);
        for (slot, &symbol) in table[..size].iter_mut().zip(&symbols) {
            let symbol = usize::from(symbol) % MAX_SYMBOLS;
            let rank = u32::from(ranks[symbol]);
            ranks[symbol] += 1;
            let bits = self.log - (rank | 1).ilog2();
            *slot = entry(symbol, bits, (rank << bits) - size as u32);
        }
    }
}
