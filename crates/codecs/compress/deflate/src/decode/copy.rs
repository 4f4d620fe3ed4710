//! Copying matches.

use zcodecs_simd::{load, store};

use super::fault::Fault;

/// Matches are copied in pieces of this size.
pub const PIECE: usize = 32;

/// Long matches are copied two pieces at a time, since a loop's end is hard to predict.
pub const SPILL: usize = 2 * PIECE;

/// Repeats the first `distance` bytes of `reach` up to its last [`SPILL`] bytes, which it may also change.
#[inline(always)]
pub fn in_pieces(reach: &mut [u8], distance: usize) {
    /// For each period that divides a word, what repeats it across one.
    const SPREAD: [u64; 9] = [0, 0x0101_0101_0101_0101, 0x0001_0001_0001_0001, 0, 0x1_0000_0001, 0, 0, 0, 1];
    // A short period is read only once, since reading what was just written at another offset stalls.
    match distance {
        PIECE.. => {
            let mut rest = reach;
            while rest.len() > distance + SPILL {
                rest.copy_within(..PIECE, distance);
                rest.copy_within(PIECE..SPILL, distance + PIECE);
                rest = &mut rest[SPILL..];
            }
        }
        _ if 0b1_0001_0110u32 >> distance & 1 != 0 => {
            let period = u64::from_le_bytes(load(reach)) & u64::MAX >> (64 - 8 * distance);
            let piece = [(period * SPREAD[distance]).to_le(); SPILL / 8];
            let mut rest = &mut reach[distance..];
            while rest.len() > SPILL {
                store(rest, piece);
                rest = &mut rest[SPILL..];
            }
        }
        _ => {
            let piece: [u64; PIECE / 8] = load(reach);
            let mut rest = &mut reach[distance..];
            while rest.len() > SPILL {
                store(rest, piece);
                store(&mut rest[distance..], piece);
                rest = &mut rest[2 * distance..];
            }
        }
    }
}

/// Copies no byte too many. A codeword that stands for no distance gives a distance of 0.
pub fn exactly(output: &mut [u8], at: usize, distance: usize, len: usize) -> Result<(), Fault> {
    if distance == 0 {
        return Err(Fault::Symbol);
    }
    let from = at.checked_sub(distance).ok_or(Fault::Distance)?;
    let reach = output.get_mut(from..at + len).ok_or(Fault::OutputFull)?;
    let mut filled = distance;
    while filled < reach.len() {
        let count = filled.min(reach.len() - filled);
        reach.copy_within(..count, filled);
        filled += count;
    }
    Ok(())
}
