//! From the last column to Huffman symbols: move-to-front, and runs of zeros.

use super::bits::Writer;
use crate::format::first_zero_byte;

/// Writes the map of byte values in use, fills `symbols`, and returns their number. The last one ends the block.
pub fn from_column(column: &[u8], symbols: &mut [u16], bits: &mut Writer) -> usize {
    let mut is_used = [false; 256];
    column.iter().for_each(|&byte| is_used[usize::from(byte)] = true);
    let rows = is_used
        .as_chunks::<16>()
        .0
        .iter()
        .map(|row| row.iter().fold(0, |map, &bit| map << 1 | u64::from(bit)));
    rows.clone().for_each(|row| bits.put(1, u64::from(row != 0)));
    rows.filter(|&row| row != 0).for_each(|row| bits.put(16, row));

    // Eight bytes to a word, the most recent lowest.
    let mut recent = [0u64; 32];
    let mut used = 0;
    for byte in (0..256).filter(|&byte| is_used[byte]) {
        recent[used / 8] |= (byte as u64) << (used % 8 * 8);
        used += 1;
    }

    let (mut count, mut run) = (0, 0);
    let mut front = recent[0] as u8;
    for &byte in column {
        if byte == front {
            run += 1;
            continue;
        }
        count = put_run(symbols, count, core::mem::take(&mut run));
        symbols[count] = move_to_front(&mut recent, byte) + 1;
        (count, front) = (count + 1, byte);
    }
    count = put_run(symbols, count, run);
    symbols[count] = used as u16 + 1;
    count + 1
}

/// Writes `run` in base 2 with the digits 1 and 2, lowest first.
#[inline(always)]
fn put_run(symbols: &mut [u16], mut count: usize, mut run: u32) -> usize {
    while run != 0 {
        symbols[count] = (!run & 1) as u16;
        (count, run) = (count + 1, (run - 1) / 2);
    }
    count
}

/// Returns the rank that `byte` had.
#[inline(always)]
fn move_to_front(recent: &mut [u64; 32], byte: u8) -> u16 {
    let mut carry = u64::from(byte);
    let pattern = carry * 0x0101_0101_0101_0101;
    let mut rank = 0;
    for word in recent {
        let (found, shifted) = (first_zero_byte(*word ^ pattern), *word << 8 | carry);
        if found != 0 {
            let moved = found ^ (found - 1);
            *word = shifted & moved | *word & !moved;
            return rank + found.trailing_zeros() as u16 / 8;
        }
        (carry, *word) = (*word >> 56, shifted);
        rank += 8;
    }
    rank
}
