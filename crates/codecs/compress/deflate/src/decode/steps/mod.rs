//! A second table, whose entries are whole steps: one or two literals, or a short match and perhaps a literal before it.
//!
//! The idea of a second table that gives two literals or a whole short match in one look-up is from the crate
//! `sirocco`. Here every step stores two literals and copies a piece, whatever it holds, so the loop has no branch
//! between literals and matches to mispredict.

mod choose;
mod fill;
mod run;

pub use run::{HISTORY, ROOM, decode};

use super::code::Codes;
use super::step::{MODE_PLACE, Table};

/// Fills the table, unless the block promises too little from it. Returns whether it did.
///
/// `expected_len` is a guess at the block's compressed length.
#[inline(never)]
pub fn build(table: &mut Table, codes: &Codes, expected_len: usize) -> bool {
    let mode = choose::mode(codes, expected_len).filter(|&mode| {
        zcodecs_simd::dispatch(
            #[inline(always)]
            || fill::all(table, codes, mode).is_some(),
        )
    });
    table[MODE_PLACE] = mode.map_or(0, |mode| mode as u8);
    mode.is_some()
}
