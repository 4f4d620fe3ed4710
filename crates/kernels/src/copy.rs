//! Copying matches inside a decoder's output.
//!
//! A match writes `len` bytes at `position`, each equal to the one `distance` before it. The `try_` functions
//! check their arguments. The others may panic unless `distance` is from 1 to `position` and the bytes fit.

use core::cell::Cell;

use zcodecs_simd::{window, window_mut};

use crate::vectors::{Block, Half, Vectors, WIDTH};

/// How many bytes after a match [`copy_match_wide`] needs, and may overwrite.
pub const SLACK: usize = 2 * WIDTH;

/// The longest match that [`try_copy_short_match`] copies.
pub const SHORT_MATCH: usize = WIDTH / 2;

/// From this length on, the system's `memcpy` and `memset` win.
pub(crate) const LONG: usize = 1024;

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

/// Copies `len` bytes one by one from the first, and so repeats what overlaps. It is the smallest copy, and cannot panic:
/// it gives up unless both ranges are within `bytes`.
#[inline(always)]
pub fn try_copy_bytewise(bytes: &mut [u8], from: usize, to: usize, len: usize) -> Option<()> {
    let cells = Cell::from_mut(bytes).as_slice_of_cells();
    let (source, target) = (cells.get(from..)?.get(..len)?, cells.get(to..)?.get(..len)?);
    for index in 0..len {
        target[index].set(source[index].get());
    }
    Some(())
}

/// [`try_copy_bytewise`] for a `span` that is a match and the `distance` bytes before it. With one end for both sides,
/// the loop is four instructions on a Cortex-M rather than five.
#[inline(always)]
pub(crate) fn repeat_bytewise(span: &mut [u8], distance: usize) {
    let cells = Cell::from_mut(span).as_slice_of_cells();
    cells.get(distance..).unwrap_or_default().iter().zip(cells).for_each(|(to, from)| to.set(from.get()));
}

/// Copies a match in whole blocks. `output` must have [`SLACK`] more bytes after it.
#[inline(always)]
pub fn copy_match_wide(cpu: impl Vectors, output: &mut [u8], position: usize, distance: usize, len: usize) {
    if try_copy_match(cpu, output, position, distance, len).is_none() {
        copy_match(output, position, distance, len);
    }
}

/// Copies a match in whole blocks, and checks its arguments itself. It gives up, with the bytes before
/// `position` intact, if the match is invalid or very long, or if it may lack [`SLACK`].
/// `distance` is at most `isize::MAX`.
#[inline(always)]
pub fn try_copy_match(
    cpu: impl Vectors,
    output: &mut [u8],
    position: usize,
    distance: usize,
    len: usize,
) -> Option<()> {
    if distance == 0 {
        return None;
    }
    // Too long a distance wraps to a position past the end.
    let source = window::<SLACK>(output, position.wrapping_sub(distance))?.first_chunk()?;
    let block = if distance >= WIDTH { *source } else { cpu.repeat(source, distance) };
    window_mut::<SLACK>(output, position)?[..WIDTH].copy_from_slice(&block);
    if len <= WIDTH {
        return Some(());
    }
    if len >= LONG {
        return None;
    }
    let end = position + len;
    if distance <= WIDTH {
        // Storing one block again and again never waits for an earlier store.
        let step = usize::from(WHOLE_PERIODS[distance]).min(WIDTH);
        let mut next = position + step;
        loop {
            let target = window_mut::<SLACK>(output, next)?;
            target[..WIDTH].copy_from_slice(&block);
            target[step..step + WIDTH].copy_from_slice(&block);
            next += 2 * step;
            if next >= end {
                return Some(());
            }
        }
    }
    let mut next = position + WIDTH;
    loop {
        let first: Block = *window::<SLACK>(output, next - distance)?.first_chunk()?;
        *window_mut::<SLACK>(output, next)?.first_chunk_mut()? = first;
        let second: Block = *window::<SLACK>(output, next - distance)?.last_chunk()?;
        *window_mut::<SLACK>(output, next)?.last_chunk_mut()? = second;
        next += SLACK;
        if next >= end {
            return Some(());
        }
    }
}

/// [`try_copy_match`] for [`SHORT_MATCH`] bytes. It reads fewer, so it waits for fewer recent stores.
/// The match starts `skip` bytes after `position`.
#[inline(always)]
pub fn try_copy_short_match(
    cpu: impl Vectors,
    output: &mut [u8],
    position: usize,
    skip: usize,
    distance: usize,
) -> Option<()> {
    let source: Half = *window::<SLACK>(output, (position + skip).wrapping_sub(distance))?.first_chunk()?;
    let target = window_mut::<SLACK>(output, position)?.get_mut(skip..)?.first_chunk_mut()?;
    if distance == 0 {
        return None;
    }
    // Whether a match overlaps itself is hard to predict in an array, so all are copied as if they did.
    *target = cpu.repeat_half(&source, distance);
    Some(())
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
    fn attempts_refuse_invalid_matches_and_copy_short_ones() {
        fn check(cpu: impl Vectors) {
            let before = noise(0, 20 + SLACK);
            for (distance, len) in
                (0..=21).flat_map(|distance| (1..=SHORT_MATCH).map(move |len| (distance, len)))
            {
                let (mut short, mut wide, mut expected) = (before.clone(), before.clone(), before.clone());
                let valid = (1..=20).contains(&distance);
                assert_eq!(try_copy_short_match(cpu, &mut short, 17, 3, distance).is_some(), valid);
                assert_eq!(try_copy_match(cpu, &mut wide, 20, distance, len).is_some(), valid);
                let end = if valid { 20 + len } else { 20 };
                (20..end).for_each(|index| expected[index] = expected[index - distance]);
                assert_eq!((&short[..end], &wide[..end]), (&expected[..end], &expected[..end]));
            }
        }
        check(Portable);
        crate::with_vectors!(|cpu| check(cpu));
    }

    #[test]
    fn copies_equal_a_copy_byte_by_byte() {
        check(0, copy_match);
        check(0, |output, at, distance, _| repeat_bytewise(&mut output[at - distance..], distance));
        check(0, |output, at, distance, len| try_copy_bytewise(output, at - distance, at, len).unwrap());
        check(SLACK, |output, at, distance, len| copy_match_wide(Portable, output, at, distance, len));
        check(SLACK, |output, at, distance, len| {
            crate::with_vectors!(|cpu| copy_match_wide(cpu, output, at, distance, len));
        });
    }
}
