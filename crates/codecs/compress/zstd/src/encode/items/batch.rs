//! The hash tables of items, which are looked up for a batch of items at a time. The cache misses of a batch overlap,
//! which they could not if each look-up waited for the length of the match before.

use alloc::vec::Vec;
use core::hint::select_unpredictable as select;

use zcodecs_kernels::matching::read_u64;
use zcodecs_simd::prefetch;
use zcodecs_stream::{Result, memory};

use super::cursor::BEFORE;
use crate::encode::find::table::{Table, slide};

/// The most items in a batch. Those that a long match then covers were looked up in vain.
pub const BATCH: usize = 128;
/// Two tables of this many entries about fill a level 2 cache.
const TABLE_LEN: usize = 1 << 16;
/// The links cover this many bytes at most. Each stands for [`LINKED`] of them.
const LINKED_SPAN: usize = 4 << 20;
const LINKED: usize = 4;

#[derive(Debug, Default)]
pub struct Tables {
    /// The tables of one item, of two and of four, and then the links. Only a deep search has the last two.
    entries: Vec<u32>,
    table_len: usize,
    links_len: usize,
    /// Whether `entries` are this frame's. Many frames never use them.
    is_prepared: bool,
    pub max_distance: u32,
    /// How many links are followed.
    pub depth: u32,
}

impl Tables {
    pub fn reset(&mut self, span: usize, max_distance: u32, depth: u32) -> Result<()> {
        let span = span.clamp(256, LINKED_SPAN).next_power_of_two();
        (self.table_len, self.links_len) =
            ((span / 2).min(TABLE_LEN), if depth > 0 { span / LINKED } else { 0 });
        (self.is_prepared, self.max_distance, self.depth) = (false, max_distance, depth);
        let len = self.len();
        memory::room(&mut self.entries, len).map(drop)
    }

    fn len(&self) -> usize {
        self.table_len * if self.depth > 0 { 3 } else { 2 } + self.links_len
    }

    pub fn prepare(&mut self) {
        if !core::mem::replace(&mut self.is_prepared, true) {
            let len = self.len();
            self.entries[..len].fill(0);
        }
    }

    pub fn slide(&mut self, by: usize) {
        let (len, links_len) = (self.len(), self.links_len);
        let (tables, links) = self.entries[..len].split_at_mut(len - links_len);
        slide(tables, by);
        links.rotate_left(by / LINKED % links_len.max(1));
    }

    /// The table of two items.
    #[inline(always)]
    pub fn pairs(&mut self) -> Table<'_> {
        Table::new(&mut self.entries[self.table_len..][..self.table_len], 8)
    }

    /// For each pair of items, the distance to its place before that, or 0.
    #[inline(always)]
    pub fn links(&self) -> impl Fn(u32) -> u32 {
        let links = &self.entries[self.len() - self.links_len..self.len()];
        move |position| links[(position as usize / LINKED) & (links.len() - 1)]
    }
}

/// Candidates for the items that end from `first` to before `end`.
pub struct Batch {
    pub first: u32,
    pub end: u32,
    /// The distances to the last place of each item, of it and the next, and of it and the next three.
    pub singles: [u32; BATCH],
    pub pairs: [u32; BATCH],
    pub fours: [u32; BATCH],
}

impl Batch {
    pub fn new(position: u32) -> Self {
        Self { first: position, end: position, singles: [0; _], pairs: [0; _], fours: [0; _] }
    }

    /// Records the items, and sets `singles` and `pairs`, to arbitrary numbers where there is no candidate. A single
    /// item is known by its last `key_len` bytes.
    #[inline(never)]
    pub fn look_up<const SIZE: usize>(&mut self, tables: &mut Tables, window: &[u8], key_len: usize) {
        let len = ((self.end - self.first) as usize / SIZE).min(BATCH);
        let bytes = &window[self.first as usize - SIZE..][..len * SIZE + 16];
        let (singles, pairs) = tables.entries[..2 * tables.table_len].split_at_mut(tables.table_len);
        // Beside a cheap near match of the high bytes, a far pair seldom pays, so fewer entries do and miss the cache less.
        let pairs =
            if key_len < SIZE && tables.depth == 0 { &mut pairs[..tables.table_len / 8] } else { pairs };
        let (mut singles, mut pairs) = (Table::new(singles, key_len as u32), Table::new(pairs, 8));
        for item in 0..len {
            let (bytes, position) = (&bytes[item * SIZE..][..16], self.first + (item * SIZE) as u32);
            let single = if SIZE == 8 { key(bytes, 8) } else { read_u64(bytes, (SIZE - key_len) % 8) };
            self.singles[item] = singles.insert(single, position);
            self.pairs[item] = pairs.insert(key(bytes, 2 * SIZE), position);
        }
    }

    /// Leaves one candidate in `singles`: the pair's, or else the item's, or else `neighbour`.
    #[inline(never)]
    pub fn choose(&mut self, max_distance: u32, neighbour: u32) {
        let reach = max_distance.min(self.end);
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                for (single, &pair) in self.singles.iter_mut().zip(&self.pairs) {
                    let or = |distance: u32, other| {
                        if distance.wrapping_sub(1) < reach { distance } else { other }
                    };
                    *single = or(pair, or(*single, neighbour));
                }
            },
        );
    }

    /// Hints that the places which `distances` lead to will be compared soon.
    #[inline(always)]
    pub fn prefetch<const SIZE: usize>(&self, window: &[u8], distances: &[u32; BATCH]) {
        for (item, &distance) in distances.iter().enumerate() {
            prefetch(window, (self.first as usize + item * SIZE).wrapping_sub(distance as usize));
        }
    }

    /// For a deep search: sets `fours`, puts 0 where there is no candidate, and links the pairs.
    #[inline(never)]
    pub fn link<const SIZE: usize>(&mut self, tables: &mut Tables, window: &[u8]) {
        let (fours, links) = tables.entries[2 * tables.table_len..].split_at_mut(tables.table_len);
        let mut fours = Table::new(fours, 8);
        for (item, position) in (0..BATCH).zip((self.first..self.end).step_by(SIZE)) {
            self.fours[item] = fours.insert(key(&window[position as usize - SIZE..], 4 * SIZE), position);
            let reach = tables.max_distance.min(position - BEFORE as u32);
            for distance in [&mut self.singles[item], &mut self.pairs[item], &mut self.fours[item]] {
                *distance = select(*distance <= reach, *distance, 0);
            }
            links[(position as usize / LINKED) & (tables.links_len - 1)] = self.pairs[item];
        }
    }
}

/// The first `len` of `bytes`, a multiple of 8, as one word. The rotation keeps equal words from cancelling.
#[inline(always)]
pub fn key(bytes: &[u8], len: usize) -> u64 {
    let key = (0..len / 8).rev().fold(0, |key: u64, word| key.rotate_left(29) ^ read_u64(bytes, 8 * word));
    // A word's top bits, which are all that some floats have, would reach just a part of a table's index.
    key ^ key >> 32
}
