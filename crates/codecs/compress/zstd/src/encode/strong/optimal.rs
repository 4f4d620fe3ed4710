//! Optimal parsing: the cheapest path through a block, whose steps are literals and matches.
//!
//! Each position keeps two ways to reach it, one that ends with a match and one that ends with a literal,
//! since the dearer may be the cheaper after the next literal, whose length starts anew only in the first. The path is settled a
//! stretch at a time, and each stretch teaches the prices of the next.

use alloc::vec::Vec;
use core::hint::select_unpredictable as select;

use zcodecs_core::{Result, memory};
use zcodecs_kernels::matching::read_u32;
use zcodecs_kernels::with_vectors;

use super::lanes::{LANES, Lanes, Offer};
use super::level::Optimal;
use super::measure;
use super::prices::{BIT, GRAIN, PRICED_LENS, Prices};
use super::tree::{Matches, Trees};
use crate::encode::entropy::codes::offset_value;
use crate::encode::find::Plan;
use crate::encode::sequences::{Sequence, Sequences, Slot};
use crate::format::MAX_BLOCK_LEN;

/// The longest stretch, twice the longest match that is weighed. At 11 bits for each literal, its price fits a word.
const STRETCH: usize = 2 * PRICED_LENS;
const ARRIVALS: usize = STRETCH + PRICED_LENS + LANES;
const MIN_MATCH: usize = 3;
/// After this many literals, repeat offsets are tried only where the trees have a match.
const LONG_RUN: u32 = 16;

/// An arrival is a price, plus this if its match follows a literal, plus the match's length.
const AFTER_LITERAL: u32 = PRICED_LENS as u32;
const UNREACHED: u32 = 0xc000_0000;

/// The three repeat offsets, and the number of literals since the last match.
type State = [u32; 4];

#[derive(Debug, Default)]
pub struct OptimalFinder {
    parameters: Optimal,
    block_len: usize,
    trees: Trees,
    matches: Matches,
    /// One, on the heap.
    prices: Vec<Prices>,
    has_learnt: bool,
    words: Vec<u32>,
    states: Vec<[State; 2]>,
    path: Vec<Slot>,
}

impl OptimalFinder {
    pub fn reset(&mut self, parameters: Optimal, plan: Plan) -> Result<()> {
        (self.parameters, self.block_len, self.has_learnt) =
            (parameters, plan.span.clamp(1, MAX_BLOCK_LEN), false);
        self.trees.reset(parameters, plan.max_distance)?;
        self.matches.reset(self.block_len)?;
        if self.prices.is_empty() {
            memory::reserve(&mut self.prices, 1)?;
            self.prices.push(Prices::default());
        }
        memory::room(&mut self.words, 2 * ARRIVALS + PRICED_LENS + LANES)?[..ARRIVALS].fill(UNREACHED);
        memory::room(&mut self.states, STRETCH + 1)?;
        memory::room(&mut self.path, STRETCH / MIN_MATCH + 2).map(drop)
    }

    pub fn prime(&mut self, content: &[u8]) {
        for start in (0..content.len()).step_by(self.block_len) {
            self.search(&content[..content.len().min(start + self.block_len)], start);
        }
    }

    pub fn slide(&mut self, by: usize) {
        self.trees.slide(by);
    }

    fn search(&mut self, window: &[u8], start: usize) {
        with_vectors!(|cpu| self.trees.search(cpu, window, start, window.len(), &mut self.matches));
    }

    pub fn find(
        &mut self,
        window: &[u8],
        start: usize,
        repeats: &mut [u32; 3],
        found: &mut Sequences,
    ) -> usize {
        self.search(window, start);
        if !core::mem::replace(&mut self.has_learnt, true) {
            self.prices[0].guess(&window[start..window.len().min(start + 4096)]);
            let end = window.len().min(start + self.parameters.rehearsed_len);
            self.parse(window, start, end, &mut { *repeats }, None);
        }
        self.parse(window, start, window.len(), repeats, Some(found))
    }

    fn parse(
        &mut self,
        window: &[u8],
        start: usize,
        end: usize,
        repeats: &mut [u32; 3],
        found: Option<&mut Sequences>,
    ) -> usize {
        let (arrivals, rest) = self.words.split_first_chunk_mut().expect("reset made room");
        let (distances, len_prices) = rest.split_first_chunk_mut().expect("reset made room");
        let mut parser = Parser {
            window,
            start,
            parameters: self.parameters,
            matches: &self.matches,
            prices: &mut self.prices[0],
            len_prices: len_prices.first_chunk_mut().expect("reset made room"),
            arrivals,
            distances,
            states: self.states.first_chunk_mut().expect("reset made room"),
            path: &mut self.path,
        };
        with_vectors!(|cpu| parser.parse(cpu, end, repeats, found))
    }
}

/// The tables are indexed from the start of the stretch.
struct Parser<'a> {
    window: &'a [u8],
    /// The position that `matches` starts with.
    start: usize,
    parameters: Optimal,
    matches: &'a Matches,
    prices: &'a mut Prices,
    /// The price of each match length, plus that length.
    len_prices: &'a mut [u32; PRICED_LENS + LANES],
    /// The cheapest match that ends at each position, and its distance.
    arrivals: &'a mut [u32; ARRIVALS],
    distances: &'a mut [u32; ARRIVALS],
    /// After that match, and after the cheapest literal.
    states: &'a mut [[State; 2]; STRETCH + 1],
    /// A stretch's sequences, from the last to the first.
    path: &'a mut [Slot],
}

/// Where the path through a stretch ends.
struct Exit {
    index: usize,
    after_literal: bool,
    /// The length and the distance of a match from there that is too long to need weighing.
    long_match: Option<[u32; 2]>,
}

impl Parser<'_> {
    #[inline(always)]
    fn parse(
        &mut self,
        cpu: impl Lanes,
        end: usize,
        repeats: &mut [u32; 3],
        mut found: Option<&mut Sequences>,
    ) -> usize {
        let (mut anchor, mut position) = (self.start, self.start);
        let enough = self.parameters.enough as usize;
        // Short stretches learn sooner, and long ones choose better.
        let stretch_len =
            (2 * enough).max(if self.parameters.rehearsed_len == 0 { STRETCH / 4 } else { STRETCH / 2 });
        while position < end {
            self.prices.update(&mut self.len_prices[..enough]);
            let [first, second, third] = *repeats;
            let len = (end - position).min(stretch_len);
            let mut exit =
                self.explore(cpu, position, len, [first, second, third, (position - anchor) as u32]);
            let explored = exit.index;
            if exit.long_match.is_none() && !exit.after_literal && position + len < end {
                // The stretch's end may have cut the last match short, so the next stretch weighs it again.
                let (index, after_literal) = self.source_of(exit.index);
                exit = Exit { index, after_literal, long_match: None };
            }
            let count = self.trace(&exit);
            self.arrivals[..explored + enough + LANES].fill(UNREACHED);

            for &[literal_len, match_len, distance] in self.path[..count].iter().rev() {
                let match_start = anchor + literal_len as usize;
                self.prices.count_literals(&self.window[anchor.max(position)..match_start]);
                self.prices.count_sequence(
                    literal_len,
                    match_len,
                    offset_value(repeats, distance, literal_len > 0),
                );
                if let Some(found) = &mut found {
                    found.push(Sequence { literal_len, match_len, distance });
                }
                anchor = match_start + match_len as usize;
            }
            let next = anchor.max(position + exit.index);
            self.prices.count_literals(&self.window[anchor.max(position)..next]);
            position = next;
        }
        anchor
    }

    /// Where the match that arrives at `index` starts, and whether it follows a literal.
    #[inline(always)]
    fn source_of(&self, index: usize) -> (usize, bool) {
        let arrival = self.arrivals[index];
        (index - (arrival % AFTER_LITERAL) as usize, arrival & AFTER_LITERAL != 0)
    }

    /// Fills `path`, and returns with how many sequences.
    #[inline(always)]
    fn trace(&mut self, exit: &Exit) -> usize {
        let (mut index, mut after_literal, mut next_match) =
            (exit.index, exit.after_literal, exit.long_match);
        let mut count = 0;
        loop {
            let literal_len = self.states[index][usize::from(after_literal)][3];
            if let Some([len, distance]) = next_match {
                self.path[count] = [literal_len, len, distance];
                count += 1;
            }
            let match_end = index.saturating_sub(literal_len as usize);
            if match_end == 0 {
                return count;
            }
            (index, after_literal) = self.source_of(match_end);
            next_match = Some([(match_end - index) as u32, self.distances[match_end]]);
        }
    }

    /// Finds the cheapest ways to the `len` positions after `base`, or up to a long match.
    #[inline(always)]
    fn explore(&mut self, cpu: impl Lanes, base: usize, len: usize, first: State) -> Exit {
        let Optimal { enough, hasty, .. } = self.parameters;
        let window = self.window;
        let (no_literals, one_literal) = (self.prices.literal_len(0), self.prices.literal_len(1));
        self.states[0] = [first; 2];
        // Both prices include that of the literal length, as if a match came next.
        let (mut by_match, mut by_literal) = if first[3] == 0 {
            (no_literals, UNREACHED)
        } else {
            (UNREACHED, self.prices.literal_len(first[3]))
        };
        let (mut match_state, mut literal_state) = (first, first);
        let (mut index, len) = (0, len.min(STRETCH));
        while index < len {
            if literal_state[3] >= LONG_RUN && by_match >= UNREACHED {
                // Where no match starts or arrives, there is nothing to choose.
                let barren = self.matches.count_barren(base + index - self.start, len - index - 1);
                let arrivals = &self.arrivals[index + 1..][..barren];
                let count = arrivals.iter().take_while(|&&arrival| arrival == UNREACHED).count();
                by_literal -= self.prices.literal_len(literal_state[3]);
                by_literal += window[base + index..][..count]
                    .iter()
                    .map(|&byte| self.prices.literal(byte))
                    .sum::<u32>();
                literal_state[3] += count as u32;
                by_literal += self.prices.literal_len(literal_state[3]);
                index += count;
                self.states[index][1] = literal_state;
            }
            let position = base + index;
            let after_literal = by_literal < by_match;
            let price = by_literal.min(by_match);
            let (matches, searched) = self.matches.at(position - self.start);
            // Inside a match, the next position costs about as much to reach, and is the better one to go on from.
            let promising = (searched & !hasty) | (self.arrivals[index + 1] + no_literals > price + BIT / 4);
            if promising && position + 4 <= window.len() {
                let names = select(
                    after_literal,
                    [literal_state[0], literal_state[1], literal_state[2], 0],
                    [match_state[1], match_state[2], match_state[0].wrapping_sub(1), 0],
                );
                let from = price + u32::from(after_literal) * AFTER_LITERAL;
                let word = read_u32(window, position);
                let repeated = |distance: u32| {
                    let usable = (distance.wrapping_sub(1) as usize) < position;
                    let source = position - select(usable, distance as usize, 0);
                    u32::from(usable & ((read_u32(window, source) ^ word) << 8 == 0))
                };
                let mut hits = repeated(names[0]) | repeated(names[1]) << 1 | repeated(names[2]) << 2;
                let mut covered = MIN_MATCH - 1;
                let mut long = [0, 0];
                while hits != 0 {
                    let name = hits.trailing_zeros();
                    hits &= hits - 1;
                    let distance = names[name as usize % 4];
                    let len = measure(cpu, window, position - distance as usize, position);
                    if len < enough as usize {
                        self.offer(cpu, index, MIN_MATCH, len, distance, from + self.prices.offset(name + 1));
                        covered = covered.max(len);
                    } else if len as u32 > long[0] {
                        long = [len as u32, distance];
                    }
                }
                if let Some(&longest) =
                    matches.last().filter(|longest| longest[0] >= enough && longest[0] > long[0] + 2)
                {
                    long = longest;
                }
                if long[0] > 0 {
                    return Exit { index, after_literal, long_match: Some(long) };
                }
                for &[len, distance] in matches {
                    if len as usize > covered {
                        self.offer(
                            cpu,
                            index,
                            covered + 1,
                            len as usize,
                            distance,
                            from + self.prices.offset(distance + 3),
                        );
                        covered = len as usize;
                    }
                }
            }

            let run = literal_state[3];
            let longer_run = by_literal + self.prices.literal_len(run + 1) - self.prices.literal_len(run);
            let new_run = by_match - no_literals + one_literal;
            literal_state = select(new_run <= longer_run, match_state, literal_state);
            literal_state[3] += 1;
            by_literal = new_run.min(longer_run) + self.prices.literal(window[position]);

            let arrival = self.arrivals[index + 1];
            by_match = arrival / GRAIN * GRAIN + no_literals;
            let (source, had_literals) = self.source_of(index + 1);
            let [a, b, c, _] = self.states[source][usize::from(had_literals)];
            let mut repeats = [a, b, c];
            if arrival != UNREACHED {
                offset_value(&mut repeats, self.distances[index + 1], had_literals);
            }
            match_state = [repeats[0], repeats[1], repeats[2], 0];
            self.states[index + 1] = [match_state, literal_state];
            index += 1;
        }
        Exit { index: len, after_literal: by_literal < by_match, long_match: None }
    }

    /// Offers the lengths of a match from about `shortest` to `longest`, at `price` plus that of the length.
    #[inline(always)]
    fn offer(
        &mut self,
        cpu: impl Lanes,
        index: usize,
        shortest: usize,
        longest: usize,
        distance: u32,
        price: u32,
    ) {
        // Groups start at the same lengths for every match, so that each load gets a whole earlier store.
        let mut first = (shortest - MIN_MATCH) / LANES * LANES + MIN_MATCH;
        while first <= longest {
            let end = (index + first).min(ARRIVALS - LANES);
            cpu.undercut(
                Offer { price, distance, last: (longest - first) as u32 },
                self.len_prices[first % PRICED_LENS..].first_chunk().expect("padded"),
                self.arrivals[end..].first_chunk_mut().expect("padded"),
                self.distances[end..].first_chunk_mut().expect("padded"),
            );
            first += LANES;
        }
    }
}
