//! Bit input, most significant bit first.

/// Reads zeros past the end, so that callers need to ask [`Reader::overran`] only now and then.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    data: &'a [u8],
    next: usize,
    buffer: u64,
    count: u32,
}

impl<'a> Reader<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { data, next: 0, buffer: 0, count: 0 }
    }

    /// The next 32 bits.
    #[inline(always)]
    pub fn peek(&mut self) -> u32 {
        let bytes = match self.data.get(self.next..).and_then(<[u8]>::first_chunk) {
            Some(bytes) => *bytes,
            None => padded(self.data, self.next),
        };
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

    pub fn skip_to_byte(&mut self) {
        self.skip(self.count % 8);
    }

    /// How many bytes have been read, wholly or in part.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.next - self.count as usize / 8
    }

    #[inline(always)]
    pub fn overran(&self) -> bool {
        self.position() > self.data.len()
    }
}

#[cold]
fn padded(data: &[u8], start: usize) -> [u8; 8] {
    core::array::from_fn(|index| data.get(start + index).copied().unwrap_or(0))
}
