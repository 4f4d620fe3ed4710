//! Noticing matches of 3 bytes among the literals of the sparse parser, which seeks none.

use super::compare::hash_factor;
use super::costs::{BIT, Costs};
use super::item::Item;
use crate::format::END_OF_BLOCK;

/// Fewer items show little but chance.
pub const MIN_ITEMS: usize = 96;
/// More take longer, and push each other out of the table.
const MAX_ITEMS: usize = 256;
/// About what such a match costs. Cheaper literals, as those of text or of few labels, lose nothing.
const MATCH_COST: i32 = 18 * BIT as i32;
/// From one repeat in so many items, the dense parser gains over 3%. It finds several for each that shows in so short a
/// stretch.
const ITEMS_PER_REPEAT: usize = 36;

/// Whether three dear literals in a row often come again within `items`.
#[inline(never)]
pub fn has_triples(items: &[Item], costs: &Costs) -> bool {
    let items = &items[..items.len().min(MAX_ITEMS)];
    // For one byte of a hash, another of the latest string that had it.
    let mut tags = [0u8; 256];
    let mut repeats = 0;
    for &[a, b, c] in items.array_windows() {
        let word = a | b << 8 | c << 16;
        let [.., tag, index] = word.wrapping_mul(hash_factor(4)).to_le_bytes();
        let is_repeat = core::mem::replace(&mut tags[usize::from(index)], tag) == tag;
        if is_repeat & ((a | b | c) < END_OF_BLOCK as Item) {
            repeats += usize::from(costs.as_literals(word, 3) > MATCH_COST);
        }
    }
    repeats * ITEMS_PER_REPEAT >= items.len()
}
