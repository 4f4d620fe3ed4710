//! Where the blocks are decoded to.

use zcodecs_kernels::copy::{copy_match, try_copy_bytewise};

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
            copy_match(self.bytes, at, distance, len);
        } else {
            try_copy_bytewise(self.bytes, from, at, len);
        }
        Ok(len)
    }
}
