//! The fast strategy: one table, and the first match wins.

use core::hint::select_unpredictable as select;

use super::Search;
use super::extend::{backward, bytes_at, forward, repeats_at};
use super::table::Table;
use crate::encode::sequences::Slot;
use zcodecs_kernels::matching::read_u64;

/// Returns how many slots it filled, and where the last match ends.
#[inline(always)]
pub fn find(search: Search, mut table: Table, repeats: &mut [u32; 3], slots: &mut [Slot]) -> (usize, usize) {
    let Search { window, start, clock, parameters } = search;
    let time = |position: u32| clock.time(position as usize);
    let [mut latest, mut previous, _] = *repeats;
    let (mut anchor, mut position) = (start as u32, start as u32);
    let mut count = 0;
    while let Some(bytes) = bytes_at::<10>(window, position) {
        let first = table.insert(read_u64(bytes, 0), time(position));
        let second = table.insert(read_u64(bytes, 1), time(position + 1));
        let repeated = repeats_at(window, position + 2, read_u64(bytes, 2), latest);
        let first_hit = first <= clock.max_distance;
        let distance = select(repeated, latest, select(first_hit, first, second));
        if distance > clock.max_distance {
            position += parameters.step as u32 + ((position - anchor) >> parameters.patience_log);
            continue;
        }
        let found = position + select(repeated, 2, u32::from(!first_hit));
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
        table.insert(read_u64(bytes, 2), time(position + 2));
        position = found + len;
        while let Some(bytes) = bytes_at::<10>(window, position - 2) {
            table.insert(read_u64(bytes, 0), time(position - 2));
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
