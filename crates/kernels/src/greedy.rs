//! The fast encoder of LZ4, Snappy and BloscLZ: one candidate for each position, and the first match wins.

use core::hint::cold_path;
use core::ops::Range;

use crate::copy::SLACK;
use crate::matching::{extend, match_len, match_len_backwards, read_u32, read_u64, window};
use crate::output::{CAREFUL_ONLY, Fault, Output};
use crate::vectors::{Block, Vectors, WIDTH};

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
pub trait Format: Sized {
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
        if CAREFUL_ONLY {
            return Self::careful(output, data, literals, distance, len);
        }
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
        Self::write_sequence(output, if CAREFUL_ONLY { &[] } else { &[0; WIDTH] }, 0..0, distance, len)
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

    /// The bytes of the table for an input of `len` bytes, with its prefix.
    #[inline]
    pub const fn table_len(&self, len: usize) -> usize {
        let log = (len.saturating_sub(1) | 63).ilog2() + 1;
        size_of::<Entry>() << if log < self.table_log { log } else { self.table_log }
    }
}

/// As bytes, so that a table needs no alignment.
type Entry = [u8; 4];

/// One search through one input.
#[derive(Debug)]
pub struct Search<'a> {
    /// For each index, the last position, XORed with 32 more bits of its hash. Undone with the bits of other
    /// bytes, that gives a position far out of reach, so a probe that fails seldom needs to read the input.
    /// Past 4 GiB every probe fails.
    entries: &'a mut [Entry],
    multiplier: u64,
    index_shift: u32,
    first_stride: usize,
}

impl<'t> Search<'t> {
    /// Starts a search in a `table` of [`Effort::table_len`] bytes.
    #[inline]
    pub fn new(table: &'t mut [u8], effort: Effort) -> Self {
        table.fill(0);
        let entries = table.as_chunks_mut().0;
        Self {
            // The shift drops the bytes that are not hashed.
            multiplier: 0x9e37_79b1_85eb_ca87 << (64 - 8 * effort.hashed_len),
            index_shift: 64 - entries.len().trailing_zeros(),
            first_stride: effort.acceleration as usize,
            entries,
        }
    }

    /// Appends `data` from `start` on to `output`, and returns the length of the whole output. Matches may reach
    /// into what comes before.
    #[inline]
    pub fn encode<F: Format>(mut self, data: &[u8], start: usize, output: Output) -> Result<usize, Fault> {
        self.enter_prefix(data, start);
        // A second copy of the loop, for a table of known size, has two more registers. Small CPUs go without.
        let (mut output, done) = if usize::BITS >= 64 && self.entries.len() == 1 << USUAL_TABLE_LOG {
            crate::with_vectors!(|cpu| {
                let entries = &mut self.entries[..1 << USUAL_TABLE_LOG];
                Search { entries, index_shift: 64 - USUAL_TABLE_LOG, ..self }
                    .write_matches::<F>(cpu, data, start, output)
            })
        } else {
            crate::with_vectors!(|cpu| self.write_matches::<F>(cpu, data, start, output))
        }?;
        F::write_end(&mut output, data.get(done..).unwrap_or_default())?;
        Ok(output.written())
    }

    /// Enters the first position, and those before `start` ever more thinly the further back they lie: about 7,000
    /// of 64 KiB. A match that is found late still grows backwards.
    #[inline]
    fn enter_prefix(&mut self, data: &[u8], start: usize) {
        let mut position = 0;
        while let Some(here) = window(data, position) {
            self.replace(here, position);
            position += 1 + (start - position) / 2048;
            if position >= start {
                break;
            }
        }
    }

    /// Writes everything up to the end of the last match, and returns that position.
    #[inline(always)]
    fn write_matches<'a, F: Format>(
        mut self,
        cpu: impl Vectors,
        data: &[u8],
        mut done: usize,
        mut output: Output<'a>,
    ) -> Result<(Output<'a>, usize), Fault> {
        let mut next = self.scan::<F>(data, done.max(1));
        while let Some((found, earlier)) = next {
            let end = match_end(cpu, data, earlier, found);
            let distance = found - earlier;
            let start = match_start(data, earlier, found, done);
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
        // The same index, without a 64-bit shift by a variable.
        let index = if CAREFUL_ONLY {
            ((hash >> 32) as u32 >> (self.index_shift - 32)).into()
        } else {
            hash >> self.index_shift
        };
        let entry = &mut self.entries[index as usize];
        (u32::from_ne_bytes(core::mem::replace(entry, (position as u32 ^ check).to_ne_bytes())) ^ check)
            as usize
    }
}

/// The start of the match that a probe found at `position`, which is `floor` at the earliest.
#[inline(always)]
fn match_start(data: &[u8], earlier: usize, position: usize, floor: usize) -> usize {
    if CAREFUL_ONLY {
        let (before, literals) =
            (data.get(..earlier).unwrap_or_default(), data.get(floor..position).unwrap_or_default());
        return position - before.iter().rev().zip(literals.iter().rev()).take_while(|(a, b)| a == b).count();
    }
    position - match_len_backwards(data, earlier, position, position - floor)
}

/// The end of the match that a probe found at `position`.
#[inline(always)]
fn match_end(cpu: impl Vectors, data: &[u8], earlier: usize, position: usize) -> usize {
    if CAREFUL_ONLY {
        return match_end_by_words(data, position - earlier, position + MIN_MATCH);
    }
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

#[inline(never)]
fn match_end_by_words(data: &[u8], distance: usize, end: usize) -> usize {
    let compare = |a: &[u8; 4], b: &[u8; 4]| {
        (u32::from_le_bytes(*a) ^ u32::from_le_bytes(*b)).trailing_zeros() as usize / 8
    };
    let (Ok(len) | Err(len)) = extend(data, end - distance, end, usize::MAX, compare);
    // A probe has seen its lookahead, so the literals at the end are there, and they are more than a step.
    (end + len).min(data.len() - END_LITERALS)
}
