//! Lazy parsing of a message: take the best match here, unless one a little later is better.

use core::hint::select_unpredictable as select;

use zcodecs_kernels::vectors::Vectors;

use super::search::Search;
use super::text::WORD;
use super::{Gains, MIN_MATCH};
use crate::encode::sequences::{Sequence, Sequences};

/// The step grows by one for each `1 << SKIP_LOG` bytes without a match.
const SKIP_LOG: u32 = 7;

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
    fn offer(&mut self, start: usize, len: usize, distance: u32, gain: i32) {
        *self = select((gain > self.gain) & (len >= MIN_MATCH), Self { start, len, distance, gain }, *self);
    }
}

#[inline(always)]
pub fn parse(
    mut search: Search<impl Vectors>,
    gains: Gains,
    [mut latest, mut previous, _]: [u32; 3],
    sequences: &mut Sequences,
) {
    let end = (search.text.message.len() + 1).saturating_sub(WORD);
    let (mut anchor, mut position) = (0, 0);
    while position < end {
        let mut best = Match::default();
        improve(&mut best, &mut search, gains, position, [latest, previous]);
        if best.gain <= 0 {
            position += 1 + ((position - anchor) >> SKIP_LOG);
            continue;
        }
        while position + 1 < end && position <= best.start {
            position += 1;
            // What a later match leaves behind are literals, or the end of a match that is cut short.
            best.gain += gains.literal / 2;
            improve(&mut best, &mut search, gains, position, [latest, previous]);
        }
        let Match { start, len, distance, .. } = best;
        let before = search.text.len_before(start, distance, start - anchor);
        let literal_len = (start - before - anchor) as u32;
        sequences.push(Sequence { literal_len, match_len: (before + len) as u32, distance });
        (latest, previous) = (distance, select(distance == latest, previous, latest));
        (anchor, position) = (start + len, start + len);
    }
}

/// Replaces `best` if a match at `position` saves more.
#[inline(always)]
fn improve(
    best: &mut Match,
    search: &mut Search<impl Vectors>,
    gains: Gains,
    position: usize,
    [latest, previous]: [u32; 2],
) {
    // One byte on, because the latest distance can be named only after a literal.
    for (start, distance) in [(position + 1, latest), (position, previous)] {
        let len = search.len_at(start, distance);
        best.offer(start, len, distance, gains.of(len, 1));
    }
    search.candidates(
        position,
        #[inline(always)]
        |distance, len| best.offer(position, len, distance, gains.of(len, distance)),
    );
}
