//! Bit input and output, least significant bit first.
//!
//! Neither side fails at the end of its buffer: the reader sees zeros there and the writer drops what does
//! not fit. Both keep counting, so a caller checks once for a whole block of work.

use zcodecs_simd::{window, window_mut};

/// The most bits that one narrow read or write may move. A position lies up to 7 bits into its byte, so these
/// fit the one `u64` that is loaded or stored there, with a bit to spare.
pub const NARROW: u32 = 56;

/// The low `count` bits of `value`, for a `count` below 64.
#[inline(always)]
pub const fn low_bits(value: u64, count: u32) -> u64 {
    value & !(u64::MAX << count)
}

/// A mask of the low `count` bits, for a `count` up to 64.
#[inline(always)]
pub const fn mask(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The index of the byte that holds a bit.
#[inline(always)]
fn byte_of(position: u64) -> usize {
    usize::try_from(position / 8).unwrap_or(usize::MAX)
}

/// Reads bits from a slice.
#[derive(Clone, Copy, Debug)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> BitReader<'a> {
    /// A reader at the first bit of `bytes`.
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The count of bits read so far.
    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The count of bits before the end.
    #[inline(always)]
    pub fn remaining(&self) -> u64 {
        (self.bytes.len() as u64 * 8).saturating_sub(self.position)
    }

    /// Whether any bit was read from beyond the end.
    #[inline(always)]
    pub fn overran(&self) -> bool {
        self.position > self.bytes.len() as u64 * 8
    }

    /// The next bits, of which at least 57 are real and the rest are zero.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let index = byte_of(self.position);
        let word = match window(self.bytes, index) {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(self.bytes, index),
        };
        word >> (self.position % 8)
    }

    /// Moves past `count` bits.
    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.position += u64::from(count);
    }

    /// Reads up to [`NARROW`] bits.
    #[inline(always)]
    pub fn read(&mut self, count: u32) -> u64 {
        let value = low_bits(self.peek(), count);
        self.skip(count);
        value
    }

    /// Reads up to 64 bits.
    #[inline(always)]
    pub fn read_wide(&mut self, count: u32) -> u64 {
        let low = self.read(count.min(32));
        low | self.read(count.saturating_sub(32)) << 32
    }

    /// Reads the rest of a partly read byte.
    #[inline(always)]
    pub fn read_padding(&mut self) -> u64 {
        self.read((self.position.wrapping_neg() % 8) as u32)
    }
}

/// The word at `index` where fewer than 8 bytes are left, with zeros after them.
#[cold]
fn last_word(bytes: &[u8], index: usize) -> u64 {
    bytes.get(index..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Writes bits to a slice. It may also change bytes of the slice that lie after those bits.
#[derive(Debug, Default)]
pub struct BitWriter<'a> {
    bytes: &'a mut [u8],
    position: u64,
    /// The bits of the unfinished byte, which the slice has too.
    pending: u64,
}

impl<'a> BitWriter<'a> {
    /// A writer at the first bit of `bytes`.
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, position: 0, pending: 0 }
    }

    /// The count of bits written so far.
    #[inline(always)]
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The count of bytes written so far, or `None` if they did not fit.
    #[inline(always)]
    pub fn written(&self) -> Option<usize> {
        usize::try_from(self.position.div_ceil(8)).ok().filter(|&len| len <= self.bytes.len())
    }

    /// Writes up to [`NARROW`] bits. `value` must have no others set.
    #[inline(always)]
    pub fn write(&mut self, value: u64, count: u32) {
        debug_assert!(count <= NARROW && value >> count == 0);
        let (index, used) = (byte_of(self.position), (self.position % 8) as u32);
        let word = self.pending | value << used;
        match window_mut(self.bytes, index) {
            Some(bytes) => *bytes = word.to_le_bytes(),
            None => store_last_word(self.bytes, index, word),
        }
        // Drops the finished bytes. The sum is at most 63, so the mask rounds it down to a multiple of 8.
        self.pending = word >> ((used + count) & 56);
        self.position += u64::from(count);
    }

    /// Writes up to 64 bits. `value` must have no others set.
    #[inline(always)]
    pub fn write_wide(&mut self, value: u64, count: u32) {
        self.write(low_bits(value, 32), count.min(32));
        self.write(value >> 32, count.saturating_sub(32));
    }

    /// Writes zeros up to `position`, unless that is behind already.
    #[inline(always)]
    pub fn pad_to(&mut self, position: u64) {
        while self.position < position {
            self.write(0, (position - self.position).min(NARROW.into()) as u32);
        }
    }

    /// Writes zeros up to a multiple of `bits`.
    #[inline(always)]
    pub fn align(&mut self, bits: u64) {
        self.pad_to(self.position.next_multiple_of(bits));
    }

    /// Takes back whatever was written after `position`.
    #[inline(always)]
    pub fn truncate(&mut self, position: u64) {
        if position < self.position {
            let byte = self.bytes.get(byte_of(position)).copied().unwrap_or(0);
            self.pending = low_bits(byte.into(), (position % 8) as u32);
            self.position = position;
            // Clears the bits that were taken back in the slice too.
            self.write(0, 0);
        }
    }
}

#[cold]
fn store_last_word(bytes: &mut [u8], index: usize, word: u64) {
    for (byte, value) in bytes.iter_mut().skip(index).zip(word.to_le_bytes()) {
        *byte = value;
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::vec;
    use std::vec::Vec;

    use zcodecs_test_support::Random;

    use super::*;

    #[test]
    fn fields_match_a_list_of_single_bits() {
        let mut random = Random(1);
        for fields in 0..200 {
            let mut bytes = vec![0xff; random.below(8 * fields + 1)];
            let mut writer = BitWriter::new(&mut bytes);
            let mut bits = Vec::new();
            for _ in 0..fields {
                let count = random.below(65) as u32;
                let value = random.bits() & mask(count);
                writer.write_wide(value, count);
                bits.extend((0..count).map(|bit| value >> bit & 1));
                if random.below(4) == 0 {
                    bits.truncate(bits.len().saturating_sub(random.below(20)));
                    writer.truncate(bits.len() as u64);
                }
            }
            let (written, len) = (writer.written(), bits.len().div_ceil(8));
            assert_eq!(written, (len <= bytes.len()).then_some(len));

            bytes.truncate(len);
            bits.truncate(8 * bytes.len());
            let mut reader = BitReader::new(&bytes);
            while !reader.overran() {
                let count = random.below(65);
                let field = bits.iter().skip(reader.position() as usize).take(count);
                assert_eq!(reader.read_wide(count as u32), field.rev().fold(0, |all, bit| all << 1 | bit));
            }
        }
    }
}
