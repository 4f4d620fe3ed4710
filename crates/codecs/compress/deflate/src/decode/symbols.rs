//! The literals and matches of one block: a fast loop, and a careful step for all that it leaves.

use core::hint::cold_path;

use zcodecs_simd::{dispatch, load, store, window, window_mut};

use super::bits::Bits;
use super::copy::{self, Piece, SPILL};
use super::entry::Entry;
use super::fault::Fault;
use super::tables::{Lookup, Tables};

/// Decodes up to the end of the block, from `written` in the output on. Returns the new length.
pub fn decode(
    tables: &Tables,
    bits: &mut Bits,
    output: &mut [u8],
    mut written: usize,
) -> Result<usize, Fault> {
    loop {
        let (now, len, distance) = dispatch(
            #[inline(always)]
            || fast(tables, bits, output, written),
        );
        written = now + len;
        if len != 0 {
            copy::exactly(output, now, distance, len)?;
            continue;
        }
        match careful(tables, bits, output, written)? {
            Some(now) => written = now,
            None => return Ok(written),
        }
    }
}

/// Runs until the block ends, or the input or the output nearly does. Returns the output's length, and the
/// length and distance of a match that it has not copied.
///
/// Each turn refills while it waits for a table, and then skips at most 28 bits. That leaves 28 to skip
/// and 36 to look at, which is enough for the next turn's main entry (20) and the look-up after it (12).
#[inline(always)]
fn fast(tables: &Tables, source: &mut Bits, output: &mut [u8], mut written: usize) -> (usize, usize, usize) {
    source.refill();
    let (mut bits, lookup) = (*source, tables.lookup());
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
                entry = tables.long_main(bits.buffer);
                continue;
            }
            bits.skip(entry.0);
            let span = lookup.distance(bits.buffer);
            bits.refill_from(word);
            (distance, entry) = take_distance(&mut bits, span, lookup);
        }
        if distance == 0 {
            cold_path();
            let span = tables.long_distance(bits.buffer);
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

/// Decodes one entry. Returns the output's new length, or `None` at the end of the block.
#[inline(always)]
fn careful(
    tables: &Tables,
    bits: &mut Bits,
    output: &mut [u8],
    mut written: usize,
) -> Result<Option<usize>, Fault> {
    bits.refill();
    let entry = match tables.lookup().main(bits.buffer) {
        Entry::LONG => tables.long_main(bits.buffer),
        entry => entry,
    };
    let len = if entry.is_plain() { entry.len() } else { entry.long_len(bits.buffer) };
    bits.skip(entry.0);
    if bits.overran() {
        return Err(Fault::Truncated);
    }
    if entry.is_plain() {
        let (pair, count) = entry.literals();
        let room = output.get_mut(written..written + count).ok_or(Fault::OutputFull)?;
        room.iter_mut().zip(pair).for_each(|(place, literal)| *place = literal);
        written += count;
    } else if len == 0 {
        return if entry.is_end() { Ok(None) } else { Err(Fault::Symbol) };
    }
    if len != 0 {
        let span = match tables.lookup().distance(bits.buffer) {
            Entry::NO_DISTANCE => tables.long_distance(bits.buffer),
            span => span,
        };
        copy::exactly(output, written, take_distance(bits, span, tables.lookup()).0, len)?;
    }
    Ok(Some(written + len))
}
