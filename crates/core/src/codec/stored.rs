//! The bytes of an encoded chunk, of which only some may be at hand.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Coalescing, Fetched};
use crate::linked::FETCHING;
use crate::{ByteRange, Error, ErrorKind, Result};

/// The part of `bytes`, which start at `offset`, in `span`.
pub(super) fn cut<'a>(bytes: &'a [u8], offset: u64, span: &Range<u64>) -> Option<&'a [u8]> {
    let index = |position: u64| usize::try_from(position.checked_sub(offset)?).ok();
    bytes.get(index(span.start)?..index(span.end)?)
}

#[cold]
pub(super) fn past_end(span: &Range<u64>) -> Error {
    let message = format_args!("bytes {span:?} lie past the end of the stored bytes");
    Error::detailed(ErrorKind::Truncated, "a range lies past the end of the stored bytes", message)
}

#[derive(Clone, Copy, Debug)]
enum Pieces<'a> {
    One { offset: u64, bytes: &'a [u8] },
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

    pub(super) fn fetched(fetched: &'a Fetched) -> Self {
        FETCHING.link();
        match fetched.get(&ByteRange::All) {
            Some(Ok(bytes)) => bytes.into(),
            _ => Self { pieces: Pieces::Fetched(fetched), start: 0, len: fetched.len },
        }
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
    fn resolve(&self, range: ByteRange) -> Result<ByteRange> {
        let span = match (range, self.len) {
            (ByteRange::Span(span), _) => span,
            (ByteRange::All, Some(len)) => 0..len,
            (ByteRange::Suffix(suffix), Some(len)) => len.saturating_sub(suffix)..len,
            (range, None) => return Ok(range),
        };
        self.absolute(span).map(ByteRange::Span)
    }

    fn get(&self, range: &ByteRange) -> Result<Option<&'a [u8]>> {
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

/// Collects the ranges that a partial read lacks.
#[derive(Debug, Default)]
pub struct Plan {
    missing: Vec<ByteRange>,
    /// Whether what is missing will show that yet more is needed.
    pub(super) continues: bool,
}

impl Plan {
    /// Asks for bytes that decoding will read.
    pub fn need(&mut self, stored: Stored<'_>, range: ByteRange) -> Result<()> {
        self.request(stored, range).map(drop)
    }

    /// Gives bytes that planning must see, such as an index, or asks for them and for another round.
    pub fn inspect<'a>(&mut self, stored: Stored<'a>, range: ByteRange) -> Result<Option<&'a [u8]>> {
        let bytes = self.request(stored, range)?;
        self.continues |= bytes.is_none();
        Ok(bytes)
    }

    fn request<'a>(&mut self, stored: Stored<'a>, range: ByteRange) -> Result<Option<&'a [u8]>> {
        let range = stored.resolve(range)?;
        let bytes = stored.get(&range)?;
        if bytes.is_none() {
            crate::memory::reserve(&mut self.missing, 1)?;
            self.missing.push(range);
        }
        Ok(bytes)
    }

    /// The missing ranges in order, with those that overlap or lie near joined.
    pub(super) fn into_ranges(mut self, coalescing: Coalescing) -> Vec<ByteRange> {
        self.missing.sort_unstable_by_key(ByteRange::start);
        let joins = |kept: &Range<u64>, next: &Range<u64>| {
            let is_near =
                || next.start - kept.end <= coalescing.max_gap && next.end - kept.start <= coalescing.max_len;
            next.start < kept.end || is_near()
        };
        self.missing.dedup_by(|next, kept| match (next, kept) {
            (ByteRange::Span(next), ByteRange::Span(kept)) if joins(kept, next) => {
                kept.end = kept.end.max(next.end);
                true
            }
            (next, kept) => next == kept,
        });
        self.missing
    }
}
