//! Copying matches inside a decoder's output.
//!
//! A match writes `len` bytes at `position`, each equal to the one `distance` before it. The caller has checked
//! that `distance` is from 1 to `position` and that the bytes fit: otherwise these functions may panic.

use crate::vectors::{Block, Vectors, WIDTH};

/// How many bytes after a match [`copy_match_wide`] needs, and may overwrite.
pub const SLACK: usize = 2 * WIDTH;

/// From this length on, the system's `memcpy` and `memset` win.
const LONG: usize = 1024;

/// For each period, its largest multiple that fits a block.
static WHOLE_PERIODS: [u8; WIDTH + 1] = {
    let mut lens = [WIDTH as u8; WIDTH + 1];
    let mut period = 1;
    while period <= WIDTH {
        lens[period] = (WIDTH - WIDTH % period) as u8;
        period += 1;
    }
    lens
};

/// Copies a match, and touches no byte after it.
pub fn copy_match(output: &mut [u8], position: usize, distance: usize, len: usize) {
    assert!(distance != 0);
    let span = &mut output[position - distance..position + len];
    if let (1, [byte, run @ ..]) = (distance, &mut *span) {
        return run.fill(*byte);
    }
    // What is done is a whole number of periods, so it can double.
    let mut done = distance;
    while done < span.len() {
        let count = done.min(span.len() - done);
        span.copy_within(..count, done);
        done += count;
    }
}

/// Copies the first [`WIDTH`] bytes of a match at any distance, however short the match is.
#[inline(always)]
pub fn copy_match_block(cpu: impl Vectors, output: &mut [u8], position: usize, distance: usize) -> Block {
    let span = &mut output[position - distance..position + WIDTH];
    let block = cpu.repeat(span.first_chunk().expect("the span ends with a block"), distance);
    *span.last_chunk_mut().expect("the span ends with a block") = block;
    block
}

/// Copies a match in whole blocks. `output` must have [`SLACK`] more bytes after it.
#[inline(always)]
pub fn copy_match_wide(cpu: impl Vectors, output: &mut [u8], position: usize, distance: usize, len: usize) {
    let block = copy_match_block(cpu, output, position, distance);
    if len <= WIDTH {
        return;
    }
    if len >= LONG {
        return copy_match(output, position, distance, len);
    }
    let end = position + len;
    if distance <= WIDTH {
        // Storing one block again and again never waits for an earlier store.
        let step = usize::from(WHOLE_PERIODS[distance]).min(WIDTH);
        let mut next = position + step;
        loop {
            let target = &mut output[next..next + 2 * WIDTH];
            target[..WIDTH].copy_from_slice(&block);
            target[step..step + WIDTH].copy_from_slice(&block);
            next += 2 * step;
            if next >= end {
                break;
            }
        }
    } else {
        let mut next = position + WIDTH;
        loop {
            let span = &mut output[next - distance..next + 2 * WIDTH];
            span.copy_within(..WIDTH, distance);
            span.copy_within(WIDTH..2 * WIDTH, distance + WIDTH);
            next += 2 * WIDTH;
            if next >= end {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use zcodecs_test_support::noise;

    use super::*;
    use crate::vectors::Portable;

    fn check(slack: usize, copy: impl Fn(&mut [u8], usize, usize, usize)) {
        let position = 140;
        for len in (0..200).chain([LONG - 1, LONG, 3000]) {
            let before = noise(len as u64, position + len + slack);
            for distance in 1..=position {
                let (mut expected, mut actual) = (before.clone(), before.clone());
                (position..position + len).for_each(|index| expected[index] = expected[index - distance]);
                copy(&mut actual, position, distance, len);
                assert_eq!(actual[..position + len], expected[..position + len], "{len} from {distance}");
            }
        }
    }

    #[test]
    fn copies_equal_a_copy_byte_by_byte() {
        check(0, copy_match);
        check(SLACK, |output, at, distance, len| copy_match_wide(Portable, output, at, distance, len));
        check(SLACK, |output, at, distance, len| {
            crate::with_vectors!(|cpu| copy_match_wide(cpu, output, at, distance, len));
        });
    }
}
