//! The blocks of a deflate stream (RFC 1951), in careful steps between which decoding can stop and resume.
//!
//! A step reads at most 32 bits. If the input ends within them, it is undone, and those bits are carried over.

use super::bits::{Bits, Carry};
use super::code::{Code, Codes};
use super::entry::Entry;
use super::output::Output;
use super::problem::Problem;
use crate::format::*;

/// A block's look-up tables, and the fast loop that goes with them.
pub trait Tables {
    /// Whether speed matters more than the size of the code.
    const IS_WIDE: bool;
    /// The index bits of the main table.
    const MAIN_BITS: usize;

    /// `input_left` hints at how much effort will repay.
    fn build(&mut self, codes: &Codes, input_left: usize);

    /// Replaces the tables with one for the code lengths of a header, whose entries are `symbol << 8 | length`.
    fn build_for_header(&mut self, code: &Code);

    fn header(&self, bits: u64) -> u32;
    fn main(&self, bits: u64) -> Entry;
    fn distance(&self, bits: u64) -> Entry;

    /// Decodes while the input and the output have their margins and nothing rare comes. Returns what is left of
    /// a match that it has begun.
    fn fast(&self, codes: &Codes, bits: &mut Bits, output: &mut Output) -> Result<Stage, Problem>;
}

/// The entry of the header's table for bits that start no codeword.
pub const NO_HEADER_SYMBOL: u32 = u32::MAX << 8;

/// What the next step reads, with its section of RFC 1951.
#[derive(Clone, Copy)]
pub enum Stage {
    /// BFINAL and BTYPE (3.2.3).
    BlockHeader,
    /// LEN and NLEN (3.2.4).
    StoredLength,
    Stored {
        left: u16,
    },
    /// HLIT, HDIST and HCLEN (3.2.7).
    Counts,
    /// The lengths of the code for the code lengths (3.2.7).
    HeaderCode {
        index: u16,
    },
    /// The lengths of both codes, as one sequence with repeats (3.2.7).
    CodeLengths {
        index: u16,
    },
    /// A literal, a length or the block's end (3.2.5).
    Symbol,
    Distance {
        len: u16,
    },
    Match {
        len: u16,
        distance: u16,
    },
    BlockEnd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// All the input is consumed.
    Starved,
    /// The next one or two bytes do not fit the output.
    Full,
    /// The last block has ended.
    End,
}

pub struct Blocks {
    pub stage: Stage,
    carry: Carry,
    is_last: bool,
    /// Whether the tables hold the fixed codes, which many short blocks in a row may use.
    pub has_fixed_tables: bool,
    /// How many lengths the header lists: for its own code, for the main one, and for that and the distances'.
    counts: [u16; 3],
    codes: Codes,
    /// With room to write any repeat of the previous length as one word.
    lengths: [u8; SYMBOLS + 8],
}

/// Why the steps ended.
enum Exit {
    Stop(Stop),
    Problem(Problem),
}

impl From<Problem> for Exit {
    #[inline(always)]
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl Blocks {
    pub const NEW: Self = Self {
        stage: Stage::BlockHeader,
        carry: Carry::NONE,
        is_last: false,
        has_fixed_tables: false,
        counts: [0; _],
        codes: Codes::EMPTY,
        lengths: [0; _],
    };

    pub fn reset(&mut self) {
        (self.stage, self.carry) = (Stage::BlockHeader, Carry::NONE);
    }

    /// Decodes from `position` on, and moves it past the last byte of which it used a bit.
    pub fn run(
        &mut self,
        tables: &mut impl Tables,
        input: &[u8],
        position: &mut usize,
        output: &mut Output,
    ) -> Result<Stop, Problem> {
        let mut bits = Bits::new(input, *position, self.carry);
        let exit = loop {
            if let Stage::Symbol = self.stage {
                match tables.fast(&self.codes, &mut bits, output) {
                    Ok(stage) => self.stage = stage,
                    Err(problem) => break problem.into(),
                }
            }
            bits.refill();
            let mut before = bits;
            match self.step(tables, &mut bits, &mut before, output) {
                Ok(stage) => self.stage = stage,
                Err(exit @ Exit::Problem(_)) => break exit,
                Err(exit) => {
                    bits = before;
                    break exit;
                }
            }
        };
        if let Exit::Stop(Stop::Starved) = exit {
            bits.take_rest();
        } else {
            bits.give_back();
        }
        (*position, self.carry) = (bits.next, bits.carry());
        match exit {
            Exit::Stop(stop) => Ok(stop),
            Exit::Problem(problem) => Err(problem),
        }
    }

    /// Returns the next stage. A stop goes back to `before`, which a step that is done in parts moves on.
    #[inline(always)]
    fn step<'a, T: Tables>(
        &mut self,
        tables: &mut T,
        bits: &mut Bits<'a>,
        before: &mut Bits<'a>,
        output: &mut Output,
    ) -> Result<Stage, Exit> {
        Ok(match self.stage {
            Stage::BlockHeader => {
                let header = field(bits, 3)?;
                self.is_last = header & 1 == 1;
                match header >> 1 {
                    STORED_BLOCK => {
                        bits.skip(bits.count % 8);
                        Stage::StoredLength
                    }
                    FIXED_BLOCK => self.build(tables, true, bits)?,
                    DYNAMIC_BLOCK => Stage::Counts,
                    _ => return Err(Problem::BlockType.into()),
                }
            }
            Stage::StoredLength => match (bits.take(16), field(bits, 16)?) {
                (len, complement) if len ^ complement == 0xffff => Stage::Stored { left: len as u16 },
                _ => return Err(Problem::StoredLength.into()),
            },
            Stage::Stored { left: 0 } => Stage::BlockEnd,
            Stage::Stored { left } => {
                // No bit is carried here, since the lengths ended on a byte.
                bits.give_back();
                let rest = bits.input.get(bits.next..).unwrap_or_default();
                let content = rest.get(..left.into()).unwrap_or(rest);
                let len = crate::copy_prefix(output.room(), content);
                if len == 0 {
                    return Err(Exit::Stop(if content.is_empty() { Stop::Starved } else { Stop::Full }));
                }
                bits.next += len;
                output.written += len;
                Stage::Stored { left: left - len as u16 }
            }
            Stage::Counts => {
                let counts = field(bits, 14)? as u16;
                let main_count = FIRST_LENGTH as u16 + counts % 32;
                if usize::from(main_count) > FIRST_LENGTH + LENGTHS.len() {
                    return Err(Problem::TooManySymbols.into());
                }
                self.counts = [4 + (counts >> 10), main_count, main_count + 1 + (counts >> 5) % 32];
                self.lengths = [0; _];
                Stage::HeaderCode { index: 0 }
            }
            Stage::HeaderCode { index } if index < self.counts[0] => {
                // Ten lengths of 3 bits fit one step.
                let count = (self.counts[0] - index).min(10);
                let mut lengths = field(bits, 3 * u32::from(count))?;
                for &symbol in HEADER_ORDER.iter().skip(index.into()).take(count.into()) {
                    self.lengths[usize::from(symbol)] = lengths as u8 % 8;
                    lengths >>= 3;
                }
                Stage::HeaderCode { index: index + count }
            }
            Stage::HeaderCode { .. } => {
                let code: &mut Code = &mut self.codes.distance;
                self.has_fixed_tables = false;
                code.assign(&self.lengths[..HEADER_ORDER.len() + 1])?;
                tables.build_for_header(code);
                self.lengths[..HEADER_ORDER.len()].fill(0);
                Stage::CodeLengths { index: 0 }
            }
            Stage::CodeLengths { index } => {
                self.read_code_lengths(tables, index.into(), bits, before)?;
                self.build(tables, false, bits)?
            }
            Stage::Symbol => {
                let entry = match tables.main(bits.buffer) {
                    Entry::LONG => Entry::of_long_main(&self.codes, bits.buffer, T::MAIN_BITS),
                    entry => entry,
                };
                let len = if entry.is_plain() { entry.len() } else { entry.long_len(bits.buffer) };
                skip(bits, entry.0)?;
                if entry.is_plain() {
                    let (pair, count) = entry.literals();
                    let room = output.room().get_mut(..count).ok_or(Exit::Stop(Stop::Full))?;
                    room.iter_mut().zip(pair).for_each(|(place, literal)| *place = literal);
                    output.written += count;
                }
                match len {
                    0 if entry.is_plain() => Stage::Symbol,
                    0 if entry.is_end() => Stage::BlockEnd,
                    0 => return Err(Problem::Symbol.into()),
                    _ => Stage::Distance { len: len as u16 },
                }
            }
            Stage::Distance { len } => {
                let mut span = tables.distance(bits.buffer);
                if span == Entry::NO_DISTANCE {
                    let (symbol, length) =
                        self.codes.both().1.search(bits.buffer as u16, 0).ok_or(Problem::Symbol)?;
                    // An unused symbol's codeword is skipped too, since zeros past the input may have led to it.
                    span = Entry::of_span(DISTANCES.get(symbol).copied().unwrap_or(Span::NONE), length);
                }
                let distance = span.value(bits.buffer) as u16;
                skip(bits, span.0)?;
                if distance == 0 {
                    return Err(Problem::Symbol.into());
                }
                Stage::Match { len, distance }
            }
            Stage::Match { len, distance } => {
                let copied = if T::IS_WIDE {
                    output.copy_match::<true>(distance.into(), len.into())?
                } else {
                    output.copy_match::<false>(distance.into(), len.into())?
                };
                match len - copied as u16 {
                    0 => Stage::Symbol,
                    _ if copied == 0 => return Err(Exit::Stop(Stop::Full)),
                    len => Stage::Match { len, distance },
                }
            }
            Stage::BlockEnd if self.is_last => return Err(Exit::Stop(Stop::End)),
            Stage::BlockEnd => Stage::BlockHeader,
        })
    }

    /// Reads the lengths of both codes from `index` on. Each is a step of its own.
    #[inline(always)]
    fn read_code_lengths<'a>(
        &mut self,
        tables: &impl Tables,
        mut index: usize,
        bits: &mut Bits<'a>,
        before: &mut Bits<'a>,
    ) -> Result<(), Exit> {
        let [_, main_count, count] = self.counts.map(usize::from);
        // A copy stays in registers.
        let mut reader = *bits;
        let outcome = loop {
            let Some(room) = self
                .lengths
                .get_mut(index..)
                .and_then(<[u8]>::first_chunk_mut::<8>)
                .filter(|_| index < count)
            else {
                break if index == count { Ok(()) } else { Err(Problem::Repeat) };
            };
            let entry = tables.header(reader.buffer);
            reader.refill();
            let (start, symbol) = (reader, (entry >> 8) as usize);
            reader.skip(entry);
            let repeat = REPEATS.get(symbol.wrapping_sub(FIRST_REPEAT));
            let times = repeat.map_or(1, |repeat| {
                usize::from(repeat.base) + reader.take(repeat.extra_bits.into()) as usize
            });
            if reader.overran() {
                (*before, self.stage) = (start, Stage::CodeLengths { index: index as u16 });
                return Err(Exit::Stop(Stop::Starved));
            }
            if symbol < FIRST_REPEAT {
                room[0] = symbol as u8;
            } else if repeat.is_none() {
                break Err(Problem::Incomplete);
            } else if symbol == FIRST_REPEAT {
                let Some(&previous) = self.lengths.get(index.wrapping_sub(1)) else {
                    break Err(Problem::Repeat);
                };
                let word = (u64::from(previous) * 0x0101_0101_0101_0101) >> (64 - 8 * times);
                if let Some(room) = self.lengths.get_mut(index..).and_then(<[u8]>::first_chunk_mut) {
                    *room = word.to_le_bytes();
                }
            }
            index += times;
        };
        *bits = reader;
        outcome?;
        if self.lengths[END_OF_BLOCK] == 0 {
            return Err(Problem::NoEndOfBlock.into());
        }
        // The distances' lengths move up to their own place, and leave zeros behind.
        for index in (0..DISTANCE_SYMBOLS).rev() {
            let length = self.lengths.get_mut(main_count + index).map_or(0, core::mem::take);
            self.lengths[MAIN_SYMBOLS + index] = length;
        }
        Ok(())
    }

    #[inline(never)]
    fn build(&mut self, tables: &mut impl Tables, is_fixed: bool, bits: &Bits) -> Result<Stage, Problem> {
        if is_fixed && self.has_fixed_tables {
            return Ok(Stage::Symbol);
        }
        if is_fixed {
            self.lengths
                .iter_mut()
                .enumerate()
                .for_each(|(symbol, length)| *length = fixed_code_length(symbol));
        }
        self.has_fixed_tables = false;
        Code::assign(&mut self.codes.main, &self.lengths[..MAIN_SYMBOLS])?;
        Code::assign(&mut self.codes.distance, &self.lengths[MAIN_SYMBOLS..SYMBOLS])?;
        tables.build(&self.codes, bits.input.len().saturating_sub(bits.next));
        self.has_fixed_tables = is_fixed;
        Ok(Stage::Symbol)
    }
}

#[inline(always)]
fn skip(bits: &mut Bits, count: u32) -> Result<(), Exit> {
    bits.skip(count);
    if bits.overran() { Err(Exit::Stop(Stop::Starved)) } else { Ok(()) }
}

#[inline(always)]
fn field(bits: &mut Bits, count: u32) -> Result<u32, Exit> {
    let value = bits.buffer as u32 & ((1 << count) - 1);
    skip(bits, count).map(|()| value)
}
