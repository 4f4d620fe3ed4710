//! The fast encoder of LZ4, Snappy and BloscLZ: one candidate for each position, and the first match wins.

use alloc::vec::Vec;
use core::hint::cold_path;
use core::ops::Range;

use zcodecs_stream::{Result, memory};

use crate::copy::SLACK;
use crate::matching::{match_len, match_len_backwards, read_u32, read_u64, window};
use crate::output::{Fault, Output};
use crate::vectors::{Block, Vectors};

/// The shortest match.
pub const MIN_MATCH: usize = 4;
/// No match covers this many bytes at the end. LZ4 demands it, and BloscLZ needs one.
pub const END_LITERALS: usize = 5;

const USUAL_TABLE_LOG: u32 = 12;

/// The stride stops growing here, so that matches are found again after a long stretch of noise.
const MAX_STRIDE: usize = 200;

/// The bytes that a probe needs: a shortest match, one more word, and the literals at the end.
/// That is more than the 12 that LZ4 demands after the start of a match.
const LOOKAHEAD: usize = MIN_MATCH + 8 + END_LITERALS;
type Lookahead = [u8; LOOKAHEAD];

/// How a format writes what the search finds.
pub trait Format {
    /// How many probes must fail before the stride between them grows.
    const PATIENCE: u32 = 64;
    /// One position inside each match enters the table: this many bytes before its end.
    const RECORDED_BEFORE_END: usize = 2;

    /// Whether a match is worth writing.
    #[inline(always)]
    fn pays(_distance: usize, _len: usize) -> bool {
        true
    }

    /// Writes a usual sequence into the output's window, and returns its length. It calls no function.
    /// `literals` starts with the `literal_len` that count. On anything rare, it gives up.
    fn quick(
        target: &mut [u8; SLACK],
        literals: &Block,
        literal_len: usize,
        distance: u16,
        len: usize,
    ) -> Option<usize>;

    /// Writes any sequence, with the same bytes.
    fn careful(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: u16,
        len: usize,
    ) -> Result<(), Fault>;

    /// Writes the `literals` of `data`, which may be none, and then a match.
    #[inline(always)]
    fn write_sequence(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: u16,
        len: usize,
    ) -> Result<(), Fault> {
        if let Some(source) = window(data, literals.start)
            && let Some(target) = output.window()
            && let Some(written) = Self::quick(target, source, literals.end - literals.start, distance, len)
        {
            output.advance(written);
            return Ok(());
        }
        cold_path();
        Self::careful(output, data, literals, distance, len)
    }

    /// Writes a match with no literals before it.
    #[inline(always)]
    fn write_match(output: &mut Output, distance: u16, len: usize) -> Result<(), Fault> {
        Self::write_sequence(output, &Block::default(), 0..0, distance, len)
    }

    /// Writes the literals after the last match.
    fn write_end(output: &mut Output, literals: &[u8]) -> Result<(), Fault>;
}

/// How hard to search.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The table has at most `1 << table_log` entries.
    pub table_log: u32,
    /// How many bytes choose a table entry, from 4 to 7. Shorter matches are seldom found.
    pub hashed_len: u32,
    /// The first stride between probes that fail, from 1 to 65537.
    pub acceleration: u32,
}

impl Effort {
    /// A table that fits the fastest cache, for an input of `len` bytes.
    pub const fn usual(len: usize, acceleration: u32) -> Self {
        // A long input has enough longer matches, which are quicker to write and to read.
        Self { table_log: USUAL_TABLE_LOG, hashed_len: if len <= 1 << 16 { 4 } else { 5 }, acceleration }
    }
}

/// The memory that searches reuse.
#[derive(Clone, Debug, Default)]
pub struct Table(Vec<u32>);

impl Table {
    /// A table that has allocated nothing.
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Starts a search through `len` bytes.
    pub fn search(&mut self, len: usize, effort: Effort) -> Result<Search<'_>> {
        let log = ((len.max(64) - 1).ilog2() + 1).min(effort.table_log);
        let entries = memory::room(&mut self.0, 1 << log)?;
        entries.fill(0);
        Ok(Search {
            entries,
            // The shift drops the bytes that are not hashed.
            multiplier: 0x9e37_79b1_85eb_ca87 << (64 - 8 * effort.hashed_len),
            index_shift: 64 - log,
            first_stride: effort.acceleration as usize,
        })
    }
}

/// One search through one input.
#[derive(Debug)]
pub struct Search<'a> {
    /// For each index, the last position, XORed with 32 more bits of its hash. Undone with the bits of other
    /// bytes, that gives a position far out of reach, so a probe that fails seldom needs to read the input.
    /// Past 4 GiB every probe fails.
    entries: &'a mut [u32],
    multiplier: u64,
    index_shift: u32,
    first_stride: usize,
}

impl Search<'_> {
    /// Appends all of `data` to `output`, and returns the length of the whole output.
    pub fn encode<F: Format>(self, data: &[u8], output: Output) -> Result<usize, Fault> {
        // A second copy of the loop, for a table of known size, has two more registers. Small CPUs go without.
        let (mut output, done) = if usize::BITS >= 64 && self.entries.len() == 1 << USUAL_TABLE_LOG {
            crate::with_vectors!(|cpu| {
                let entries = &mut self.entries[..1 << USUAL_TABLE_LOG];
                Search { entries, index_shift: 64 - USUAL_TABLE_LOG, ..self }
                    .write_matches::<F>(cpu, data, output)
            })
        } else {
            crate::with_vectors!(|cpu| self.write_matches::<F>(cpu, data, output))
        }?;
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
        if let Some(first) = window(data, 0) {
            self.replace(first, 0);
        }
        let mut done = 0;
        let mut next = self.scan::<F>(data, 1);
        while let Some((found, earlier)) = next {
            let end = match_end(cpu, data, earlier, found);
            let distance = found - earlier;
            let start = found - match_len_backwards(data, earlier, found, found - done);
            if !F::pays(distance, end - start) {
                next = self.scan::<F>(data, found + 1);
                continue;
            }
            F::write_sequence(&mut output, data, done..start, distance as u16, end - start)?;
            done = end;
            // Matches that follow at once are common, and need far less work.
            loop {
                let Some(here) = window(data, done) else { return Ok((output, done)) };
                if let Some(inside) = window(data, done - F::RECORDED_BEFORE_END) {
                    self.replace(inside, done - F::RECORDED_BEFORE_END);
                }
                let Some(earlier) = self.probe(data, here, done) else { break };
                let end = match_end(cpu, data, earlier, done);
                let distance = done - earlier;
                if !F::pays(distance, end - done) {
                    break;
                }
                F::write_match(&mut output, distance as u16, end - done)?;
                done = end;
            }
            next = self.scan::<F>(data, done + 1);
        }
        Ok((output, done))
    }

    /// The first position with a match that probes from `position` on meet, and the earlier one.
    #[inline(always)]
    fn scan<F: Format>(&mut self, data: &[u8], mut position: usize) -> Option<(usize, usize)> {
        // Matches tend to follow each other closely, so the first step is short.
        if let Some(earlier) = self.probe(data, window(data, position)?, position) {
            return Some((position, earlier));
        }
        position += 1;
        let mut stride = self.first_stride;
        loop {
            let mut probes = F::PATIENCE;
            while probes != 0 {
                if let Some(earlier) = self.probe(data, window(data, position)?, position) {
                    return Some((position, earlier));
                }
                position += stride;
                probes -= 1;
            }
            if stride < MAX_STRIDE {
                stride += 1 + stride / 4;
            }
        }
    }

    /// An earlier position that starts like `here`, the bytes at `position`.
    #[inline(always)]
    fn probe(&mut self, data: &[u8], here: &Lookahead, position: usize) -> Option<usize> {
        let earlier = self.replace(here, position);
        let distance = position.wrapping_sub(earlier);
        if distance > u16::MAX.into() {
            return None;
        }
        if let Some(there) = window::<LOOKAHEAD>(data, earlier)
            && read_u32(there, 0) == read_u32(here, 0)
            && earlier < position
        {
            return Some(earlier);
        }
        cold_path();
        None
    }

    /// Records `position`, whose bytes are `here`, and returns the one that it replaces.
    #[inline(always)]
    fn replace(&mut self, here: &Lookahead, position: usize) -> usize {
        let hash = read_u64(here, 0).wrapping_mul(self.multiplier);
        let check = (hash >> 20) as u32;
        let entry = &mut self.entries[(hash >> self.index_shift) as usize];
        (core::mem::replace(entry, position as u32 ^ check) ^ check) as usize
    }
}

/// The end of the match that a probe found at `position`.
#[inline(always)]
fn match_end(cpu: impl Vectors, data: &[u8], earlier: usize, position: usize) -> usize {
    let mut len = MIN_MATCH;
    // Most matches are short, and a word gives its answer sooner than a vector.
    if let Some(a) = window::<LOOKAHEAD>(data, earlier)
        && let Some(b) = window::<LOOKAHEAD>(data, position)
    {
        let difference = read_u64(a, len) ^ read_u64(b, len);
        if difference != 0 {
            return position + len + difference.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    let matchable = &data[..data.len().saturating_sub(END_LITERALS)];
    position + len + match_len(cpu, matchable, earlier + len, position + len)
}
