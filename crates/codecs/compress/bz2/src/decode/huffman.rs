//! A block's Huffman tables (2.2.1.5).

use super::bits::Reader;
use crate::format::{MAX_CODE_LEN, MAX_SYMBOLS};

/// Codes up to this long take one look-up. With more, six tables would take longer to build and crowd the first cache.
const QUICK_BITS: usize = 10;

#[derive(Clone)]
pub struct Table {
    /// `symbol << 4 | length` for short codes, and 0 for the rest.
    quick: [u16; 1 << QUICK_BITS],
    /// For each length, the first [`MAX_CODE_LEN`] bits that lie past all of its codes.
    ends: [u32; MAX_CODE_LEN + 1],
    /// For each length, where its symbols start in `sorted`.
    starts: [u16; MAX_CODE_LEN + 1],
    sorted: [u16; MAX_SYMBOLS],
}

impl Table {
    pub const EMPTY: Self = Self {
        quick: [0; 1 << QUICK_BITS],
        ends: [0; MAX_CODE_LEN + 1],
        starts: [0; MAX_CODE_LEN + 1],
        sorted: [0; MAX_SYMBOLS],
    };

    /// Writers pad blocks with tables that they never select, so a bad code is an error only once it is used.
    pub fn build(&mut self, lengths: &[u8]) {
        let mut counts = [0u16; MAX_CODE_LEN + 1];
        lengths.iter().for_each(|&length| counts[usize::from(length)] += 1);
        self.quick.fill(0);
        for length in 1..=MAX_CODE_LEN {
            self.starts[length] = self.starts[length - 1] + counts[length - 1];
            self.ends[length] =
                self.ends[length - 1] + (u32::from(counts[length]) << (MAX_CODE_LEN - length));
        }
        if self.ends[MAX_CODE_LEN] > 1 << MAX_CODE_LEN {
            self.ends.fill(0);
            return;
        }
        counts.fill(0);
        for (symbol, &length) in (0..).zip(lengths) {
            let length = usize::from(length);
            let rank = usize::from(counts[length]);
            counts[length] += 1;
            self.sorted[usize::from(self.starts[length]) + rank] = symbol;
            if let Some(spare) = QUICK_BITS.checked_sub(length) {
                let first = (self.ends[length - 1] as usize >> (MAX_CODE_LEN - QUICK_BITS)) + (rank << spare);
                self.quick[first..][..1 << spare].fill(symbol << 4 | length as u16);
            }
        }
    }

    /// The next symbol, unless the bits are no code.
    #[inline(always)]
    pub fn decode(&self, bits: &mut Reader) -> Option<usize> {
        let code = bits.peek() >> (32 - MAX_CODE_LEN);
        let entry = self.quick[code as usize >> (MAX_CODE_LEN - QUICK_BITS)];
        if entry != 0 {
            bits.skip(u32::from(entry & 15));
            return Some(usize::from(entry >> 4));
        }
        let length = (QUICK_BITS + 1..MAX_CODE_LEN + 1).find(|&length| code < self.ends[length])?;
        bits.skip(length as u32);
        let rank = (code - self.ends[length - 1]) as usize >> (MAX_CODE_LEN - length);
        Some(usize::from(self.sorted[usize::from(self.starts[length]) + rank]))
    }
}
