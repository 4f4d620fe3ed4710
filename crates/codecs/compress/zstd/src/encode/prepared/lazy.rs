//! Greedy and lazy parsing of a message: take the best match here, unless one a little later is better.

use core::hint::select_unpredictable as select;

use zcodecs_kernels::vectors::Vectors;

use super::search::{Search, WORD};
use crate::encode::sequences::{Sequence, Sequences};

/// About how many bits a literal costs under a dictionary's code.
const LITERAL_BITS: i32 = 5;
/// About how many bits a sequence's three codes take. A far match of four bytes saves less than it costs.
const SEQUENCE_BITS: i32 = 7;
const MIN_MATCH: usize = 4;

#[derive(Clone, Copy, Default)]
struct Match {
    start: usize,
    len: usize,
    distance: u32,
    /// About how many bits it saves.
    gain: i32,
}

impl Match {
    #[inline(always)]
    fn offer(&mut self, start: usize, len: usize, distance: u32, distance_bits: u32) {
        let gain = LITERAL_BITS * len as i32 - distance_bits as i32 - SEQUENCE_BITS;
        *self = select((gain > self.gain) & (len >= MIN_MATCH), Self { start, len, distance, gain }, *self);
    }
}

#[inline(always)]
pub fn parse<const CHAINS: bool>(
    mut search: Search<impl Vectors, CHAINS>,
    lookahead: usize,
    skip_log: u32,
    [mut latest, mut previous, _]: [u32; 3],
    sequences: &mut Sequences,
) {
    let end = (search.message.len() + 1).saturating_sub(WORD);
    let (mut anchor, mut position) = (0, 0);
    while position < end {
        let mut best = Match::default();
        improve(&mut best, &mut search, position, [latest, previous]);
        if best.gain <= 0 {
            position += 1 + ((position - anchor) >> skip_log);
            continue;
        }
        while position + 1 < end.min(best.start + lookahead + 1) && lookahead > 0 {
            position += 1;
            // What a later match leaves behind are literals, or the end of a match that is cut short.
            best.gain += LITERAL_BITS - 2;
            improve(&mut best, &mut search, position, [latest, previous]);
        }
        let Match { start, len, distance, .. } = best;
        let before = search.len_before(start, distance, start - anchor);
        let literal_len = (start - before - anchor) as u32;
        sequences.push(Sequence { literal_len, match_len: (before + len) as u32, distance });
        (latest, previous) = (distance, select(distance == latest, previous, latest));
        (anchor, position) = (start + len, start + len);
        if !CHAINS {
            search.record(start + 2);
            search.record(position - 2);
        }
    }
}

/// Replaces `best` if a match at `position` saves more.
#[inline(always)]
fn improve<const CHAINS: bool>(
    best: &mut Match,
    search: &mut Search<impl Vectors, CHAINS>,
    position: usize,
    [latest, previous]: [u32; 2],
) {
    // One byte on, because the latest distance can be named only after a literal.
    if search.repeats_at(position + 1, latest) {
        best.offer(position + 1, search.len_at(position + 1, latest), latest, 0);
    }
    if CHAINS && search.repeats_at(position, previous) {
        best.offer(position, search.len_at(position, previous), previous, 0);
    }
    search.candidates(
        position,
        #[inline(always)]
        |distance, len| best.offer(position, len, distance, (distance | 1).ilog2()),
    );
}
