//! Long-distance matching.
//!
//! A rolling hash of the last 64 bytes marks one position in 128, by content, so that a repeat has the same
//! marks as its source. Only marks enter the table, which therefore spans a large window.

use zcodecs_core::Result;
use zcodecs_kernels::matching::common_prefix;

use super::MatchFinder;
use super::extend::common_suffix;
use super::table::{self, Entries};
use crate::encode::history::View;
use crate::encode::sequences::{Sequence, Sequences};
use crate::encode::settings::Sizes;
use crate::format::MAX_BLOCK_LEN;

type Table<'a> = table::Table<'a, { 30 - SPACING_LOG }>;

const SPACING_LOG: u32 = 7;
/// How many bytes the rolling hash covers, and the shortest match that is taken.
const HASHED_LEN: usize = 64;
/// The shortest match that is taken where the level's own finder could look too.
const NEAR_LEN: usize = 256;

/// An arbitrary word for each byte.
static WORDS: [u64; 256] = {
    let mut words = [0; 256];
    let (mut byte, mut word) = (0, 1u64);
    while byte < words.len() {
        word = (word ^ word >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        words[byte] = word;
        byte += 1;
    }
    words
};

#[derive(Debug, Default)]
pub struct LongFinder {
    entries: Entries,
    /// What the table is sized for.
    span: usize,
    /// Whether the table is set up for this frame.
    active: bool,
    sizes: Sizes,
    /// The distance of the last match, which may go on in the next block.
    distance: usize,
}

impl LongFinder {
    pub fn reset(&mut self, sizes: Sizes, span: usize) {
        (self.sizes, self.span, self.active, self.distance) = (sizes, span, false, 0);
    }

    pub fn slide(&mut self, by: usize) {
        if self.active {
            self.entries.slide(by);
        }
    }

    /// Sets up the table once there is enough to search, so that a short stream does not pay for it.
    pub fn prepare(&mut self, view: View) -> Result<()> {
        if !self.active && view.window.len() >= self.span.min(MAX_BLOCK_LEN) {
            self.entries.reset((self.span >> SPACING_LOG).max(64).next_power_of_two())?;
            let mut table = Table::new(self.entries.get(), 8);
            for_each_mark(&view.window[..view.start], 0, |position, hash| {
                _ = table.insert(hash, position as u32)
            });
            self.active = true;
        }
        Ok(())
    }

    /// Appends the block's long matches, and has `near` search the gaps between them.
    pub fn find(
        &mut self,
        view: View,
        near: &mut dyn MatchFinder,
        repeats: &mut [u32; 3],
        sequences: &mut Sequences,
    ) {
        let mut anchor = view.start;
        if self.active {
            let (Sizes { window, reach, .. }, unfinished) = (self.sizes, self.distance);
            let mut try_match = |position: usize, distance: usize| {
                if position < anchor || !(1..window).contains(&distance) {
                    return;
                }
                let start = position - shared_before(view, anchor, position, distance);
                let end = position + shared_after(view, position, distance);
                if end - start < if distance < reach { NEAR_LEN } else { HASHED_LEN } {
                    return;
                }
                let literal_len =
                    (start - near.find(&view.window[..start], anchor, repeats, sequences)) as u32;
                sequences.push(Sequence {
                    literal_len,
                    match_len: (end - start) as u32,
                    distance: distance as u32,
                });
                if repeats[0] != distance as u32 {
                    *repeats = [distance as u32, repeats[0], repeats[1]];
                }
                (anchor, self.distance) = (end, distance);
            };
            try_match(view.start, unfinished);
            let mut table = Table::new(self.entries.get(), 8);
            for_each_mark(view.window, view.start, |position, hash| {
                try_match(position, table.insert(hash, position as u32) as usize);
            });
        }
        near.find(view.window, anchor, repeats, sequences);
    }
}

/// Visits each mark after `start`, with the hash of the bytes before it.
#[inline(always)]
fn for_each_mark(window: &[u8], start: usize, mut visit: impl FnMut(usize, u64)) {
    let roll = |hash: u64, &byte: &u8| (hash << 1).wrapping_add(WORDS[usize::from(byte)]);
    let is_mark = |hash: u64| hash < 1 << (64 - SPACING_LOG);
    let mut hash = window[start.saturating_sub(HASHED_LEN)..start].iter().fold(0, roll);
    let mut position = start;
    while position < window.len() {
        // In groups, so that the loop unrolls. A mark among the last few bytes may be missed.
        let (groups, _) = window[position..].as_chunks::<8>();
        let found = groups.iter().enumerate().find_map(|(group, bytes)| {
            let index = bytes.iter().position(|byte| {
                hash = roll(hash, byte);
                is_mark(hash)
            })?;
            Some(8 * group + index + 1)
        });
        let Some(len) = found else { return };
        position += len;
        // A small table ignores a word's top bits, and only those depend on all 64 bytes.
        visit(position, hash ^ hash >> 24);
    }
}

/// The piece of the history that holds the byte `distance` before `position`, and that byte's index in it.
fn source(view: View<'_>, position: usize, distance: usize) -> Option<(&[u8], usize)> {
    match position.checked_sub(distance) {
        Some(index) => Some((view.window, index)),
        None => Some((view.older, view.older.len().checked_sub(distance - position)?)),
    }
}

fn shared_after(view: View, position: usize, distance: usize) -> usize {
    let Some((piece, index)) = source(view, position, distance) else { return 0 };
    let len = common_prefix(&view.window[position..], &piece[index..]);
    if position + len == distance && len > 0 {
        // The source has run from the older bytes into the window.
        return len + common_prefix(&view.window[distance..], view.window);
    }
    len
}

fn shared_before(view: View, anchor: usize, position: usize, distance: usize) -> usize {
    let Some((piece, index)) = source(view, position, distance) else { return 0 };
    common_suffix(&view.window[anchor..position], &piece[..index])
}
