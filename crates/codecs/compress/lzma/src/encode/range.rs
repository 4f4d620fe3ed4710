//! The range encoder.

use core::hint::select_unpredictable;

use super::output::Output;
use crate::model::{LiteralTable, PROBABILITY_BITS, Probability, RANGE_FLOOR, adapted};

/// A range encoder between two calls.
#[derive(Clone, Copy)]
pub struct Suspended {
    low: u64,
    range: u32,
    first: u8,
    /// How many bytes are held back.
    pub count: usize,
}

impl Default for Suspended {
    fn default() -> Self {
        Self { low: 0, range: u32::MAX, first: 0, count: 1 }
    }
}

/// The bytes that a carry may still change: `first`, and then `count - 1` of 0xff.
pub struct Unsettled<'a, 'b> {
    output: &'a mut Output<'b>,
    first: u8,
    count: usize,
}

impl<'a, 'b> Unsettled<'a, 'b> {
    pub fn new(output: &'a mut Output<'b>, state: Suspended) -> Self {
        Self { output, first: state.first, count: state.count }
    }

    /// Takes a byte, with a carry above it.
    #[inline(never)]
    fn push(&mut self, top: u32) {
        if top != 0xff {
            let carry = (top >> 8) as u8;
            self.output.push(self.first.wrapping_add(carry));
            while self.count > 1 {
                self.output.push(carry.wrapping_sub(1));
                self.count -= 1;
            }
            self.first = top as u8;
        } else {
            self.count += 1;
        }
    }
}

/// Kept apart from the bytes, so that it can stay in registers.
pub struct RangeEncoder<'a, 'b, 'c> {
    bytes: &'a mut Unsettled<'b, 'c>,
    low: u64,
    range: u32,
}

impl<'a, 'b, 'c> RangeEncoder<'a, 'b, 'c> {
    pub fn new(bytes: &'a mut Unsettled<'b, 'c>, state: Suspended) -> Self {
        Self { bytes, low: state.low, range: state.range }
    }

    #[inline(always)]
    pub fn suspend(self) -> Suspended {
        Suspended { low: self.low, range: self.range, first: self.bytes.first, count: self.bytes.count }
    }

    /// The output's length if the encoder finished now.
    #[inline(always)]
    pub fn final_len(&self) -> usize {
        self.bytes.output.len + self.bytes.count + 4
    }

    #[inline(always)]
    pub fn finish(mut self) {
        (0..5).for_each(|_| self.shift());
    }

    #[inline(always)]
    fn shift(&mut self) {
        self.bytes.push((self.low >> 24) as u32);
        self.low = (self.low & 0xff_ffff) << 8;
    }

    #[inline(always)]
    fn normalize(&mut self) {
        if self.range < RANGE_FLOOR {
            self.range <<= 8;
            self.shift();
        }
    }

    #[inline(always)]
    pub fn bit(&mut self, probability: &mut Probability, bit: bool) {
        let chance = u32::from(*probability);
        let bound = (self.range >> PROBABILITY_BITS) * chance;
        self.low += u64::from(select_unpredictable(bit, bound, 0));
        self.range = select_unpredictable(bit, self.range - bound, bound);
        *probability = adapted(chance, bit);
        self.normalize();
    }

    /// The `BITS` bits of `value`, highest first.
    #[inline(always)]
    pub fn tree<const BITS: u32>(&mut self, tree: &mut [Probability], value: usize) {
        let path = value & ((1 << BITS) - 1) | 1 << BITS;
        for place in (0..BITS).rev() {
            self.bit(&mut tree[path >> (place + 1)], path >> place & 1 != 0);
        }
    }

    /// The low `bits` bits of `value`, lowest first.
    #[inline(always)]
    pub fn reversed_tree(&mut self, tree: &mut [Probability], bits: u32, value: u32) {
        let mut node = 1;
        for place in 0..bits {
            let bit = value >> place & 1 != 0;
            self.bit(&mut tree[node], bit);
            node = 2 * node + usize::from(bit);
        }
    }

    #[inline(always)]
    pub fn literal(&mut self, table: &mut LiteralTable, byte: u8, expected: Option<u8>) {
        match expected {
            None => self.tree::<8>(table, byte.into()),
            Some(expected) => {
                for place in (0..8).rev() {
                    self.bit(&mut table[expected_node(byte, expected, place)], byte >> place & 1 != 0);
                }
            }
        }
    }

    /// The low `bits` bits of `value`, highest first, with even chances.
    #[inline(always)]
    pub fn direct(&mut self, bits: u32, value: u32) {
        for place in (0..bits).rev() {
            self.range >>= 1;
            self.low += u64::from(self.range & (value >> place & 1).wrapping_neg());
            self.normalize();
        }
    }
}

/// Where in a [`LiteralTable`] the bit at `place` is modelled, for a literal that follows a match.
#[inline(always)]
pub fn expected_node(byte: u8, expected: u8, place: u32) -> usize {
    let agrees = usize::from(byte ^ expected) >> (place + 1) == 0;
    let tree = select_unpredictable(agrees, 0x100 + (usize::from(expected >> place & 1) << 8), 0);
    tree + ((0x100 | usize::from(byte)) >> (place + 1))
}
