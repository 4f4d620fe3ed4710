//! The bytes of an encoded chunk, of which only some may be at hand.

use core::ops::Range;

use super::fetched::{cut, past_end};
use super::{Coalescing, Fetched};
use crate::linked::FETCHING;
use crate::{ByteRange, Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug)]
enum Pieces<'a> {
    /// One stretch of the stored object, from `offset` on.
    One {
        offset: u64,
        bytes: &'a [u8],
    },
    Fetched(&'a Fetched),
}

/// An encoded chunk that is in memory, or that is being fetched in ranges.
#[derive(Clone, Copy, Debug)]
pub struct Stored<'a> {
    pieces: Pieces<'a>,
    /// Where this chunk starts in the stored object, of which it may be an inner chunk.
    start: u64,
    len: Option<u64>,
}

impl<'a> From<&'a [u8]> for Stored<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::partly(bytes.len(), 0, bytes)
    }
}

impl<'a> Stored<'a> {
    /// `len` bytes, of which `bytes`, from `offset` on, are at hand.
    pub(crate) fn partly(len: usize, offset: usize, bytes: &'a [u8]) -> Self {
        Self { pieces: Pieces::One { offset: offset as u64, bytes }, start: 0, len: Some(len as u64) }
    }

    /// The chunk's length, if it is known.
    pub fn known_len(&self) -> Option<u64> {
        self.len
    }

    /// Whether `range` is at hand.
    pub(crate) fn has(&self, range: ByteRange) -> bool {
        self.resolve(range).and_then(|range| self.get(&range)).is_ok_and(|bytes| bytes.is_some())
    }

    /// What requests cost, if the chunk is being fetched in ranges and that is known.
    pub(crate) fn coalescing(&self) -> Option<Coalescing> {
        if let Pieces::Fetched(fetched) = self.pieces { fetched.coalescing } else { None }
    }

    /// The chunk that is stored in `span` of this one.
    pub fn inner(&self, span: Range<u64>) -> Result<Self> {
        let span = self.absolute(span)?;
        Ok(Self { pieces: self.pieces, start: span.start, len: Some(span.end - span.start) })
    }

    /// The bytes in `range`, which must have been planned.
    pub fn read(&self, range: ByteRange) -> Result<&'a [u8]> {
        self.get(&self.resolve(range)?)?
            .ok_or_else(|| Error::new(ErrorKind::Usage, "a range has not been supplied"))
    }

    fn absolute(&self, span: Range<u64>) -> Result<Range<u64>> {
        if span.start > span.end || self.len.is_some_and(|len| span.end > len) {
            return Err(past_end(&span));
        }
        Ok(self.start + span.start..self.start + span.end)
    }

    /// `range` as a range of the stored object.
    pub(super) fn resolve(&self, range: ByteRange) -> Result<ByteRange> {
        let span = match (range, self.len) {
            (ByteRange::Span(span), _) => span,
            (ByteRange::All, Some(len)) => 0..len,
            (ByteRange::Suffix(suffix), Some(len)) => len.saturating_sub(suffix)..len,
            (range, None) => return Ok(range),
        };
        self.absolute(span).map(ByteRange::Span)
    }

    pub(super) fn get(&self, range: &ByteRange) -> Result<Option<&'a [u8]>> {
        match (self.pieces, range) {
            (_, ByteRange::Span(span)) if span.is_empty() => Ok(Some(&[])),
            (Pieces::One { offset, bytes }, ByteRange::Span(span)) => Ok(cut(bytes, offset, span)),
            (Pieces::One { .. }, _) => Ok(None),
            (Pieces::Fetched(fetched), _) => {
                FETCHING.require();
                fetched.get(range).transpose()
            }
        }
    }
}

impl Fetched {
    /// What has been supplied, to decode from.
    pub fn stored(&self) -> Stored<'_> {
        FETCHING.link();
        match self.get(&ByteRange::All) {
            Some(Ok(bytes)) => bytes.into(),
            _ => Stored { pieces: Pieces::Fetched(self), start: 0, len: self.len },
        }
    }
}
