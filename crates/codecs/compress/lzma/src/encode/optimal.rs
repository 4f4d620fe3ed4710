//! The thorough parser: the cheapest path through the next few thousand bytes, at the model's present prices.
//!
//! Each position keeps only its cheapest arrival, and with it one set of repeat distances. That would lose the
//! paths that pay a little to keep a distance, so a step, a literal and a repeat are also tried as one move.

use alloc::vec::Vec;

use zcodecs_stream::Fault;

use super::finder::{Finder, repeat_len};
use super::packets::Step;
use super::prices::{self, DistancePrices, LengthPrices};
use crate::memory;
use crate::model::{History, MAX_MATCH, MIN_MATCH, Model, length_class};

/// A path is settled here at the latest.
const HORIZON: usize = 4096;
/// No plan reads this far ahead: its last move is a match, a literal and a repeat, and the finder then looks as
/// far as a longest match and two words.
pub const LOOKAHEAD: usize = HORIZON + 4 * MAX_MATCH;
/// The tables of prices are worked out again after this many matches and repeats.
const REFRESH_PERIOD: usize = 64;
/// Two bytes from further back never pay, and would break the bound on the output's size.
const PAIR_REACH: u32 = 1 << 16;

/// A step, if its length is not 0, and then, if `tail` is not 0, a literal and `tail` more bytes at the
/// same distance.
#[derive(Clone, Copy, Default)]
struct Move {
    distance: u32,
    len: u16,
    tail: u16,
}

impl Move {
    #[inline(always)]
    fn new(len: usize, distance: u32, tail: usize) -> Self {
        Self { distance, len: len as u16, tail: tail as u16 }
    }

    #[inline(always)]
    fn span(self) -> usize {
        usize::from(self.len + self.tail) + usize::from(self.tail != 0)
    }
}

#[derive(Clone, Copy)]
struct Node {
    price: u32,
    arrival: Move,
}

#[derive(Default)]
pub struct Optimizer {
    /// By offset from the start of the path. Between calls, every price is `u32::MAX`.
    nodes: Vec<Node>,
    histories: Vec<History>,
    match_lengths: Vec<LengthPrices>,
    repeat_lengths: Vec<LengthPrices>,
    distances: Vec<DistancePrices>,
    until_refresh: usize,
    /// The rest of the path, last step first.
    steps: Vec<Step>,
}

fn refill<T: Clone>(items: &mut Vec<T>, len: usize, item: T) -> Result<(), Fault> {
    items.clear();
    memory::reserve(items, len).map(|()| items.resize(len, item))
}

impl Optimizer {
    pub fn start(&mut self, data_len: usize, model: &Model) -> Result<(), Fault> {
        let len = data_len.min(HORIZON + 2 * MAX_MATCH) + 1;
        refill(&mut self.nodes, len, Node { price: u32::MAX, arrival: Move::default() })?;
        refill(&mut self.histories, len, History::default())?;
        refill(&mut self.match_lengths, 1 << model.properties.pb, [0; _])?;
        refill(&mut self.repeat_lengths, 1 << model.properties.pb, [0; _])?;
        refill(&mut self.distances, 1, DistancePrices::EMPTY)?;
        self.forget_prices();
        self.steps.clear();
        memory::reserve(&mut self.steps, len)
    }

    pub fn forget_prices(&mut self) {
        self.until_refresh = 0;
    }

    #[inline(always)]
    pub fn next_step(&mut self, finder: &mut Finder, model: &Model, history: &History) -> Step {
        if self.steps.is_empty() {
            let history = *history;
            zcodecs_simd::dispatch(
                #[inline(always)]
                || self.plan(finder, model, history),
            );
        }
        let step = self.steps.pop().unwrap_or(Step::LITERAL);
        self.until_refresh = self.until_refresh.saturating_sub(usize::from(step.len > 1));
        step
    }

    /// Finds the path from the finder's position to one that all moves so far pass through.
    #[inline(always)]
    fn plan(&mut self, finder: &mut Finder, model: &Model, mut history: History) {
        if self.until_refresh == 0 {
            prices::refresh_lengths(&model.packets.match_lengths, finder.nice_len, &mut self.match_lengths);
            prices::refresh_lengths(&model.packets.repeat_lengths, finder.nice_len, &mut self.repeat_lengths);
            self.distances[0].refresh(model.packets);
            self.until_refresh = REFRESH_PERIOD;
        }
        let (data, start) = (finder.data, finder.position);
        let (mut offset, mut furthest) = (0, 0);
        self.nodes[0].price = 0;
        loop {
            let position = start + offset;
            self.histories[offset] = history;
            finder.find();
            let mut repeat_lens = [0; 4];
            let mut longest = Step::default();
            for (len, distance) in repeat_lens.iter_mut().zip(history.repeats) {
                *len = repeat_len(data, position, distance, MAX_MATCH);
                if *len > longest.len() {
                    longest = Step::new(*len, distance);
                }
            }
            if longest.len() < finder.nice_len {
                longest = finder.matches().last().copied().unwrap_or(longest);
            }
            if longest.len() >= finder.nice_len {
                self.steps.push(longest);
                finder.skip_to(position + longest.len());
                break;
            }

            let phase = model.properties.phase(position);
            let mut moves = Moves {
                price: self.nodes[offset].price,
                nodes: &mut self.nodes[offset..],
                reach: 1,
                model,
                repeat_lengths: &self.repeat_lengths,
                history,
                data,
                position,
                phase,
                nice_len: finder.nice_len,
            };
            moves.try_one_byte();
            moves.try_repeats(repeat_lens);
            moves.try_matches(
                finder.matches(),
                repeat_lens[0],
                &self.match_lengths[phase],
                &self.distances[0],
            );
            furthest = furthest.max(offset + moves.reach);
            offset += 1;
            if offset == furthest || offset == HORIZON {
                break;
            }
            history = self.history_at(offset);
        }
        self.trace_back(offset);
        self.nodes[..=furthest].iter_mut().for_each(|node| node.price = u32::MAX);
    }

    #[inline(always)]
    fn history_at(&self, offset: usize) -> History {
        let arrival = self.nodes[offset].arrival;
        let mut history = self.histories[offset - arrival.span()];
        if arrival.len != 0 {
            Step::new(arrival.len.into(), arrival.distance).advance(&mut history);
        }
        if arrival.tail != 0 {
            history.push_literal();
            history.push_repeat(0);
        }
        history
    }

    #[inline(always)]
    fn trace_back(&mut self, mut offset: usize) {
        while offset > 0 {
            let arrival = self.nodes[offset].arrival;
            if arrival.tail != 0 {
                self.steps.extend([Step::new(arrival.tail.into(), arrival.distance), Step::LITERAL]);
            }
            if arrival.len != 0 {
                self.steps.push(Step::new(arrival.len.into(), arrival.distance));
            }
            offset -= arrival.span();
        }
    }
}

/// The moves from one position.
struct Moves<'a> {
    price: u32,
    /// From this position on.
    nodes: &'a mut [Node],
    /// The longest move tried.
    reach: usize,
    model: &'a Model<'a>,
    repeat_lengths: &'a [LengthPrices],
    history: History,
    data: &'a [u8],
    position: usize,
    phase: usize,
    nice_len: usize,
}

impl Node {
    #[inline(always)]
    fn offer(&mut self, price: u32, arrival: Move) -> bool {
        let is_cheaper = price < self.price;
        if is_cheaper {
            *self = Self { price, arrival };
        }
        is_cheaper
    }
}

impl Moves<'_> {
    #[inline(always)]
    fn try_one_byte(&mut self) {
        let (packets, state, distance) =
            (&*self.model.packets, self.history.state(), self.history.repeats[0]);
        let next = &mut self.nodes[1];
        let source = self.position.wrapping_sub(distance as usize + 1);
        let is_repeat = self.data.get(source) == Some(&self.data[self.position]);
        if is_repeat {
            next.offer(
                self.price + prices::short_repeat(packets, state, self.phase),
                Move::new(1, distance, 0),
            );
        }
        let price = self.price + prices::bit(packets.is_match[state][self.phase], false);
        let is_taken = price < next.price && {
            let price = price + prices::literal(self.model, &self.history, self.data, self.position);
            next.offer(price, Move::new(1, Step::LITERAL.distance, 0))
        };
        if !is_taken && !is_repeat {
            self.try_tail(self.price, 0, distance, |_| {});
        }
    }

    #[inline(always)]
    fn try_repeats(&mut self, lens: [usize; 4]) {
        let (lengths, repeats) = (&self.repeat_lengths[self.phase], self.history.repeats);
        for index in 0..4 {
            let (longest, distance) = (lens[index], repeats[index]);
            if longest == 0 || index > 0 && distance == repeats[index - 1] {
                continue;
            }
            let price =
                self.price + prices::repeat(self.model.packets, self.history.state(), self.phase, index);
            let (nodes, prices) = (&mut self.nodes[..longest + 1], &lengths[..longest + 1]);
            for len in MIN_MATCH..longest + 1 {
                nodes[len].offer(price + u32::from(prices[len]), Move::new(len, distance, 0));
            }
            self.reach = self.reach.max(longest);
            self.try_tail(price + u32::from(lengths[longest]), longest, distance, |after| {
                after.push_repeat(index)
            });
        }
    }

    /// Lengths that the last distance covers are left to it.
    #[inline(always)]
    fn try_matches(
        &mut self,
        matches: &[Step],
        covered: usize,
        lengths: &LengthPrices,
        distances: &DistancePrices,
    ) {
        let price = self.price + prices::new_match(self.model.packets, self.history.state(), self.phase);
        let mut shortest = MIN_MATCH.max(covered + 1);
        for &step in matches {
            let (longest, distance) = (step.len(), step.distance);
            if longest < shortest {
                continue;
            }
            let first = shortest.max(MIN_MATCH + usize::from(distance >= PAIR_REACH));
            shortest = longest + 1;
            if first > longest || self.history.repeats.contains(&distance) {
                continue;
            }
            let by_class = distances.of(distance);
            let (nodes, prices) = (&mut self.nodes[..longest + 1], &lengths[..longest + 1]);
            let mut total = 0;
            for len in first..longest + 1 {
                total = price + u32::from(prices[len] + by_class[length_class(len)]);
                nodes[len].offer(total, Move::new(len, distance, 0));
            }
            self.reach = self.reach.max(longest);
            self.try_tail(total, longest, distance, |after| after.push_match(distance));
        }
    }

    /// Tries a literal and a repeat after `len` bytes at `distance`, which cost `price` and do `advance`.
    #[inline(always)]
    fn try_tail(&mut self, mut price: u32, len: usize, distance: u32, advance: impl FnOnce(&mut History)) {
        let position = self.position + len;
        let tail = repeat_len(self.data, position + 1, distance, self.nice_len);
        if tail == 0 {
            return;
        }
        let (packets, properties, mut history) = (&*self.model.packets, self.model.properties, self.history);
        advance(&mut history);
        let (node, phase) = (&mut self.nodes[len + 1 + tail], properties.phase(position + 1));
        price += prices::bit(packets.is_match[history.state()][properties.phase(position)], false);
        let mut after = history;
        after.push_literal();
        price +=
            prices::repeat(packets, after.state(), phase, 0) + u32::from(self.repeat_lengths[phase][tail]);
        if price < node.price {
            price += prices::literal(self.model, &history, self.data, position);
            node.offer(price, Move::new(len, distance, tail));
            self.reach = self.reach.max(len + 1 + tail);
        }
    }
}
