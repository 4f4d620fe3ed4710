//! The state of a reader, whatever traits it and its inner reader have.

use core::ops::Range;

use super::{Buffer, Coder};
use crate::{Fault, Flush, Status, Workspace};

/// A coder that is asked for output.
#[derive(Debug)]
pub struct Pull<C> {
    pub coder: C,
    status: Status,
}

impl<C: Coder> Pull<C> {
    pub const fn new(coder: C) -> Self {
        Self { coder, status: Status::NeedsOutput }
    }

    /// Whether more input must come first. Until then the inner reader is left alone, as it might block.
    pub fn is_starved(&self) -> bool {
        self.status == Status::NeedsInput
    }

    /// Returns what it consumed, and the result of the read if there is one yet.
    pub fn step(
        &mut self,
        input: &[u8],
        output: &mut [u8],
        is_over: bool,
    ) -> Result<(usize, Option<usize>), Fault> {
        if self.status == Status::End || output.is_empty() {
            return Ok((0, Some(0)));
        }
        // After a fault the coder is asked again, and repeats it.
        self.status = Status::NeedsOutput;
        let progress = self.coder.step(input, output, if is_over { Flush::Finish } else { Flush::None })?;
        self.status = progress.status;
        Ok((progress.consumed, (progress.produced > 0).then_some(progress.produced)))
    }

    pub fn reset(&mut self) {
        self.coder.reset();
        self.status = Status::NeedsOutput;
    }
}

/// [`Pull`] with a buffer for its input.
#[derive(Debug)]
pub struct Buffered<C, W> {
    pub pull: Pull<C>,
    buffer: Buffer<W>,
    unread: Range<usize>,
    is_over: bool,
}

impl<C: Coder, W: Workspace> Buffered<C, W> {
    pub const fn new(coder: C, buffer: Buffer<W>) -> Self {
        Self { pull: Pull::new(coder), buffer, unread: 0..0, is_over: false }
    }

    /// The result of a read, or `None` when the inner reader must fill the [`room`](Self::room) first.
    pub fn read(&mut self, output: &mut [u8]) -> Result<Option<usize>, Fault> {
        while !self.pull.is_starved() || !self.unread.is_empty() || self.is_over || output.is_empty() {
            let (consumed, len) =
                self.pull.step(self.buffer.part(self.unread.clone()), output, self.is_over)?;
            self.unread.start += consumed;
            if len.is_some() {
                return Ok(len);
            }
        }
        Ok(None)
    }

    /// Where the inner reader puts more input. All before is consumed, and if that filled the buffer, it
    /// grows.
    pub fn room(&mut self) -> Result<&mut [u8], Fault> {
        self.buffer.grow(core::mem::take(&mut self.unread).end);
        self.buffer.bytes()
    }

    /// Takes the result of the inner reader.
    pub fn filled(&mut self, len: usize) {
        (self.unread, self.is_over) = (0..len, len == 0);
    }

    pub fn unread(&mut self) -> &[u8] {
        self.buffer.part(self.unread.clone())
    }

    pub fn reset(&mut self) {
        self.pull.reset();
        (self.unread, self.is_over) = (0..0, false);
    }
}
