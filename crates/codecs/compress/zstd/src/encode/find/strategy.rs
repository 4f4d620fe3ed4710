//! What a greedy search looks up and remembers, and the fast and double-fast ways of it.

use core::hint::select_unpredictable as select;

use zcodecs_kernels::matching::read_u64;

use super::table::Table;

/// The bytes of the words at three positions in a row.
pub type Words = [u8; 10];

pub trait Strategy {
    /// Whether a [`rival`](Self::rival) shares all 8 bytes of the word.
    const HAS_LONG_TABLE: bool = false;

    /// Records the first of `words` and the one `STRIDE` bytes on, and picks a candidate. Returns its
    /// distance, which is above `max_distance` if there is none, and how far after `position` it starts.
    fn look_up<const STRIDE: u32>(&mut self, words: &Words, position: u32, max_distance: u32) -> (u32, u32);

    /// Returns the distance to the word's last place, or else an arbitrary number.
    fn remember(&mut self, word: u64, position: u32) -> u32;

    /// The same where the match at a repeat offset starts, which the distance may replace.
    #[inline(always)]
    fn rival(&mut self, word: u64, position: u32) -> u32 {
        self.remember(word, position)
    }

    /// Whether look-ups often miss the cache.
    #[inline(always)]
    fn is_large(&self) -> bool {
        false
    }

    /// Hints that `word` may be looked up soon.
    #[inline(always)]
    fn prefetch(&self, _word: u64) {}

    /// Records what lies across the end of a match, which is two bytes after `position`.
    fn remember_end(&mut self, words: &Words, position: u32);
}

/// One table, and the first match wins.
pub struct Fast<'a>(pub Table<'a>);

impl Strategy for Fast<'_> {
    #[inline(always)]
    fn look_up<const STRIDE: u32>(&mut self, words: &Words, position: u32, max_distance: u32) -> (u32, u32) {
        let first = self.0.insert(read_u64(words, 0), position);
        let second = self.0.insert(read_u64(words, STRIDE as usize), position + STRIDE);
        select(first <= max_distance, (first, 0), (second, STRIDE))
    }

    #[inline(always)]
    fn remember(&mut self, word: u64, position: u32) -> u32 {
        self.0.insert(word, position)
    }

    #[inline(always)]
    fn is_large(&self) -> bool {
        self.0.is_large()
    }

    #[inline(always)]
    fn prefetch(&self, word: u64) {
        self.0.prefetch(word);
    }

    #[inline(always)]
    fn remember_end(&mut self, words: &Words, position: u32) {
        self.0.insert(read_u64(words, 0), position);
    }
}

/// A match of 8 bytes, from a table of its own, is preferred to a shorter one.
pub struct DoubleFast<'a> {
    pub short: Table<'a>,
    pub long: Table<'a>,
}

impl Strategy for DoubleFast<'_> {
    const HAS_LONG_TABLE: bool = true;

    #[inline(always)]
    fn look_up<const STRIDE: u32>(&mut self, words: &Words, position: u32, max_distance: u32) -> (u32, u32) {
        let first_long = self.long.insert(read_u64(words, 0), position);
        let first_short = self.short.insert(read_u64(words, 0), position);
        let second_long = self.long.insert(read_u64(words, STRIDE as usize), position + STRIDE);
        let second_short = self.short.insert(read_u64(words, STRIDE as usize), position + STRIDE);
        let prefer = |better: (u32, u32), other| select(better.0 <= max_distance, better, other);
        prefer(
            (first_long, 0),
            prefer((second_long, STRIDE), prefer((first_short, 0), (second_short, STRIDE))),
        )
    }

    #[inline(always)]
    fn remember(&mut self, word: u64, position: u32) -> u32 {
        self.short.insert(word, position);
        self.long.insert(word, position)
    }

    #[inline(always)]
    fn is_large(&self) -> bool {
        self.long.is_large()
    }

    #[inline(always)]
    fn prefetch(&self, word: u64) {
        self.long.prefetch(word);
        self.short.prefetch(word);
    }

    #[inline(always)]
    fn remember_end(&mut self, words: &Words, position: u32) {
        self.long.insert(read_u64(words, 0), position);
        self.short.insert(read_u64(words, 1), position + 1);
    }
}
