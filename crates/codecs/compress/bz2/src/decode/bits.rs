//! Bit input, most significant bit first (2.1).

/// The bits that one input leaves to the next.
#[derive(Clone, Copy, Default)]
pub struct Carry {
    buffer: u64,
    count: u32,
}

/// Reads zeros past the end, so that callers need to ask [`Reader::available`] only now and then.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    data: &'a [u8],
    next: usize,
    buffer: u64,
    count: u32,
}

impl<'a> Reader<'a> {
    pub fn new(carry: Carry, data: &'a [u8]) -> Self {
        Self { data, next: 0, buffer: carry.buffer, count: carry.count }
    }

    /// What the next reader starts with, and the input that is left. That is none if `is_starved`: then the
    /// bits are too few for a field, which has at most 48.
    pub fn suspend(mut self, is_starved: bool) -> (Carry, &'a [u8]) {
        self.peek();
        let rest = if is_starved { &[] } else { &self.data[self.position().min(self.data.len())..] };
        let count = (self.available() - 8 * rest.len() as i64).max(0) as u32;
        (Carry { buffer: self.buffer & !(u64::MAX >> count), count }, rest)
    }

    /// The next 32 bits.
    #[inline(always)]
    pub fn peek(&mut self) -> u32 {
        let bytes = match self.data.get(self.next..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => *bytes,
            None => padded(self.data, self.next),
        };
        // Whole bytes bring the count to 56 or more. The bits below it are right too, so the next load may repeat them.
        self.buffer |= u64::from_be_bytes(bytes) >> self.count;
        self.next += (63 - self.count as usize) / 8;
        self.count |= 56;
        (self.buffer >> 32) as u32
    }

    /// Drops bits that [`Reader::peek`] has shown.
    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.buffer <<= count;
        self.count -= count;
    }

    /// The next 1 to 32 bits.
    #[inline]
    pub fn take(&mut self, count: u32) -> u32 {
        let bits = self.peek() >> (32 - count);
        self.skip(count);
        bits
    }

    /// [`Reader::take`], if the input has that many.
    pub fn try_take(&mut self, count: u32) -> Option<u32> {
        (self.available() >= count.into()).then(|| self.take(count))
    }

    pub fn skip_to_byte(&mut self) {
        self.skip(self.count % 8);
    }

    /// How many bytes have been read, wholly or in part.
    fn position(&self) -> usize {
        self.next.saturating_sub(self.count as usize / 8)
    }

    /// How many bits the input has left, which is negative after an overrun.
    #[inline(always)]
    pub fn available(&self) -> i64 {
        8 * (self.data.len() as i64 - self.next as i64) + i64::from(self.count)
    }
}

#[cold]
fn padded(data: &[u8], start: usize) -> [u8; 8] {
    core::array::from_fn(|index| data.get(start + index).copied().unwrap_or(0))
}
