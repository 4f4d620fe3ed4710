//! The window of a streaming decoder.

use alloc::vec::Vec;

use zcodecs_core::{Error, ErrorKind, Result};

use super::execute::Output;

/// The buffer doubles up to this size, or up to 1/32 of its full size, and then takes all that at once. So
/// the last move, during which two buffers exist, costs little more than the window.
const DOUBLING_LIMIT: usize = 4 << 20;

/// Blocks are decoded one after another into a buffer. Once that holds a window and a block, they start over
/// at its front, and what lies beyond the current block still makes up the rest of the window.
#[derive(Default)]
pub struct Ring {
    buffer: Vec<u8>,
    /// Where the next block goes.
    pub position: usize,
    /// Where the previous lap ended, or 0 during the first.
    lap_end: usize,
    lap_len: usize,
    full_len: usize,
}

impl Ring {
    pub fn start_frame(&mut self, window: usize, max_block_len: usize) {
        self.lap_len = window.saturating_add(max_block_len);
        self.full_len = self.lap_len.saturating_add(max_block_len);
        (self.position, self.lap_end) = (0, 0);
        // A large buffer is dropped now rather than moved later.
        if (DOUBLING_LIMIT + 1..self.full_len).contains(&self.buffer.capacity()) {
            self.buffer = Vec::new();
        }
    }

    /// The place for a block of up to `room` bytes.
    pub fn output<'a>(&'a mut self, room: usize, dictionary: &'a [u8]) -> Result<Output<'a>> {
        if self.position >= self.lap_len {
            (self.lap_end, self.position) = (self.position, 0);
        }
        let end = self.position + room;
        if end > self.buffer.capacity() {
            let is_small = end <= DOUBLING_LIMIT.max(self.full_len / 32);
            let capacity = if is_small { end.next_power_of_two().min(self.full_len) } else { self.full_len };
            let reserved = self.buffer.try_reserve_exact(capacity - self.buffer.len());
            reserved.map_err(|_| Error::new(ErrorKind::OutOfMemory, "out of memory for the window"))?;
        }
        if end > self.buffer.len() {
            self.buffer.resize(end, 0);
        }
        let (bytes, beyond) = self.buffer.split_at_mut(end);
        // A frame that has outgrown its window no longer refers to its dictionary.
        let earlier =
            if self.lap_end == 0 { dictionary } else { &beyond[..self.lap_end.saturating_sub(end)] };
        Ok(Output { earlier, bytes, position: self.position })
    }

    /// The last `len` bytes, which must be from one block.
    pub fn latest(&self, len: usize) -> &[u8] {
        &self.buffer[self.position - len..self.position]
    }
}
