//! Writing bits, least significant first.

/// A write that does not fit is dropped, and reported at the end, so that hot loops have no early exit.
pub struct BitWriter<'a> {
    output: &'a mut [u8],
    position: usize,
    bits: u64,
    count: u32,
}

impl<'a> BitWriter<'a> {
    /// The last 8 bytes of `output` are only there to take wide stores.
    #[inline(always)]
    pub fn new(output: &'a mut [u8]) -> Self {
        Self { output, position: 0, bits: 0, count: 0 }
    }

    /// How many bits can be put before a flush: at least 56 right after one.
    #[inline(always)]
    pub fn room(&self) -> u32 {
        63 - self.count
    }

    /// Appends `bits`, which has nothing set above its lowest `count`.
    #[inline(always)]
    pub fn put(&mut self, bits: u64, count: u32) {
        debug_assert!(count <= self.room() && bits >> count == 0);
        self.bits |= bits << self.count;
        self.count += count;
    }

    #[inline(always)]
    pub fn flush(&mut self) {
        if let Some(target) = zcodecs_simd::window_mut(self.output, self.position) {
            *target = self.bits.to_le_bytes();
        }
        self.position += self.count as usize / 8;
        self.bits >>= self.count & 56;
        self.count %= 8;
    }

    /// Pads to a whole byte. Returns the length, if everything fitted.
    #[inline(always)]
    pub fn finish(mut self) -> Option<usize> {
        self.flush();
        (self.position + 8 <= self.output.len()).then_some(self.position + usize::from(self.count > 0))
    }

    /// Ends a stream that is read backwards, whose last set bit marks its end.
    #[inline(always)]
    pub fn finish_with_marker(mut self) -> Option<usize> {
        self.flush();
        self.put(1, 1);
        self.finish()
    }
}
