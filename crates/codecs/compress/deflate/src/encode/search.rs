//! Choosing literals and matches.
//!
//! Each search appends to the first `count` items until it has passed `stop`, and returns its position and
//! the new count.

use core::hint::select_unpredictable;

use zcodecs_kernels::vectors::Vectors;

use super::chains::{LONG, Links};
use super::compare::{match_len, read_u32};
use super::costs::{BIT, Costs};
use super::item::{self, Item};
use crate::format::{MAX_MATCH, MIN_MATCH};

/// How far beyond `stop` a search may follow links.
pub const AHEAD: usize = MAX_MATCH + 32;
/// No search starts within this many bytes of the end, so that a word can always be read.
pub const TAIL: usize = 4;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub data: &'a [u8],
    pub quads: Links<'a>,
    pub stop: usize,
    pub window: usize,
}

impl Search<'_> {
    #[inline(always)]
    pub fn greedy(
        self,
        cpu: impl Vectors,
        mut position: usize,
        items: &mut [Item],
        mut count: usize,
    ) -> (usize, usize) {
        let Self { data, quads, stop, window } = self;
        while position < stop {
            let distance = loop {
                let (word, distance) = (read_u32(data, position), quads.at(position));
                if read_u32(data, position - distance) == word {
                    break distance;
                }
                items[count] = word & 0xff;
                (position, count) = (position + 1, count + 1);
                if position >= stop {
                    return (position, count);
                }
            };
            let len = match_len(cpu, data, position, distance);
            let other = (distance + quads.at(position - distance)).min(position.min(window));
            let other_len = match_len(cpu, data, position, other);
            let (len, distance) =
                (len.max(other_len), select_unpredictable(other_len > len, other, distance));
            (items[count], items[count + 1]) = (item::of_length(len), item::of_distance(distance));
            (position, count) = (position + len, count + 2);
        }
        (position, count)
    }
}

/// A search that weighs costs. Its methods use the links that `TRIPLES` and `LONGS` say, and with both they
/// also look ahead.
#[derive(Clone, Copy)]
pub struct Priced<'a> {
    pub search: Search<'a>,
    pub triples: Links<'a>,
    pub longs: Links<'a>,
    pub costs: &'a Costs,
    pub depth: u32,
}

#[derive(Clone, Copy)]
struct Match {
    start: usize,
    len: usize,
    distance: usize,
}

impl Match {
    fn end(self) -> usize {
        self.start + self.len
    }
}

impl Priced<'_> {
    #[inline(always)]
    pub fn run<const TRIPLES: bool, const LONGS: bool>(
        self,
        cpu: impl Vectors,
        mut position: usize,
        items: &mut [Item],
        mut count: usize,
    ) -> (usize, usize) {
        let (data, costs) = (self.search.data, self.costs);
        while position < self.search.stop {
            let word = read_u32(data, position);
            if let Some(first) = self.first::<TRIPLES, LONGS>(cpu, position, word)
                && let (best, cost) = self.improve::<TRIPLES, LONGS>(cpu, first)
                && cost < costs.as_literals(read_u32(data, best.start), best.len)
            {
                for &byte in &data[position..best.start] {
                    items[count] = byte.into();
                    count += 1;
                }
                (items[count], items[count + 1]) =
                    (item::of_length(best.len), item::of_distance(best.distance));
                (position, count) = (best.end(), count + 2);
            } else {
                items[count] = word & 0xff;
                (position, count) = (position + 1, count + 1);
            }
        }
        (position, count)
    }

    /// The match at the head of either chain, for the bytes that start with `word`.
    #[inline(always)]
    fn first<const TRIPLES: bool, const LONGS: bool>(
        self,
        cpu: impl Vectors,
        start: usize,
        word: u32,
    ) -> Option<Match> {
        let (data, distance) = (self.search.data, self.search.quads.at(start));
        if read_u32(data, start - distance) == word {
            let mut found = Match { start, len: match_len(cpu, data, start, distance), distance };
            if LONGS {
                let distance = self.longs.at(start);
                let len = match_len(cpu, data, start, distance);
                found.distance = select_unpredictable(len > found.len + 1, distance, found.distance);
                found.len = select_unpredictable(len > found.len + 1, len, found.len);
            }
            return Some(found);
        }
        let distance = self.triples.at(start);
        (TRIPLES && (read_u32(data, start - distance) ^ word) << 8 == 0).then_some(Match {
            start,
            len: MIN_MATCH,
            distance,
        })
    }

    /// Looks for matches that end later than `best` and start at most 2 bytes later. Returns the best, and
    /// its cost.
    ///
    /// Any such match covers the string that ends just past `best`. The chain of that string is mostly far
    /// shorter than that of the start, which is full of what matches no further.
    #[inline(always)]
    fn improve<const TRIPLES: bool, const LONGS: bool>(
        self,
        cpu: impl Vectors,
        mut best: Match,
    ) -> (Match, i32) {
        let Self { search: Search { data, quads, stop, window }, longs, costs, mut depth, .. } = self;
        let mut cost = costs.of_match(best.len, best.distance);
        let last = data.len().min(stop + AHEAD) - TAIL;
        'better: while best.len < MAX_MATCH {
            // A better match has the same words at both of these.
            let (head, tail) =
                (best.start + if best.len > 4 { 2 } else { 1 }, best.start + (best.len - 3).max(1));
            if tail > last {
                break;
            }
            let (head_word, tail_word) = (read_u32(data, head), read_u32(data, tail));
            let is_long = LONGS && best.len >= LONG;
            let (links, anchor) =
                select_unpredictable(is_long, (longs, (tail + 4).wrapping_sub(LONG)), (quads, tail));
            // The longer first link hints at the rarer string.
            let anchor =
                select_unpredictable(head < anchor && links.at(head) > links.at(anchor), head, anchor);
            let (mut distance, reach) = (links.at(anchor), best.start.min(window));
            while distance < reach && depth > 0 {
                depth -= 1;
                if (read_u32(data, head - distance) ^ head_word)
                    | (read_u32(data, tail - distance) ^ tail_word)
                    == 0
                {
                    let end = head + match_len(cpu, data, head, distance);
                    let differs = |at: usize| data[at] != data[at - distance];
                    let skipped = if differs(best.start + 1) { 2 } else { usize::from(differs(best.start)) };
                    let start = best.start + skipped;
                    let len = (end - start).min(MAX_MATCH);
                    let [first, second] = [0, 1].map(|offset| costs.of_literal(data[best.start + offset]));
                    let new_cost = costs.of_match(len, distance);
                    let added_cost = new_cost + [0, first, first + second][skipped] - cost;
                    let gained = (start + len) as i32 - best.end() as i32;
                    let new = Match { start, len, distance };
                    let is_better = gained > 0
                        && if TRIPLES
                            && LONGS
                            && skipped > 0
                            && gained >= MIN_MATCH as i32
                            && new.end() < last
                        {
                            added_cost < self.saved_later(cpu, best, new)
                        } else {
                            added_cost < gained * costs.worth_of_byte(skipped > 0)
                        };
                    if is_better {
                        (best, cost) = (new, new_cost);
                        continue 'better;
                    }
                }
                distance += links.at(anchor - distance);
            }
            break;
        }
        (best, cost)
    }

    /// How much less it costs to go on from the end of `new` than from that of `old`, a match or more earlier.
    #[inline(always)]
    fn saved_later(self, cpu: impl Vectors, old: Match, new: Match) -> i32 {
        let (old_cost, old_end) = self.next_step(cpu, old.end());
        if old_end <= new.end() {
            // The rest of `new` would follow `old`.
            return self.costs.of_match(new.end() - old.end(), new.distance);
        }
        let (new_cost, new_end) = self.next_step(cpu, new.end());
        old_cost - new_cost + (new_end as i32 - old_end as i32) * BIT as i32
    }

    /// The cost and the end of the first match at `start`, or else of the literal.
    #[inline(always)]
    fn next_step(self, cpu: impl Vectors, start: usize) -> (i32, usize) {
        let word = read_u32(self.search.data, start);
        if let Some(found) = self.first::<true, true>(cpu, start, word)
            && let cost = self.costs.of_match(found.len, found.distance)
            && cost < self.costs.as_literals(word, found.len)
        {
            return (cost, found.end());
        }
        (self.costs.of_literal(word as u8), start + 1)
    }
}
