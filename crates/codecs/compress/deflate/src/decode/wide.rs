//! Tables that hold pairs of symbols, for the loop in `fast`, and the choice between that loop and the one in `steps`.

use super::bits::Bits;
use super::block::{NO_HEADER_SYMBOL, Stage, Tables};
use super::code::{Code, Codes};
use super::entry::Entry;
use super::lookup::{Entries, HAS_STEPS, Lookup, MAIN_BITS, MAIN_START};
use super::output::Output;
use super::problem::Problem;
use super::{copy, fast, step, steps};
use crate::format::*;

/// The length symbols that get a plain entry for each value of their extra bits: lengths 11 to 30, which one
/// piece covers. Longer ones would fill the table with entries that are seldom met.
const EXPANDED: core::ops::Range<usize> = FIRST_LENGTH + 8..FIRST_LENGTH + 15;

pub struct Wide<'a> {
    entries: &'a mut Entries,
    /// How much input was left at the previous block of this call. Only the steps need it.
    left_before: [usize; HAS_STEPS as usize],
}

impl<'a> Wide<'a> {
    #[inline(always)]
    pub fn new(entries: &'a mut Entries) -> Self {
        Self { entries, left_before: [usize::MAX; _] }
    }

    /// Fills the table of steps if it suits the block, and returns whether it did.
    #[inline(always)]
    fn build_steps(&mut self, codes: &Codes, input_left: usize) -> bool {
        let bytes = bytemuck::cast_slice_mut::<_, u8>(&mut self.entries[..MAIN_START]);
        let (Some(table), Some(left_before)) = (bytes.first_chunk_mut(), self.left_before.first_mut()) else {
            return false;
        };
        // A short block is mostly one of many, from an encoder that flushes often or has little memory.
        let previous_len = core::mem::replace(left_before, input_left).saturating_sub(input_left);
        steps::build(table, codes, input_left.min(previous_len.saturating_mul(4)))
    }
}

impl Tables for Wide<'_> {
    const IS_WIDE: bool = true;
    const MAIN_BITS: usize = MAIN_BITS;

    #[inline(always)]
    fn build(&mut self, codes: &Codes, input_left: usize) {
        let has_steps = HAS_STEPS && self.build_steps(codes, input_left);
        let (main, distances) = self.entries[MAIN_START..].split_at_mut(1 << MAIN_BITS);
        fill(distances, &codes.distance, Entry::NO_DISTANCE.0, |symbol, length| {
            Entry::of_distance(symbol, length).0
        });
        // A short stream does not repay the building of many pairs, nor do the two ends that the steps leave.
        if has_steps {
            fill(main, &codes.main, Entry::LONG.0, |symbol, length| Entry::of_main(symbol, length).0);
        } else {
            fill_main(main, &codes.main, MAIN_BITS.min((input_left + 1).ilog2() as usize));
        }
    }

    fn build_for_header(&mut self, code: &Code) {
        fill(
            &mut self.entries[MAIN_START..][..1 << HEADER_CODE_BITS],
            code,
            NO_HEADER_SYMBOL,
            |symbol, length| (symbol << 8 | length) as u32,
        );
    }

    #[inline(always)]
    fn header(&self, bits: u64) -> u32 {
        self.entries[MAIN_START + bits as usize % (1 << HEADER_CODE_BITS)]
    }

    #[inline(always)]
    fn main(&self, bits: u64) -> Entry {
        Lookup(self.entries).main(bits)
    }

    #[inline(always)]
    fn distance(&self, bits: u64) -> Entry {
        Lookup(self.entries).distance(bits)
    }

    #[inline(always)]
    fn fast(&self, codes: &Codes, bits: &mut Bits, output: &mut Output) -> Result<Stage, Problem> {
        const START: usize = steps::HISTORY + copy::SPILL;
        let lookup = Lookup(self.entries);
        if HAS_STEPS
            && output.room().len() >= steps::ROOM.max(START)
            && let Some(mode) = lookup.steps().and_then(step::Mode::of)
        {
            if output.written < steps::HISTORY {
                // Steps of literals have nothing to copy from yet, so the other loop goes that far.
                let bytes = &mut output.bytes[..START];
                let mut start = Output { bytes, written: output.written, has_wrapped: false };
                let stage = fast::decode(lookup, codes, bits, &mut start);
                output.written = start.written;
                return stage;
            }
            if let (len @ 1.., distance) = steps::decode(mode, lookup, codes, bits, output) {
                return fast::stage_after(len, distance);
            }
        }
        fast::decode(lookup, codes, bits, output)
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
    let mut singles = [(0u32, Entry(0)); MAIN_SYMBOLS + 16];
    let (mut ends, mut literal_ends) = ([0; MAIN_BITS + 1], [0; MAIN_BITS + 1]);
    let mut expanded = [(0, 0); EXPANDED.end - EXPANDED.start];
    let (mut count, mut shortest) = (0, MAIN_BITS);
    table[0] = Entry::LONG.0;
    for length in 1..=MAIN_BITS {
        table.copy_within(..1 << (length - 1), 1 << (length - 1));
        let mut symbols = code.of_length(length).peekable();
        let mut add = |codeword: usize, entry: Entry, count: &mut usize| {
            table[codeword % (1 << MAIN_BITS)] = entry.0;
            singles[*count] = (codeword as u32, entry);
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
                let (high, second) = ((second_code as usize) << first_length, second.as_second());
                for &(first_code, first) in firsts {
                    table[(first_code as usize | high) % (1 << MAIN_BITS)] = first.0 + second;
                }
            }
        }
    }
}
