//! The double-fast strategy: a match of 8 bytes, from a table of its own, is preferred to a shorter one.

use core::hint::select_unpredictable as select;

use zcodecs_kernels::matching::read_u64;

use super::Search;
use super::extend::{backward, bytes_at, forward, repeats_at};
use super::table::Table;
use crate::encode::sequences::Slot;

/// Returns how many slots it filled, and where the last match ends.
#[inline(always)]
pub fn find(
    search: Search,
    mut short: Table,
    mut long: Table,
    repeats: &mut [u32; 3],
    slots: &mut [Slot],
) -> (usize, usize) {
    let Search { window, start, clock, parameters } = search;
    let time = |position: u32| clock.time(position as usize);
    let [mut latest, mut previous, _] = *repeats;
    let (mut anchor, mut position) = (start as u32, start as u32);
    let mut count = 0;
    while let Some(bytes) = bytes_at::<10>(window, position) {
        let (word, next_word) = (read_u64(bytes, 0), read_u64(bytes, 1));
        let long_here = long.insert(word, time(position));
        let short_here = short.insert(word, time(position));
        let long_next = long.insert(next_word, time(position + 1));
        let short_next = short.insert(next_word, time(position + 1));
        let repeated = repeats_at(window, position + 1, next_word, latest);
        let hit = |distance: u32| distance <= clock.max_distance;
        let mut best = (short_next, 1);
        best = select(hit(short_here), (short_here, 0), best);
        best = select(hit(long_next), (long_next, 1), best);
        best = select(hit(long_here), (long_here, 0), best);
        let (distance, skipped) = select(repeated, (latest, 1), best);
        if !hit(distance) {
            position += 2 + ((position - anchor) >> parameters.patience_log);
            continue;
        }
        let found = position + skipped;
        let source = found.wrapping_sub(distance);
        let len = forward(window, found, source);
        if len < 4 {
            position += 2;
            continue;
        }
        let literal_len = found - anchor;
        let before = backward(window, found, source, literal_len);
        slots[count] = [literal_len - before, len + before, distance];
        count += 1;
        previous = select(distance == latest, previous, latest);
        latest = distance;
        long.insert(read_u64(bytes, 2), time(position + 2));
        short.insert(read_u64(bytes, 2), time(position + 2));
        position = found + len;
        while let Some(bytes) = bytes_at::<10>(window, position - 2) {
            long.insert(read_u64(bytes, 0), time(position - 2));
            short.insert(read_u64(bytes, 1), time(position - 1));
            if !repeats_at(window, position, read_u64(bytes, 2), previous) {
                break;
            }
            let len = forward(window, position, position - previous);
            slots[count] = [0, len, previous];
            count += 1;
            (latest, previous) = (previous, latest);
            position += len;
        }
        anchor = position;
    }
    repeats[..2].copy_from_slice(&[latest, previous]);
    (count, anchor as usize)
}
