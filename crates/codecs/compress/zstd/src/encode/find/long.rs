//! Long-distance matching.
//!
//! A rolling hash of the last 64 bytes marks one position in 128, by content, so that a repeat has the same
//! marks as its source. Only marks enter the table, which therefore spans a large window.

use alloc::vec::Vec;

use zcodecs_kernels::matching::{common_prefix, common_suffix};

use super::MatchFinder;
use super::table::{self, Table};
use crate::encode::history::View;
use crate::encode::sequences::{Sequence, Sequences};
use crate::encode::sizes::Sizes;
use crate::format::MAX_BLOCK_LEN;
use crate::{Result, memory};

/// Closer marks would find shorter repeats, and take a larger table and more cache misses.
const SPACING_LOG: u32 = 7;
/// How many bytes the rolling hash covers, and the shortest match that is taken.
const HASHED_LEN: usize = 64;
/// The shortest match that is taken where the level's own finder could look too.
const NEAR_LEN: usize = 256;
/// How much is marked at a time. Less would notice sooner that a match covers the rest.
const STRETCH_LEN: usize = 16 << 10;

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
    entries: Vec<u32>,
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
            table::slide(&mut self.entries, by);
        }
    }

    /// Sets up the table once there is enough to search, so that a short stream does not pay for it.
    pub fn prepare(&mut self, view: View) -> Result<()> {
        if !self.active && view.window.len() >= self.span.min(MAX_BLOCK_LEN) {
            let len = (self.span >> SPACING_LOG).max(64).next_power_of_two();
            if self.entries.capacity() < len {
                // A new table is left untouched, since the system supplies its pages lazily.
                memory::room(&mut self.entries, len)?;
            } else {
                self.entries.clear();
                self.entries.resize(len, 0);
            }
            record_marks(&mut self.entries, &view.window[..view.start], 0, |_, _| {});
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
        let mut block = Block {
            view,
            sizes: self.sizes,
            near,
            repeats,
            sequences,
            anchor: view.start,
            distance: self.distance,
        };
        if self.active {
            block.try_match(view.start, self.distance);
            for start in (view.start..view.window.len()).step_by(STRETCH_LEN) {
                let end = view.window.len().min(start + STRETCH_LEN);
                // What repeats has its marks already. A few are renewed, for when its source leaves the window.
                let end = if block.anchor >= end { start + (end - start) / 8 } else { end };
                record_marks(&mut self.entries, &view.window[..end], start, |position, distance| {
                    // A repeat often goes on after a few changed bytes.
                    block.try_match(position, block.distance);
                    block.try_match(position, distance);
                });
            }
        }
        self.distance = block.distance;
        block.near.find(view.window, block.anchor, block.repeats, block.sequences);
    }
}

/// The search of one block.
struct Block<'a, 'b> {
    view: View<'a>,
    sizes: Sizes,
    near: &'a mut dyn MatchFinder,
    repeats: &'a mut [u32; 3],
    sequences: &'a mut Sequences<'b>,
    /// Where the last long match ends.
    anchor: usize,
    distance: usize,
}

impl Block<'_, '_> {
    /// Takes the match around `position`, if there is a long one, after the near matches before it.
    fn try_match(&mut self, position: usize, distance: usize) {
        if position < self.anchor || !(1..self.sizes.window).contains(&distance) {
            return;
        }
        let start = position - shared_before(self.view, self.anchor, position, distance);
        let end = position + shared_after(self.view, position, distance);
        if end - start < if distance < self.sizes.reach { NEAR_LEN } else { HASHED_LEN } {
            return;
        }
        let literals = self.near.find(&self.view.window[..start], self.anchor, self.repeats, self.sequences);
        (self.anchor, self.distance) = (end, distance);
        let distance = distance as u32;
        self.sequences.push(Sequence {
            literal_len: (start - literals) as u32,
            match_len: (end - start) as u32,
            distance,
        });
        if self.repeats[0] != distance {
            *self.repeats = [distance, self.repeats[0], self.repeats[1]];
        }
    }
}

/// Records each mark after `start`, and visits its position with the distance that the table gives.
#[inline(always)]
fn record_marks(entries: &mut [u32], window: &[u8], start: usize, mut visit: impl FnMut(usize, usize)) {
    let mut table = Table::new(entries, 8);
    let mut hash = window[start.saturating_sub(HASHED_LEN)..start].iter().fold(0, roll);
    let mut position = start;
    // The table is larger than the caches, so several entries are fetched at a time.
    let mut batch = [(0, 0); 32];
    loop {
        let mut len = 0;
        while len < batch.len()
            && let Some(skipped) = next_mark(&window[position..], &mut hash)
        {
            position += skipped;
            // Only the top bits depend on all 64 bytes, and they would reach just a part of the index.
            let word = hash ^ hash >> 24;
            table.prefetch(word);
            batch[len] = (position, word);
            len += 1;
        }
        for &(position, word) in &batch[..len] {
            visit(position, table.insert(word, position as u32) as usize);
        }
        if len < batch.len() {
            return;
        }
    }
}

#[inline(always)]
fn roll(hash: u64, &byte: &u8) -> u64 {
    (hash << 1).wrapping_add(WORDS[usize::from(byte)])
}

/// Rolls `hash` on to the next mark, and returns over how many bytes. One among the last few may be missed.
#[inline(always)]
fn next_mark(bytes: &[u8], hash: &mut u64) -> Option<usize> {
    for (group, bytes) in bytes.as_chunks::<8>().0.iter().enumerate() {
        // The group's bytes are hashed apart from what came before, so that groups overlap in the CPU.
        let (before, mut own) = (*hash, 0);
        for (len, byte) in (1..).zip(bytes) {
            own = roll(own, byte);
            *hash = (before << len).wrapping_add(own);
            if *hash < 1 << (64 - SPACING_LOG) {
                return Some(8 * group + len);
            }
        }
    }
    None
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
