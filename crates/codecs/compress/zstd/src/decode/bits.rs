//! Reading a stream of bits from its end to its start.

use super::cpu::Cpu;
use super::frame::little_endian;

/// The bits that a refill guarantees.
pub const REFILL_BITS: u32 = 56;

/// Bytes that can be read as overlapping words, with zeros before their start.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a [u8]);

impl Words<'_> {
    /// The eight bytes from `index`, which may be negative. Those past the end must not be asked for.
    #[inline(always)]
    pub fn at(self, index: isize) -> u64 {
        match self.0.get(index as usize..).and_then(<[u8]>::first_chunk) {
            Some(word) => u64::from_le_bytes(*word),
            None => {
                core::hint::cold_path();
                let head = little_endian(&self.0[..self.0.len().min(8)]);
                if index > -8 { head << (-8 * index) } else { 0 }
            }
        }
    }
}

/// Reading past the start gives arbitrary bits, and is noticed afterwards through [`Self::remaining`].
#[derive(Clone, Copy)]
pub struct BackwardBits<'a> {
    words: Words<'a>,
    start: usize,
    /// Where `word` came from.
    index: isize,
    word: u64,
    /// How many low bits of `word` are unread.
    unread: u32,
}

impl<'a> BackwardBits<'a> {
    /// Reads `bytes[start..]`. The bytes before it keep short streams on the fast path.
    /// `None` if the stream lacks its end mark.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], start: usize) -> Option<Self> {
        let mark = bytes.get(start..)?.last()?.checked_ilog2()?;
        let (words, index) = (Words(bytes), bytes.len() as isize - 8);
        Some(Self { words, start, index, word: words.at(index), unread: REFILL_BITS + mark })
    }

    #[inline(always)]
    pub fn refill(&mut self) {
        self.index += (self.unread >> 3) as isize - 7;
        self.unread |= REFILL_BITS;
        self.word = self.words.at(self.index);
    }

    #[inline(always)]
    pub fn read(&mut self, cpu: impl Cpu, count: u32) -> usize {
        self.unread -= count;
        cpu.low_bits(self.word.wrapping_shr(self.unread), count) as usize
    }

    /// How many bits are left, which is negative once too many were read.
    #[inline(always)]
    pub fn remaining(&self) -> isize {
        8 * (self.index - self.start as isize) + self.unread as isize
    }
}
