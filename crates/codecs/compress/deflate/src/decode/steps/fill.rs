//! Filling the table of steps.
//!
//! The table doubles as the codewords grow, and each step replaces the shorter one with which it starts.

use crate::decode::code::{Code, Codes};
use crate::decode::entry::Entry;
use crate::decode::step::{BITS, ENTRIES_PLACE, IDLE_DISTANCE, Literals, MODE_PLACE, Mode, Row, Table};
use crate::format::*;

/// The entry that takes no bits and adds no bytes.
const BLANK: u64 = 32 | 32 << 8;
/// That of a step with no match, before its literals are added.
const IDLE: u64 = BLANK | (IDLE_DISTANCE as u64) << 48;

#[inline(always)]
pub fn all(table: &mut Table, codes: &Codes, mode: Mode) -> Option<()> {
    let (rows, entries) = table[..MODE_PLACE].split_at_mut(ENTRIES_PLACE);
    let [widths, literal_rows @ ..] = rows.as_chunks_mut().0.first_chunk_mut::<4>()?;
    let mut steps = Steps { widths, entries: entries.as_chunks_mut().0.first_chunk_mut()? };
    let mut literals = Singles::new();
    steps.fill(codes, mode.piece(), &mut literals);
    if mode == Mode::Literal {
        fill_literals(literal_rows, codes.both().0, &literals);
    }
    Some(())
}

struct Steps<'a> {
    widths: &'a mut Row,
    entries: &'a mut [[u8; 8]; 1 << BITS],
}

impl Steps<'_> {
    /// Also lists the `literals`.
    #[inline(always)]
    fn fill(&mut self, codes: &Codes, piece: usize, literals: &mut Singles) {
        let (main, distance) = codes.both();
        let (mut lengths, mut distances, mut matches) = (Halves::new(), Halves::new(), Singles::new());
        self.put(0, BLANK);
        for width in 1..=BITS {
            double(self.widths, width);
            double(self.entries, width);
            let mut symbols = main.of_length(width);
            for (codeword, symbol) in symbols.by_ref().take(main.count_literals(width)) {
                literals.push(codeword, literal(symbol as u8, width));
                self.put(codeword, IDLE + literal(symbol as u8, width));
            }
            literals.close(width);
            for (codeword, symbol) in symbols {
                let Some(&span) = LENGTHS.get(symbol.wrapping_sub(FIRST_LENGTH)) else { continue };
                self.put(codeword, BLANK | u64::from(Entry::of_span(span, width).0) << 32);
                // A length's extra bits count as part of its codeword.
                let base = usize::from(span.base);
                for len in base..(base + (1 << span.extra_bits)).min(piece + 1) {
                    lengths.push(width + usize::from(span.extra_bits), codeword | (len - base) << width, len);
                }
            }
            distance.of_length(width).for_each(|(codeword, symbol)| distances.push(width, codeword, symbol));
            for first_width in (1..width).filter(|&first_width| !lengths.of(first_width).is_empty()) {
                for &[high, symbol] in distances.of(width - first_width) {
                    let Some(&span) = DISTANCES.get(usize::from(symbol)) else { continue };
                    let (high, empty) = (usize::from(high) << first_width, empty_match(span, width));
                    // One piece cannot copy a match that overlaps itself.
                    for &[low, len] in lengths.of(first_width).iter().filter(|&&[_, len]| len <= span.base) {
                        let (codeword, entry) = (usize::from(low) | high, empty | u64::from(len) << 24);
                        matches.push(codeword, entry);
                        self.put(codeword, entry);
                    }
                }
            }
            matches.close(width);
            self.put_pairs(width, literals, &matches);
        }
    }

    #[inline(always)]
    fn put(&mut self, codeword: usize, entry: u64) {
        let index = codeword % (1 << BITS);
        (self.widths[index], self.entries[index]) = (32 - entry as u8, entry.to_le_bytes());
    }

    /// Puts a literal before another or a match. No field overflows, so a pair's entry is the sum of its parts.
    #[inline(always)]
    fn put_pairs(&mut self, width: usize, literals: &Singles, matches: &Singles) {
        for first_width in (1..width).filter(|&first_width| literals.of(first_width).len() > 0) {
            let mut after_literals = |codeword: usize, second: u64| {
                for (low, first) in literals.of(first_width) {
                    self.put(low | codeword << first_width, first + second);
                }
            };
            for (codeword, literal) in literals.of(width - first_width) {
                // Its byte moves to the second place.
                after_literals(codeword, (literal & u64::from(u32::MAX) | literal >> 32 << 40) + IDLE);
            }
            for (codeword, entry) in matches.of(width - first_width) {
                // The step starts a byte before its match. A base is at least the length, so it stays above 0.
                after_literals(codeword, entry - (1 << 48));
            }
        }
    }
}

/// Literals or matches, each after its codeword, from the narrowest on.
///
/// It holds every literal. Matches beyond that number are mostly too wide for a literal to fit before them.
struct Singles {
    codewords: [u16; END_OF_BLOCK],
    entries: [u64; END_OF_BLOCK],
    len: usize,
    /// For each width, where its group ends.
    ends: [usize; BITS + 1],
}

impl Singles {
    #[inline(always)]
    fn new() -> Self {
        Self { codewords: [0; _], entries: [0; _], len: 0, ends: [0; _] }
    }

    #[inline(always)]
    fn push(&mut self, codeword: usize, entry: u64) {
        if self.len < END_OF_BLOCK {
            (self.codewords[self.len], self.entries[self.len]) = (codeword as u16, entry);
            self.len += 1;
        }
    }

    /// All that were pushed since the previous width have this one.
    #[inline(always)]
    fn close(&mut self, width: usize) {
        self.ends[width] = self.len;
    }

    #[inline(always)]
    fn of(&self, width: usize) -> impl ExactSizeIterator<Item = (usize, u64)> {
        let range = self.ends[width - 1]..self.ends[width];
        let codewords = self.codewords.get(range.clone()).unwrap_or_default();
        let entries = self.entries.get(range).unwrap_or_default();
        codewords.iter().zip(entries).map(|(&codeword, &entry)| (codeword.into(), entry))
    }
}

/// A codeword, and what it stands for.
type Half = [u16; 2];

/// The halves of pairs, grouped by the width of their codewords.
struct Halves {
    /// There are 32 distance symbols, 30 lengths up to the longest piece, and two prefixes for each width.
    groups: [[Half; 32]; BITS + 1],
    counts: [usize; BITS + 1],
}

impl Halves {
    #[inline(always)]
    fn new() -> Self {
        Self { groups: [[[0; _]; _]; _], counts: [0; _] }
    }

    /// Drops one that is too wide for the index.
    #[inline(always)]
    fn push(&mut self, width: usize, codeword: usize, value: usize) {
        if let (Some(group), Some(count)) = (self.groups.get_mut(width), self.counts.get_mut(width)) {
            group[*count % 32] = [codeword as u16, value as u16];
            *count += 1;
        }
    }

    #[inline(always)]
    fn of(&self, width: usize) -> &[Half] {
        self.groups[width].get(..self.counts[width]).unwrap_or_default()
    }
}

/// Fills the rows for [`Literals`].
#[inline(always)]
fn fill_literals([widths, firsts, values]: &mut [Row; 3], code: &Code, literals: &Singles) {
    // The shortest prefixes that start only literals of one width, each with that width. A range of codewords falls into
    // at most two prefixes of each length.
    let mut prefixes = Halves::new();
    for width in 1..=BITS {
        let mut next = code.first_codeword(width);
        let end = next + literals.of(width).len() as u16;
        while next < end {
            let free = next.trailing_zeros().min((end - next).ilog2());
            let len = width - free as usize;
            prefixes.push(len, reversed(next >> free, len).into(), width);
            next += 1 << free;
        }
    }
    (widths[0], firsts[0], values[0]) = (0, 0, 0);
    for width in 1..=BITS {
        double(widths, width);
        double(firsts, width);
        double(values, width);
        let mut put = |index: usize, all: usize, first: usize, count: u8| {
            (widths[index % (1 << BITS)], firsts[index % (1 << BITS)]) =
                (all as u8, first as u8 | count << Literals::COUNT_SHIFT);
        };
        for (codeword, entry) in literals.of(width) {
            put(codeword, width, width, 1);
            values[codeword % (1 << BITS)] = (entry >> 32) as u8;
        }
        for first_width in (1..width).filter(|&first_width| literals.of(first_width).len() > 0) {
            for &[prefix, second_width] in prefixes.of(width - first_width) {
                let (high, all) =
                    (usize::from(prefix) << first_width, first_width + usize::from(second_width));
                for (low, _) in literals.of(first_width) {
                    put(low | high, all, first_width, 2);
                }
            }
        }
    }
}

/// Makes a table for `width` index bits from that for one fewer.
#[inline(always)]
fn double<T: Copy>(table: &mut [T; 1 << BITS], width: usize) {
    table.copy_within(..1 << (width - 1), 1 << (width - 1));
}

/// What a literal adds to an entry.
fn literal(byte: u8, width: usize) -> u64 {
    u64::from_le_bytes([0, 0, 1, 1, byte, 0, 0, 0]) - width as u64
}

/// The entry of a match with no length yet, whose two codewords have `width` bits.
fn empty_match(distance: Span, width: usize) -> u64 {
    (32 - width - usize::from(distance.extra_bits)) as u64
        | u64::from(32 - distance.extra_bits) << 8
        | u64::from(distance.base) << 48
}
