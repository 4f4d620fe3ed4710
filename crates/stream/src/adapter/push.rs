//! The state of a writer, whatever traits it and its inner writer have.

use core::ops::Range;

use super::{Buffer, Coder};
use crate::{Fault, Flush, Status, Workspace, fault};

/// A coder that is given input. An error of the inner writer loses nothing, so any call can be repeated.
#[derive(Debug)]
pub struct Push<C, W> {
    pub coder: C,
    buffer: Buffer<W>,
    /// How much of the buffer holds output that is not sent yet, or is being sent.
    filled: usize,
    /// What the inner writer must take before the coder goes on.
    due: Range<usize>,
    /// A flush that has begun. It is completed before anything else.
    pending: Flush,
    has_ended: bool,
}

impl<C: Coder, W: Workspace> Push<C, W> {
    pub const fn new(coder: C, buffer: Buffer<W>) -> Self {
        Self { coder, buffer, filled: 0, due: 0..0, pending: Flush::None, has_ended: false }
    }

    /// Takes some of `input`, or does a flush that comes with none. Returns how much it took, or `None` when the
    /// inner writer must take what is [`due`](Self::due) first.
    pub fn write(&mut self, input: &[u8], flush: Flush) -> Result<Option<usize>, Fault> {
        while self.due.is_empty() {
            let bytes = self.buffer.bytes()?;
            let sent = core::mem::take(&mut self.due).end;
            if sent > 0 {
                // At most the one byte that was held back is left.
                if let (Some(last), Some(first)) = (bytes.get(sent).copied(), bytes.first_mut()) {
                    *first = last;
                }
                self.filled -= sent;
            }
            let (data, now) =
                if self.pending == Flush::None { (input, flush) } else { (&[][..], self.pending) };
            let mut status = Status::End;
            if !self.has_ended {
                let progress =
                    self.coder.step(data, bytes.get_mut(self.filled..).unwrap_or_default(), now)?;
                (status, self.filled) = (progress.status, self.filled + progress.produced);
                self.has_ended = status == Status::End;
                if progress.consumed > 0 {
                    return Ok(Some(progress.consumed));
                }
            }
            match status {
                Status::MemberEnd => {}
                Status::NeedsOutput => {
                    self.pending = now;
                    if !self.buffer.grow(self.filled) {
                        // One byte stays, so that a dropped writer's stream does not end between two blocks, where
                        // a format with no end mark would pass for whole.
                        self.due.end = self.filled - usize::from(self.filled > 1);
                    }
                }
                Status::End if !data.is_empty() => {
                    return Err(fault!(Usage, "bytes follow the stream's end"));
                }
                // The coder has flushed, but the flush is over only when the inner writer has it all.
                _ if now != Flush::None && self.filled > 0 => {
                    (self.pending, self.due.end) = (now, self.filled)
                }
                _ => {
                    self.pending = Flush::None;
                    // Otherwise that was an earlier call's flush, and this call's own work comes next.
                    if now == flush {
                        return Ok(Some(0));
                    }
                }
            }
        }
        Ok(None)
    }

    pub fn due(&mut self) -> &[u8] {
        self.buffer.part(self.due.clone())
    }

    /// Takes the result of the inner writer.
    pub fn sent(&mut self, len: usize) {
        self.due.start = self.due.end.min(self.due.start.saturating_add(len));
    }

    pub fn reset(&mut self) {
        self.coder.reset();
        (self.filled, self.due, self.pending, self.has_ended) = (0, 0..0, Flush::None, false);
    }
}
