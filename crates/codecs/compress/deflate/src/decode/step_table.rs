//! A table of steps: one look-up gives one or two literals, or a whole short match with its distance.
//!
//! The idea is that of the crate sirocco, as is that a second literal needs only as many index bits as tell the length
//! of its codeword. The loop in `step_loop` then looks the literal itself up on the side.

use super::code::{Code, Codes};
use super::entry::Entry;
use super::lookup::{IS_LITERAL, MAIN_BITS, MAIN_LEN, NO_STEP};
use crate::format::*;

/// One more byte of output, in a step's third byte.
const ONE_BYTE: u32 = 1 << 16;
/// A step of literals copies too, in vain. This makes the copy come from bytes whose stores are long done.
const LITERAL_DISTANCE: u32 = 1 << 8;
/// The furthest back that it then reads: the first literal and the second's codeword add to its distance.
pub const LITERAL_REACH: usize = 2 * LITERAL_DISTANCE as usize + MAIN_LEN;

/// How many bytes each step is to copy, for a block with these code lengths, or `None` if steps do not suit it.
///
/// A codeword of `n` bits comes about once in 2^n symbols. So the end's codeword tells how long the block is, and the
/// others how often the loop would have to leave its steps.
pub fn piece_len(lengths: &[u8; SYMBOLS + 8], input_left: usize) -> Option<usize> {
    const ALL: u32 = 1 << MAX_CODE_BITS;
    // Building the table takes about as long as it saves on a thousand symbols.
    if lengths[END_OF_BLOCK] < 10 || input_left < 1024 {
        return None;
    }
    let share = |length: u8| if length == 0 { 0 } else { ALL >> length };
    // For each distance symbol, the share of those before it.
    let mut nearer = [0; DISTANCES.len() + 1];
    for symbol in 0..DISTANCES.len() {
        nearer[symbol + 1] = nearer[symbol] + share(lengths[MAIN_SYMBOLS + symbol]);
    }
    let (mut over_16, mut over_32, mut no_steps, mut overlapping) = (0, 0, 0, 0);
    for (span, &length) in LENGTHS.iter().zip(&lengths[FIRST_LENGTH..]) {
        while DISTANCES[overlapping].base < span.base {
            overlapping += 1;
        }
        let overlaps = share(length) * nearer[overlapping] / ALL;
        no_steps += if span.base > 64 { share(length) } else { overlaps };
        over_16 += if (17..=32).contains(&span.base) { share(length) - overlaps } else { 0 };
        over_32 += if (33..=64).contains(&span.base) { share(length) - overlaps } else { 0 };
    }
    // Leaving the steps costs as much as several of them, and a wider copy adds a few percent to each.
    let per_mille = |share: u32| share * 1000 / ALL;
    match (per_mille(no_steps), per_mille(over_32), per_mille(over_16)) {
        (500.., ..) => None,
        (_, 55.., _) => Some(64),
        (.., 20..) => Some(32),
        _ => Some(16),
    }
}

/// The start or the end of a step.
#[derive(Clone, Copy)]
struct Part {
    /// Its index bits, in the stream's order.
    bits: u16,
    /// What it adds to the step's width.
    width: u8,
    /// What it adds to the step.
    step: u32,
}

/// Parts in the order of how many index bits they take.
struct Parts<const MOST: usize> {
    parts: [Part; MOST],
    count: usize,
    ends: [usize; MAIN_BITS + 1],
}

impl<const MOST: usize> Parts<MOST> {
    const EMPTY: Self = Self { parts: [Part { bits: 0, width: 0, step: 0 }; _], count: 0, ends: [0; _] };

    /// Adds a part that takes no fewer bits than any before it.
    #[inline(always)]
    fn push(&mut self, bits: usize, width: usize, step: u32) {
        self.parts[self.count] = Part { bits: bits as u16, width: width as u8, step };
        self.count += 1;
    }

    #[inline(always)]
    fn of_bits(&self, bits: usize) -> &[Part] {
        &self.parts[self.ends[bits - 1]..self.ends[bits]]
    }
}

/// The prefixes that lead only to literals of one length, where no shorter prefix does.
struct Seconds {
    /// By their own length: each in the stream's order, and the length of its literals.
    prefixes: [[(u16, u8); 2 * MAIN_BITS]; MAIN_BITS + 1],
    counts: [usize; MAIN_BITS + 1],
}

impl Seconds {
    /// The literals of a length have consecutive codewords (RFC 1951, 3.2.2). Halving that range leaves at most one
    /// prefix over at each of its ends.
    #[inline(always)]
    fn of(code: &Code) -> Self {
        let mut seconds = Self { prefixes: [[(0, 0); _]; _], counts: [0; _] };
        for length in 1..MAIN_BITS + 1 {
            let (first, symbols) = code.symbols(length);
            let others =
                symbols.iter().rev().take_while(|&&symbol| usize::from(symbol) >= END_OF_BLOCK).count();
            let (mut start, mut end, mut bits) = (first, first + (symbols.len() - others) as u16, length);
            while start < end && bits > 0 {
                for (prefix, is_over) in [(start, start % 2), (end - 1, end % 2)] {
                    seconds.prefixes[bits][seconds.counts[bits]] = (reversed(prefix, bits), length as u8);
                    seconds.counts[bits] += usize::from(is_over);
                }
                (start, end, bits) = (start.div_ceil(2), end / 2, bits - 1);
            }
        }
        seconds
    }
}

/// Fills the main table by doubling it, so that each step is stored only at the length that first decides it.
#[inline(always)]
pub fn build(table: &mut [u32; MAIN_LEN], widths: &mut [u8; MAIN_LEN], codes: &Codes, piece_len: usize) {
    let (main, distance) = codes.both();
    let (mut literals, mut lens, mut distances) =
        (Parts::<256>::EMPTY, Parts::<64>::EMPTY, Parts::<DISTANCE_SYMBOLS>::EMPTY);
    let seconds = Seconds::of(main);
    // For each length symbol that has been met: its codeword, and its bits with the extra ones.
    let mut spans = [(0, 0); LENGTHS.len()];
    (table[0], widths[0]) = (Entry::LONG.0, NO_STEP);
    for bits in 1..MAIN_BITS + 1 {
        table.copy_within(..1 << (bits - 1), 1 << (bits - 1));
        widths.copy_within(..1 << (bits - 1), 1 << (bits - 1));
        let mut put = |index: usize, width: u8, step: u32| {
            (table[index % MAIN_LEN], widths[index % MAIN_LEN]) = (step, width)
        };
        for (codeword, symbol) in main.of_length(bits) {
            if symbol < END_OF_BLOCK {
                let step =
                    (bits as u32 | u32::from(IS_LITERAL)) << 24 | ONE_BYTE | LITERAL_DISTANCE | symbol as u32;
                put(codeword, bits as u8, step);
                literals.push(codeword, bits, step);
            } else if let Some(&span) = LENGTHS.get(symbol.wrapping_sub(FIRST_LENGTH)) {
                put(codeword, NO_STEP + bits as u8 + span.extra_bits, Entry::of_length_span(span, bits).0);
                if usize::from(span.base) <= piece_len {
                    spans[symbol - FIRST_LENGTH] = (codeword, bits + usize::from(span.extra_bits));
                }
            } else {
                put(codeword, NO_STEP, Entry::of_main(symbol, bits).0);
            }
        }
        for (&(codeword, _), span) in spans.iter().zip(&LENGTHS).filter(|((_, width), _)| *width == bits) {
            let base = usize::from(span.base);
            for len in base..(base + (1 << span.extra_bits)).min(piece_len + 1) {
                lens.push(
                    codeword | (len - base) << (bits - usize::from(span.extra_bits)),
                    bits,
                    (bits << 24 | len << 16) as u32,
                );
            }
        }
        for (codeword, symbol) in distance.of_length(bits) {
            if let Some(span) = DISTANCES.get(symbol) {
                distances.push(
                    codeword,
                    bits + usize::from(span.extra_bits),
                    (bits as u32) << 24 | u32::from(span.base),
                );
            }
        }
        (literals.ends[bits], lens.ends[bits], distances.ends[bits]) =
            (literals.count, lens.count, distances.count);

        for first_bits in 1..bits {
            let (firsts, rest) = (literals.of_bits(first_bits), bits - first_bits);
            for &(prefix, length) in
                seconds.prefixes[rest].iter().take(if firsts.is_empty() { 0 } else { seconds.counts[rest] })
            {
                let (high, width) = (usize::from(prefix) << first_bits, first_bits as u8 + length);
                for first in firsts {
                    put(usize::from(first.bits) | high, width, first.step + ONE_BYTE);
                }
            }
            for len in lens.of_bits(first_bits) {
                for distance in distances.of_bits(rest) {
                    // A match that may overlap itself is no step.
                    if distance.step as u16 >= u16::from((len.step >> 16) as u8) {
                        let index = usize::from(len.bits) | usize::from(distance.bits) << first_bits;
                        put(index, len.width + distance.width, len.step + distance.step);
                    }
                }
            }
        }
    }
}
