//! Working out which ranges a read needs next.

use alloc::vec::Vec;
use core::ops::Range;

use super::{Coalescing, Fetched, Stored};
use crate::{ByteRange, Limits, Result};

/// Collects the ranges that a partial read lacks.
#[derive(Debug, Default)]
pub struct Plan {
    missing: Vec<ByteRange>,
    /// Whether what is missing will show that yet more is needed.
    continues: bool,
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
    fn into_ranges(mut self, coalescing: Coalescing) -> Vec<ByteRange> {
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

impl Fetched {
    /// The ranges to fetch now, in order. `planner` runs once the last round has all its replies. It is empty once
    /// decoding can start.
    pub fn needs(
        &mut self,
        limits: &Limits,
        planner: impl FnOnce(Stored<'_>, &mut Plan) -> Result<()>,
    ) -> Result<Vec<ByteRange>> {
        let open = self.rounds.last().into_iter().flatten().filter(|(_, reply)| reply.is_none());
        let open: Vec<_> = open.map(|(range, _)| range.clone()).collect();
        if !open.is_empty() || self.is_planned {
            return Ok(open);
        }
        let mut plan = Plan::default();
        planner(self.stored(), &mut plan)?;
        let continues = plan.continues;
        let ranges =
            plan.into_ranges(self.coalescing.unwrap_or(Coalescing { max_gap: 0, max_len: u64::MAX }));
        let stated = ranges.iter().filter(|range| **range != ByteRange::All).map(ByteRange::max_len);
        let total = usize::try_from(stated.fold(0, u64::saturating_add)).ok();
        Limits::check("the number of bytes to fetch", total, "decoded_bytes", limits.decoded_bytes)?;
        self.is_planned = !continues;
        self.rounds.push(ranges.iter().map(|range| (range.clone(), None)).collect());
        Ok(ranges)
    }
}
