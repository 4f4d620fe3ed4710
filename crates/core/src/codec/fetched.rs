//! The ranges of a stored object that have been asked for, and the replies so far.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use crate::{ByteRange, Error, ErrorKind, Result};

/// How a store's cost for each request compares with its cost for each byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coalescing {
    /// Ranges at most this far apart become one request.
    pub max_gap: u64,
    /// Unless that would be longer than this.
    pub max_len: u64,
}

impl Coalescing {
    /// For files. A read of the page cache costs about what copying 8 KiB does.
    pub const LOCAL: Self = Self { max_gap: 8 << 10, max_len: u64::MAX };
    /// For object stores. In the 20 ms before a reply starts, a connection at 50 MB/s would have moved 1 MB. Past
    /// 16 MiB that wait is a sixteenth of a request's time, and separate requests run side by side.
    pub const REMOTE: Self = Self { max_gap: 1 << 20, max_len: 16 << 20 };
}

/// The parts of one stored object that a read has asked for, in rounds, and the replies so far.
#[derive(Debug, Default)]
pub struct Fetched {
    /// Within a round, ranges are in order and do not overlap.
    pub(super) rounds: Vec<Vec<(ByteRange, Option<Vec<u8>>)>>,
    pub(super) len: Option<u64>,
    pub(super) coalescing: Option<Coalescing>,
    /// Whether the last round has asked for all that decoding will read.
    pub(super) is_planned: bool,
}

impl Fetched {
    /// Nothing yet. By default only ranges that touch are joined, and none is cut.
    pub fn new(coalescing: Option<Coalescing>) -> Self {
        Self { coalescing, ..Self::default() }
    }

    /// Gives the object's length. Later requests are then spans inside it.
    pub fn set_len(&mut self, len: u64) {
        self.len = Some(len);
        for (range, _) in self.rounds.iter_mut().flatten().filter(|(_, reply)| reply.is_some()) {
            if let ByteRange::Suffix(_) = range {
                *range = ByteRange::Span(range.within(len));
            }
        }
    }

    /// Adds bytes that are at hand without a request, such as an index that was kept.
    pub fn insert(&mut self, range: ByteRange, bytes: Vec<u8>) {
        self.rounds.insert(0, [(range, Some(bytes))].into());
    }

    /// Forgets all but the first `rounds`, so that another part can be planned, and gives up the replies.
    pub fn keep_rounds(&mut self, rounds: usize) -> impl Iterator<Item = Vec<u8>> {
        self.is_planned = false;
        self.rounds.drain(rounds.min(self.rounds.len())..).flatten().filter_map(|(_, reply)| reply)
    }

    /// Whether the whole object is at hand.
    pub fn has_all(&self) -> bool {
        self.get(&ByteRange::All).is_some()
    }

    /// Whether `range` was asked for in this round.
    pub fn has_asked(&self, range: &ByteRange) -> bool {
        self.position(range).is_some()
    }

    /// Where `range` is in the last round.
    fn position(&self, range: &ByteRange) -> Option<usize> {
        let round = self.rounds.last()?;
        let first = round.partition_point(|(asked, _)| asked.start() < range.start());
        Some(first + round[first..].iter().position(|(asked, _)| asked == range)?)
    }

    /// Takes the reply for a range that is needed, in any order. It is shorter if the object ends sooner.
    pub fn supply(&mut self, range: &ByteRange, bytes: Vec<u8>) -> Result<()> {
        let refuse = |why: &str| Error::new(ErrorKind::Usage, format!("the reply for {range:?} {why}"));
        if bytes.len() as u64 > range.max_len() {
            return Err(refuse("is longer than that"));
        }
        let request = self.position(range).zip(self.rounds.last_mut());
        let (position, round) = request.ok_or_else(|| refuse("was not asked for"))?;
        round[position].1 = Some(bytes);
        Ok(())
    }

    /// The bytes of `range`, if one reply holds them all, or an error if that reply ended too soon.
    pub(super) fn get(&self, range: &ByteRange) -> Option<Result<&[u8]>> {
        self.rounds.iter().find_map(|round| {
            let ByteRange::Span(span) = range else {
                // Only spans sort before the others.
                let others = &round[round.partition_point(|(asked, _)| asked.start() < u64::MAX)..];
                return others.iter().find(|(asked, _)| asked == range)?.1.as_deref().map(Ok);
            };
            let after = round.partition_point(|(asked, _)| asked.start() <= span.start);
            let (ByteRange::Span(asked), Some(bytes)) = round[..after].last()? else { return None };
            let part = || cut(bytes, asked.start, span).ok_or_else(|| past_end(span));
            (span.end <= asked.end).then(part)
        })
    }
}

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
