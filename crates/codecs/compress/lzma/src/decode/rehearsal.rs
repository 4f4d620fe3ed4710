//! Whether the last few bytes of an input hold another packet.
//!
//! Decoding adapts the model, so it cannot be taken back. But a packet uses each probability once at most, so a
//! rehearsal that adapts nothing reads the same bits.

use super::range::RangeDecoder;
use crate::model::{FIRST_FAR_SLOT, History, Lengths, LiteralTable, MIN_MATCH, Packets, Probability};
use crate::model::{length_class, slot_range};

/// No packet takes more input. The longest has 26 plain bits and 22 modelled ones, each of which costs at most
/// log2(2048 / 31) = 6.05: that is 160 bits, which may straddle 21 bytes.
pub const MAX_PACKET_LEN: usize = 21;

/// `expected` is the byte at the last distance.
#[cold]
#[inline(never)]
pub fn next_packet_fits(
    mut range: RangeDecoder,
    packets: &Packets,
    table: &LiteralTable,
    history: History,
    phase: usize,
    expected: u8,
) -> bool {
    let (range, state) = (&mut range, history.state());
    if !range.glance(packets.is_match[state][phase]) {
        let (mut node, mut agrees) = (1, !history.follows_literal());
        for expected in (0..8).rev().map(|place| usize::from(expected >> place & 1)) {
            let bit = usize::from(range.glance(table[node + if agrees { 0x100 << expected } else { 0 }]));
            (node, agrees) = (2 * node + bit, agrees && bit == expected);
        }
    } else if !range.glance(packets.is_repeat[state]) {
        let len = length(range, &packets.match_lengths, phase);
        let slot = tree(range, &packets.slots[length_class(len)], 6);
        if slot >= FIRST_FAR_SLOT {
            range.direct(slot_range(slot).1 - 4);
            tree(range, &packets.align, 4);
        } else if slot >= 4 {
            tree(range, &packets.near[slot - 4], slot_range(slot).1);
        }
    } else {
        let index = packets.is_older[state].iter().take_while(|&&chance| range.glance(chance)).count();
        if index > 0 || range.glance(packets.is_long_repeat[state][phase]) {
            length(range, &packets.repeat_lengths, phase);
        }
    }
    !range.overran()
}

fn tree(range: &mut RangeDecoder, tree: &[Probability], bits: u32) -> usize {
    (0..bits).fold(1, |node, _| 2 * node + usize::from(range.glance(tree[node]))) - (1 << bits)
}

fn length(range: &mut RangeDecoder, lengths: &Lengths, phase: usize) -> usize {
    if !range.glance(lengths.is_past_low) {
        MIN_MATCH + tree(range, &lengths.low[phase], 3)
    } else if !range.glance(lengths.is_past_middle) {
        MIN_MATCH + 8 + tree(range, &lengths.middle[phase], 3)
    } else {
        MIN_MATCH + 16 + tree(range, &lengths.high, 8)
    }
}
