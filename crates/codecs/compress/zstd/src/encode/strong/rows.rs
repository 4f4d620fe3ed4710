//! A hash table whose rows hold the latest occurrences of words, and are searched all at once.
//!
//! An entry is the time at which a word was seen plus 32 further bits of its hash. For the same word the
//! difference of two entries is their distance, and for another it is all but certain to be out of reach. So
//! one comparison checks both the word and the window, and entries need no care when the window slides or
//! the time wraps.

use alloc::vec::Vec;

use zcodecs_simd::prefetch;
use zcodecs_stream::Result;

use super::lanes::{LANES, Lanes};
use super::{cleared, multiplier};

/// The entries in a cache line.
const LINE: usize = 16;

#[derive(Debug, Default)]
pub struct RowTable {
    entries: Vec<u32>,
    /// Where each row, which is a ring, has its newest entry.
    heads: Vec<u8>,
    rows_log: u32,
    hashed_len: u32,
    /// The time of the window's first byte.
    origin: u32,
}

impl RowTable {
    /// Empties the table, and gives it `1 << log` entries in rows of `width`.
    pub fn reset(&mut self, log: u32, width: usize, hashed_len: u32) -> Result<()> {
        (self.rows_log, self.hashed_len, self.origin) = (log - width.ilog2(), hashed_len, 0);
        cleared(&mut self.entries, (1 << log) + LINE)?;
        cleared(&mut self.heads, 1 << self.rows_log)
    }

    pub fn slide(&mut self, by: usize) {
        self.origin = self.origin.wrapping_add(by as u32);
    }

    /// `WIDTH` is the one given to [`reset`](Self::reset).
    #[inline(always)]
    pub fn rows<const WIDTH: usize>(&mut self) -> Rows<'_, WIDTH> {
        let to_line = self.entries.as_ptr().addr().wrapping_neg() / size_of::<u32>() % LINE;
        let count = 1 << self.rows_log;
        Rows {
            rows: &mut self.entries[to_line..].as_chunks_mut().0[..count],
            heads: &mut self.heads[..count],
            multiplier: multiplier(self.hashed_len),
            shift: 32 - self.rows_log,
            origin: self.origin,
        }
    }
}

pub struct Rows<'a, const WIDTH: usize> {
    rows: &'a mut [[u32; WIDTH]],
    heads: &'a mut [u8],
    multiplier: u64,
    shift: u32,
    origin: u32,
}

impl<const WIDTH: usize> Rows<'_, WIDTH> {
    /// The row and the entry for `word` at `position`.
    #[inline(always)]
    fn locate(&self, word: u64, position: usize) -> (usize, u32) {
        let hash = word.wrapping_mul(self.multiplier) >> self.shift;
        ((hash >> 32) as usize, (hash as u32).wrapping_add(self.origin).wrapping_add(position as u32))
    }

    #[inline(always)]
    pub fn prefetch(&self, word: u64) {
        let (index, _) = self.locate(word, 0);
        prefetch(self.heads, index);
        for line in 0..WIDTH.div_ceil(LINE) {
            prefetch(self.rows.as_flattened(), index * WIDTH + line * LINE);
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, word: u64, position: usize) {
        let (index, entry) = self.locate(word, position);
        let head = self.heads[index].wrapping_sub(1);
        self.heads[index] = head;
        self.rows[index][usize::from(head) % WIDTH] = entry;
    }

    /// The distances, from 1 to `reach`, at which `word` has probably occurred. The nearest come first.
    #[inline(always)]
    pub fn distances(&self, cpu: impl Lanes, word: u64, position: usize, reach: u32) -> Distances<'_, WIDTH> {
        let (index, entry) = self.locate(word, position);
        let (row, head) = (&self.rows[index], u32::from(self.heads[index]));
        let mut hits = 0;
        for (group, entries) in row.as_chunks().0.iter().enumerate() {
            hits |= u64::from(cpu.within_reach(entries, entry, reach)) << (LANES * group);
        }
        let hits = match WIDTH {
            8 => (hits as u8).rotate_right(head).into(),
            16 => (hits as u16).rotate_right(head).into(),
            32 => (hits as u32).rotate_right(head).into(),
            _ => hits.rotate_right(head),
        };
        Distances { row, head, entry, hits }
    }
}

pub struct Distances<'a, const WIDTH: usize> {
    row: &'a [u32; WIDTH],
    head: u32,
    entry: u32,
    /// A bit for each entry that is left, counted from `head`.
    hits: u64,
}

impl<const WIDTH: usize> Iterator for Distances<'_, WIDTH> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        if self.hits == 0 {
            return None;
        }
        let index = (self.hits.trailing_zeros() + self.head) as usize % WIDTH;
        self.hits &= self.hits - 1;
        Some(self.entry.wrapping_sub(self.row[index]))
    }
}
