//! Turning the parser's steps into LZMA's packets.

use super::range::RangeEncoder;
use crate::model::{FIRST_FAR_SLOT, History, Lengths, MIN_MATCH, Model, Packets};
use crate::model::{length_class, slot_of, slot_range};

/// Some bytes, and the distance at which they occur before.
///
/// A step does not say which packet codes it, so it stays right when a stored chunk resets the history.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub len: u32,
    pub distance: u32,
}

impl Step {
    pub const LITERAL: Self = Self { len: 1, distance: u32::MAX };

    #[inline(always)]
    pub fn new(len: usize, distance: u32) -> Self {
        Self { len: len as u32, distance }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn packet(self, history: &History) -> Packet {
        if self.len == 1 {
            return if self.distance == history.repeats[0] { Packet::ShortRepeat } else { Packet::Literal };
        }
        history
            .repeats
            .iter()
            .position(|&repeat| repeat == self.distance)
            .map_or(Packet::Match, Packet::Repeat)
    }

    /// The history after this step.
    #[inline(always)]
    pub fn advance(self, history: &mut History) {
        match self.packet(history) {
            Packet::Literal => history.push_literal(),
            Packet::ShortRepeat => history.push_short_repeat(),
            Packet::Repeat(index) => history.push_repeat(index),
            Packet::Match => history.push_match(self.distance),
        }
    }
}

pub enum Packet {
    Literal,
    ShortRepeat,
    Repeat(usize),
    Match,
}

/// The table for the literal at `position`, and the byte that it is expected to resemble.
#[inline(always)]
pub fn literal_context(
    model: &Model,
    history: &History,
    data: &[u8],
    position: usize,
) -> (usize, Option<u8>) {
    let previous = data.get(position.wrapping_sub(1)).copied().unwrap_or(0);
    let expected = (!history.follows_literal()).then(|| data[position - history.repeats[0] as usize - 1]);
    (model.properties.literal_table(position, previous), expected)
}

#[inline(always)]
pub fn write(
    range: &mut RangeEncoder,
    model: &mut Model,
    history: &mut History,
    data: &[u8],
    position: usize,
    step: Step,
) {
    let (state, phase) = (history.state(), model.properties.phase(position));
    let packet = step.packet(history);
    if let Packet::Literal = packet {
        range.bit(&mut model.packets.is_match[state][phase], false);
        let (table, expected) = literal_context(model, history, data, position);
        range.literal(&mut model.literals[table], data[position], expected);
        return history.push_literal();
    }
    let packets = &mut *model.packets;
    range.bit(&mut packets.is_match[state][phase], true);
    if let Packet::Match = packet {
        write_match(range, packets, state, phase, step);
        return history.push_match(step.distance);
    }
    range.bit(&mut packets.is_repeat[state], true);
    let index = if let Packet::Repeat(index) = packet { index } else { 0 };
    range.bit(&mut packets.is_older[state][0], index > 0);
    if index == 0 {
        range.bit(&mut packets.is_long_repeat[state][phase], step.len > 1);
        if step.len == 1 {
            return history.push_short_repeat();
        }
    } else {
        range.bit(&mut packets.is_older[state][1], index > 1);
        if index > 1 {
            range.bit(&mut packets.is_older[state][2], index > 2);
        }
    }
    write_length(range, &mut packets.repeat_lengths, phase, step.len());
    history.push_repeat(index);
}

/// What follows the first bit of a match with a new distance.
#[inline(always)]
pub fn write_match(range: &mut RangeEncoder, packets: &mut Packets, state: usize, phase: usize, step: Step) {
    range.bit(&mut packets.is_repeat[state], false);
    write_length(range, &mut packets.match_lengths, phase, step.len());
    write_distance(range, packets, step);
}

#[inline(always)]
fn write_length(range: &mut RangeEncoder, lengths: &mut Lengths, phase: usize, len: usize) {
    let excess = len - MIN_MATCH;
    range.bit(&mut lengths.is_past_low, excess >= 8);
    if excess < 8 {
        return range.tree::<3>(&mut lengths.low[phase], excess);
    }
    range.bit(&mut lengths.is_past_middle, excess >= 16);
    if excess < 16 {
        range.tree::<3>(&mut lengths.middle[phase], excess - 8);
    } else {
        range.tree::<8>(&mut lengths.high, excess - 16);
    }
}

#[inline(always)]
fn write_distance(range: &mut RangeEncoder, packets: &mut Packets, step: Step) {
    let slot = slot_of(step.distance);
    range.tree::<6>(&mut packets.slots[length_class(step.len())], slot);
    if slot >= FIRST_FAR_SLOT {
        range.direct(slot_range(slot).1 - 4, step.distance >> 4);
        range.reversed_tree(&mut packets.align, 4, step.distance);
    } else if slot >= 4 {
        range.reversed_tree(&mut packets.near[slot - 4], slot_range(slot).1, step.distance);
    }
}
