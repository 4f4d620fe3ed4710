//! Bit output, most significant bit first.

/// Drops what does not fit, and says so at the end.
pub struct Writer<'a> {
    output: &'a mut [u8],
    len: usize,
    buffer: u64,
    count: u32,
}

impl<'a> Writer<'a> {
    pub fn new(output: &'a mut [u8]) -> Self {
        Self { output, len: 0, buffer: 0, count: 0 }
    }

    /// How many bits the last byte lacks.
    pub fn missing(&self) -> usize {
        self.count.wrapping_neg() as usize % 8
    }

    /// How many whole bytes are written, and the bits after them with their number.
    pub fn suspend(self) -> (usize, (u32, u64)) {
        (self.len, (self.count, self.buffer & ((1 << self.count) - 1)))
    }

    /// Appends `bits`, which has `count` bits, from 1 to 56.
    #[inline(always)]
    pub fn put(&mut self, count: u32, bits: u64) {
        self.buffer = self.buffer << count | bits;
        self.count += count;
        let bytes = (self.buffer << (64 - self.count)).to_be_bytes();
        let rest = self.output.get_mut(self.len..).unwrap_or_default();
        match rest.first_chunk_mut() {
            Some(word) => *word = bytes,
            None => rest.iter_mut().zip(bytes).for_each(|(to, from)| *to = from),
        }
        self.len += self.count as usize / 8;
        self.count %= 8;
    }

    /// The number of bytes written, if they all fitted.
    pub fn len(&self) -> Option<usize> {
        Some(self.len + usize::from(self.count != 0)).filter(|&len| len <= self.output.len())
    }
}
