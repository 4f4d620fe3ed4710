//! One symbol of a block, with the value of its extra bits.

use crate::format::*;

/// A symbol of the joined alphabets in the low half, and the value of its extra bits in the high half.
///
/// A literal is one item and a match two, so counting and writing them needs no branch on their kind.
pub type Item = u32;

/// The length of a table that any item's symbol can index unchecked.
pub const SLOTS: usize = SYMBOLS.next_power_of_two();

pub static EXTRA_BITS: [u8; SYMBOLS] = {
    let (mut bits, mut index) = ([0; SYMBOLS], 0);
    while index < DISTANCES.len() {
        if index < LENGTHS.len() {
            bits[FIRST_LENGTH + index] = LENGTHS[index].extra_bits;
        }
        bits[MAIN_SYMBOLS + index] = DISTANCES[index].extra_bits;
        index += 1;
    }
    bits
};

#[inline(always)]
pub fn symbol(item: Item) -> usize {
    item as usize % SLOTS
}

#[inline(always)]
pub fn of_length(len: usize) -> Item {
    static ITEMS: [Item; 256] = {
        let (mut items, mut span, mut len) = ([0; 256], 0, MIN_MATCH);
        while len <= MAX_MATCH {
            if len == LENGTHS[span + 1].base as usize {
                span += 1;
            }
            items[len - MIN_MATCH] =
                ((len - LENGTHS[span].base as usize) << 16 | (FIRST_LENGTH + span)) as Item;
            len += 1;
        }
        items
    };
    ITEMS[len.wrapping_sub(MIN_MATCH) % 256]
}

#[inline(always)]
pub fn of_distance(distance: usize) -> Item {
    let value = (distance as u32).wrapping_sub(1);
    // In this form the compiler uses LZCNT, and not BSR, which is slow on AMD.
    let extra_bits = u32::BITS - (value >> 2).leading_zeros();
    let symbol = MAIN_SYMBOLS as u32 + 2 * extra_bits + (value >> extra_bits);
    (value & ((1 << extra_bits) - 1)) << 16 | symbol
}

/// Returns their number.
pub fn put_literals(bytes: &[u8], items: &mut [Item]) -> usize {
    items.iter_mut().zip(bytes).for_each(|(item, &byte)| *item = byte.into());
    bytes.len()
}

/// How a block's items are kept.
pub trait Packed: Copy {
    fn item(self) -> Item;
}

impl Packed for Item {
    #[inline(always)]
    fn item(self) -> Item {
        self
    }
}

/// An item in half the room: a literal, 256 plus a length, or the top bit and a distance less one.
pub type Short = u16;

pub fn short_match(len: usize, distance: usize) -> [Short; 2] {
    [256 + len as u16, 0x8000 | (distance - 1) as u16]
}

impl Packed for Short {
    #[inline(always)]
    fn item(self) -> Item {
        match usize::from(self) {
            literal @ ..256 => literal as Item,
            length @ ..0x8000 => of_length(length - 256),
            distance => of_distance(distance - 0x7fff),
        }
    }
}
