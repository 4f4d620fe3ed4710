//! Telling a block of long runs, as in labels, masks, sparse arrays and padded strings.
//!
//! There the quicker optimal levels lose to lazy parsing, in size and in time: the words of all runs fall into one
//! deep tree, and the first long match is taken, where lazy parsing seeks the one that goes on past the run's end.

use crate::encode::sequences::Sequences;

/// Prime, so that the sample takes from every byte of an array's items.
const STRIDE: usize = 251;
/// Below this length, it pays to weigh a match against literals and other matches.
const SHORT_MATCH: u32 = 8;

/// Whether a quarter of a sample of `block` lies in runs of items of up to 8 bytes. It spares other data a trial.
pub fn abound(block: &[u8]) -> bool {
    let samples = block.array_windows::<16>().step_by(STRIDE);
    4 * samples.filter(|bytes| bytes[..8] == bytes[8..]).count() > block.len() / STRIDE
}

/// Whether at most a tenth of the matches from `first` on are short.
pub fn are_long(sequences: &Sequences, first: usize) -> bool {
    let short = (first..sequences.len()).filter(|&index| sequences.get(index).match_len < SHORT_MATCH);
    10 * short.count() <= sequences.len() - first
}
