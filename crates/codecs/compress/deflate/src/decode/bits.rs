//! Reading bits, lowest first.

/// Past the end of the input it reads zeros, so callers ask [`Bits::overran`] before they trust a value.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub input: &'a [u8],
    /// The first byte that `count` does not cover.
    pub next: usize,
    pub buffer: u64,
    /// Only the low 6 bits mean anything, so that a whole table entry can be subtracted.
    count: u32,
}

impl<'a> Bits<'a> {
    pub fn new(input: &'a [u8], next: usize) -> Self {
        Self { input, next, buffer: 0, count: 0 }
    }

    /// Given the 8 bytes at `next`, makes all 64 bits of the buffer right. 56 of them may be skipped.
    #[inline(always)]
    pub fn refill_from(&mut self, word: [u8; 8]) {
        self.buffer |= u64::from_le_bytes(word).wrapping_shl(self.count);
        self.next += (!self.count >> 3 & 7) as usize;
        self.count |= 56;
    }

    #[inline(always)]
    pub fn refill(&mut self) {
        let rest = self.input.get(self.next..).unwrap_or_default();
        let padded = || rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)).to_le_bytes();
        self.refill_from(rest.first_chunk().copied().unwrap_or_else(padded));
    }

    /// Skips as many bits as the low 6 of `count` say.
    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.buffer = self.buffer.wrapping_shr(count);
        self.count = self.count.wrapping_sub(count);
    }

    #[inline(always)]
    pub fn take(&mut self, count: u32) -> u32 {
        let value = self.buffer as u32 & ((1 << count) - 1);
        self.skip(count);
        value
    }

    /// The first byte of which no bit has been taken.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.next - (self.count >> 3 & 7) as usize
    }

    #[inline(always)]
    pub fn overran(&self) -> bool {
        self.position() > self.input.len()
    }
}
