//! Ending a block early where the kind of data changes, as between the planes of shuffled numbers, so that each
//! kind gets its own codes. A small sample of the bytes decides, before any matches are sought.

use zcodecs_stream::Hints;

/// A shorter plane, as of bits, does not repay tables of its own unless the sample says so.
const LEAST_PLANE_LEN: usize = 20 << 10;
/// Blocks are cut at multiples of this. Less would follow changes more closely, on a less certain sample.
const PIECE_LEN: usize = 8 << 10;
/// Odd, so that the sample takes from every byte of an array's items.
const STRIDE: usize = 31;
const SAMPLES: u32 = PIECE_LEN.div_ceil(STRIDE) as u32;
/// More classes would tell more kinds apart, and leave too few samples in each.
const CLASSES: usize = 64;

/// Bytes that differ in only their high or only their low bits fall into different classes.
const CLASS_OF: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = ((byte + byte / CLASSES * 11) % CLASSES) as u8;
        byte += 1;
    }
    classes
};

type Profile = [u32; CLASSES];

/// How much of `data` should be one block.
pub fn uniform_len(data: &[u8]) -> usize {
    let pieces = data.as_chunks::<PIECE_LEN>().0;
    let Some(first) = pieces.first() else { return data.len() };
    let (mut so_far, mut counted) = (profile(first), 1);
    // Every other piece is looked at only to place a change, which halves the time and overlooks lone pieces.
    for index in (2..=pieces.len()).step_by(2).map(|index| index.min(pieces.len() - 1)) {
        let differs = |next: &Profile| {
            // How many samples would have to change class. Chance alone gives about three in ten at most.
            let moved = so_far.iter().zip(next).map(|(&sum, count)| sum.abs_diff(count * counted));
            moved.sum::<u32>() / 2 * 10 > SAMPLES * counted * 4
        };
        let next = profile(&pieces[index]);
        if differs(&next) {
            return (index - usize::from(differs(&profile(&pieces[index - 1])))) * PIECE_LEN;
        }
        so_far.iter_mut().zip(next).for_each(|(sum, count)| *sum += count);
        counted += 1;
    }
    data.len()
}

/// It has three callers, and a call is nothing beside its samples.
#[inline(never)]
fn profile(piece: &[u8; PIECE_LEN]) -> Profile {
    let mut profile = [0; CLASSES];
    for sample in 0..SAMPLES as usize {
        let byte = piece[sample * STRIDE];
        profile[usize::from(CLASS_OF[usize::from(byte)]) % CLASSES] += 1;
    }
    profile
}

/// How much is left of a shuffle's plane at `position` in the frame, if its end should end a block.
pub fn rest_of_plane(hints: Hints, position: u64) -> Option<usize> {
    let len = hints.shuffled_len().filter(|&len| len >= LEAST_PLANE_LEN)?;
    Some(len - (position % len as u64) as usize)
}
