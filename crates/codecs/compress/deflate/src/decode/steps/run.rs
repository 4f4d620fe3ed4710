//! The fast loop for the table of steps (RFC 1951, 3.2.5).

use core::hint::cold_path;

use zcodecs_simd::{dispatch, load, store, window, window_mut};

use crate::decode::bits::Bits;
use crate::decode::code::Codes;
use crate::decode::copy;
use crate::decode::entry::Entry;
use crate::decode::lookup::{DISTANCE_BITS, Lookup};
use crate::decode::output::Output;
use crate::decode::step::{BITS, LONG_PIECE, SHORT_PIECE, Step, piece};
use crate::format::*;

/// The output that a step needs. It writes far less, but with this much a one-byte offset needs no check.
pub const ROOM: usize = u8::MAX as usize + LONG_PIECE;

/// Runs until the block ends, or the input or the output nearly does. Returns the length and distance of a match that
/// it has not copied, or zeros.
#[inline(never)]
pub fn decode(lookup: Lookup, codes: &Codes, bits: &mut Bits, output: &mut Output) -> (usize, usize) {
    let mut left = (0, 0);
    output.written = if lookup.steps().map(piece) == Some(SHORT_PIECE) {
        dispatch(
            #[inline(always)]
            || run::<{ SHORT_PIECE / 8 }>(lookup, codes, bits, output.bytes, output.written, &mut left),
        )
    } else {
        dispatch(
            #[inline(always)]
            || run::<{ LONG_PIECE / 8 }>(lookup, codes, bits, output.bytes, output.written, &mut left),
        )
    };
    left
}

/// Returns the output's length. A match goes to `left`, since a result would hold registers throughout the loop.
///
/// A refill leaves 56 bits to skip and 64 to look at. Two steps take at most 50, and any other match 48, so the next
/// look-up (12) never waits for the next refill.
#[inline(always)]
fn run<const WORDS: usize>(
    lookup: Lookup,
    codes: &Codes,
    source: &mut Bits,
    output: &mut [u8],
    mut written: usize,
    left: &mut (usize, usize),
) -> usize {
    let Some(table) = lookup.steps() else { return written };
    source.refill();
    let mut bits = *source;
    let mut step = Step::at(table, bits.buffer);
    while take_steps::<WORDS>(&mut step, &mut bits, output, &mut written).is_some() {
        let mut span = step.span();
        if span.0 == 0 {
            cold_path();
            let Some((symbol, width)) = codes.both().0.search(bits.buffer as u16, BITS) else { break };
            if let (Ok(byte), Some(room)) = (u8::try_from(symbol), window_mut::<ROOM>(output, written)) {
                room[0] = byte;
                written += 1;
                bits.skip(width as u32);
                step = Step::at(table, bits.buffer);
                continue;
            }
            let Some(&length) = LENGTHS.get(symbol.wrapping_sub(FIRST_LENGTH)) else { break };
            span = Entry::of_span(length, width);
        }
        let len = span.value(bits.buffer);
        bits.skip(span.0);
        span = lookup.distance(bits.buffer);
        if span == Entry::NO_DISTANCE {
            cold_path();
            span = Entry::of_long_distance(codes, bits.buffer, DISTANCE_BITS);
        }
        let distance = span.value(bits.buffer);
        bits.skip(span.0);
        step = Step::at(table, bits.buffer);
        if copy::try_in_pieces(output, written, distance, len).is_none() {
            cold_path();
            *left = (len, distance);
            break;
        }
        written += len;
    }
    *source = bits;
    written
}

/// Takes two steps a turn, up to an entry that is no step, and leaves `bits` refilled. Fails where the loop must end.
#[inline(always)]
fn take_steps<const WORDS: usize>(
    step: &mut Step,
    bits: &mut Bits,
    output: &mut [u8],
    written: &mut usize,
) -> Option<()> {
    loop {
        let Some(&word) = window(bits.input, bits.next) else {
            cold_path();
            return None;
        };
        bits.refill_from(word);
        if step.bits() == 0 {
            cold_path();
            return Some(());
        }
        take_step::<WORDS>(step, bits, output, written)?;
        if step.bits() == 0 {
            cold_path();
            continue;
        }
        take_step::<WORDS>(step, bits, output, written)?;
    }
}

/// Writes a step and looks up the next. One that reaches too far back, or lacks [`ROOM`], is left in the stream.
#[inline(always)]
fn take_step<const WORDS: usize>(
    step: &mut Step,
    bits: &mut Bits,
    output: &mut [u8],
    written: &mut usize,
) -> Option<()> {
    let Some(room) = window_mut::<ROOM>(output, *written) else {
        cold_path();
        return None;
    };
    // The piece may hold the literal, so that goes first.
    store(room, step.literals());
    let Some(source) = window::<ROOM>(output, written.wrapping_sub(step.reach(bits.buffer))) else {
        cold_path();
        return None;
    };
    let piece: [u64; WORDS] = load(source);
    store(&mut window_mut::<ROOM>(output, *written)?[step.literal_count()..], piece);
    *written += step.len();
    bits.skip(step.bits());
    *step = step.then(bits.buffer);
    Some(())
}
