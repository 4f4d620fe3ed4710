//! Where a parser stands, and how it looks at a candidate: around the end of an item, so that one look finds a match
//! that takes only the item's high bytes as well as one that takes all of it.

use zcodecs_kernels::vectors::WIDTH;

/// How many bytes before an item's end, and after it, a candidate is compared over at first: a word and a vector.
pub const BEFORE: usize = 8;
pub const AFTER: usize = WIDTH;

#[derive(Clone, Copy)]
pub struct Cursor {
    /// The end of the next item to search at. It is past `anchor`.
    pub position: u32,
    /// Where the last match ends.
    pub anchor: u32,
    pub repeats: [u32; 3],
}

/// How many of the `literals` bytes before a position, [`BEFORE`] at most, are equal in the words that end there.
#[inline(always)]
pub fn shared_before(here: u64, there: u64, literals: u32) -> u32 {
    ((here ^ there) | u64::MAX.unbounded_shr(8 * literals)).leading_zeros() / 8
}
