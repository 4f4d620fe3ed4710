//! The bytes that matches can refer to, for input that does not lie in one slice.

use zcodecs_stream::{Fault, Workspace};

use super::sizes::Sizes;

/// The buffer doubles up to here and then takes its full size, so that two large ones never exist at once.
const DOUBLING_LIMIT: usize = 1 << 20;

/// A block, and what came before it.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The bytes just before `window`, which only long-distance matching uses.
    #[cfg_attr(not(feature = "alloc"), allow(dead_code))]
    pub older: &'a [u8],
    /// Ends with the block.
    pub window: &'a [u8],
    /// Where the block starts in `window`.
    pub start: usize,
}

/// A ring in which the latest bytes always lie in one piece. When it is full, only those that the level's
/// finder reaches are moved to the front. The others stay where they are until they are overwritten.
#[derive(Debug, Default)]
pub struct History<W> {
    sizes: Sizes,
    buffer: W,
    /// The block that is being filled is `start..end`.
    start: usize,
    end: usize,
    /// Where the bytes end that came before the buffer's first.
    older_end: usize,
}

impl<W: Workspace> History<W> {
    pub fn new(sizes: Sizes, buffer: W) -> Self {
        Self { sizes, buffer, start: 0, end: 0, older_end: 0 }
    }

    pub fn reset(&mut self, sizes: Sizes) {
        (self.sizes, self.start, self.end, self.older_end) = (sizes, 0, 0, 0);
    }

    /// At least `len` bytes of the buffer.
    fn bytes(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        let wanted = if len <= DOUBLING_LIMIT { len.next_power_of_two() } else { usize::MAX };
        self.buffer.bytes(wanted.min(self.sizes.history_len()))
    }

    /// Puts as much of the end of a dictionary's `content` as matches can reach before the first block, and returns
    /// that part.
    #[cfg(feature = "alloc")]
    pub fn prepend<'a>(&mut self, content: &'a [u8]) -> Result<&'a [u8], Fault> {
        let past = &content[content.len().saturating_sub(self.sizes.history)..];
        let (block, end) = (self.start..self.end, past.len() + self.block_len());
        let bytes = self.bytes(end)?;
        bytes.copy_within(block, past.len());
        bytes[..past.len()].copy_from_slice(past);
        (self.start, self.end) = (past.len(), end);
        Ok(past)
    }

    pub fn block_len(&self) -> usize {
        self.end - self.start
    }

    /// Adds as much of `input` to the block as it can take, and takes that off `input`.
    pub fn append(&mut self, input: &mut &[u8]) -> Result<(), Fault> {
        let (taken, rest) = input.split_at(input.len().min(self.sizes.block - self.block_len()));
        let range = self.end..self.end + taken.len();
        self.bytes(range.end)?[range.clone()].copy_from_slice(taken);
        (self.end, *input) = (range.end, rest);
        Ok(())
    }

    pub fn view(&mut self) -> Result<View<'_>, Fault> {
        let Self { start, end, older_end, .. } = *self;
        let bytes = self.bytes(end.max(older_end))?;
        Ok(View { older: bytes.get(end..older_end).unwrap_or_default(), window: &bytes[..end], start })
    }

    /// Starts another block, and returns how many bytes the window has lost at its start.
    pub fn next_block(&mut self) -> Result<usize, Fault> {
        let (mut lost, end) = (0, self.end);
        if end + self.sizes.block > self.sizes.history_len() {
            lost = end - self.sizes.reach;
            self.bytes(end)?.copy_within(lost..end, 0);
            (self.end, self.older_end) = (self.sizes.reach, lost);
        }
        self.start = self.end;
        Ok(lost)
    }
}
