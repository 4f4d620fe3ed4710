//! Where encoded bytes go.

/// Counts what does not fit and drops it, so that the bytes never depend on the room.
pub struct Output<'a> {
    buffer: &'a mut [u8],
    pub len: usize,
}

impl<'a> Output<'a> {
    /// An output that goes on after the first `len` bytes of `buffer`.
    pub fn new(buffer: &'a mut [u8], len: usize) -> Self {
        Self { buffer, len }
    }

    pub fn fits(&self) -> bool {
        self.len <= self.buffer.len()
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        if let Some(slot) = self.buffer.get_mut(self.len) {
            *slot = byte;
        }
        self.len += 1;
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        self.write_at(self.len, bytes);
        self.len += bytes.len();
    }

    pub fn write_at(&mut self, start: usize, bytes: &[u8]) {
        if let Some(room) = self.buffer.get_mut(start..start + bytes.len()) {
            room.copy_from_slice(bytes);
        }
    }

    /// What has been written from `start` on, or nothing if it did not fit.
    pub fn since(&self, start: usize) -> &[u8] {
        self.buffer.get(start..self.len).unwrap_or_default()
    }
}
