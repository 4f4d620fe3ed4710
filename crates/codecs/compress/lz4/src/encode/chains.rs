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
/// So many positions are inserted at once. It divides the ring of links.
const BATCH: usize = 128;
/// A link this short is most likely inside a run, where one candidate is much like the next.
const RUN_LINK: usize = 4;
/// After this many such links in a row, a walk steps to the start of the run. Any sooner, and short runs are slower.
const LINKS_BEFORE_RUN_STEP: usize = 2;
/// A step goes this far towards the start of a run, which bounds its time.
const MAX_RUN_STEP: usize = 512;
/// Comparing so many bytes counts as a visit. Else every candidate in a long run would be measured to the run's start.
const BYTES_PER_VISIT: usize = 128;
/// The visits after which a search doubts its choice of chain, and those that it then gives the other. Widened floats
/// take half as long again without.
const FIRST_STINT: isize = 24;
const TRIAL: isize = 16;
/// Chains whose four bytes lie further apart get no trial: they are most often those of runs.
const MAX_TRIAL_GAP: usize = 16;
/// Noise is searched ever more thinly. A stride misses only matches shorter than itself plus three, and among so many
/// literals, whose count takes a byte too, those would save less than 1%.
const LITERALS_PER_STRIDE: usize = 128;
/// Beyond this, the time goes to the insertions anyway.
const MAX_STRIDE: usize = 8;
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
    let links =
        if len < MAX_LINKS { if len < BATCH { BATCH } else { len.next_power_of_two() } } else { MAX_LINKS };
    // A short input has room for more heads than positions, which keeps strangers out of the chains.
    (if 4 * links < 1 << MAX_HEADS_LOG { 4 * links } else { 1 << MAX_HEADS_LOG }, links)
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
    depth: isize,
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
            depth: depth as isize,
        })
    }

    /// Inserts in batches, which spares most searches a loop of unpredictable length. The few links that this
    /// overwrites early can only mislead a search at the very end of its reach, and candidates are checked.
    #[inline(always)]
    fn insert_through(&mut self, position: usize) {
        while self.inserted <= position {
            self.insert_batch();
        }
    }

    #[inline(never)]
    fn insert_batch(&mut self) {
        let first = self.inserted;
        self.inserted += BATCH;
        let rest = self.data.get(first..).unwrap_or_default();
        let mut padded;
        let bytes = match rest.first_chunk::<{ BATCH + MIN_MATCH - 1 }>() {
            Some(bytes) => bytes,
            // No search starts from the positions that take in padding, nor comes to them.
            None => {
                padded = [0; BATCH + MIN_MATCH - 1];
                padded.iter_mut().zip(rest).for_each(|(to, from)| *to = *from);
                &padded
            }
        };
        let at = first & (self.links.len() - 1);
        let Some(mask) = self.heads.len().checked_sub(1) else { return };
        let Some(links) = self.links[at..].first_chunk_mut::<BATCH>() else { return };
        let mut previous = [0; BATCH];
        for (index, (bytes, previous)) in bytes.array_windows().zip(&mut previous).enumerate() {
            // The multiplier is XXH64's first prime.
            let hash = u64::from(u32::from_le_bytes(*bytes)).wrapping_mul(0x9e37_79b1_85eb_ca87) >> 32;
            *previous = core::mem::replace(&mut self.heads[hash as usize & mask], (first + index) as u32);
        }
        // A loop of its own is vectorized, and has no branch to mispredict.
        for (index, (link, previous)) in links.iter_mut().zip(previous).enumerate() {
            // The distance is below 1 only in inputs of gigabytes, where a wrong link costs a visit.
            let distance = (first as u32).wrapping_add(index as u32).wrapping_sub(previous) as i32;
            *link = distance.clamp(1, NO_LINK as i32) as u16;
        }
    }

    #[inline(always)]
    fn link(&self, position: usize) -> usize {
        self.links[position & (self.links.len() - 1)].into()
    }

    /// The first match found from `floor` on.
    #[inline(always)]
    pub fn first_from(&mut self, cpu: impl Vectors, floor: usize) -> Option<Match> {
        let mut position = floor;
        while position < self.start_limit {
            self.insert_through(position);
            let end = self.inserted.min(self.start_limit);
            let stride = MAX_STRIDE.min(1 + (position - floor) / LITERALS_PER_STRIDE);
            if let Some((found, distance)) = self.first_start(position, end, stride) {
                let mut start = found;
                if stride > 1 {
                    start -= match_len_backwards(self.data, found - distance, found, found - floor);
                }
                return Some(self.extended(cpu, start, found + MIN_MATCH, distance));
            }
            position = end;
        }
        None
    }

    /// The first of every `stride` inserted positions from `position` to `end` that has a match, and the distance of its
    /// nearest.
    #[inline(never)]
    fn first_start(&self, mut position: usize, end: usize, stride: usize) -> Option<(usize, usize)> {
        while position < end {
            let mut walk = self.walk_from(position, self.depth)?;
            if self.advance(&mut walk).is_some() {
                return Some((position, position - walk.candidate));
            }
            position += stride;
        }
        None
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
        let mut reserve = self.depth - FIRST_STINT;
        let Some(mut walk) = self.walk_from(tail, self.depth.min(FIRST_STINT)) else { return best };
        let tail_word = walk.word;
        let mut recent = Some(self.recent).filter(|&distance| distance <= tail);
        let mut waiting = None;
        loop {
            while let Some(distance) =
                recent.take().or_else(|| self.advance(&mut walk).map(|()| walk.distance()))
            {
                if self.word(tail - distance) != Some(tail_word) {
                    continue;
                }
                let start = tail - match_len_backwards(self.data, tail - distance, tail, tail - floor);
                walk.budget -= ((tail - start) / BYTES_PER_VISIT) as isize;
                if start >= best.0 {
                    continue;
                }
                best = (start, distance);
                if start == floor {
                    return best;
                }
                // A better match holds the four bytes at `front` too. The chain whose first link is longer is likely
                // the shorter one.
                let front = start - 1;
                let Some(fronts) = self.walk_from(front, walk.budget) else { return best };
                walk =
                    if self.link(front) > self.link(walk.followed) { fronts } else { walk.seeking(&fronts) };
            }
            if reserve <= 0 || walk.budget >= 0 {
                return best;
            }
            cold_path();
            // What long comparisons have overdrawn.
            reserve += walk.budget + 1;
            let Some(next) = self.next_stint(walk, &mut waiting, reserve, best.0, tail) else { return best };
            (walk, reserve) = (next, reserve - next.budget);
        }
    }

    /// One link often misjudges a chain. So a walk that is long waits while the other chain has a trial, and the one that
    /// has come further gets the `reserve` of the budget. `start` is that of the best match so far.
    #[inline(always)]
    fn next_stint(
        &self,
        walk: Walk,
        waiting: &mut Option<Walk>,
        reserve: isize,
        start: usize,
        tail: usize,
    ) -> Option<Walk> {
        if waiting.is_some() || start.abs_diff(tail) >= MAX_TRIAL_GAP {
            let further = waiting.filter(|other| other.distance() > walk.distance()).unwrap_or(walk);
            return Some(Walk { budget: reserve, ..further });
        }
        *waiting = Some(walk);
        let budget = reserve.min(TRIAL);
        let fronts = self.walk_from(start - 1, budget)?;
        Some(if walk.followed == fronts.followed {
            self.walk_from(tail, budget)?.seeking(&fronts)
        } else {
            fronts
        })
    }

    #[inline(always)]
    fn walk_from(&self, followed: usize, budget: isize) -> Option<Walk> {
        Some(Walk {
            followed,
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
            walk.budget -= 1;
            if walk.budget < 0 {
                return None;
            }
            let link = usize::from(self.links[walk.candidate & mask]);
            walk.candidate = walk.candidate.wrapping_sub(link);
            if (walk.candidate as isize) < walk.oldest {
                return None;
            }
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
#[derive(Clone, Copy)]
struct Walk {
    /// The position whose chain this is.
    followed: usize,
    candidate: usize,
    /// The earliest candidate in reach.
    oldest: isize,
    /// From a candidate to the bytes that must be `word`. It wraps if they lie before.
    offset: usize,
    word: u32,
    /// How many more candidates may be visited. It is negative once the walk has stopped for that reason.
    budget: isize,
    /// How many of the last links in a row were [`RUN_LINK`]s.
    short_links: usize,
}

impl Walk {
    #[inline(always)]
    fn distance(&self) -> usize {
        self.followed - self.candidate
    }

    /// The same walk, now in search of the four bytes from which `other` starts.
    #[inline(always)]
    fn seeking(self, other: &Self) -> Self {
        Self { offset: other.followed.wrapping_sub(self.followed), word: other.word, ..self }
    }
}
