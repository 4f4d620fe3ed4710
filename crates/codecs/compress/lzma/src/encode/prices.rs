//! What packets cost under the model, in sixteenths of a bit.

use super::packets::literal_context;
use super::range::expected_node;
use crate::model::{FIRST_FAR_SLOT, History, Lengths, MAX_MATCH, MIN_MATCH, Model, Packets, Probability};
use crate::model::{slot_of, slot_range};

/// Prices are in sixteenths of a bit.
const ONE_BIT: u32 = 16;
/// The distances below [`FIRST_FAR_SLOT`].
const NEAR: usize = 128;

/// By chance, out of 256. The sixteenth power's logarithm is the logarithm in sixteenths.
static BY_CHANCE: [u8; 256] = {
    let mut prices = [0; 256];
    let mut index = 0;
    while index < 256 {
        // The middle of the step is out of 512. Low bits are cut to fit, and 181 / 128, the root of 2, rounds.
        let fourth = (2 * index as u128 + 1).pow(4);
        let spare = fourth.ilog2().saturating_sub(24);
        prices[index] = (9 * ONE_BIT - 4 * spare - ((fourth >> spare).pow(4) * 181 / 128).ilog2()) as u8;
        index += 1;
    }
    prices
};

#[inline(always)]
pub fn bit(probability: Probability, bit: bool) -> u32 {
    BY_CHANCE[usize::from((probability >> 3) as u8 ^ u8::from(bit).wrapping_neg())].into()
}

/// A literal, without the bit that says that it is one.
#[inline(always)]
pub fn literal(model: &Model, history: &History, data: &[u8], position: usize) -> u32 {
    let (table, expected) = literal_context(model, history, data, position);
    let (table, byte) = (&model.literals[table], data[position]);
    let price = |node: usize, place: u32| bit(table[node], byte >> place & 1 != 0);
    match expected {
        None => (0..8).map(|place| price((0x100 | usize::from(byte)) >> (place + 1), place)).sum(),
        Some(expected) => (0..8).map(|place| price(expected_node(byte, expected, place), place)).sum(),
    }
}

/// The bits that announce a repeat of two or more bytes.
#[inline(always)]
pub fn repeat(packets: &Packets, state: usize, phase: usize, index: usize) -> u32 {
    let [above_0, above_1, above_2] = packets.is_older[state];
    let which = match index {
        0 => bit(above_0, false) + bit(packets.is_long_repeat[state][phase], true),
        1 => bit(above_0, true) + bit(above_1, false),
        _ => bit(above_0, true) + bit(above_1, true) + bit(above_2, index > 2),
    };
    bit(packets.is_match[state][phase], true) + bit(packets.is_repeat[state], true) + which
}

#[inline(always)]
pub fn short_repeat(packets: &Packets, state: usize, phase: usize) -> u32 {
    let any_repeat = bit(packets.is_match[state][phase], true) + bit(packets.is_repeat[state], true);
    any_repeat + bit(packets.is_older[state][0], false) + bit(packets.is_long_repeat[state][phase], false)
}

/// The bits that announce a match.
#[inline(always)]
pub fn new_match(packets: &Packets, state: usize, phase: usize) -> u32 {
    bit(packets.is_match[state][phase], true) + bit(packets.is_repeat[state], false)
}

/// By length.
pub type LengthPrices = [u16; MAX_MATCH + 1];

/// Prices that are too slow to work out each time, as they were at the last refresh.
#[derive(Clone)]
pub struct DistancePrices {
    /// Whole near distances, then the slots of far ones with their direct bits. Each is by length class.
    rows: [[u16; 4]; NEAR + 64],
    align: [u16; 16],
}

impl DistancePrices {
    pub const EMPTY: Self = Self { rows: [[0; _]; _], align: [0; _] };

    pub fn refresh(&mut self, packets: &Packets) {
        let (near, far) = self.rows.split_at_mut(NEAR);
        let mut leaves = [0; 64];
        for (class, tree) in packets.slots.iter().enumerate() {
            price_leaves(tree, 0, &mut leaves);
            far.iter_mut().zip(leaves).for_each(|(row, price)| row[class] = price);
        }
        near[..4].copy_from_slice(&far[..4]);
        for (slot, row) in far.iter_mut().enumerate().skip(4) {
            let (base, bits) = slot_range(slot);
            if slot >= FIRST_FAR_SLOT {
                *row = row.map(|price| price + ((bits - 4) * ONE_BIT) as u16);
                continue;
            }
            let leaves = &mut leaves[..1 << bits];
            price_leaves(&packets.near[slot - 4], 0, leaves);
            for (path, &low) in (0u32..).zip(&*leaves) {
                near[(base + (path.reverse_bits() >> (32 - bits))) as usize] = row.map(|price| price + low);
            }
        }
        price_leaves(&packets.align, 0, &mut leaves[..16]);
        self.align = core::array::from_fn(|low| leaves[usize::from((low as u8).reverse_bits() >> 4)]);
    }

    /// By length class.
    #[inline(always)]
    pub fn of(&self, distance: u32) -> [u16; 4] {
        let is_near = (distance as usize) < NEAR;
        let row = if is_near { distance as usize } else { NEAR + slot_of(distance) };
        let low = if is_near { 0 } else { self.align[distance as usize % 16] };
        self.rows[row].map(|price| price + low)
    }
}

/// Fills one row for each phase, at least up to `longest`.
pub fn refresh_lengths(lengths: &Lengths, longest: usize, rows: &mut [LengthPrices]) {
    let past_low = bit(lengths.is_past_low, true);
    let mut high = [0; 256];
    let high_len = (longest + 1).saturating_sub(MIN_MATCH + 16);
    if high_len > 0 {
        price_leaves(&lengths.high, past_low + bit(lengths.is_past_middle, true), &mut high);
    }
    for (phase, row) in rows.iter_mut().enumerate() {
        let row = &mut row[MIN_MATCH..];
        price_leaves(&lengths.low[phase], bit(lengths.is_past_low, false), &mut row[..8]);
        price_leaves(&lengths.middle[phase], past_low + bit(lengths.is_past_middle, false), &mut row[8..16]);
        row[16..16 + high_len].copy_from_slice(&high[..high_len]);
    }
}

/// The price of every path through a tree, on top of `base`, worked out a level at a time in place.
fn price_leaves(tree: &[Probability], base: u32, leaves: &mut [u16]) {
    leaves[0] = base as u16;
    for width in (0..leaves.len().ilog2()).map(|level| 1 << level) {
        for node in (0..width).rev() {
            let (above, probability) = (leaves[node], tree[width + node]);
            leaves[2 * node] = above + bit(probability, false) as u16;
            leaves[2 * node + 1] = above + bit(probability, true) as u16;
        }
    }
}
