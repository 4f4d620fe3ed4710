//! The fast loop for the wide tables (RFC 1951, 3.2.5).

use core::hint::cold_path;

use zcodecs_simd::{dispatch, load, store, window, window_mut};

use super::bits::Bits;
use super::block::Stage;
use super::code::Codes;
use super::copy::{self, Piece, SPILL};
use super::entry::Entry;
use super::lookup::{DISTANCE_BITS, Lookup, MAIN_BITS};
use super::output::Output;
use super::problem::Problem;

/// See [`Tables::fast`](super::block::Tables::fast).
#[inline(never)]
pub fn decode(lookup: Lookup, codes: &Codes, bits: &mut Bits, output: &mut Output) -> Result<Stage, Problem> {
    let (written, len, distance) = dispatch(
        #[inline(always)]
        || fast(lookup, codes, bits, output.bytes, output.written),
    );
    output.written = written;
    stage_after(len, distance)
}

/// What follows a loop that has left this match uncopied. A length of 0 is no match.
#[inline(always)]
pub fn stage_after(len: usize, distance: usize) -> Result<Stage, Problem> {
    match (len as u16, distance as u16) {
        (0, _) => Ok(Stage::Symbol),
        (_, 0) => Err(Problem::Symbol),
        (len, distance) => Ok(Stage::Match { len, distance }),
    }
}

/// Runs until the block ends, or the input or the output nearly does. Returns the output's length, and the
/// length and distance of a match that it has not copied.
///
/// Each turn refills while it waits for a table, and then skips at most 28 bits. That leaves 28 to skip
/// and 36 to look at, which is enough for the next turn's main entry (20) and the look-up after it (12). A turn of
/// literals skips 12 before its refill and 24 after. Every write is within a window of [`SPILL`] bytes that is checked.
#[inline(always)]
fn fast(
    lookup: Lookup,
    codes: &Codes,
    source: &mut Bits,
    output: &mut [u8],
    mut written: usize,
) -> (usize, usize, usize) {
    source.refill();
    let mut bits = *source;
    let mut entry = lookup.main(bits.buffer);
    let (len, distance) = loop {
        let (Some(&word), Some(room)) = (window(bits.input, bits.next), window_mut::<SPILL>(output, written))
        else {
            cold_path();
            break (0, 0);
        };
        if entry.is_literals() {
            let mut filled = 0;
            for turn in 0..3 {
                let (pair, count) = entry.literals();
                store(&mut room[filled..], pair);
                filled += count;
                bits.skip(entry.0);
                entry = lookup.main(bits.buffer);
                if turn == 0 {
                    bits.refill_from(word);
                }
                if !entry.is_literals() {
                    break;
                }
            }
            written += filled;
            continue;
        }
        let (len, mut distance);
        if entry.is_plain() {
            let (pair, count) = entry.literals();
            store(room, pair);
            written += count;
            len = entry.len();
            bits.skip(entry.0);
            let span = lookup.distance(bits.buffer);
            bits.refill_from(word);
            (distance, entry) = take_distance(&mut bits, span, lookup);
            if len <= distance
                && try_copy_piece(output, written.wrapping_sub(distance), written - count, count).is_some()
            {
                written += len;
                continue;
            }
        } else {
            len = entry.long_len(bits.buffer);
            if len == 0 {
                cold_path();
                if entry != Entry::LONG {
                    break (0, 0);
                }
                entry = Entry::of_long_main(codes, bits.buffer, MAIN_BITS);
                continue;
            }
            bits.skip(entry.0);
            let span = lookup.distance(bits.buffer);
            bits.refill_from(word);
            (distance, entry) = take_distance(&mut bits, span, lookup);
        }
        if distance == 0 {
            cold_path();
            let span = Entry::of_long_distance(codes, bits.buffer, DISTANCE_BITS);
            (distance, entry) = take_distance(&mut bits, span, lookup);
        }
        if copy::try_in_pieces(output, written, distance, len).is_none() {
            cold_path();
            break (len, distance);
        }
        written += len;
    };
    *source = bits;
    (written, len, distance)
}

/// Copies a piece to `offset` in the window at `room`. The turn has checked that one, so it costs nothing.
#[inline(always)]
fn try_copy_piece(output: &mut [u8], from: usize, room: usize, offset: usize) -> Option<()> {
    let piece: Piece = load(window::<SPILL>(output, from)?);
    store(&mut window_mut::<SPILL>(output, room)?[offset..], piece);
    Some(())
}

/// Returns the distance, and the main entry that follows it.
#[inline(always)]
fn take_distance(bits: &mut Bits, span: Entry, lookup: Lookup) -> (usize, Entry) {
    let distance = span.value(bits.buffer);
    bits.skip(span.0);
    (distance, lookup.main(bits.buffer))
}
