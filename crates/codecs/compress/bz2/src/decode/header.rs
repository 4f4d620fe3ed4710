//! What comes before a block's symbols: the bytes in use, the selectors and the Huffman tables (2.2.3.2).

use alloc::vec::Vec;

use zcodecs_kernels::memory;
use zcodecs_stream::{Fault, fault};

use super::bits::Reader;
use super::huffman::Table;
use crate::format::{GROUP_LEN, MAX_CODE_LEN, MAX_SYMBOLS, MAX_TABLES, MIN_TABLES};

pub struct Header {
    next: Part,
    /// The byte values in use, the most recent first, and how many they are.
    pub recent: [u8; 256],
    pub used: usize,
    table_count: usize,
    tables: Vec<Table>,
    selectors: Vec<u8>,
    /// The code lengths of the table at hand.
    lengths: [u8; MAX_SYMBOLS],
}

#[derive(Clone, Copy)]
enum Part {
    /// The map of the bytes in use (2.2.3.2.1).
    Rows,
    /// A bit for each row of 16 values whose map is still to come, the first on top.
    Maps {
        rows: u16,
    },
    Counts,
    Selectors {
        left: u32,
        order: [u8; MAX_TABLES],
    },
    FirstLength {
        table: usize,
    },
    Lengths {
        table: usize,
        symbol: usize,
        length: usize,
    },
}

impl Default for Header {
    fn default() -> Self {
        let (tables, selectors) = (Vec::new(), Vec::new());
        Self { next: Part::Rows, recent: [0; _], used: 0, table_count: 0, tables, selectors, lengths: [0; _] }
    }
}

impl Header {
    /// Starts on a block of at most `max_len` bytes.
    pub fn start(&mut self, max_len: usize) -> Result<(), Fault> {
        if self.tables.is_empty() {
            memory::reserve(&mut self.tables, MAX_TABLES)?;
            self.tables.resize(MAX_TABLES, Table::EMPTY);
        }
        (self.next, self.used) = (Part::Rows, 0);
        self.selectors.clear();
        // Every symbol but the last yields a byte.
        memory::reserve(&mut self.selectors, max_len / GROUP_LEN + 1)
    }

    #[inline(always)]
    pub fn table(&self, group: usize) -> Option<&Table> {
        self.tables.get(usize::from(*self.selectors.get(group)?))
    }

    /// Returns whether the header is over.
    pub fn resume(&mut self, bits: &mut Reader) -> Result<bool, Fault> {
        loop {
            let part = self.next;
            self.next = match part {
                Part::Rows => {
                    let Some(rows) = bits.try_take(16) else { return Ok(false) };
                    Part::Maps { rows: rows as u16 }
                }
                Part::Maps { rows: 0 } if self.used == 0 => {
                    return Err(fault!(Corrupt, "a block uses no byte values"));
                }
                Part::Maps { rows: 0 } => Part::Counts,
                Part::Maps { rows } => {
                    let Some(map) = bits.try_take(16) else { return Ok(false) };
                    let high = rows.leading_zeros() as u8;
                    for low in (0..16).filter(|low| map << low & 0x8000 != 0) {
                        self.recent[self.used] = high << 4 | low;
                        self.used += 1;
                    }
                    Part::Maps { rows: rows ^ 0x8000 >> high }
                }
                Part::Counts => {
                    let Some(counts) = bits.try_take(3 + 15) else { return Ok(false) };
                    self.table_count = counts as usize >> 15;
                    if !(MIN_TABLES..=MAX_TABLES).contains(&self.table_count) {
                        return Err(fault!(Corrupt, "the number of Huffman tables is outside 2 to 6"));
                    }
                    Part::Selectors {
                        left: counts & 0x7fff,
                        order: core::array::from_fn(|table| table as u8),
                    }
                }
                Part::Selectors { left, order } if !self.read_selectors(bits, left, order)? => {
                    return Ok(false);
                }
                Part::Selectors { .. } => Part::FirstLength { table: 0 },
                Part::FirstLength { table } if table == self.table_count => return Ok(true),
                Part::FirstLength { table } => {
                    let Some(length) = bits.try_take(5) else { return Ok(false) };
                    Part::Lengths { table, symbol: 0, length: length as usize }
                }
                Part::Lengths { table, symbol, length } => {
                    if !self.read_lengths(bits, table, symbol, length)? {
                        return Ok(false);
                    }
                    self.tables[table].build(&self.lengths[..self.used + 2]);
                    Part::FirstLength { table: table + 1 }
                }
            };
        }
    }

    /// Each is a rank in unary, and moves its table to the front (2.2.3.2.2).
    fn read_selectors(
        &mut self,
        bits: &mut Reader,
        left: u32,
        mut order: [u8; MAX_TABLES],
    ) -> Result<bool, Fault> {
        for left in (1..=left).rev() {
            let rank = (bits.peek().leading_ones() as usize).min(self.table_count);
            if bits.available() <= rank as i64 {
                self.next = Part::Selectors { left, order };
                return Ok(false);
            }
            bits.skip(rank as u32 + 1);
            if rank == self.table_count {
                return Err(fault!(Corrupt, "a selector names a Huffman table that does not exist"));
            }
            (0..rank).rev().for_each(|place| order.swap(place, place + 1));
            // Selectors that no block could use, as lbzip2 writes, are dropped.
            if self.selectors.len() < self.selectors.capacity() {
                self.selectors.push(order[0]);
            }
        }
        Ok(true)
    }

    /// Each starts from the one before: 10 adds one, 11 takes one away, and 0 ends it (2.2.3.2.3).
    fn read_lengths(
        &mut self,
        bits: &mut Reader,
        table: usize,
        first: usize,
        mut length: usize,
    ) -> Result<bool, Fault> {
        for symbol in first..self.used + 2 {
            loop {
                if !(1..=MAX_CODE_LEN).contains(&length) {
                    return Err(fault!(Corrupt, "a Huffman code length is outside 1 to 20"));
                }
                let step = bits.peek() >> 30;
                if bits.available() <= i64::from(step / 2) {
                    self.next = Part::Lengths { table, symbol, length };
                    return Ok(false);
                }
                bits.skip(1 + step / 2);
                match step {
                    0b10 => length += 1,
                    0b11 => length -= 1,
                    _ => break,
                }
            }
            self.lengths[symbol] = length as u8;
        }
        Ok(true)
    }
}
