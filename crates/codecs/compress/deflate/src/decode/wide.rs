//! Tables that hold pairs of symbols, for the loop in `fast`.

use super::bits::Bits;
use super::block::{NO_HEADER_SYMBOL, Stage, Tables};
use super::code::{Code, Codes};
use super::entry::Entry;
use super::output::Output;
use super::problem::Problem;
use crate::format::*;

/// The larger table holds more pairs, and is faster. The smaller one suits a 32-bit CPU's cache.
pub const MAIN_BITS: usize = if usize::BITS < 64 { 11 } else { 12 };
pub const DISTANCE_BITS: usize = 9;

/// The length symbols that get a plain entry for each value of their extra bits: lengths 11 to 30, which one
/// piece covers. Longer ones would fill the table with entries that are seldom met.
const EXPANDED: core::ops::Range<usize> = FIRST_LENGTH + 8..FIRST_LENGTH + 15;

/// The main table, then that of the distances, so that one register finds both.
pub type Entries = [u32; (1 << MAIN_BITS) + (1 << DISTANCE_BITS)];

#[derive(Clone, Copy)]
pub struct Lookup<'a>(&'a Entries);

impl Lookup<'_> {
    #[inline(always)]
    pub fn main(self, bits: u64) -> Entry {
        Entry(self.0[bits as usize % (1 << MAIN_BITS)])
    }

    #[inline(always)]
    pub fn distance(self, bits: u64) -> Entry {
        Entry(self.0[(1 << MAIN_BITS) + bits as usize % (1 << DISTANCE_BITS)])
    }
}

pub struct Wide<'a>(pub &'a mut Entries);

impl Tables for Wide<'_> {
    const IS_WIDE: bool = true;
    const MAIN_BITS: usize = MAIN_BITS;

    #[inline(always)]
    fn build(&mut self, codes: &Codes, input_left: usize) {
        let (main, distances) = self.0.split_at_mut(1 << MAIN_BITS);
        fill(distances, &codes.distance, Entry::NO_DISTANCE.0, |symbol, length| {
            Entry::of_distance(symbol, length).0
        });
        // A short stream does not repay the building of many pairs.
        fill_main(main, &codes.main, MAIN_BITS.min((input_left + 1).ilog2() as usize));
    }

    fn build_for_header(&mut self, code: &Code) {
        fill(&mut self.0[..1 << HEADER_CODE_BITS], code, NO_HEADER_SYMBOL, |symbol, length| {
            (symbol << 8 | length) as u32
        });
    }

    #[inline(always)]
    fn header(&self, bits: u64) -> u32 {
        self.0[bits as usize % (1 << HEADER_CODE_BITS)]
    }

    #[inline(always)]
    fn main(&self, bits: u64) -> Entry {
        Lookup(self.0).main(bits)
    }

    #[inline(always)]
    fn distance(&self, bits: u64) -> Entry {
        Lookup(self.0).distance(bits)
    }

    #[inline(always)]
    fn fast(&self, codes: &Codes, bits: &mut Bits, output: &mut Output) -> Result<Stage, Problem> {
        super::fast::decode(Lookup(self.0), codes, bits, output)
    }
}

/// Fills a table that is indexed by the next bits, with `missing` where no codeword is short enough.
///
/// The table doubles as the codewords grow, so each entry is written once and then copied in bulk.
#[inline(always)]
fn fill(table: &mut [u32], code: &Code, missing: u32, entry: impl Fn(usize, usize) -> u32) {
    table[0] = missing;
    for length in 1..=table.len().ilog2() as usize {
        table.copy_within(..1 << (length - 1), 1 << (length - 1));
        for (codeword, symbol) in code.of_length(length) {
            table[codeword] = entry(symbol, length);
        }
    }
}

/// Like [`fill`], but at each length it also adds expanded lengths, and up to `pair_bits`, pairs that start with a literal.
#[inline(always)]
fn fill_main(table: &mut [u32], code: &Code, pair_bits: usize) {
    // The codewords of the plain single entries, by length. Within a length, literals come first.
    let mut singles = [(0u16, Entry::LONG); MAIN_SYMBOLS + 16];
    let (mut ends, mut literal_ends) = ([0; MAIN_BITS + 1], [0; MAIN_BITS + 1]);
    let mut expanded = [(0, 0); EXPANDED.end - EXPANDED.start];
    let (mut count, mut shortest) = (0, MAIN_BITS);
    table[0] = Entry::LONG.0;
    for length in 1..=MAIN_BITS {
        table.copy_within(..1 << (length - 1), 1 << (length - 1));
        let mut symbols = code.of_length(length).peekable();
        let mut add = |codeword: usize, entry: Entry, count: &mut usize| {
            table[codeword % (1 << MAIN_BITS)] = entry.0;
            singles[*count] = (codeword as u16, entry);
            *count += usize::from(entry.is_plain());
        };
        while let Some((codeword, symbol)) = symbols.next_if(|&(_, symbol)| symbol < END_OF_BLOCK) {
            add(codeword, Entry::of_literal(symbol, length), &mut count);
        }
        literal_ends[length] = count;
        for (codeword, symbol) in symbols {
            add(codeword, Entry::of_main(symbol, length), &mut count);
            if EXPANDED.contains(&symbol) {
                let width = length + usize::from(LENGTHS[symbol - FIRST_LENGTH].extra_bits);
                expanded[symbol - EXPANDED.start] = (codeword, width);
            }
        }
        for (&(codeword, width), span) in expanded.iter().zip(&LENGTHS[EXPANDED.start - FIRST_LENGTH..]) {
            if width == length {
                for extra in 0..1 << span.extra_bits {
                    let entry = Entry::of_length(usize::from(span.base) + extra, length);
                    add(codeword | extra << (length - usize::from(span.extra_bits)), entry, &mut count);
                }
            }
        }
        ends[length] = count;
        if count > 0 {
            shortest = shortest.min(length);
        }
        if length > pair_bits {
            continue;
        }
        for first_length in shortest..=length.saturating_sub(shortest) {
            let firsts = &singles[ends[first_length - 1]..literal_ends[first_length]];
            let seconds = &singles[ends[length - first_length - 1]..ends[length - first_length]];
            for &(second_code, second) in seconds.iter().take_while(|_| !firsts.is_empty()) {
                let (high, second) = (usize::from(second_code) << first_length, second.as_second());
                for &(first_code, first) in firsts {
                    table[(usize::from(first_code) | high) % (1 << MAIN_BITS)] = first.0 + second;
                }
            }
        }
    }
}
