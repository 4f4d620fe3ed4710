//! The fast loop for the table of steps (RFC 1951, 3.2.5).

use core::hint::{black_box, cold_path};

use zcodecs_simd::{dispatch, load, store, window, window_mut};

use crate::decode::bits::Bits;
use crate::decode::code::Codes;
use crate::decode::copy;
use crate::decode::entry::Entry;
use crate::decode::lookup::{DISTANCE_BITS, Lookup};
use crate::decode::output::Output;
use crate::decode::step::{BITS, Mode, Row, Step};
use crate::format::*;

/// The output that a turn needs. It writes far less, but with this much two one-byte offsets need no check.
pub const ROOM: usize = 2 * u8::MAX as usize + Mode::Long.piece();
/// The output that must come before a step. An entry that is no step reaches back by its length.
pub const HISTORY: usize = MAX_MATCH;

/// Runs until the block ends, or the input or the output nearly does. Returns the length and distance of a match that
/// it has not copied, or zeros.
#[inline(never)]
pub fn decode(
    mode: Mode,
    lookup: Lookup,
    codes: &Codes,
    bits: &mut Bits,
    output: &mut Output,
) -> (usize, usize) {
    let mut left = (0, 0);
    let (bytes, written) = (&mut *output.bytes, output.written);
    // Each mode's loop is a function of its own, with all the registers.
    output.written = match mode {
        Mode::Literal => dispatch(
            #[inline(always)]
            || run(Mode::Literal, lookup, codes, bits, bytes, written, &mut left),
        ),
        Mode::Short => dispatch(
            #[inline(always)]
            || run(Mode::Short, lookup, codes, bits, bytes, written, &mut left),
        ),
        Mode::Long => dispatch(
            #[inline(always)]
            || run(Mode::Long, lookup, codes, bits, bytes, written, &mut left),
        ),
    };
    left
}

/// Returns the output's length. A match goes to `left`, since a result would hold registers throughout the loop.
///
/// A refill leaves 56 bits to skip and 64 to look at. A step takes at most 25 and literals 24, so a turn 50, and any other
/// match takes 48. So the next look-up (12) never waits for the next refill.
#[inline(always)]
fn run(
    mode: Mode,
    lookup: Lookup,
    codes: &Codes,
    source: &mut Bits,
    output: &mut [u8],
    mut written: usize,
    left: &mut (usize, usize),
) -> usize {
    let Some(table) = lookup.steps() else { return written };
    // In a register of its own, this row too is read with no displacement.
    let literal_widths = black_box(&table.as_chunks().0[1]);
    source.refill();
    let mut bits = *source;
    let mut step = Step::at(table, bits.buffer);
    while take_turns(mode, literal_widths, &mut step, &mut bits, output, &mut written).is_some() {
        let mut span = step.span();
        if span.0 == 0 {
            cold_path();
            let Some((symbol, width)) = codes.both().0.search(bits.buffer as u16, BITS) else { break };
            if let (Ok(byte), Some(room)) = (u8::try_from(symbol), window_mut::<ROOM>(output, written)) {
                room[0] = byte;
                written += 1;
                bits.skip(width as u32);
                step = step.then(bits.buffer);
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
        step = step.then(bits.buffer);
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

/// Takes turns of two steps, or of a step and literals, up to an entry that is no step, and leaves `bits` refilled. Fails
/// where the loop must end.
///
/// Only a turn's first entry is tested. If the second is no step it does nothing, and is the next turn's first.
#[inline(always)]
fn take_turns(
    mode: Mode,
    literal_widths: &Row,
    step: &mut Step,
    bits: &mut Bits,
    output: &mut [u8],
    written: &mut usize,
) -> Option<()> {
    loop {
        let start = *written;
        let (Some(&word), Some(_)) = (window(bits.input, bits.next), window::<ROOM>(output, start)) else {
            cold_path();
            return None;
        };
        bits.refill_from(word);
        if step.bits() == 0 {
            cold_path();
            return Some(());
        }
        let filled = take_step(mode, step, bits, output, start, 0)?;
        *written += filled;
        *written += if mode == Mode::Literal {
            let literals = step.as_literals(literal_widths, bits.buffer);
            bits.skip(literals.bits);
            *step = step.then(bits.buffer);
            let room = &mut window_mut::<ROOM>(output, start)?[filled..];
            [room[0], room[1]] = literals.bytes;
            literals.count
        } else {
            take_step(mode, step, bits, output, start, filled)?
        };
    }
}

/// Writes a step `filled` bytes into the turn's window at `start`, looks up the next, and returns the bytes that it added.
/// One that reaches too far back is left in the stream.
#[inline(always)]
fn take_step(
    mode: Mode,
    step: &mut Step,
    bits: &mut Bits,
    output: &mut [u8],
    start: usize,
    filled: usize,
) -> Option<usize> {
    let (own, width, reach) = (*step, step.bits(), step.reach(bits.buffer));
    // The piece may hold the literal, so that goes first.
    store(&mut window_mut::<ROOM>(output, start)?[filled..], own.literals());
    let Some(source) = window::<ROOM>(output, (start + filled).wrapping_sub(reach)) else {
        cold_path();
        return None;
    };
    bits.skip(width);
    *step = own.then(bits.buffer);
    let at = filled + own.literal_count();
    if mode == Mode::Long {
        let piece: [u64; Mode::Long.piece() / 8] = load(source);
        store(&mut window_mut::<ROOM>(output, start)?[at..], piece);
    } else {
        let piece: [u64; Mode::Short.piece() / 8] = load(source);
        store(&mut window_mut::<ROOM>(output, start)?[at..], piece);
    }
    Some(own.len())
}
