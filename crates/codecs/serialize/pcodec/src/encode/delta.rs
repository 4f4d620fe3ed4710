//! Replacing values by their differences from earlier ones: the reverse of "Undoing deltas" in FORMAT.md.

use crate::width::Width;

/// Replaces each value by the step to the next, unmasked. It leaves the last as it was.
pub fn difference_once(values: &mut [u64]) {
    for index in 1..values.len() {
        values[index - 1] = values[index].wrapping_sub(values[index - 1]);
    }
}

/// Takes differences once for each item of `state`, which gets the first value of each round.
pub fn subtract_neighbours<'a>(mut values: &'a mut [u64], state: &mut [u64], width: Width) -> &'a mut [u64] {
    let order = state.len();
    for (round, first) in state.iter_mut().enumerate() {
        let Some(len) = values.len().checked_sub(1) else { break };
        *first = values[0] & width.mask();
        let centre = if round + 1 == order { width.middle() } else { 0 };
        for index in 0..len {
            values[index] = (values[index + 1].wrapping_sub(values[index]) ^ centre) & width.mask();
        }
        values = &mut values[..len];
    }
    values
}

/// There is a lookback for each value but the first. Going backwards leaves each earlier value as it was
/// until it has served.
pub fn subtract_earlier<'a>(values: &'a mut [u64], lookbacks: &[u64], width: Width) -> &'a mut [u64] {
    for (index, &lookback) in (1..values.len()).zip(lookbacks).rev() {
        values[index] = width.centred_difference(values[index], values[index - lookback as usize]);
    }
    &mut values[1..]
}
