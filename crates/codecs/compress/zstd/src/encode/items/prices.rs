//! What a match of numbers is worth, learnt from the latest sequences.
//!
//! A match's score is the bits that it saves: those of the item's bytes as literals, and for each further item what
//! items have cost of late, less the price of the sequence.

use core::array::from_fn;
use core::hint::select_unpredictable as select;

use super::cursor::{AFTER, BEFORE};
use crate::encode::entropy::codes::offset_value;
use crate::encode::logarithm::{self, entropy, log2};
use crate::encode::sequences::Slot;

/// Prices are in bits times this.
const BIT: i32 = 8;
/// A score has the match's two lengths below its bits, so that the highest one brings them along.
const BEFORE_BITS: u32 = 4;
const LENGTH_BITS: u32 = BEFORE_BITS + 6;
/// A price that no match is worth. Twice that still fits a score.
const NEVER: i32 = 1 << 18;

/// How many sequences of a stretch are counted. More would be steadier, and take longer.
const SAMPLE_LEN: usize = 128;
/// What one occurrence adds to a count, and what every count has on top. Counts halve with each stretch.
const WEIGHT: u16 = 16;
const PRIOR: u32 = 4;
/// The most that a code is charged, lest it stay rare for that reason alone.
const DEAREST_REPEAT: i32 = 3 * BIT;
const DEAREST_OFFSET: i32 = 6 * BIT;
const DEAREST_LENGTH: i32 = 4 * BIT;
/// About what a sequence's three codes take together.
const SEQUENCE_BITS: u32 = 5;
/// The price of a neighbour's distance, which is below its cost since it will serve as a repeat offset.
const NEIGHBOUR_PRICE: i32 = 4 * BIT;

/// The kinds of offsets: the three repeat offsets, and from 3 on the number of extra bits.
const OFFSET_KINDS: usize = 32;
const MATCH_LENS: usize = BEFORE + AFTER + 1;

#[derive(Clone, Debug)]
pub struct Prices {
    offsets: [u16; OFFSET_KINDS],
    match_lens: [u16; MATCH_LENS],
    /// What an item's first byte has cost as a literal. The others are taken to cost 8 bits.
    literal: i32,
    item: i32,
}

impl Default for Prices {
    fn default() -> Self {
        Self { offsets: [0; _], match_lens: [0; _], literal: 8 * BIT, item: 8 * BIT }
    }
}

/// The prices as the parser's loop reads them.
pub struct Scores {
    /// For a match of some bytes after an item's end and some before it, at `[before][after]`. They are in the top
    /// half of a word, which leaves the other to a distance.
    pub matches: [[i64; AFTER + 1]; BEFORE + 1],
    /// What to subtract for the distance. New ones go by their leading zeros, and 0 is never worth it.
    pub repeats: [i32; 3],
    pub neighbour: i32,
    distances: [i32; 33],
}

impl Scores {
    #[inline(always)]
    pub fn distance(&self, distance: u32) -> i32 {
        self.distances[distance.leading_zeros() as usize]
    }

    /// The bytes before and after the item's end that a score was given for.
    #[inline(always)]
    pub fn lengths(score: u32) -> (u32, u32) {
        (score % (1 << BEFORE_BITS), (score % (1 << LENGTH_BITS)) >> BEFORE_BITS)
    }
}

impl Prices {
    pub fn scores(&self, item_size: u32) -> Scores {
        let (offsets, lens) =
            (prices(&self.offsets, DEAREST_OFFSET), prices(&self.match_lens, DEAREST_LENGTH));
        // An eighth more, since an item that starts a sequence costs more than the average one.
        let item = self.item * 9 / 8;
        let saved: [i32; BEFORE + 1] = from_fn(|before| {
            before as i32 * 8 * BIT - if before as u32 >= item_size { 8 * BIT - self.literal } else { 0 }
        });
        let ahead: [i32; AFTER + 1] = from_fn(|after| {
            // The first bytes of the next item may be covered anyway, so they count for less than literals.
            let (items, rest) = (after as u32 >> item_size.ilog2(), after as u32 & (item_size - 1));
            items as i32 * item + (rest as i32 * self.literal * 3 / 8).min(item) - BIT
        });
        let matches = from_fn(|before| {
            from_fn(|after| {
                let is_match = before > 0 && before + after >= 3;
                let score =
                    if is_match { saved[before] + ahead[after] - lens[before + after] } else { -NEVER };
                i64::from(score << LENGTH_BITS | (after << BEFORE_BITS | before) as i32) << 32
            })
        });
        let distance = |bits: usize| offsets[bits.max(3)] + bits as i32 * BIT;
        Scores {
            matches,
            repeats: from_fn(|kind| offsets[kind].min(DEAREST_REPEAT) << LENGTH_BITS),
            neighbour: NEIGHBOUR_PRICE << LENGTH_BITS,
            distances: from_fn(|zeros| 31usize.checked_sub(zeros).map_or(NEVER, distance) << LENGTH_BITS),
        }
    }

    /// Learns from `sequences`, with whose last match `window` ends.
    pub fn learn(&mut self, item_size: u32, window: &[u8], sequences: &[Slot]) {
        let sample = &sequences[sequences.len().saturating_sub(SAMPLE_LEN)..];
        if sample.len() < SAMPLE_LEN / 16 {
            return;
        }
        self.offsets.iter_mut().chain(&mut self.match_lens).for_each(|count| *count /= 2);
        let len: u32 = sample.iter().map(|slot| slot[0] + slot[1]).sum();
        let (mut position, mut repeats) = (window.len() - len as usize, [1; 3]);
        let (mut first_literals, mut literals, mut bits) = ([0; 256], 0, 0);
        for &[literal_len, match_len, distance] in sample {
            let value = offset_value(&mut repeats, distance, true);
            self.offsets[select(value <= 3, value - 1, value.ilog2().max(3)) as usize % OFFSET_KINDS] +=
                WEIGHT;
            self.match_lens[(match_len as usize).min(MATCH_LENS - 1)] += WEIGHT;
            first_literals[usize::from(window[position])] += u32::from(literal_len > 0);
            (literals, bits) = (literals + literal_len, bits + value.ilog2() + SEQUENCE_BITS);
            position += (literal_len + match_len) as usize;
        }
        let total: u32 = first_literals.iter().sum();
        if total >= SAMPLE_LEN as u32 / 8 {
            let (cost, present) = entropy(&first_literals, logarithm::BIT);
            // A small sample looks more skewed than its source, so each byte that occurs is charged 4 bits.
            let literal = (cost / logarithm::BIT + 4 * present) as i32 * BIT / total as i32;
            self.literal = (self.literal + literal.clamp(2 * BIT, 8 * BIT)) / 2;
        }
        let cost = bits * BIT as u32 + literals * self.literal as u32;
        self.item = (self.item + (cost * item_size / len) as i32 + 1) / 2;
    }
}

fn prices<const N: usize>(counts: &[u16; N], most: i32) -> [i32; N] {
    let whole = log2(counts.iter().map(|&count| u32::from(count) + PRIOR).sum());
    counts.map(|count| {
        ((whole - log2(u32::from(count) + PRIOR)) as i32 * BIT / logarithm::BIT as i32).min(most)
    })
}
