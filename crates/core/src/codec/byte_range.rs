//! The parts of a stored object that a store can be asked for.

use core::ops::Range;

/// A part of a stored object, in one of the forms that an HTTP `Range` header has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ByteRange {
    /// From one offset up to another.
    Span(Range<u64>),
    /// This many bytes at the end.
    Suffix(u64),
    /// Everything.
    All,
}

impl ByteRange {
    /// The offsets that this covers in an object of `len` bytes, cut off at its end.
    pub fn within(&self, len: u64) -> Range<u64> {
        match self {
            Self::Span(span) => span.start.min(len)..span.end.max(span.start).min(len),
            Self::Suffix(suffix) => len.saturating_sub(*suffix)..len,
            Self::All => 0..len,
        }
    }

    /// The key that requests are ordered by.
    pub(crate) fn start(&self) -> u64 {
        if let Self::Span(span) = self { span.start } else { u64::MAX }
    }

    pub(crate) fn max_len(&self) -> u64 {
        let span = self.within(u64::MAX);
        span.end - span.start
    }
}
