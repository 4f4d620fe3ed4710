//! HC levels 1 to 9: the longest match, unless a longer one starts just after it.

use zcodecs_kernels::greedy::{Format, MIN_MATCH};
use zcodecs_kernels::output::{Fault, Output};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_kernels::with_vectors;

use super::chains::{Chains, Match};
use super::sequences::Sequences;

/// What a sequence costs without its literals: a token and an offset.
const MATCH_COST: usize = 3;

pub fn encode(chains: Chains, data: &[u8], output: Output) -> Result<usize, Fault> {
    with_vectors!(|cpu| encode_with(cpu, chains, data, output))
}

#[inline(always)]
fn encode_with(
    cpu: impl Vectors,
    mut chains: Chains,
    data: &[u8],
    mut output: Output,
) -> Result<usize, Fault> {
    let mut done = 0;
    while let Some(mut current) = chains.first_from(cpu, done, done) {
        // The match that `current` displaced by starting later and reaching further.
        let mut displaced: Option<Match> = None;
        loop {
            let next = chains.earliest_holding(cpu, current.end, current.start);
            if let Some(next) = next {
                let delay = next.start - current.start;
                if delay == 0 {
                    current = next;
                    continue;
                }
                if let Some(earlier) = displaced.filter(|earlier| next.start <= earlier.end) {
                    // The matches on both sides meet, so the one between them is not needed.
                    current = earlier;
                } else if delay < MATCH_COST && next.len() > current.len() {
                    (displaced, current) = (Some(current), next);
                    continue;
                }
            }
            displaced = None;
            Sequences::write_sequence(
                &mut output,
                data,
                done..current.start,
                current.distance,
                current.len(),
            )?;
            done = current.end;
            match next {
                Some(next) if next.end >= done + MIN_MATCH && done < chains.start_limit => {
                    current = Match { start: done, ..next };
                }
                _ => break,
            }
        }
    }
    Sequences::write_end(&mut output, &data[done..])?;
    Ok(output.written())
}
