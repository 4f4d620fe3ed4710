//! The HC encoder's match finder: chains of the positions whose four bytes have the same hash.
//!
//! Every match costs the same, whatever its distance, so only those matter that reach further than the last.
//! Such a match holds the byte at which the last one failed. The search follows the chain of the four bytes
//! that end with that byte, which is far shorter than the chain of a common start such as four zeros.

use core::hint::{cold_path, select_unpredictable};

use zcodecs_kernels::greedy::{END_LITERALS, MIN_MATCH};
use zcodecs_kernels::matching::{match_len, match_len_backwards, window};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_stream::take_slice;

use super::sequences::MIN_LAST_MATCH_TO_END;

/// A head for each position in reach. Half as many put enough strangers in the chains to take 4% longer.
const MAX_HEADS_LOG: u32 = 16;
/// A link for each position in reach.
const MAX_LINKS: usize = 1 << 16;
/// The length of a batch of insertions.
const INSERTED_AHEAD: usize = 128;
/// A link this short is most likely inside a run, where one candidate is much like the next.
const RUN_LINK: usize = 4;
/// After this many such links in a row, a walk steps to the start of the run. Any sooner, and short runs are slower.
const LINKS_BEFORE_RUN_STEP: usize = 2;
/// A step goes this far towards the start of a run, which bounds its time.
const MAX_RUN_STEP: usize = 512;
/// The link that ends a chain. A search stops short of this distance, so it needs no other check.
const NO_LINK: usize = u16::MAX as usize;

/// The bytes from `start` to `end` equal those `distance` before them.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub start: usize,
    pub end: usize,
    pub distance: usize,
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
    /// The distance of a recent match, which a search tries first: rows repeat, but their runs exhaust a chain.
    pub recent: usize,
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
            recent: usize::MAX,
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
            let end = self.inserted.min(self.start_limit);
            if let Some((start, distance)) = self.first_start(position, end) {
                return Some(self.extended(cpu, start, start + MIN_MATCH, distance));
            }
            position = end;
        }
        None
    }

    /// The first of the inserted positions from `position` to `end` that has a match, and the distance of its nearest.
    #[inline(never)]
    fn first_start(&self, position: usize, end: usize) -> Option<(usize, usize)> {
        (position..end).find_map(|position| {
            let mut walk = self.walk_from(position, self.depth as isize)?;
            self.advance(&mut walk).map(|()| (position, position - walk.candidate))
        })
    }

    /// Of the matches that hold the byte at `target` and the three before, the one that starts first.
    /// Starts before `floor`, which is at most `target - 3`, count as `floor`.
    #[inline(always)]
    pub fn earliest_holding(&mut self, cpu: impl Vectors, target: usize, floor: usize) -> Option<Match> {
        if target >= self.data.len() {
            return None;
        }
        let tail = target + 1 - MIN_MATCH;
        self.insert_through(tail);
        let (start, distance) = self.earliest_start(tail, floor);
        (start < self.start_limit).then(
            #[inline(always)]
            || self.extended(cpu, start, target + 1, distance),
        )
    }

    /// The start and the distance of the earliest match that holds the four bytes at `tail`. With none, the start is
    /// past the data. It is out of line so that its loop has all the registers.
    #[inline(never)]
    fn earliest_start(&self, tail: usize, floor: usize) -> (usize, usize) {
        let mut best = (usize::MAX, 0);
        let mut followed = tail;
        let Some(mut walk) = self.walk_from(tail, self.depth as isize) else { return best };
        let tail_word = walk.word;
        let mut recent = Some(self.recent).filter(|&distance| distance <= tail);
        while let Some(distance) =
            recent.take().or_else(|| self.advance(&mut walk).map(|()| followed - walk.candidate))
        {
            if self.word(tail - distance) == Some(tail_word) {
                let start = tail - match_len_backwards(self.data, tail - distance, tail, tail - floor);
                if start <= followed.wrapping_add(walk.offset) {
                    best = (start, distance);
                    if start == floor {
                        break;
                    }
                    // A better match holds the four bytes at `front` too.
                    let front = start - 1;
                    // The chain whose first link is longer is likely the shorter one.
                    if self.link(front) > self.link(followed) {
                        followed = front;
                        let Some(next) = self.walk_from(front, walk.budget) else { break };
                        walk = next;
                    } else {
                        let Some(word) = self.word(front) else { break };
                        (walk.offset, walk.word) = (front.wrapping_sub(followed), word);
                    }
                }
            }
        }
        best
    }

    #[inline(always)]
    fn walk_from(&self, followed: usize, budget: isize) -> Option<Walk> {
        Some(Walk {
            candidate: followed,
            oldest: followed.saturating_sub(NO_LINK - 1) as isize,
            offset: 0,
            word: self.word(followed)?,
            budget,
            short_links: 0,
        })
    }

    /// Moves on to the next candidate that has the walk's word.
    #[inline(always)]
    fn advance(&self, walk: &mut Walk) -> Option<()> {
        let mask = self.links.len().checked_sub(1)?;
        loop {
            let link = usize::from(self.links[walk.candidate & mask]);
            walk.candidate = walk.candidate.wrapping_sub(link);
            if (walk.candidate as isize) < walk.oldest || walk.budget <= 0 {
                return None;
            }
            walk.budget -= 1;
            walk.short_links = select_unpredictable(link <= RUN_LINK, walk.short_links + 1, 0);
            if walk.short_links > LINKS_BEFORE_RUN_STEP {
                cold_path();
                walk.candidate -= self.run_len(walk.candidate, link, walk.candidate - walk.oldest as usize);
            }
            if self.word(walk.candidate.wrapping_add(walk.offset))? == walk.word {
                return Some(());
            }
        }
    }

    /// How far the run at `position` goes back, in whole periods and up to `limit`.
    #[inline(never)]
    fn run_len(&self, position: usize, period: usize, limit: usize) -> usize {
        let len = match_len_backwards(self.data, position, position + period, limit.min(MAX_RUN_STEP));
        len - len % period
    }

    #[inline(always)]
    fn word(&self, position: usize) -> Option<u32> {
        window(self.data, position).map(|word| u32::from_ne_bytes(*word))
    }

    /// The match from `start` that is known to reach `end`, as far as it goes.
    #[inline(always)]
    fn extended(&self, cpu: impl Vectors, start: usize, end: usize, distance: usize) -> Match {
        Match { start, end: end + match_len(cpu, self.data, end - distance, end), distance }
    }
}

/// A walk down one chain, in search of four bytes that lie near each of its positions.
struct Walk {
    candidate: usize,
    /// The earliest candidate in reach.
    oldest: isize,
    /// From a candidate to the bytes that must be `word`. It wraps if they lie before.
    offset: usize,
    word: u32,
    /// How many more candidates may be visited.
    budget: isize,
    /// How many of the last links in a row were [`RUN_LINK`]s.
    short_links: usize,
}
