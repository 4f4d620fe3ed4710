//! Long contexts, for strings that are padded with zeros.
//!
//! A column of a few names has only a few words, so a row of the table reaches back over a few dozen items. A hash of
//! several whole items reaches much further, and finds longer matches.

use core::ops::Range;

const WORD: usize = 8;
/// Three items of 32 bytes, and four of 64. More lengths would suit more widths, and each costs a search.
const CONTEXT_LENS: [usize; 2] = [96, 224];

/// The positions in `range` at which zeros end, if those fill an aligned word.
#[inline(always)]
pub fn edges(window: &[u8], range: Range<usize>) -> impl Iterator<Item = usize> {
    let words = window.as_chunks::<WORD>().0;
    let indexes = (range.start / WORD).max(1)..range.end.div_ceil(WORD).min(words.len());
    indexes
        .filter(|&index| words[index - 1] == [0; WORD] && words[index] != [0; WORD])
        .map(|index| index * WORD + u64::from_le_bytes(words[index]).trailing_zeros() as usize / 8)
        .filter(move |edge| range.contains(edge))
}

/// A hash of each context from `edge` on that the window has.
#[inline(always)]
pub fn contexts(window: &[u8], edge: usize) -> impl Iterator<Item = u64> {
    let mix = |hash: u64, word: &[u8; WORD]| {
        (hash ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
    };
    CONTEXT_LENS
        .into_iter()
        .filter_map(move |len| Some(window.get(edge..edge + len)?.as_chunks().0.iter().fold(0, mix)))
}
