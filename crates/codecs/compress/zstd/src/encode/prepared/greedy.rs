//! Greedy parsing of a message, two positions at a time.
//!
//! A message is too short for a CPU to learn its branches, so there is one for each step: whether any table knows
//! either word. The quickest levels then take the dictionary's candidate if there is one, and the others weigh it
//! against the message's own.

use core::hint::{cold_path, select_unpredictable as select};

use zcodecs_kernels::vectors::Vectors;

use super::index::{Index, LONG_WORD, Words, hash, tag};
use super::text::{Text, WORD};
use super::{Gains, MIN_MATCH};
use crate::encode::sequences::Slot;

/// How many bytes the message's own table hashes. A near match is cheap enough to pay from here.
const OWN_WORD: u32 = 4;
const NONE: u32 = 0;

/// A distance or [`NONE`], and how far after the position its match starts.
type Candidate = (u32, u32);

#[inline(always)]
fn prefer(better: Candidate, other: Candidate) -> Candidate {
    select(better.0 != NONE, better, other)
}

pub struct Greedy<'a, V> {
    pub text: Text<'a, V>,
    pub index: &'a Index,
    /// The latest place of the message's own words, as in the index. They start as zeros, a power of two of them.
    pub heads: &'a mut [u32],
    pub gains: Gains,
    /// The step grows by one for each `1 << skip_log` bytes without a match.
    pub skip_log: u32,
}

impl<V: Vectors> Greedy<'_, V> {
    /// Records the word at `position`, and returns the distance to its last place.
    #[inline(always)]
    fn record(&mut self, position: usize) -> u32 {
        let hash = hash(self.text.message.word(position), OWN_WORD);
        let entry = tag(hash, false).wrapping_add(position as u32);
        let head = &mut self.heads[(hash >> 48) as usize & (self.heads.len() - 1)];
        let distance = entry.wrapping_sub(core::mem::replace(head, entry));
        select(distance <= position as u32, distance, NONE)
    }

    #[inline(always)]
    fn look_up(&self, words: &Words, word_len: u32, position: usize) -> Candidate {
        let len = self.text.content.len() as u32;
        let distance = |position: usize| {
            let hash = hash(self.text.message.word(position), word_len);
            let place = words.head(hash).wrapping_sub(tag(hash, false));
            select(place < len, (len + position as u32).wrapping_sub(place), NONE)
        };
        prefer((distance(position), 0), (distance(position + 1), 1))
    }

    /// Returns how many slots it filled. `LONG` says whether the index has long words.
    #[inline(always)]
    pub fn parse<const LONG: bool>(mut self, mut latest: u32, slots: &mut [Slot]) -> usize {
        let Self { text, index, gains, skip_log, .. } = self;
        // So that no word that is hashed reaches the margin.
        let end = text.message.len().saturating_sub(WORD);
        let (mut anchor, mut position, mut count) = (0, 0, 0);
        while position < end {
            let own = prefer((self.record(position), 0), (self.record(position + 1), 1));
            let near = prefer((select(text.repeats_at(position + 2, latest), latest, NONE), 2), own);
            let mut far = self.look_up(&index.short, index.short_len, position);
            if LONG {
                far = prefer(self.look_up(&index.long, LONG_WORD, position), far);
            }
            if near.0 | far.0 == NONE {
                position += 2 + ((position - anchor) >> skip_log);
                continue;
            }
            let weigh = core::convert::identity(
                #[inline(always)]
                |(distance, ahead): Candidate| {
                    let start = position + ahead as usize;
                    let (before, after) = text.extent(start, distance, start - anchor);
                    let gain = gains.of(before + after, select(distance == latest, 1, distance));
                    (select(after >= MIN_MATCH, gain, 0), distance, start, before, after)
                },
            );
            let mut best = weigh(prefer(far, near));
            if LONG {
                let near = weigh(prefer(near, far));
                best = select(best.0 > near.0, best, near);
            }
            let (gain, distance, start, mut before, after) = best;
            if gain <= 0 {
                position += 2;
                continue;
            }
            if before == WORD {
                cold_path();
                before = text.len_before(start, distance, start - anchor);
            }
            slots[count] = [(start - before - anchor) as u32, (before + after) as u32, distance];
            (anchor, position, latest, count) = (start + after, start + after, distance, count + 1);
            self.record(position - 2);
        }
        count
    }
}
