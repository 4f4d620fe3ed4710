//! The look-up tables of one block.

use alloc::boxed::Box;

use super::code::Code;
use super::entry::Entry;
use super::fault::Fault;
use crate::format::*;

/// The larger table holds more pairs, and is faster. The smaller one leaves room on a microcontroller.
pub const MAIN_BITS: usize = if usize::BITS < 64 { 11 } else { 12 };
const DISTANCE_BITS: usize = 9;

/// The length symbols that get a plain entry for each value of their extra bits: lengths 11 to 30.
const EXPANDED: core::ops::Range<usize> = FIRST_LENGTH + 8..FIRST_LENGTH + 15;

/// The main table, then that of the distances, so that one register finds both.
type Entries = [u32; (1 << MAIN_BITS) + (1 << DISTANCE_BITS)];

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

pub struct Tables {
    entries: Box<Entries>,
    main_code: Code<MAIN_SYMBOLS>,
    distance_code: Code<DISTANCE_SYMBOLS>,
    /// Whether these are the fixed codes, which many short blocks in a row may use.
    pub fixed: bool,
}

impl Tables {
    pub fn new() -> crate::Result<Self> {
        let entries = zcodecs_core::memory::zeroed_box()?;
        Ok(Self { entries, main_code: Code::EMPTY, distance_code: Code::EMPTY, fixed: false })
    }

    /// Pairs of symbols that come to `pair_bits` or less get one entry.
    #[inline(always)]
    pub fn build(&mut self, lengths: &[u8; SYMBOLS], pair_bits: usize) -> Result<(), Fault> {
        self.fixed = false;
        self.main_code.assign(&lengths[..MAIN_SYMBOLS])?;
        self.distance_code.assign(&lengths[MAIN_SYMBOLS..])?;
        let (main, distances) = self.entries.split_at_mut(1 << MAIN_BITS);
        self.distance_code
            .fill(distances, Entry::NO_DISTANCE.0, |symbol, length| Entry::of_distance(symbol, length).0);
        fill_main(main, &self.main_code, pair_bits);
        Ok(())
    }

    #[inline(always)]
    pub fn lookup(&self) -> Lookup<'_> {
        Lookup(&self.entries)
    }

    /// The entry for bits at which the main table has [`Entry::LONG`].
    #[inline(always)]
    pub fn long_main(&self, bits: u64) -> Entry {
        self.main_code
            .search(bits, MAIN_BITS)
            .map_or(Entry::INVALID, |(symbol, length)| Entry::of_main(symbol, length))
    }

    /// The entry for bits at which the distance table has [`Entry::NO_DISTANCE`].
    #[inline(always)]
    pub fn long_distance(&self, bits: u64) -> Entry {
        let found = self.distance_code.search(bits, DISTANCE_BITS);
        found.map_or(Entry::NO_DISTANCE, |(symbol, length)| Entry::of_distance(symbol, length))
    }
}

/// Like [`Code::fill`], but at each length it also adds expanded lengths, and pairs that start with a literal.
#[inline(always)]
fn fill_main(table: &mut [u32], code: &Code<MAIN_SYMBOLS>, pair_bits: usize) {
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
