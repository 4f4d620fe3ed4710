//! From a block's bits to the last column of its sorted rotations: Huffman codes (2.2.1.5), runs of zeros
//! (2.2.1.4) and move-to-front (2.2.1.3).

use zcodecs_stream::{Fault, fault};

use super::bits::Reader;
use super::header::Header;
use crate::format::{GROUP_LEN, MAX_CODE_LEN};

/// The room that `column` needs past its capacity, for short runs to be written whole.
pub const SLACK: usize = 16;

pub enum Stop {
    Starved,
    /// The column lacks room. It can go on in a longer one.
    Full,
    End,
}

/// How far a block's symbols are read.
#[derive(Clone, Copy, Default)]
pub struct Symbols {
    /// The column's length.
    pub len: usize,
    /// How many symbols are done.
    count: usize,
    /// The place of the next digit of a run. It stays small because each digit adds at least its place to `len`.
    place: u32,
    /// How many of the most recent byte did not fit the column.
    owed: usize,
}

impl Symbols {
    pub fn resume(
        &mut self,
        bits: &mut Reader,
        header: &mut Header,
        column: &mut [u8],
    ) -> Result<Stop, Fault> {
        if self.owed > column.len() - SLACK - self.len {
            return Ok(Stop::Full);
        }
        column[self.len..][..self.owed].fill(header.recent[0]);
        self.len += core::mem::take(&mut self.owed);
        zcodecs_simd::dispatch(
            #[inline(always)]
            || {
                // Copies can stay in registers.
                let (mut symbols, mut local, mut recent) = (*self, *bits, header.recent);
                let result = symbols.read_groups(&mut local, header, &mut recent, column);
                (*self, *bits, header.recent) = (symbols, local, recent);
                result
            },
        )
    }

    #[inline(always)]
    fn read_groups(
        &mut self,
        bits: &mut Reader,
        header: &Header,
        recent: &mut [u8; 256],
        column: &mut [u8],
    ) -> Result<Stop, Fault> {
        let (capacity, used) = (column.len() - SLACK, header.used);
        loop {
            let table = header.table(self.count / GROUP_LEN);
            let table = table.ok_or(fault!(Corrupt, "a block has more symbols than its selectors cover"))?;
            // This many codes are there even if each is of the longest, so the inner loop checks no input.
            let safe = (bits.available() / MAX_CODE_LEN as i64).min(GROUP_LEN as i64) as usize;
            if safe == 0 {
                // A flush may end with this code, so it cannot wait for as many bits as the longest has.
                let mut trial = *bits;
                if table.decode(&mut trial).is_none() || trial.available() < 0 {
                    return Ok(Stop::Starved);
                }
            }
            let end = self.count + safe.clamp(1, GROUP_LEN - self.count % GROUP_LEN);
            while self.count < end {
                let Some(symbol) = table.decode(bits) else {
                    bits.skip(MAX_CODE_LEN as u32);
                    return Err(fault!(Corrupt, "invalid Huffman code"));
                };
                self.count += 1;
                let len = self.len;
                if symbol < 2 {
                    // RUNA and RUNB are the digits 1 and 2 of a run's length, in base two, lowest first.
                    let run = (symbol + 1) << self.place;
                    self.place += 1;
                    if run > capacity - len {
                        self.owed = run;
                        return Ok(Stop::Full);
                    } else if run <= SLACK {
                        column[len..len + SLACK].fill(recent[0]);
                    } else {
                        column[len..len + run].fill(recent[0]);
                    }
                    self.len += run;
                } else if symbol > used {
                    return Ok(Stop::End);
                } else {
                    // At the capacity this lands in the slack, and is owed.
                    column[len] = move_to_front(recent, (symbol - 1) as u8);
                    self.place = 0;
                    if len == capacity {
                        self.owed = 1;
                        return Ok(Stop::Full);
                    }
                    self.len += 1;
                }
            }
        }
    }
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
