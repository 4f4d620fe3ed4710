//! What all adapters share. It does no I/O: it says when the inner reader or writer is needed.

mod pull;
mod push;

pub use pull::Buffered;
#[cfg(feature = "std")]
pub use pull::Pull;
pub use push::Push;

use crate::{Decode, Encode, Fault, Flush, Progress, Status};

/// Either direction. [`Flush::Finish`] says that the input is over.
pub trait Coder {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault>;
    fn reset(&mut self);
}

/// An adapter's encoder.
#[derive(Debug)]
pub struct Encoding<E>(pub(crate) E);

impl<E: Encode> Coder for Encoding<E> {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        self.0.encode(input, output, flush)
    }

    fn reset(&mut self) {
        self.0.reset();
    }
}

/// An adapter's decoder.
#[derive(Debug)]
pub struct Decoding<D> {
    pub(crate) decoder: D,
    pub(crate) single_member: bool,
}

impl<D> Decoding<D> {
    pub(crate) const fn new(decoder: D) -> Self {
        Self { decoder, single_member: false }
    }
}

impl<D: Decode> Coder for Decoding<D> {
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        let progress = self.decoder.decode(input, output)?;
        match progress.status {
            Status::MemberEnd if self.single_member => {}
            // What is decoded goes out before a cut is reported.
            Status::NeedsInput if flush == Flush::Finish && progress.produced == 0 => {
                self.decoder.finish()?
            }
            // Any status but `NeedsInput` and `End` brings another call, which then takes the arm above.
            Status::NeedsInput if flush == Flush::Finish => {
                return Ok(Progress { status: Status::MemberEnd, ..progress });
            }
            _ => return Ok(progress),
        }
        Ok(Progress { status: Status::End, ..progress })
    }

    fn reset(&mut self) {
        self.decoder.reset();
    }
}

/// A buffer that starts small and doubles while it is filled, so that a short message pays for little.
#[derive(Debug)]
pub struct Buffer<W> {
    workspace: W,
    len: usize,
    max_len: usize,
}

#[cfg(feature = "std")]
impl Buffer<crate::Heap> {
    /// The largest holds a whole block of most formats, which spares the decoder a copy, and still fits a cache.
    pub const fn growing() -> Self {
        Self { workspace: crate::Heap::new(), len: 1 << 10, max_len: 256 << 10 }
    }
}

/// A buffer of the caller's, which needs no alignment.
#[cfg(feature = "embedded-io")]
#[derive(Debug)]
pub struct Borrowed<'a>(&'a mut [u8]);

#[cfg(feature = "embedded-io")]
impl crate::Workspace for Borrowed<'_> {
    fn bytes(&mut self, len: usize) -> Result<&mut [u8], Fault> {
        self.0.get_mut(..len).ok_or(crate::fault!(Usage, "an adapter's buffer is empty"))
    }
}

#[cfg(feature = "embedded-io")]
impl<'a> Buffer<Borrowed<'a>> {
    pub fn borrowed(bytes: &'a mut [u8]) -> Self {
        let len = bytes.len().max(1);
        Self { workspace: Borrowed(bytes), len, max_len: len }
    }
}

impl<W: crate::Workspace> Buffer<W> {
    pub fn bytes(&mut self) -> Result<&mut [u8], Fault> {
        self.workspace.bytes(self.len)
    }

    /// A part that was filled before.
    pub fn part(&mut self, range: core::ops::Range<usize>) -> &[u8] {
        self.workspace.bytes(range.end).ok().and_then(|bytes| bytes.get(range)).unwrap_or_default()
    }

    /// Doubles the buffer if `filled` bytes fill it and it may grow, and says whether it did.
    pub fn grow(&mut self, filled: usize) -> bool {
        let grows = filled == self.len && self.len < self.max_len;
        self.len <<= u32::from(grows);
        grows
    }
}
