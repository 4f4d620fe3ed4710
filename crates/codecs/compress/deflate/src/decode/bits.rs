//! Reading bits, lowest first (RFC 1951, 3.1.1).

/// The bits that one call leaves for the next.
#[derive(Clone, Copy)]
pub struct Carry {
    buffer: u32,
    count: u32,
}

impl Carry {
    pub const NONE: Self = Self { buffer: 0, count: 0 };
}

/// Past the end of the input it reads zeros, so callers ask [`Bits::overran`] before they trust a value.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    pub input: &'a [u8],
    /// The first byte that `count` does not cover.
    pub next: usize,
    pub buffer: u64,
    /// Only the low 6 bits mean anything, so that a whole table entry can be subtracted.
    pub count: u32,
}

impl<'a> Bits<'a> {
    #[inline(always)]
    pub fn new(input: &'a [u8], next: usize, carry: Carry) -> Self {
        Self { input, next, buffer: carry.buffer.into(), count: carry.count }
    }

    /// Given the 8 bytes at `next`, makes all 64 bits of the buffer right. 56 of them may be skipped.
    #[inline(always)]
    pub fn refill_from(&mut self, word: [u8; 8]) {
        self.buffer |= u64::from_le_bytes(word).wrapping_shl(self.count);
        self.next += (!self.count >> 3 & 7) as usize;
        self.count |= 56;
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn refill(&mut self) {
        let rest = self.input.get(self.next..).unwrap_or_default();
        let padded = || rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)).to_le_bytes();
        self.refill_from(rest.first_chunk().copied().unwrap_or_else(padded));
    }

    /// Skips as many bits as the low 6 of `count` say.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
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

    /// The whole bytes in the buffer.
    #[inline(always)]
    fn spare_bytes(&self) -> usize {
        (self.count >> 3 & 7) as usize
    }

    #[inline(always)]
    pub fn overran(&self) -> bool {
        self.next > self.input.len() + self.spare_bytes()
    }

    /// Empties the buffer of whole bytes, as far as they came from this input. It must not have overrun.
    #[inline(always)]
    pub fn give_back(&mut self) {
        self.unread(self.spare_bytes().min(self.next));
    }

    /// Where the input ends within a step: keeps what is left of it, which is less than the step's 32 bits.
    #[inline(always)]
    pub fn take_rest(&mut self) {
        self.unread(self.next.saturating_sub(self.input.len()));
    }

    fn unread(&mut self, bytes: usize) {
        self.next -= bytes;
        self.count = (self.count & 63) - 8 * bytes as u32;
        self.buffer = (self.buffer as u32 & !u32::MAX.wrapping_shl(self.count)).into();
    }

    /// The buffer, after [`give_back`](Self::give_back) or [`take_rest`](Self::take_rest).
    #[inline(always)]
    pub fn carry(&self) -> Carry {
        Carry { buffer: self.buffer as u32, count: self.count }
    }
}
