//! Copying matches in the fast loop.
//!
//! This is not the kernels' `try_copy_match`, which branches on whether a match has more than 32 bytes and gives up on
//! long ones. Those that reach here are mostly long, since the loop copies the short ones itself.

use core::hint::cold_path;

use zcodecs_simd::{load, store, window, window_mut};

/// Matches are copied in pieces of this size.
const PIECE: usize = 32;

pub type Piece = [u64; PIECE / 8];

/// Long matches are copied two pieces at a time, since a loop's end is hard to predict.
pub const SPILL: usize = 2 * PIECE;

/// Copies a match to `at`, and may change the [`SPILL`] bytes after it. Near either end of the output it gives up.
///
/// The loops are marked cold, or they would take the registers of the caller's bit buffer and tables.
#[inline(always)]
pub fn try_in_pieces(output: &mut [u8], mut at: usize, distance: usize, len: usize) -> Option<()> {
    /// For each period that divides a word, what repeats it across one.
    const SPREAD: [u64; 9] = [0, 0x0101_0101_0101_0101, 0x0001_0001_0001_0001, 0, 0x1_0000_0001, 0, 0, 0, 1];
    let (mut from, end) = (at.wrapping_sub(distance), at + len);
    if distance >= PIECE {
        loop {
            let piece: Piece = load(window::<SPILL>(output, from)?);
            store(window_mut::<SPILL>(output, at)?, piece);
            let piece: Piece = load(&window::<SPILL>(output, from)?[PIECE..]);
            store(&mut window_mut::<SPILL>(output, at)?[PIECE..], piece);
            (from, at) = (from + SPILL, at + SPILL);
            if at >= end {
                return Some(());
            }
            cold_path();
        }
    }
    // A short period is read only once, since reading what was just written at another offset stalls.
    let source = window::<SPILL>(output, from)?;
    if 0b1_0001_0110u32 >> distance & 1 != 0 {
        let period = u64::from_le_bytes(load(source)) & u64::MAX >> (64 - 8 * distance);
        let piece = [(period * SPREAD[distance]).to_le(); SPILL / 8];
        loop {
            store(window_mut::<SPILL>(output, at)?, piece);
            at += SPILL;
            if at >= end {
                return Some(());
            }
            cold_path();
        }
    }
    cold_path();
    if distance == 0 {
        return None;
    }
    let piece: Piece = load(source);
    loop {
        let room = window_mut::<SPILL>(output, at)?;
        store(room, piece);
        store(&mut room[distance..], piece);
        at += 2 * distance;
        if at >= end {
            return Some(());
        }
        cold_path();
    }
}
