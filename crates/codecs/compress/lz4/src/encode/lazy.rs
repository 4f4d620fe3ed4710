//! HC levels 1 to 9: the longest match, unless a longer one starts just after it.

use core::cmp::Reverse;

use zcodecs_kernels::greedy::{Format, MIN_MATCH};
use zcodecs_kernels::output::{Fault, Output};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_kernels::with_vectors;

use super::chains::{Chains, Match};
use super::sequences::{LONGEST_SHORT_MATCH, MATCH_COST, Sequences};

pub fn encode(chains: Chains, data: &[u8], start: usize, output: Output) -> Result<usize, Fault> {
    with_vectors!(|cpu| encode_with(cpu, chains, data, start, output))
}

#[inline(always)]
fn encode_with(
    cpu: impl Vectors,
    mut chains: Chains,
    data: &[u8],
    mut done: usize,
    mut output: Output,
) -> Result<usize, Fault> {
    let mut upcoming = None;
    loop {
        if upcoming.is_none() {
            upcoming = chains.first_from(cpu, done);
        }
        let Some(first) = upcoming else { break };
        // The longest match after each number of literals that costs less than a sequence.
        let mut choices = [first; MATCH_COST];
        let mut furthest = first;
        let mut target = first.end;
        let next = loop {
            match chains.earliest_holding(cpu, target, furthest.start) {
                Some(next) if next.start < first.start + MATCH_COST => {
                    choices[next.start - first.start] = next;
                    (furthest, target) = (next, next.end);
                }
                // After a shortest match, the search has not yet covered the last of the choices.
                None if target == first.start + MIN_MATCH => target += 1,
                next => break next,
            }
        };
        // What a choice takes to get as far as any known match does, in quarters of a byte. What it leaves
        // uncovered at the end is a little cheaper than literals, since a later match may take it.
        let cost = |choice: &Match| {
            let rest = next.map_or((furthest.end - choice.end).saturating_mul(3), |next| {
                let with_next = (next.start.saturating_sub(choice.end) + MATCH_COST).saturating_mul(4);
                with_next.min((next.end - choice.end).saturating_mul(3))
            });
            rest.saturating_add(4 * (choice.start - first.start))
        };
        let mut chosen = first;
        if furthest.end != first.end {
            // Of equals, the one that reaches furthest leaves the most freedom.
            for choice in choices {
                if (cost(&choice), Reverse(choice.end)) < (cost(&chosen), Reverse(chosen.end)) {
                    chosen = choice;
                }
            }
        }
        // A byte of length is saved if the next match can take over early at no cost.
        let early_end = chosen.start + LONGEST_SHORT_MATCH;
        if let Some(next) = next
            && (next.start..chosen.end).contains(&early_end)
            && (next.end - early_end <= LONGEST_SHORT_MATCH || next.end - chosen.end > LONGEST_SHORT_MATCH)
        {
            chosen.end = early_end;
        }
        Sequences::write_sequence(&mut output, data, done..chosen.start, chosen.distance, chosen.len())?;
        (done, chains.recent) = (chosen.end, chosen.distance);
        upcoming = next
            .map(|next| Match { start: next.start.max(done), ..next })
            .filter(|next| next.len() >= MIN_MATCH && next.start < chains.start_limit);
    }
    Sequences::write_end(&mut output, &data[done..])?;
    Ok(output.written())
}
