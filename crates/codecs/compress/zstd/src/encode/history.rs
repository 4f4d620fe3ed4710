//! The bytes that matches can refer to, for input that does not lie in one slice.

use alloc::vec::Vec;

use zcodecs_core::{Error, ErrorKind, Result};

use super::settings::Sizes;

/// The most that is taken in between two slides, unless long-distance matching needs more.
const LAP: usize = 4 << 20;
/// The buffer doubles up to here and then takes its full size, so that two large ones never exist at once.
const DOUBLING_LIMIT: usize = 1 << 20;

/// A block, and what came before it.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The bytes just before `window`, which only long-distance matching uses.
    pub older: &'a [u8],
    /// Ends with the block.
    pub window: &'a [u8],
    /// Where the block starts in `window`.
    pub start: usize,
}

/// A ring in which the latest bytes always lie in one piece. When it is full, only those that the level's
/// finder reaches are moved to the front. The others stay where they are until they are overwritten.
#[derive(Debug, Default)]
pub struct History {
    sizes: Sizes,
    buffer: Vec<u8>,
    /// The block that is being filled is `start..end`.
    start: usize,
    end: usize,
    /// Where the bytes end that came before `buffer[0]`.
    older_end: usize,
}

impl History {
    /// Starts a frame whose past is `content`, of at most [`Sizes::history`] bytes.
    pub fn reset(&mut self, sizes: Sizes, content: &[u8]) -> Result<()> {
        (self.sizes, self.start, self.end, self.older_end) = (sizes, 0, 0, 0);
        self.buffer.clear();
        self.append(content)?;
        self.start = self.end;
        Ok(())
    }

    fn capacity(&self) -> usize {
        let Sizes { history, reach, block, .. } = self.sizes;
        reach + block + if history > reach { history } else { reach.min(LAP) }
    }

    /// How many more bytes the block can take.
    pub fn room(&self) -> usize {
        self.sizes.block - (self.end - self.start)
    }

    /// Adds bytes to the block, which has [`room`](Self::room) for them.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let end = self.end + bytes.len();
        if end > self.buffer.capacity() {
            let wanted = if end <= DOUBLING_LIMIT { end.next_power_of_two() } else { usize::MAX };
            let more = wanted.min(self.capacity()) - self.buffer.len();
            let out_of_memory = |_| Error::new(ErrorKind::OutOfMemory, "out of memory for the window");
            self.buffer.try_reserve_exact(more).map_err(out_of_memory)?;
        }
        let (overwriting, extending) = bytes.split_at(bytes.len().min(self.buffer.len() - self.end));
        self.buffer[self.end..][..overwriting.len()].copy_from_slice(overwriting);
        self.buffer.extend_from_slice(extending);
        self.end = end;
        Ok(())
    }

    pub fn view(&self) -> View<'_> {
        let older = self.buffer.get(self.end..self.older_end).unwrap_or_default();
        View { older, window: &self.buffer[..self.end], start: self.start }
    }

    /// Starts another block, and returns how many bytes the window has lost at its start.
    pub fn next_block(&mut self) -> usize {
        let mut lost = 0;
        if self.end + self.sizes.block > self.capacity() {
            lost = self.end - self.sizes.reach;
            self.buffer.copy_within(lost..self.end, 0);
            (self.end, self.older_end) = (self.sizes.reach, lost);
        }
        self.start = self.end;
        lost
    }
}
