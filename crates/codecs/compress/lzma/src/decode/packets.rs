//! LZMA itself: literals, matches and repeats ("The main loop of decoder").
//!
//! The loop has no margin in its input. The range decoder reads zeros past the end, and checkpoints notice that.

use core::hint::cold_path;

use zcodecs_kernels::copy::{SLACK, copy_match, copy_match_wide};
use zcodecs_simd::prefetch;

use super::paths::AdaptPath;
use super::range::RangeDecoder;
use super::rehearsal::{MAX_PACKET_LEN, next_packet_fits};
use super::window::{Window, byte_at, copy_wrapped};
use crate::model::{END_MARKER, FIRST_FAR_SLOT, History, Lengths, MAX_MATCH, MIN_MATCH, Model, Packets};
use crate::model::{length_class, slot_range};

/// The input is checked for an overrun after this many bytes of output: seldom enough to cost nothing, and soon enough
/// that a cut stream fails quickly.
const CHECK_PERIOD: usize = 4096;

/// Why decoding stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// At the declared end, where the range decoder has finished too.
    Full,
    Marker,
    Paused,
    /// The next packet needs input that is yet to come.
    Starved,
    /// A packet passes the declared end, or does not fit the window.
    Overflow,
    /// A match starts before the window.
    TooFar,
    /// A packet has read past an input that is whole.
    Overran,
}

#[derive(Clone, Copy)]
pub struct Bounds {
    /// The position at which the data is declared to end, or `usize::MAX`.
    pub end: usize,
    /// Distances, counted from 0, lie below this.
    pub dictionary: u32,
    /// Whether no input follows, so that no packet needs to wait for it.
    pub is_whole: bool,
}

#[inline(always)]
pub fn decode(
    cpu: impl AdaptPath,
    model: &mut Model,
    recent: &mut History,
    input: &mut RangeDecoder,
    target: &mut Window,
    bounds: &Bounds,
) -> Stop {
    // Copies can stay in registers.
    let (mut range, mut position) = (*input, target.position);
    let (properties, packets, literals) = (model.properties, &mut *model.packets, &mut *model.literals);
    let (window, lap_end) = (&mut *target.bytes, target.lap_end);
    // Only its high four bits count, since `lc` is at most 4.
    let mut previous = window[..position].last().copied().unwrap_or(0);
    let mut checkpoint = position;
    let stop = loop {
        if position >= checkpoint {
            cold_path();
            if range.overran() {
                break Stop::Overran;
            } else if position > bounds.end {
                break Stop::Overflow;
            } else if position == bounds.end && range.is_finished() {
                break Stop::Full;
            } else if position >= target.pause && position != bounds.end {
                break Stop::Paused;
            }
            // Each packet gives a byte at least, so this many bytes cannot take more input than there is.
            let safe = if bounds.is_whole { CHECK_PERIOD } else { range.rest_len() / MAX_PACKET_LEN };
            if safe == 0 {
                let expected = byte_at(window, position, lap_end, recent.repeats[0]).unwrap_or(0);
                let table = &literals[properties.literal_table(position, previous)];
                if !next_packet_fits(range, packets, table, *recent, properties.phase(position), expected) {
                    break Stop::Starved;
                }
            }
            checkpoint = (position + safe.min(CHECK_PERIOD)).min(bounds.end).min(target.pause);
        }
        let (state, phase) = (recent.state(), properties.phase(position));
        let table = properties.literal_table(position, previous);
        // This keeps the table's address ahead of the branch, so that after a misprediction nothing waits for it.
        prefetch(literals, table);
        if !range.flag(&mut packets.is_match[state][phase]) {
            let table = &mut literals[table];
            let literal;
            (literal, previous) = if recent.follows_literal() {
                range.literal(cpu, table)
            } else {
                // The match before has shown that this distance is within reach.
                range.matched_literal(
                    table,
                    byte_at(window, position, lap_end, recent.repeats[0]).unwrap_or(0),
                )
            };
            let Some(byte) = window.get_mut(position) else { break Stop::Overflow };
            *byte = literal;
            position += 1;
            recent.push_literal();
            continue;
        }

        let len = if !range.flag(&mut packets.is_repeat[state]) {
            let len = length(cpu, &mut range, &mut packets.match_lengths, phase);
            // The source is seldom in the first cache, and its line is known before the last four bits.
            let expect =
                |distance: u32| prefetch(window, position.wrapping_sub(distance as usize).wrapping_sub(8));
            recent.push_match(distance(cpu, &mut range, packets, len, expect));
            len
        } else {
            let [above_0, above_1, above_2] = &mut packets.is_older[state];
            if !range.flag(above_0) {
                if !range.flag(&mut packets.is_long_repeat[state][phase]) {
                    let byte = byte_at(window, position, lap_end, recent.repeats[0]);
                    let Some(byte) = byte else { break Stop::TooFar };
                    let Some(slot) = window.get_mut(position) else { break Stop::Overflow };
                    (*slot, previous, position) = (byte, byte, position + 1);
                    recent.push_short_repeat();
                    continue;
                }
                recent.push_repeat(0);
            } else if !range.flag(above_1) {
                recent.push_repeat(1);
            } else if !range.flag(above_2) {
                recent.push_repeat(2);
            } else {
                recent.push_repeat(3);
            }
            length(cpu, &mut range, &mut packets.repeat_lengths, phase)
        };
        let distance = recent.repeats[0];
        if distance >= bounds.dictionary {
            break if distance == END_MARKER { Stop::Marker } else { Stop::TooFar };
        }
        let (back, room) = (distance as usize + 1, window.len() - position);
        if back > position {
            cold_path();
            if lap_end == 0 {
                break Stop::TooFar;
            }
            copy_wrapped(window, position, lap_end, back, len);
            (previous, position) = (window[position + len - 1], position + len);
            continue;
        } else if room >= MAX_MATCH + SLACK {
            // Whatever the length, the wide copy has its slack.
            copy_match_wide(cpu, window, position, back, len);
        } else if room >= len {
            copy_match(window, position, back, len);
        } else {
            break Stop::Overflow;
        }
        position += len;
        // The source of the last byte is there sooner than its copy.
        previous = window[position - back - 1];
    };
    (*input, target.position) = (range, position);
    if range.overran() { Stop::Overran } else { stop }
}

/// "The match length decoding".
#[inline(always)]
fn length(cpu: impl AdaptPath, range: &mut RangeDecoder, lengths: &mut Lengths, phase: usize) -> usize {
    if !range.flag(&mut lengths.is_past_low) {
        MIN_MATCH + range.walk_top::<8, _>(cpu, &mut lengths.low[phase]).value(3)
    } else if !range.flag(&mut lengths.is_past_middle) {
        MIN_MATCH + 8 + range.walk_top::<8, _>(cpu, &mut lengths.middle[phase]).value(3)
    } else {
        let top = range.walk_top::<16, _>(cpu, &mut lengths.high);
        MIN_MATCH + 16 + range.walk(&mut lengths.high, top, 4).value(8)
    }
}

/// "The match distance decoding". `expect` is told a far distance but for its low four bits.
#[inline(always)]
fn distance(
    cpu: impl AdaptPath,
    range: &mut RangeDecoder,
    packets: &mut Packets,
    len: usize,
    expect: impl FnOnce(u32),
) -> u32 {
    let slots = &mut packets.slots[length_class(len)];
    let top = range.walk_top::<16, _>(cpu, slots);
    let slot = range.walk(slots, top, 2).value(6);
    if slot < 4 {
        return slot as u32;
    }
    let (base, bits) = slot_range(slot);
    if slot < FIRST_FAR_SLOT {
        return base + mirrored(range.tree(&mut packets.near[slot - 4], bits), bits);
    }
    let high = base + (range.direct(bits - 4) << 4);
    expect(high);
    high + mirrored(range.walk_top::<16, _>(cpu, &mut packets.align).value(4), 4)
}

/// `value`, of up to 5 `bits`, backwards.
#[inline(always)]
fn mirrored(value: usize, bits: u32) -> u32 {
    static MIRRORED: [u8; 32] = {
        let (mut table, mut index) = ([0; 32], 0);
        while index < 32 {
            table[index] = (index as u8).reverse_bits() >> 3;
            index += 1;
        }
        table
    };
    MIRRORED[(value << (5 - bits)) % 32].into()
}
