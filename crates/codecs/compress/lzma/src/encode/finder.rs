//! Finding matches, through hash chains or binary trees over four-byte hashes.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use zcodecs_kernels::matching::match_len_by_words;
use zcodecs_simd::{prefetch, window};
use zcodecs_stream::Fault;

use super::packets::Step;
use crate::model::{MAX_MATCH, MIN_MATCH};
use crate::{MatchFinder, Settings, memory};

/// The memory of a [`Finder`]. Entries are positions plus one, and 0 is none.
#[derive(Default)]
pub struct FinderTables {
    heads: Vec<u32>,
    links: Vec<u32>,
    found: Vec<Step>,
    bits: [u32; 3],
    links_len: usize,
    span: usize,
    pub bookmark: Bookmark,
}

/// How far a [`Finder`] has come.
#[derive(Clone, Copy, Default)]
pub struct Bookmark {
    position: usize,
    /// The positions from here on were too near the end of the data to be entered.
    entered: usize,
    count: usize,
}

impl FinderTables {
    /// Empties the tables, and sizes them for at most `len` bytes.
    pub fn start(&mut self, len: usize, settings: &Settings) -> Result<(), Fault> {
        self.span = len.min(settings.dictionary_size as usize).max(1);
        let ring_len = self.span.next_power_of_two();
        self.bits = [10, 16, 22].map(|most| (ring_len.ilog2().max(7) - 1).min(most));
        let heads_len = self.heads_len();
        memory::room(&mut self.heads, heads_len)?.fill(0);
        // Links are written before they are read, so they need no clearing.
        let is_tree = settings.match_finder == MatchFinder::BinaryTree;
        self.links_len = ring_len.min(len).saturating_mul(1 + usize::from(is_tree));
        memory::room(&mut self.links, self.links_len)?;
        self.found.clear();
        memory::reserve(&mut self.found, MAX_MATCH)?;
        self.found.resize(MAX_MATCH, Step::default());
        self.bookmark = Bookmark::default();
        Ok(())
    }

    fn heads_len(&self) -> usize {
        self.bits.iter().map(|bits| 1 << bits).sum()
    }

    /// Follows data that has lost its first `len` bytes, which are whole laps of the links' ring.
    pub fn slide(&mut self, len: usize) {
        let heads_len = self.heads_len();
        for table in [&mut self.heads[..heads_len], &mut self.links[..self.links_len]] {
            table.iter_mut().for_each(|entry| *entry = entry.saturating_sub(len as u32));
        }
        self.bookmark.position -= len;
        self.bookmark.entered -= len;
    }
}

/// Visits every position once, in order, through [`Finder::find`] or [`Finder::skip_to`].
pub struct Finder<'a> {
    pub data: &'a [u8],
    /// A position is entered only if its four bytes lie in here.
    enterable: &'a [u8],
    pub nice_len: usize,
    /// The next position to visit.
    pub position: usize,
    /// The latest position with each hash of two, three and four bytes.
    heads: [&'a mut [u32]; 3],
    shifts: [u32; 3],
    /// A ring with, for each position, the one before it in its chain, or its lesser and greater subtrees.
    links: &'a mut [u32],
    ring_mask: usize,
    reach: usize,
    is_tree: bool,
    depth: u32,
    found: &'a mut [Step],
    count: usize,
}

impl<'a> Finder<'a> {
    /// Goes on from the tables' bookmark. `may_grow` says that more can follow `data`.
    pub fn new(tables: &'a mut FinderTables, data: &'a [u8], may_grow: bool, settings: &Settings) -> Self {
        let (bits, ring_len, bookmark) = (tables.bits, tables.span.next_power_of_two(), tables.bookmark);
        let is_tree = settings.match_finder == MatchFinder::BinaryTree;
        let heads_len = tables.heads_len();
        let (pairs, rest) = tables.heads[..heads_len].split_at_mut(1 << bits[0]);
        let (triples, quads) = rest.split_at_mut(1 << bits[1]);
        let nice_len = settings.nice_len.max(4);
        let depth = match settings.depth {
            0 if is_tree => 16 + nice_len / 2,
            0 => 4 + nice_len / 4,
            depth => depth,
        };
        // A tree is sorted by `nice_len` bytes. A node that was placed by fewer would mislead later searches.
        let held = if is_tree && may_grow { nice_len as usize - 4 } else { 0 };
        let mut finder = Self {
            data,
            enterable: &data[..data.len().saturating_sub(held)],
            nice_len: nice_len as usize,
            position: bookmark.entered,
            heads: [pairs, triples, quads],
            shifts: bits.map(|bits| 32 - bits),
            links: &mut tables.links[..tables.links_len],
            ring_mask: ring_len - 1,
            reach: tables.span.min(ring_len - 1),
            is_tree,
            depth,
            found: &mut tables.found,
            count: bookmark.count,
        };
        finder.skip_to(bookmark.position);
        finder
    }

    pub fn bookmark(&self) -> Bookmark {
        let entered = self.position.min(self.enterable.len().saturating_sub(3));
        Bookmark { position: self.position, entered, count: self.count }
    }

    /// The matches at the last position searched, each longer than the one before.
    #[inline(always)]
    pub fn matches(&self) -> &[Step] {
        &self.found[..self.count]
    }

    /// Searches at the next position.
    #[inline(always)]
    pub fn find(&mut self) {
        let (data, position) = (self.data, self.position);
        self.position += 1;
        self.count = 0;
        let Some([pair, triple, quad]) = self.enter(position) else { return self.glance(position) };
        let (limit, reach) = (self.nice_len.min(data.len() - position), self.reach.min(position));

        let mut best = MIN_MATCH - 1;
        for (entry, is_new) in [(pair, true), (triple, triple != pair)] {
            let distance = position - entry as usize;
            if is_new && distance < reach {
                let len = extend(data, entry as usize - 1, position, 0, limit);
                self.offer(&mut best, len, distance);
            }
        }
        if self.is_tree {
            self.descend::<true>(position, quad, best);
        } else {
            self.follow_chain(position, quad, best);
        }
        // The next search starts with two misses, which can pass while the parser works.
        if let Some(&next) = window(data, position + 1) {
            let source =
                (self.heads[2][hash(u32::from_le_bytes(next), self.shifts[2])] as usize).wrapping_sub(1);
            prefetch(data, source);
            prefetch(self.links, (source & self.ring_mask) << usize::from(self.is_tree));
        }
        if let Some(longest) = self.found[..self.count].last_mut().filter(|longest| longest.len() == limit) {
            let source = position - longest.distance as usize - 1;
            longest.len = extend(data, source, position, limit, MAX_MATCH.min(data.len() - position)) as u32;
        }
    }

    /// Tries the heads for a position that cannot be entered yet.
    #[cold]
    fn glance(&mut self, position: usize) {
        let Some(word) = window(self.data, position).copied().map(u32::from_le_bytes) else { return };
        let (limit, mut best) = (self.nice_len.min(self.data.len() - position), MIN_MATCH - 1);
        for (table, word) in [word << 16, word << 8, word].into_iter().enumerate() {
            let entry = self.heads[table][hash(word, self.shifts[table])] as usize;
            if position - entry < self.reach.min(position) {
                self.offer(&mut best, extend(self.data, entry - 1, position, 0, limit), position - entry);
            }
        }
    }

    /// Enters the positions before `end` without searching.
    #[inline(always)]
    pub fn skip_to(&mut self, end: usize) {
        for position in self.position..end {
            let Some([.., quad]) = self.enter(position) else { break };
            if self.is_tree {
                self.descend::<false>(position, quad, 0);
            } else {
                self.links[position & self.ring_mask] = quad;
            }
        }
        self.position = end;
    }

    /// Makes `position` the head for its hashes, and returns the former heads.
    #[inline(always)]
    fn enter(&mut self, position: usize) -> Option<[u32; 3]> {
        let word = u32::from_le_bytes(*window(self.enterable, position)?);
        if let Some(&ahead) = window(self.data, position + 4) {
            prefetch(self.heads[2], hash(u32::from_le_bytes(ahead), self.shifts[2]));
        }
        let mut swap = |table: usize, word: u32| {
            core::mem::replace(&mut self.heads[table][hash(word, self.shifts[table])], position as u32 + 1)
        };
        Some([swap(0, word << 16), swap(1, word << 8), swap(2, word)])
    }

    #[inline(always)]
    fn offer(&mut self, best: &mut usize, len: usize, distance: usize) {
        if len > *best {
            *best = len;
            self.found[self.count] = Step::new(len, distance as u32);
            self.count += 1;
        }
    }

    #[inline(always)]
    fn follow_chain(&mut self, position: usize, mut entry: u32, mut best: usize) {
        let data = self.data;
        let (limit, reach) = (self.nice_len.min(data.len() - position), self.reach.min(position));
        self.links[position & self.ring_mask] = entry;
        for _ in 0..self.depth {
            let distance = position - entry as usize;
            if distance >= reach || best == limit {
                break;
            }
            let source = entry as usize - 1;
            entry = self.links[source & self.ring_mask];
            // Only a candidate that agrees up to the byte after the best match can beat it.
            let probe = best.max(3) - 3;
            if window::<4>(data, source + probe) == window::<4>(data, position + probe) {
                let len = extend(data, source, position, 0, limit);
                self.offer(&mut best, len, distance);
            }
        }
    }

    /// Makes `position` the root of its tree, by splitting the old tree along the search path.
    #[inline(always)]
    fn descend<const SEARCH: bool>(&mut self, position: usize, mut entry: u32, mut best: usize) {
        let data = self.data;
        let (limit, reach) = (self.nice_len.min(data.len() - position), self.reach.min(position));
        // Where the next lesser and greater nodes hang, and how much all between them share with `position`.
        let root = 2 * (position & self.ring_mask);
        let (mut lesser, mut greater, mut lesser_len, mut greater_len) = (root, root + 1, 0, 0);
        let mut rest = [0, 0];
        for _ in 0..self.depth {
            let distance = position - entry as usize;
            if distance >= reach {
                break;
            }
            let source = entry as usize - 1;
            let node = 2 * (source & self.ring_mask);
            let children = [self.links[node], self.links[node + 1]];
            let len = extend(data, source, position, lesser_len.min(greater_len), limit);
            if SEARCH {
                self.offer(&mut best, len, distance);
            }
            if len == limit {
                rest = children;
                break;
            }
            let is_less = data[source + len] < data[position + len];
            self.links[select_unpredictable(is_less, lesser, greater)] = entry;
            entry = select_unpredictable(is_less, children[1], children[0]);
            lesser = select_unpredictable(is_less, node + 1, lesser);
            greater = select_unpredictable(is_less, greater, node);
            lesser_len = select_unpredictable(is_less, len, lesser_len);
            greater_len = select_unpredictable(is_less, greater_len, len);
        }
        [self.links[lesser], self.links[greater]] = rest;
    }
}

#[inline(always)]
fn hash(word: u32, shift: u32) -> usize {
    (word.wrapping_mul(0x9e37_79b1) >> shift) as usize
}

/// How many bytes, up to `limit`, agree at `source` and the later `position`, given that `len` do.
#[inline(always)]
pub fn extend(data: &[u8], source: usize, position: usize, len: usize, limit: usize) -> usize {
    len + match_len_by_words(data, source + len, position + len, limit - len)
}

/// The length, up to `limit`, of the match at `distance`, or 0 if it is shorter than [`MIN_MATCH`].
#[inline(always)]
pub fn repeat_len(data: &[u8], position: usize, distance: u32, limit: usize) -> usize {
    let source = position.wrapping_sub(distance as usize + 1);
    match (window::<MIN_MATCH>(data, source), window::<MIN_MATCH>(data, position)) {
        (Some(earlier), Some(here)) if earlier == here => extend(data, source, position, MIN_MATCH, limit),
        _ => 0,
    }
}
