//! The fast encoder of LZ4, Snappy and BloscLZ: one candidate for each position, and the first match wins.

use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::{Result, memory};

use crate::matching::{match_len, match_len_backwards, read_u64, window};
use crate::output::{Fault, Output};
use crate::vectors::Vectors;

/// The shortest match.
pub const MIN_MATCH: usize = 4;
/// No match starts in this many bytes at the end, bar the first of them. LZ4 demands it.
pub const END_WITHOUT_MATCH_START: usize = 12;
/// No match covers this many bytes at the end. LZ4 demands it, and BloscLZ needs one.
pub const END_LITERALS: usize = 5;

const MAX_TABLE_LOG: u32 = 14;
/// The stride between probes counts in fractions of a byte with this many bits.
const STRIDE_FRACTION_BITS: u32 = 6;

/// How a format writes what the search finds.
pub trait Format {
    /// Whether a match is worth writing.
    #[inline(always)]
    fn pays(_distance: usize, _len: usize) -> bool {
        true
    }

    /// Writes the `literals` of `data`, which may be none, and then a match.
    fn write_sequence(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: u16,
        len: usize,
    ) -> Result<(), Fault>;

    /// Writes the literals after the last match.
    fn write_end(output: &mut Output, literals: &[u8]) -> Result<(), Fault>;
}

/// How hard to search.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The table has at most `1 << table_log` entries. Up to 14.
    pub table_log: u32,
    /// How many bytes choose a table entry, from 4 to 8. Shorter matches are seldom found.
    pub hashed_len: u32,
    /// The first stride between probes that fail, from 1 to 65537.
    pub acceleration: u32,
}

/// The memory that searches reuse.
#[derive(Clone, Debug, Default)]
pub struct Table(Vec<u16>);

impl Table {
    /// A table that has allocated nothing.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Starts a search through `len` bytes.
    pub fn search(&mut self, len: usize, effort: Effort) -> Result<Search<'_>> {
        let log = (len.max(64).ilog2() + 1).min(effort.table_log);
        let positions = memory::room(&mut self.0, 1 << log)?;
        positions.fill(0);
        Ok(Search {
            positions,
            // The shift drops the bytes that are not hashed.
            multiplier: 0x9e37_79b1_85eb_ca87 << (64 - 8 * effort.hashed_len),
            first_stride: (effort.acceleration as usize) << STRIDE_FRACTION_BITS,
        })
    }
}

/// One search through one input.
#[derive(Debug)]
pub struct Search<'a> {
    /// The low 16 bits of the last position with each hash. So every entry, however old, names a position
    /// within reach, and only its bytes need a check.
    positions: &'a mut [u16],
    multiplier: u64,
    first_stride: usize,
}

impl Search<'_> {
    /// Appends all of `data` to `output`, and returns the length of the whole output.
    pub fn encode<F: Format>(self, data: &[u8], output: Output) -> Result<usize, Fault> {
        let (mut output, done) = crate::with_vectors!(|cpu| self.write_matches::<F>(cpu, data, output))?;
        F::write_end(&mut output, &data[done..])?;
        Ok(output.written())
    }

    /// Writes everything up to the end of the last match, and returns that position.
    #[inline(always)]
    fn write_matches<'a, F: Format>(
        mut self,
        cpu: impl Vectors,
        data: &[u8],
        mut output: Output<'a>,
    ) -> Result<(Output<'a>, usize), Fault> {
        assert!(!self.positions.is_empty());
        let matchable = &data[..data.len().saturating_sub(END_LITERALS)];
        let (mut done, mut position) = (0, 1);
        while let Some((found, distance)) = self.find(data, position) {
            let earlier = found - usize::from(distance);
            let end = found + MIN_MATCH + match_len(cpu, matchable, earlier + MIN_MATCH, found + MIN_MATCH);
            let start = found - match_len_backwards(data, earlier, found, found - done);
            if !F::pays(distance.into(), end - start) {
                position = found + 1;
                continue;
            }
            F::write_sequence(&mut output, data, done..start, distance, end - start)?;
            (done, position) = (end, end);
            if let Some(word) = word_at(data, end - 2) {
                self.replace(word, end - 2);
            }
        }
        Ok((output, done))
    }

    /// The position and distance of the first match that probes from `position` on meet.
    #[inline(always)]
    fn find(&mut self, data: &[u8], mut position: usize) -> Option<(usize, u16)> {
        // Matches tend to follow each other closely, so the first probes leave no gaps.
        for _ in 0..2 {
            if let Some(distance) = self.probe(data, position, word_at(data, position)?) {
                return Some((position, distance));
            }
            position += 1;
        }
        let mut stride = self.first_stride;
        loop {
            if let Some(distance) = self.probe(data, position, word_at(data, position)?) {
                return Some((position, distance));
            }
            position += stride >> STRIDE_FRACTION_BITS;
            stride += 1;
        }
    }

    #[inline(always)]
    fn probe(&mut self, data: &[u8], position: usize, word: u64) -> Option<u16> {
        let distance = self.replace(word, position);
        let earlier = word_at(data, position - usize::from(distance))?;
        (earlier as u32 == word as u32 && distance != 0).then_some(distance)
    }

    /// Records `position`, whose bytes are `word`, and returns the distance to the entry that it replaces.
    #[inline(always)]
    fn replace(&mut self, word: u64, position: usize) -> u16 {
        let hash = (word.wrapping_mul(self.multiplier) >> (64 - MAX_TABLE_LOG)) as usize;
        let entry = &mut self.positions[hash & (self.positions.len() - 1)];
        (position as u16).wrapping_sub(core::mem::replace(entry, position as u16))
    }
}

/// The 8 bytes at `position`, if a match may start there.
#[inline(always)]
fn word_at(data: &[u8], position: usize) -> Option<u64> {
    window::<END_WITHOUT_MATCH_START>(data, position).map(|bytes| read_u64(bytes, 0))
}
