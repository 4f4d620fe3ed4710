//! HC levels 10 to 12: the cheapest path through the longest matches of all positions, a segment at a time.

use zcodecs_kernels::greedy::{Format, MIN_MATCH};
use zcodecs_kernels::output::{Fault, Output};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_kernels::with_vectors;
use zcodecs_stream::take_slice;

use super::chains::{Chains, Match};
use super::sequences::{LONGEST_SHORT_MATCH, MATCH_COST, Sequences};
use crate::CONTINUED;

/// A longer segment has fewer seams, and takes 12 bytes of memory for each position.
const SEGMENT_LEN: usize = 4096;
/// A match that has this much left is taken to its end. That can cost a byte, which counts for more the shorter it is.
const LONG_MATCH: usize = 256;

/// What to do at one position. It is an array, so that any bytes of a workspace can be one.
pub type Step = [u32; 3];
/// At first the length of the longest match, then of the one to take. 0 stands for a literal.
const LEN: usize = 0;
const DISTANCE: usize = 1;
/// The bytes that it takes to get from here to the end of the segment.
const COST: usize = 2;

/// The bytes of a segment's steps, in an input of `len` bytes.
pub const fn steps_len(len: usize) -> usize {
    size_of::<Step>() * if len < SEGMENT_LEN { len } else { SEGMENT_LEN }
}

/// The steps in [`steps_len`] bytes.
pub fn steps<'a>(workspace: &mut &'a mut [u8]) -> Option<&'a mut [Step]> {
    take_slice(workspace, workspace.len() / size_of::<Step>())
}

pub fn encode(
    mut chains: Chains,
    steps: &mut [Step],
    data: &[u8],
    start: usize,
    mut output: Output,
) -> Result<usize, Fault> {
    let (mut done, mut position) = (start, start);
    while position < chains.start_limit {
        let base = position;
        let len = steps.len().min(chains.start_limit - base);
        let (len, resume) = with_vectors!(|cpu| find_longest(cpu, &mut chains, base, &mut steps[..len]));
        let steps = &mut steps[..len];
        choose(steps);
        while let Some(step) = steps.get(position - base) {
            let (len, distance) = (step[LEN] as usize, step[DISTANCE] as usize);
            if len == 0 {
                position += 1;
            } else {
                Sequences::write_sequence(&mut output, data, done..position, distance, len)?;
                position += len;
                done = position;
            }
        }
        position = position.max(resume);
    }
    Sequences::write_end(&mut output, &data[done..])?;
    Ok(output.written())
}

/// Gives each step the longest match at its position. Returns how many steps make the segment, and a position before
/// which no match starts after them.
#[inline(always)]
fn find_longest(cpu: impl Vectors, chains: &mut Chains, base: usize, steps: &mut [Step]) -> (usize, usize) {
    let mut current = Match { start: base, end: base, distance: 0 };
    // The first match that reaches past `current`, if that is known.
    let mut next: Option<Match> = None;
    // The end of the last match whose successor was searched for, the start of the first match after a gap, and
    // where the matches before `current` end.
    let (mut searched, mut resume, mut alone) = (0, 0, base);
    for (position, step) in (base..).zip(&mut *steps) {
        loop {
            if let Some(found) = next.take_if(|next| next.start <= position) {
                (alone, current) = (current.end.max(position), found);
            }
            if current.end < position + MIN_MATCH - 1 {
                if resume > position {
                    break;
                }
                next = chains.first_from(cpu, position);
                resume = next.map_or(chains.start_limit, |next| next.start);
            } else if searched != current.end {
                searched = current.end;
                next = chains.earliest_holding(cpu, current.end, position);
            } else {
                break;
            }
        }
        // Noise and long matches need no steps. The segment ends once a run of literals has paid for its length, or
        // once a long match has been the only one for longer than a short match could be.
        if position == current.end + CONTINUED
            || (position == alone + LONGEST_SHORT_MATCH + 2 && current.end > position + LONG_MATCH)
        {
            return (position - base, resume);
        }
        let len = current.end.saturating_sub(position);
        *step = [
            if len < MIN_MATCH { 0 } else { u32::try_from(len).unwrap_or(u32::MAX) },
            current.distance as u32,
            0,
        ];
    }
    (steps.len(), resume)
}

/// Shortens or drops the steps' matches, from the last to the first, so that each starts the cheapest path.
fn choose(steps: &mut [Step]) {
    let mut literal_len = 0;
    for index in (0..steps.len()).rev() {
        let cost_after = |len: usize| steps.get(index + len).map_or(0, |step| step[COST] as usize);
        let literal_cost = 1 + continuation_len(literal_len + 1) - continuation_len(literal_len);
        let (mut cost, mut chosen) = (literal_cost + cost_after(1), 0);
        let longest = steps[index][LEN] as usize;
        if longest != 0 {
            // Stopping early pays only to leave enough for the next match, or to save a byte of length.
            for len in [longest.min(LONGEST_SHORT_MATCH), longest - 3, longest - 2, longest - 1, longest] {
                let len = len.max(MIN_MATCH);
                // What lies past the segment is free, or the longest matches would seem the dearest.
                let priced = len.min(steps.len() - index).saturating_sub(MIN_MATCH);
                let total = MATCH_COST + continuation_len(priced) + cost_after(len);
                if total <= cost {
                    (cost, chosen) = (total, len);
                }
            }
        }
        literal_len = if chosen == 0 { literal_len + 1 } else { 0 };
        (steps[index][LEN], steps[index][COST]) = (chosen as u32, cost as u32);
    }
}

/// How many bytes continue a token's half that stands for `len`.
fn continuation_len(len: usize) -> usize {
    (len + 255 - CONTINUED) / 255
}
