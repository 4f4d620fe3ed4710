//! Choosing whether a block gets the table of steps, and filling it.

use crate::decode::code::{Code, Codes};
use crate::decode::entry::Entry;
use crate::decode::step::{BITS, IDLE_DISTANCE, LONG_PIECE, PIECE_PLACE, SHORT_PIECE, Table};
use crate::format::*;

/// The whole table, as a [`share`].
const ALL: usize = 1 << BITS;
/// A block of fewer compressed bytes does not repay the filling of the table.
const MIN_BLOCK_LEN: usize = 4 << 10;
/// With fewer short matches, the other loop's branch is predicted well enough, and its literals copy nothing.
const MIN_MATCH_SHARE: usize = ALL / 32;
/// With fewer matches that need the long piece, leaving them out costs less than a longer copy in every step.
const MIN_LONG_SHARE: usize = ALL / 50;
const SHORT_LENGTHS: usize = LONG_PIECE + 1 - MIN_MATCH;
type Matches = Groups<u64, { SHORT_LENGTHS * DISTANCES.len() }>;

/// Fills the table, unless the block promises too little from it. Returns whether it did.
///
/// `expected_len` is a guess at the block's compressed length.
#[inline(never)]
pub fn build(table: &mut Table, codes: &Codes, expected_len: usize) -> bool {
    table[PIECE_PLACE] = 0;
    if expected_len < MIN_BLOCK_LEN {
        return false;
    }
    let (main, distance) = codes.both();
    let (lengths, distances) = (short_lengths(main), distances(distance));
    // Where most matches are this near, each piece waits for the stores of the steps before it.
    if distances.share(|span| usize::from(span.base) <= SHORT_PIECE) >= ALL / 2 {
        return false;
    }
    let piece =
        if lengths.share(|len| len > SHORT_PIECE) < MIN_LONG_SHARE { SHORT_PIECE } else { LONG_PIECE };
    let mut matches = Matches::new(0);
    list_matches(&mut matches, &lengths, &distances, piece);
    let short = share(|width| matches.count(width));
    let others = ALL - short - share(|width| main.count_literals(width));
    // Any other entry is a mispredicted branch, which costs what about two steps with a match save.
    if short < MIN_MATCH_SHARE || 2 * others > short {
        return false;
    }
    fill(table, main, &matches);
    table[PIECE_PLACE] = piece as u8;
    true
}

/// A codeword of `width` bits is met about once in `1 << width` symbols, so its share of the table tells how often.
#[inline(always)]
fn share(count: impl Fn(usize) -> usize) -> usize {
    (1..BITS + 1).map(|width| count(width) << (BITS - width)).sum()
}

/// Up to `N` lengths or distances, each after its codeword and the width of that, which leaves room for another.
struct Halves<T, const N: usize> {
    items: [(usize, usize, T); N],
    len: usize,
    /// How many there are of each width.
    counts: [usize; BITS],
}

impl<T: Copy, const N: usize> Halves<T, N> {
    #[inline(always)]
    fn new(blank: T) -> Self {
        Self { items: [(0, 0, blank); N], len: 0, counts: [0; _] }
    }

    #[inline(always)]
    fn push(&mut self, codeword: usize, width: usize, item: T) {
        if let (Some(place), Some(count)) = (self.items.get_mut(self.len), self.counts.get_mut(width)) {
            *place = (codeword, width, item);
            *count += 1;
            self.len += 1;
        }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (usize, usize, T)> {
        self.items.iter().take(self.len).copied()
    }

    /// The [`share`] of those that pass a test.
    #[inline(always)]
    fn share(&self, test: impl Fn(T) -> bool) -> usize {
        self.iter().map(|(_, width, item)| usize::from(test(item)) << (BITS - width)).sum()
    }
}

type Lengths = Halves<usize, SHORT_LENGTHS>;
type Distances = Halves<Span, { DISTANCES.len() }>;

/// The lengths that a piece covers. Their extra bits count as part of their codewords.
#[inline(always)]
fn short_lengths(code: &Code) -> Lengths {
    let mut lengths = Lengths::new(0);
    for width in 1..BITS {
        for (codeword, symbol) in
            code.of_length(width).rev().take_while(|&(_, symbol)| symbol >= FIRST_LENGTH)
        {
            let Some(span) = LENGTHS.get(symbol - FIRST_LENGTH) else { continue };
            let base = usize::from(span.base);
            for len in base..(base + (1 << span.extra_bits)).min(LONG_PIECE + 1) {
                lengths.push(codeword | (len - base) << width, width + usize::from(span.extra_bits), len);
            }
        }
    }
    lengths
}

/// The distances, from the narrowest codeword on.
#[inline(always)]
fn distances(code: &Code) -> Distances {
    let mut distances = Distances::new(Span::NONE);
    for width in 1..BITS {
        for (codeword, symbol) in code.of_length(width) {
            if let Some(&span) = DISTANCES.get(symbol) {
                distances.push(codeword, width, span);
            }
        }
    }
    distances
}

/// Lists the matches that one piece copies, and whose two halves fit the index together.
#[inline(always)]
fn list_matches(matches: &mut Matches, lengths: &Lengths, distances: &Distances, piece: usize) {
    for width in 1..BITS {
        let most = (1..width).map(|first| lengths.counts[first] * distances.counts[width - first]).sum();
        matches.open(width + 1, most);
    }
    for (low, first_width, len) in lengths.iter().filter(|&(_, _, len)| len <= piece) {
        for (high, second_width, span) in distances.iter() {
            let width = first_width + second_width;
            if width > BITS {
                break;
            }
            // One piece cannot copy a match that overlaps itself.
            if len <= span.base.into() {
                matches.push(width, low | high << first_width, short_match(len, span, width));
            }
        }
    }
}

/// The table doubles as the codewords grow, and each step replaces the shorter one with which it starts.
#[inline(always)]
fn fill(table: &mut Table, code: &Code, matches: &Matches) {
    const IDLE: u64 = (IDLE_DISTANCE as u64) << 48;
    let mut literals = Groups::<u64, END_OF_BLOCK>::new(0);
    let (widths, table) = table[..PIECE_PLACE].split_at_mut(1 << BITS);
    let table = table.as_chunks_mut().0;
    (widths[0], table[0]) = (0, [0; _]);
    for width in 1..=BITS {
        table.copy_within(..1 << (width - 1), 1 << (width - 1));
        widths.copy_within(..1 << (width - 1), 1 << (width - 1));
        let mut put = |index: usize, entry: u64| {
            (widths[index % (1 << BITS)], table[index % (1 << BITS)]) = (entry as u8, entry.to_le_bytes());
        };
        literals.open(width, literals.count(width - 1));
        for (codeword, symbol) in code.of_length(width) {
            if let Ok(byte) = u8::try_from(symbol) {
                literals.push(width, codeword, literal(byte, width));
                put(codeword, literal(byte, width) + IDLE);
            } else if let Some(&span) = LENGTHS.get(symbol.wrapping_sub(FIRST_LENGTH)) {
                put(codeword, u64::from(Entry::of_span(span, width).0) << 32);
            }
        }
        matches.of(width).for_each(|(codeword, step)| put(codeword, step));
        // No field overflows, so a pair's entry is the sum of its parts.
        for first_width in (1..width).filter(|&first_width| literals.count(first_width) > 0) {
            let mut after_literals = |codeword: usize, second: u64| {
                for (low, first) in literals.of(first_width) {
                    put(low | codeword << first_width, first + second);
                }
            };
            for (codeword, step) in literals.of(width - first_width) {
                // Its byte moves to the second place.
                after_literals(codeword, (step & u64::from(u32::MAX) | step >> 32 << 40) + IDLE);
            }
            for (codeword, step) in matches.of(width - first_width) {
                // The step starts a byte before its match. A base is at least the length, so it stays above 0.
                after_literals(codeword, step - (1 << 48));
            }
        }
    }
}

/// The entry of one literal, without its distance.
fn literal(byte: u8, width: usize) -> u64 {
    u64::from_le_bytes([width as u8, width as u8, 1, 1, byte, 0, 0, 0])
}

fn short_match(len: usize, distance: Span, width: usize) -> u64 {
    (width + usize::from(distance.extra_bits)) as u64
        | (width as u64) << 8
        | (len as u64) << 24
        | u64::from(distance.base) << 48
}

/// Items and their codewords, grouped by the codewords' width.
struct Groups<T, const N: usize> {
    codewords: [u16; N],
    items: [T; N],
    starts: [usize; BITS + 1],
    ends: [usize; BITS + 1],
}

impl<T: Copy, const N: usize> Groups<T, N> {
    #[inline(always)]
    fn new(blank: T) -> Self {
        Self { codewords: [0; N], items: [blank; N], starts: [0; _], ends: [0; _] }
    }

    /// Starts a group `gap` places after the start of the narrower one.
    #[inline(always)]
    fn open(&mut self, width: usize, gap: usize) {
        self.starts[width] = self.starts[width - 1] + gap;
        self.ends[width] = self.starts[width];
    }

    #[inline(always)]
    fn push(&mut self, width: usize, codeword: usize, item: T) {
        let end = self.ends[width];
        if end < N {
            (self.codewords[end], self.items[end]) = (codeword as u16, item);
            self.ends[width] += 1;
        }
    }

    #[inline(always)]
    fn count(&self, width: usize) -> usize {
        self.ends[width] - self.starts[width]
    }

    #[inline(always)]
    fn of(&self, width: usize) -> impl Iterator<Item = (usize, T)> + Clone {
        let range = self.starts[width]..self.ends[width];
        let codewords = self.codewords.get(range.clone()).unwrap_or_default();
        let items = self.items.get(range).unwrap_or_default();
        codewords.iter().zip(items).map(|(&codeword, &item)| (codeword.into(), item))
    }
}
