//! Reading a stream of bits from its end to its start (4.1). The highest 1 of its last byte marks where they begin.

use zcodecs_simd::window;

use super::cpu::Cpu;
use super::frame::little_endian;

/// The bits that a refill guarantees: it moves by whole bytes, and a shift must be by less than 64.
pub const REFILL_BITS: u32 = 56;

/// The eight bytes from `index`, unless it is negative.
#[inline(always)]
pub fn word(bytes: &[u8], index: isize) -> Option<u64> {
    window(bytes, index as usize).map(|word| u64::from_le_bytes(*word))
}

/// The eight bytes from `index`, with zeros before the start. Those past the end must not be asked for.
#[inline(always)]
pub fn padded_word(bytes: &[u8], index: isize) -> u64 {
    #[cold]
    fn padded(bytes: &[u8], index: isize) -> u64 {
        if index > -8 {
            little_endian(bytes.get(..(index + 8) as usize).unwrap_or_default()) << (-8 * index)
        } else {
            0
        }
    }
    word(bytes, index).unwrap_or_else(|| padded(bytes, index))
}

/// Reading past the start gives arbitrary bits, and is noticed afterwards through [`Self::remaining`].
#[derive(Clone, Copy)]
pub struct BackwardBits<'a> {
    pub bytes: &'a [u8],
    start: usize,
    /// Where `word` came from.
    pub index: isize,
    word: u64,
    /// How many low bits of `word` are unread.
    pub unread: u32,
}

impl<'a> BackwardBits<'a> {
    /// Reads `bytes[start..]`. The bytes before it keep short streams on the fast path.
    /// `None` if the stream lacks its end mark.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], start: usize) -> Option<Self> {
        let mark = bytes.get(start..)?.last()?.checked_ilog2()?;
        let index = bytes.len() as isize - 8;
        Some(Self { bytes, start, index, word: padded_word(bytes, index), unread: REFILL_BITS + mark })
    }

    #[inline(always)]
    fn drop_whole_bytes(&mut self) {
        self.index += (self.unread >> 3) as isize - 7;
        self.unread |= REFILL_BITS;
    }

    #[inline(always)]
    pub fn refill(&mut self) {
        self.drop_whole_bytes();
        self.word = padded_word(self.bytes, self.index);
    }

    /// Refills, except near the start of the bytes, where [`Self::refill`] must follow.
    #[inline(always)]
    pub fn try_refill(&mut self) -> Option<()> {
        self.drop_whole_bytes();
        self.word = word(self.bytes, self.index)?;
        Some(())
    }

    #[inline(always)]
    pub fn read(&mut self, cpu: impl Cpu, count: u32) -> u64 {
        self.unread -= count;
        cpu.low_bits(self.word.wrapping_shr(self.unread), count)
    }

    /// How many bits are left, which is negative once too many were read.
    #[inline(always)]
    pub fn remaining(&self) -> isize {
        8 * (self.index - self.start as isize) + self.unread as isize
    }
}
