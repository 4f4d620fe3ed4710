//! The HC encoder's match finder: chains of the positions whose four bytes have the same hash.
//!
//! Every match costs the same, whatever its distance, so only those matter that reach further than the last.
//! Such a match holds the byte at which the last one failed. The search follows the chain of the four bytes
//! that end with that byte, which is far shorter than the chain of a common start such as four zeros.

use zcodecs_kernels::greedy::{END_LITERALS, MIN_MATCH};
use zcodecs_kernels::matching::{match_len, match_len_backwards, read_u32};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_stream::take_slice;

/// The format wants this many bytes from the start of the last match to the end.
const MIN_LAST_MATCH_TO_END: usize = 12;

const MAX_HEADS_LOG: u32 = 15;
const MAX_LINKS: usize = 1 << 16;
const INSERTED_AHEAD: usize = 128;
/// A link this short is most likely inside a run, where one candidate is much like the next.
const RUN_LINK: usize = 4;
/// How many candidates more a deep search counts for each such link.
const MAX_RUN_PENALTY: isize = 12;
/// The link that ends a chain. A search stops short of this distance, so it needs no other check.
const NO_LINK: usize = u16::MAX as usize;

/// The bytes from `start` to `end` equal those `distance` before them.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub start: usize,
    pub end: usize,
    pub distance: u16,
}

impl Match {
    pub fn len(self) -> usize {
        self.end - self.start
    }
}

/// How many heads and links serve `len` bytes.
const fn counts(len: usize) -> (usize, usize) {
    let links = if len < MAX_LINKS { if len < 16 { 16 } else { len.next_power_of_two() } } else { MAX_LINKS };
    (if 2 * links < 1 << MAX_HEADS_LOG { 2 * links } else { 1 << MAX_HEADS_LOG }, links)
}

pub const fn tables_len(len: usize) -> usize {
    counts(len).0 * size_of::<u32>() + counts(len).1 * size_of::<u16>()
}

pub struct Chains<'a> {
    /// What matches may cover.
    data: &'a [u8],
    /// Matches start before this position.
    pub start_limit: usize,
    /// For each hash, the low bits of its last position.
    heads: &'a mut [u32],
    /// A ring that gives each position the distance to the one before it in its chain.
    links: &'a mut [u16],
    inserted: usize,
    depth: u32,
}

impl<'a> Chains<'a> {
    /// Empty chains over `data`, whose searches visit up to `depth` candidates. They take [`tables_len`] bytes.
    pub fn new<'w: 'a>(workspace: &mut &'w mut [u8], data: &'a [u8], depth: u32) -> Option<Self> {
        let (heads, links) = counts(data.len());
        let heads = take_slice(workspace, heads)?;
        heads.fill(0_u32.wrapping_sub(NO_LINK as u32));
        Some(Self {
            data: &data[..data.len().saturating_sub(END_LITERALS)],
            start_limit: data.len().saturating_sub(MIN_LAST_MATCH_TO_END - 1),
            heads,
            links: take_slice(workspace, links)?,
            inserted: 0,
            depth,
        })
    }

    /// Inserts in batches, which spares most searches a loop of unpredictable length. The few links that this
    /// overwrites early can only mislead a search at the very end of its reach, and candidates are checked.
    #[inline(always)]
    fn insert_through(&mut self, position: usize) {
        if position < self.inserted {
            return;
        }
        assert!(!self.heads.is_empty() && !self.links.is_empty());
        let (first, last) = (self.inserted, (position + INSERTED_AHEAD).min(self.data.len() - MIN_MATCH));
        for (position, bytes) in (first..).zip(self.data[first..last + MIN_MATCH].array_windows()) {
            let hash = u32::from_le_bytes(*bytes).wrapping_mul(0x9e37_79b1) >> (32 - MAX_HEADS_LOG);
            let head = &mut self.heads[hash as usize & (self.heads.len() - 1)];
            let distance = (position as u32).wrapping_sub(core::mem::replace(head, position as u32));
            // The distance is 0 only once positions have wrapped.
            self.links[position & (self.links.len() - 1)] = distance.clamp(1, NO_LINK as u32) as u16;
        }
        self.inserted = last + 1;
    }

    #[inline(always)]
    fn link(&self, position: usize) -> usize {
        self.links[position & (self.links.len() - 1)].into()
    }

    /// The first match found from `position` on.
    #[inline(always)]
    pub fn first_from(&mut self, cpu: impl Vectors, mut position: usize) -> Option<Match> {
        while position < self.start_limit {
            self.insert_through(position);
            if self.link(position) != NO_LINK
                && let Some(found) = self.earliest_holding(cpu, position + MIN_MATCH - 1, position)
            {
                return Some(found);
            }
            position += 1;
        }
        None
    }

    /// Of the matches that hold the byte at `target` and the three before, the one that starts first.
    /// Starts before `floor`, which is at most `target - 3`, count as `floor`.
    #[inline(always)]
    pub fn earliest_holding(&mut self, cpu: impl Vectors, target: usize, floor: usize) -> Option<Match> {
        let data = self.data;
        if target >= data.len() {
            return None;
        }
        let tail = target + 1 - MIN_MATCH;
        self.insert_through(tail);
        let tail_bytes = read_u32(data, tail);
        // A better match than the best so far holds the four bytes at `front` too.
        let (mut front, mut front_bytes) = (tail, tail_bytes);
        let mut best = None;
        // The position whose chain is followed.
        let mut followed = tail;
        let mut distance = self.link(tail);
        let mut budget = self.depth as isize;
        while budget > 0 && distance < NO_LINK && distance <= front {
            budget -= 1;
            if read_u32(data, front - distance) == front_bytes
                && read_u32(data, tail - distance) == tail_bytes
            {
                let start = tail - match_len_backwards(data, tail - distance, tail, tail - floor);
                if start <= front {
                    best = Some((start, distance));
                    if start == floor {
                        break;
                    }
                    front = start - 1;
                    front_bytes = read_u32(data, front);
                    // The chain whose first link is longer is likely the shorter one.
                    if self.link(front) > self.link(followed) {
                        followed = front;
                        distance = self.link(front);
                        continue;
                    }
                }
            }
            let link = self.link(followed - distance);
            distance += link;
            if link <= RUN_LINK {
                budget -= (self.depth as isize / 20).min(MAX_RUN_PENALTY);
            }
        }
        let (start, distance) = best.filter(|&(start, _)| start < self.start_limit)?;
        let end = target + 1 + match_len(cpu, data, target + 1 - distance, target + 1);
        Some(Match { start, end, distance: distance as u16 })
    }
}
