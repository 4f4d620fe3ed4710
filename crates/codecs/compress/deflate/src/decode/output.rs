//! Where the blocks are decoded to.

use core::cell::Cell;

use super::problem::Problem;

/// A buffer whose filled part is also the history that matches copy from.
pub struct Output<'a> {
    pub bytes: &'a mut [u8],
    pub written: usize,
    /// Whether this is a ring that has come round, so that older history lies after `written`.
    pub has_wrapped: bool,
}

impl Output<'_> {
    #[inline(always)]
    pub fn room(&mut self) -> &mut [u8] {
        self.bytes.get_mut(self.written..).unwrap_or_default()
    }

    /// Copies the start of a match, up to the end of the buffer at either side. Returns how many bytes that was.
    #[inline(always)]
    pub fn copy_match<const IN_BULK: bool>(&mut self, distance: usize, len: usize) -> Result<usize, Problem> {
        let (at, size) = (self.written, self.bytes.len());
        let from = match at.checked_sub(distance) {
            Some(from) => from,
            None if !self.has_wrapped => return Err(Problem::Distance),
            None if distance > size => return Err(Problem::Window),
            None => at + size - distance,
        };
        let len = len.min(size.saturating_sub(at.max(from)));
        self.written += len;
        if IN_BULK && from < at {
            let (reach, mut filled) = (&mut self.bytes[from..at + len], distance);
            while filled < reach.len() {
                let count = filled.min(reach.len() - filled);
                reach.copy_within(..count, filled);
                filled += count;
            }
        } else {
            copy_forwards(self.bytes, from, at, len);
        }
        Ok(len)
    }
}

/// Copies byte by byte, and so repeats what overlaps. It does nothing unless both parts are within `bytes`.
#[inline(always)]
pub fn copy_forwards(bytes: &mut [u8], from: usize, at: usize, len: usize) -> Option<()> {
    let cells = Cell::from_mut(bytes).as_slice_of_cells();
    let (source, target) = (cells.get(from..)?.get(..len)?, cells.get(at..)?.get(..len)?);
    for index in 0..len {
        target[index].set(source[index].get());
    }
    Some(())
}
