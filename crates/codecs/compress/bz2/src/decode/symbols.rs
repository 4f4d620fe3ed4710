//! From a block's bits to the last column of its sorted rotations: Huffman codes, zero runs, move-to-front.

use alloc::vec::Vec;

use zcodecs_core::{Result, memory};

use super::bits::Reader;
use super::corrupt;
use super::huffman::Table;
use crate::format::{GROUP_LEN, MAX_TABLES, MIN_TABLES};

/// The room that `column` needs past its capacity, for short runs to be written whole.
pub const SLACK: usize = 16;

#[derive(Default)]
pub struct SymbolReader {
    tables: Vec<Table>,
    selectors: Vec<u8>,
}

impl SymbolReader {
    /// Reads the column and returns its length, or `None` if that would reach into the [`SLACK`].
    pub fn read(&mut self, bits: &mut Reader, column: &mut [u8]) -> Result<Option<usize>> {
        let mut recent = [0; 256];
        let used = read_used_bytes(bits, &mut recent)?;
        let table_count = bits.take(3) as usize;
        if !(MIN_TABLES..=MAX_TABLES).contains(&table_count) {
            return Err(corrupt("the number of Huffman tables is outside 2 to 6"));
        }

        // Every symbol but the last yields a byte. Selectors past those, as lbzip2 writes, are read and dropped.
        let declared = bits.take(15) as usize;
        let selectors = memory::room(&mut self.selectors, column.len() / GROUP_LEN + 1)?;
        let kept = declared.min(selectors.len());
        let mut order: [u8; MAX_TABLES] = core::array::from_fn(|table| table as u8);
        for index in 0..declared {
            let rank = bits.peek().leading_ones() as usize;
            if rank >= table_count {
                return Err(corrupt("a selector names a Huffman table that does not exist"));
            }
            bits.skip(rank as u32 + 1);
            (0..rank).rev().for_each(|place| order.swap(place, place + 1));
            if let Some(selector) = selectors.get_mut(index) {
                *selector = order[0];
            }
        }

        if self.tables.is_empty() {
            memory::reserve(&mut self.tables, MAX_TABLES)?;
            self.tables.resize(MAX_TABLES, Table::EMPTY);
        }
        for table in &mut self.tables[..table_count] {
            table.read(bits, used + 2)?;
        }
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                // A copy can stay in registers.
                let mut local = *bits;
                let result = read_groups(&mut local, &self.tables, &selectors[..kept], recent, used, column);
                *bits = local;
                result
            },
        )
    }
}

/// Lists the byte values that the block holds, and returns how many there are.
fn read_used_bytes(bits: &mut Reader, list: &mut [u8; 256]) -> Result<usize> {
    let set_in = |map: u32| (0..16u8).filter(move |index| map << index & 0x8000 != 0);
    let mut used = 0;
    for high in set_in(bits.take(16)) {
        for low in set_in(bits.take(16)) {
            list[used] = high << 4 | low;
            used += 1;
        }
    }
    if used == 0 { Err(corrupt("a block uses no byte values")) } else { Ok(used) }
}

#[inline(always)]
fn read_groups(
    bits: &mut Reader,
    tables: &[Table],
    selectors: &[u8],
    mut recent: [u8; 256],
    used: usize,
    column: &mut [u8],
) -> Result<Option<usize>> {
    let capacity = column.len() - SLACK;
    let mut len = 0;
    // The place of the next digit of a run. It stays small because each digit adds at least its place to `len`.
    let mut place = 0;
    for &selector in selectors {
        let table = &tables[usize::from(selector)];
        for _ in 0..GROUP_LEN {
            let symbol = table.decode(bits).ok_or_else(|| corrupt("invalid Huffman code"))?;
            if symbol < 2 {
                let run = (symbol + 1) << place;
                place += 1;
                if run > capacity - len {
                    return Ok(None);
                } else if run <= SLACK {
                    column[len..len + SLACK].fill(recent[0]);
                } else {
                    column[len..len + run].fill(recent[0]);
                }
                len += run;
            } else if symbol > used {
                return Ok(Some(len));
            } else if len == capacity {
                return Ok(None);
            } else {
                column[len] = move_to_front(&mut recent, (symbol - 1) as u8);
                len += 1;
                place = 0;
            }
        }
        if bits.overran() {
            break;
        }
    }
    Err(corrupt("a block has more symbols than its selectors cover"))
}

/// For each small rank, the bytes that move.
static MOVED: [[u8; 16]; 16] = {
    let mut masks = [[0; 16]; 16];
    let mut rank = 0;
    while rank < 16 {
        masks[rank] = (u128::MAX >> (8 * (15 - rank))).to_le_bytes();
        rank += 1;
    }
    masks
};

#[inline(always)]
fn move_to_front(recent: &mut [u8; 256], rank: u8) -> u8 {
    let rank = usize::from(rank);
    let byte = recent[rank];
    if let Some(moved) = MOVED.get(rank) {
        let (old, moved) = (u128::from_le_bytes(zcodecs_simd::load(recent)), u128::from_le_bytes(*moved));
        let new = (old << 8 | u128::from(byte)) & moved | old & !moved;
        zcodecs_simd::store(recent, new.to_le_bytes());
    } else {
        recent.copy_within(..rank, 1);
        recent[0] = byte;
    }
    byte
}
