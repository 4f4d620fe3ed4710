//! Labels and masks: where a match ends, the neighbour along one of the axes usually goes on.
//!
//! Three neighbours fit the three repeat offsets, so a parse that keeps to them pays next to nothing for its offsets.

use core::array::from_fn;
use core::hint::select_unpredictable as select;

use zcodecs_kernels::matching::read_u64;
use zcodecs_kernels::vectors::{Block, Vectors};
use zcodecs_kernels::with_vectors;

use super::batch::{Tables, key};
use super::cursor::{AFTER, BEFORE, Cursor, shared_before};
use super::survey::Layout;
use crate::encode::find::extend::{backward, bytes_at, forward, goes_on};
use crate::encode::sequences::Slot;

/// The neighbours, and last the hash table's.
const CANDIDATES: usize = 4;
const MIN_MATCH: u32 = 4;
/// The search resumes at least this far after a match. An edge that moves by a few pixels from row to row is cheaper as
/// literals than as matches of its own.
const LEAST_STEP: u32 = 4;
/// Scores are in bytes of match. The hash table's candidate counts half, less this, since its offset costs as much as
/// two sequences and displaces a neighbour.
const HASHED_PENALTY: u32 = 48;
/// Candidates are measured side by side up to here, with one branch to miss for all. The few that go on are measured apart.
const JOINT_LEN: u32 = 6 * AFTER as u32;

/// Parses the items that end before `stop`, which is [`AFTER`] bytes short of the window's end or more. Returns how many
/// slots it filled.
pub fn parse(
    layout: Layout,
    tables: &mut Tables,
    window: &[u8],
    cursor: &mut Cursor,
    stop: u32,
    slots: &mut [Slot],
) -> usize {
    with_vectors!(|cpu| run(cpu, layout, tables, window, cursor, stop, slots))
}

#[inline(always)]
fn run(
    cpu: impl Vectors,
    layout: Layout,
    tables: &mut Tables,
    window: &[u8],
    cursor: &mut Cursor,
    stop: u32,
    slots: &mut [Slot],
) -> usize {
    let Cursor { mut position, mut anchor, repeats: [mut latest, mut previous, third] } = *cursor;
    let (size, [item, row, plane], max_distance) = (layout.item_size, layout.neighbours, tables.max_distance);
    let mut table = tables.pairs();
    // What it is worth, in bytes of match, to save one literal.
    let literal_worth = 4 * size.min(4);
    let (step, key_start) = (size.max(LEAST_STEP), (2 * size).min(8));
    let mut count = 0;
    while position < stop {
        // The key spans the edge at which the last match ended.
        let bytes = &window[(position - key_start) as usize..][..16];
        let hashed = table.insert(if size == 8 { key(bytes, 16) } else { key(bytes, 8) }, position);
        // An image has no planes, which leaves a place for the latest other distance.
        let other = select((latest == item) | (latest == row), previous, latest);
        let reach = max_distance.min(position - BEFORE as u32);
        let spare = select(previous <= reach, previous, size);
        let distances = [item, row, if plane == 0 { other } else { plane }, hashed]
            .map(|distance| select(distance.wrapping_sub(1) < reach, distance, spare));
        let word = |end: u32| read_u64(window, end as usize - BEFORE);
        let befores = distances
            .map(|distance| shared_before(word(position), word(position - distance), position - anchor));
        let afters = measure(cpu, window, position, distances);
        let ranks: [u32; CANDIDATES] = from_fn(|index| {
            let len = if index < CANDIDATES - 1 { afters[index] + HASHED_PENALTY } else { afters[index] / 2 };
            let score = 1 + len + befores[index].min(size) * literal_worth;
            // Ties go to the nearest neighbour.
            select(
                befores[index] + afters[index] >= MIN_MATCH,
                score * CANDIDATES as u32 + (CANDIDATES - 1 - index) as u32,
                0,
            )
        });
        let best = ranks.into_iter().fold(0, u32::max);
        if best == 0 {
            position += step;
            continue;
        }
        let index = CANDIDATES - 1 - best as usize % CANDIDATES;
        let (distance, mut before, after) = (distances[index], befores[index], afters[index]);
        if select(before == BEFORE as u32, position - anchor, 0) > BEFORE as u32 {
            before = backward(window, position, distance, position - anchor);
        }
        slots[count] = [position - before - anchor, before + after, distance];
        count += 1;
        (latest, previous) = (distance, select(distance == latest, previous, latest));
        anchor = position + after;
        position += (after & !(size - 1)) + step;
    }
    *cursor = Cursor { position, anchor, repeats: [latest, previous, third] };
    count
}

/// How many bytes from `position` on match at each of the `distances`, which are in the window. A match that cannot be
/// the longest, or that nears the window's end, may come out too short.
#[inline(always)]
fn measure(
    cpu: impl Vectors,
    window: &[u8],
    position: u32,
    distances: [u32; CANDIDATES],
) -> [u32; CANDIDATES] {
    let (mut lens, mut done) = ([0; CANDIDATES], 0);
    while done < JOINT_LEN
        && let Some(here) = bytes_at::<AFTER>(window, position + done)
    {
        for (len, distance) in lens.iter_mut().zip(distances) {
            let there: &Block = bytes_at(window, position + done - distance).expect("it lies before `here`");
            *len += select(*len == done, cpu.common_prefix(here, there) as u32, 0);
        }
        done += AFTER as u32;
        if lens.into_iter().fold(0, u32::max) < done {
            return lens;
        }
    }
    let mut longest = 0;
    for (len, distance) in lens.iter_mut().zip(distances) {
        // The word ends with the byte at which the longest so far failed.
        if *len == done && (longest == 0 || goes_on(window, position + longest - 7, distance)) {
            *len += forward(cpu, window, position + done, distance);
            longest = longest.max(*len);
        }
    }
    lens
}
