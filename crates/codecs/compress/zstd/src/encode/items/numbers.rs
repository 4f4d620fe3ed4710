//! Numbers of 4 or 8 bytes: at the end of each item, the match with the highest score is taken.
//!
//! Which candidate wins is as good as random, so the loop has no branch on it.

use core::hint::{cold_path, select_unpredictable as select};

use zcodecs_kernels::matching::read_u64;
use zcodecs_kernels::vectors::Vectors;
use zcodecs_kernels::with_vectors;

use super::batch::{BATCH, Batch, Tables};
use super::cursor::{AFTER, BEFORE, Cursor, shared_before};
use super::prices::{Prices, Scores};
use super::survey::{Kind, Layout};
use crate::encode::find::extend::{backward, bytes_at, forward, goes_on};
use crate::encode::sequences::Slot;

/// How many items at the end of a long match are recorded. The rest can be found where they came from.
const RECORDED_TAIL: u32 = 8;

type Around = [u8; BEFORE + AFTER];

/// Parses the items that end before `stop`, which is [`AFTER`] bytes short of the window's end or more. Returns how many
/// slots it filled: no more than one for each item.
pub fn parse(
    layout: Layout,
    tables: &mut Tables,
    prices: &mut Prices,
    window: &[u8],
    cursor: &mut Cursor,
    stop: u32,
    slots: &mut [Slot],
) -> usize {
    let (size, scores) = (layout.item_size, prices.scores(layout.item_size));
    let (mut batch, mut count) = (Batch::new(cursor.position), 0);
    while cursor.position < stop {
        batch.first = batch.end.max(cursor.position.saturating_sub(RECORDED_TAIL * size));
        batch.end = batch.first + (stop - batch.first).div_ceil(size).min(BATCH as u32) * size;
        let parse_batch = if size == 4 { parse_batch::<4> } else { parse_batch::<8> };
        count += parse_batch(layout, tables, &scores, &mut batch, window, cursor, &mut slots[count..]);
    }
    prices.learn(size, &window[..cursor.anchor as usize], &slots[..count]);
    count
}

fn parse_batch<const SIZE: usize>(
    layout: Layout,
    tables: &mut Tables,
    scores: &Scores,
    batch: &mut Batch,
    window: &[u8],
    cursor: &mut Cursor,
    slots: &mut [Slot],
) -> usize {
    let key_len = if let Kind::Numbers { high_bytes_vary: true } = layout.kind { 3 } else { SIZE };
    batch.look_up::<SIZE>(tables, window, key_len);
    if tables.depth == 0 {
        batch.choose(tables.max_distance, layout.neighbours[0]);
        batch.prefetch::<SIZE>(window, &batch.singles);
        let parser = Parser { neighbours: layout.neighbours, tables, scores, batch, window };
        with_vectors!(|cpu| parser.run::<SIZE, false>(cpu, cursor, slots))
    } else {
        batch.link::<SIZE>(tables, window);
        batch.prefetch::<SIZE>(window, &batch.pairs);
        let parser = Parser { neighbours: layout.neighbours, tables, scores, batch, window };
        with_vectors!(|cpu| parser.run::<SIZE, true>(cpu, cursor, slots))
    }
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    neighbours: [u32; 3],
    tables: &'a Tables,
    scores: &'a Scores,
    batch: &'a Batch,
    window: &'a [u8],
}

impl Parser<'_> {
    #[inline(always)]
    fn run<const SIZE: usize, const DEEP: bool>(
        self,
        cpu: impl Vectors,
        cursor: &mut Cursor,
        slots: &mut [Slot],
    ) -> usize {
        let Self { scores, batch, window, .. } = self;
        let Cursor { mut position, mut anchor, mut repeats } = *cursor;
        let mut count = 0;
        while position < batch.end {
            let here = *bytes_at(window, position - BEFORE as u32).expect("a batch ends before the window");
            let item = (position - batch.first) as usize / SIZE % BATCH;
            let mut probe = Probe { window, scores, here, position, literals: position - anchor, best: 0 };
            // Among items of 4 bytes, the hashed candidate finds most of what this one would.
            if DEEP || SIZE == 8 {
                probe.consider(cpu, repeats[1], scores.repeats[1]);
            }
            probe.consider(cpu, repeats[0], scores.repeats[0]);
            probe.consider(cpu, batch.singles[item], scores.distance(batch.singles[item]));
            if DEEP {
                probe.consider(cpu, repeats[2], scores.repeats[2]);
                probe.consider(cpu, batch.fours[item], scores.distance(batch.fours[item]));
                for distance in self.neighbours.into_iter().filter(|&distance| distance != 0) {
                    probe.consider(cpu, distance, scores.neighbour);
                }
                for distance in self.chain(position, item) {
                    probe.consider(cpu, distance, scores.distance(distance));
                }
            }
            // With no match worth taking, all three are 0.
            let (mut distance, (mut before, mut after)) =
                (probe.best as u32, Scores::lengths((probe.best >> 32) as u32));
            if after == AFTER as u32 {
                cold_path();
                let [a, b, c] = self.neighbours;
                let rivals = [a, b, c, repeats[0], repeats[1], batch.singles[item], batch.pairs[item]];
                (distance, after) = self.longest(cpu, position, distance, rivals);
                if DEEP {
                    let rivals = self.chain(position, item).chain([batch.fours[item]]);
                    (distance, after) = self.longest(cpu, position, distance, rivals);
                }
                before = backward(window, position, distance, position - anchor);
            } else if select(before == BEFORE as u32, position - anchor, 0) > BEFORE as u32 {
                cold_path();
                before = backward(window, position, distance, position - anchor);
            }
            let is_match = distance != 0;
            slots[count] = [position - before - anchor, before + after, distance];
            count += usize::from(is_match);
            let [first, second, third] = repeats;
            let distance = select(is_match, distance, first);
            let third =
                if DEEP { select((distance != first) & (distance != second), second, third) } else { third };
            repeats = [distance, select(distance != first, first, second), third];
            anchor = select(is_match, position + after, anchor);
            position += after / SIZE as u32 * SIZE as u32 + SIZE as u32;
        }
        *cursor = Cursor { position, anchor, repeats };
        count
    }

    /// The distances to the latest places of the batch's `item` and the next, the nearest first.
    #[inline(always)]
    fn chain(self, position: u32, item: usize) -> impl Iterator<Item = u32> {
        let (links, first) =
            (self.tables.links(), Some(self.batch.pairs[item]).filter(|&distance| distance != 0));
        let next = move |&distance: &u32| match links(position.wrapping_sub(distance)) {
            0 => None,
            link => Some(distance + link).filter(|&distance| distance <= self.tables.max_distance),
        };
        core::iter::successors(first, next).take(self.tables.depth as usize)
    }

    /// The distance and the length of the longest match from `position` on. That at `distance` is longer than a probe sees.
    #[inline(always)]
    fn longest(
        self,
        cpu: impl Vectors,
        position: u32,
        mut distance: u32,
        rivals: impl IntoIterator<Item = u32>,
    ) -> (u32, u32) {
        let mut len = forward(cpu, self.window, position, distance);
        let reach = self.tables.max_distance.min(position);
        for rival in rivals {
            if rival.wrapping_sub(1) < reach && goes_on(self.window, position + len, rival) {
                let rival_len = forward(cpu, self.window, position, rival);
                (distance, len) = if rival_len > len { (rival, rival_len) } else { (distance, len) };
            }
        }
        (distance, len)
    }
}

/// The search at the end of one item.
struct Probe<'a> {
    window: &'a [u8],
    scores: &'a Scores,
    here: Around,
    position: u32,
    /// How many bytes lie between the last match and `position`.
    literals: u32,
    /// A score above a distance.
    best: i64,
}

impl Probe<'_> {
    /// `distance` is one that the frame allows, but may point before the window.
    #[inline(always)]
    fn consider(&mut self, cpu: impl Vectors, distance: u32, price: i32) {
        let source = (self.position - BEFORE as u32).wrapping_sub(distance);
        let Some(there): Option<&Around> = bytes_at(self.window, source) else {
            cold_path();
            return;
        };
        let before = shared_before(read_u64(&self.here, 0), read_u64(there, 0), self.literals);
        let after = cpu.common_prefix(self.here.last_chunk().unwrap(), there.last_chunk().unwrap());
        // The next position waits for `after`, so all that does not depend on it is ready before.
        let rest = i64::from(distance) - (i64::from(price) << 32);
        self.best = self.best.max(self.scores.matches[before as usize][after] + rest);
    }
}
