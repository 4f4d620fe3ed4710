//! The block decoder, after "LZ4 Block Format Description" (`doc/lz4_Block_format.md` in liblz4).
//!
//! Its section "Compressed block format" defines a sequence: a token whose halves start two lengths, the rest of the
//! literals' length, the literals, an offset of two bytes, and the rest of the match's length.

use core::hint::{cold_path, select_unpredictable};

use zcodecs_kernels::copy::SHORT_MATCH;
use zcodecs_kernels::elements::{Format, Start, decode_usual};
use zcodecs_kernels::greedy::MIN_MATCH;
use zcodecs_kernels::matching::{read_u32, window};
use zcodecs_kernels::output::{CAREFUL_ONLY, Fault as Stop, Output, read_count};
use zcodecs_kernels::vectors::Vectors;
use zcodecs_stream::Fault;

use crate::{CONTINUED, NAME};

/// Decodes a block to at most `limit` bytes.
#[cfg(feature = "alloc")]
pub fn decompress(data: &[u8], limit: usize) -> crate::Result<alloc::vec::Vec<u8>> {
    use zcodecs_stream::memory::{decode_resuming, filled};

    let (mut sequence, mut position, mut written) = (Sequence::new(), 0, 0);
    let resume = |output: &mut [u8]| {
        let mut output = Output::after(output, written);
        let stop = sequence.resume(data, &mut position, &mut output);
        written = output.written();
        if stop == Stop::Full {
            Ok(None)
        } else {
            Ok(sequence.finish(stop, position).map(|()| Some(written))?)
        }
    };
    filled(|buffer| decode_resuming(buffer, data.len(), limit, resume)).map_err(|error| error.in_codec(NAME))
}

/// The workspace that [`decompress_in`] needs: none.
pub const fn decompress_workspace_len() -> usize {
    0
}

/// Decodes the block that is all of `data` without an allocator, and returns its length.
/// The rest of `output` may change too.
#[inline]
pub fn decompress_in(data: &[u8], output: &mut [u8], _workspace: &mut [u8]) -> Result<usize, Fault> {
    decode_all(data, output).map_err(|fault| fault.in_codec(&NAME))
}

#[cfg(feature = "alloc")]
zcodecs_stream::coder! {
    /// Decodes into the caller's buffers. It allocates nothing.
    Decoder;
    /// Decodes the block that is all of `data`, and returns its length.
    /// The rest of `output` may change too.
    decompress = decompress_in;
}

#[inline]
pub fn decode_all(data: &[u8], output: &mut [u8]) -> Result<usize, Fault> {
    let (mut sequence, mut position, mut output) = (Sequence::new(), 0, Output::new(output));
    let stop = sequence.resume(data, &mut position, &mut output);
    sequence.finish(stop, position).map(|()| output.written())
}

/// The careful loop, which can stop at any byte of the input or the output.
#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    next: Part,
    token: u8,
    distance: u16,
    /// Of the literals or the match: as far as it is read, and then what is left to copy.
    len: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Token,
    LiteralLen,
    Literals,
    OffsetLow,
    OffsetHigh,
    MatchLen,
    Match,
}

impl Sequence {
    pub const fn new() -> Self {
        Self { next: Part::Token, token: 0, distance: 0, len: 0 }
    }

    /// Decodes until the input or the room is used up, or a match is wrong.
    #[inline(always)]
    pub fn resume(&mut self, input: &[u8], position: &mut usize, output: &mut Output) -> Stop {
        loop {
            if let Err(stop) = self.step(input, position, output) {
                return stop;
            }
        }
    }

    /// Whether the block may end here: only after literals ("End of block conditions"). The other two conditions there
    /// bind encoders alone.
    #[inline]
    pub fn is_at_end(&self) -> bool {
        self.next == Part::OffsetLow
    }

    /// The outcome of a block whose input is all there.
    #[inline]
    fn finish(&self, stop: Stop, position: usize) -> Result<(), Fault> {
        if self.is_at_end() { Ok(()) } else { Err(Fault::from(stop).at_byte(position as u64)) }
    }

    #[inline(always)]
    fn step(&mut self, input: &[u8], position: &mut usize, output: &mut Output) -> Result<(), Stop> {
        if self.next == Part::Token {
            *position = decode_usual::<Sequences>(input, *position, output);
            self.token = read_byte(input, position)?;
            self.len = usize::from(self.token >> 4);
            self.next = if self.len == CONTINUED { Part::LiteralLen } else { Part::Literals };
        }
        if self.next == Part::LiteralLen {
            self.read_len(input, position)?;
            self.next = Part::Literals;
        }
        if self.next == Part::Literals {
            if self.len != 0 {
                let len = self.len.min(input.len() - *position).min(output.room());
                output.push_literals(input, *position, len)?;
                (*position, self.len) = (*position + len, self.len - len);
                if self.len != 0 {
                    return Err(if *position == input.len() { Stop::Truncated } else { Stop::Full });
                }
            }
            self.next = Part::OffsetLow;
        }
        if self.next == Part::OffsetLow {
            self.distance = read_byte(input, position)?.into();
            self.next = Part::OffsetHigh;
        }
        if self.next == Part::OffsetHigh {
            self.distance |= u16::from(read_byte(input, position)?) << 8;
            self.len = MIN_MATCH + usize::from(self.token & 15);
            self.next = if self.len == MIN_MATCH + CONTINUED { Part::MatchLen } else { Part::Match };
        }
        if self.next == Part::MatchLen {
            self.read_len(input, position)?;
            self.next = Part::Match;
        }
        let len = self.len.min(output.room());
        output.push_match(self.distance.into(), len)?;
        self.len -= len;
        if self.len != 0 {
            return Err(Stop::Full);
        }
        self.next = Part::Token;
        Ok(())
    }

    /// Adds the bytes that continue a length. The sum saturates.
    #[inline(always)]
    fn read_len(&mut self, input: &[u8], position: &mut usize) -> Result<(), Stop> {
        while !CAREFUL_ONLY && window(input, *position) == Some(&[255; 8]) {
            (*position, self.len) = (*position + 8, self.len.saturating_add(8 * 255));
        }
        loop {
            let byte = read_byte(input, position)?;
            self.len = self.len.saturating_add(byte.into());
            if byte != 255 {
                return Ok(());
            }
        }
    }
}

#[inline(always)]
fn read_byte(input: &[u8], position: &mut usize) -> Result<u8, Stop> {
    let byte = *input.get(*position).ok_or(Stop::Truncated)?;
    *position += 1;
    Ok(byte)
}

/// The fast loop. Each of its wide copies is checked by the window that it goes through, so a sequence near the end of
/// either buffer is left to the careful loop, and so is every error.
///
/// A window of 32 bytes on the input holds a token, 14 literals and the four bytes after them.
struct Sequences;

impl Format for Sequences {
    #[inline(always)]
    fn shortest(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        let (literal_len, len) = (element.byte >> 4, MIN_MATCH + (element.byte & 15));
        if literal_len >= CONTINUED || len > SHORT_MATCH {
            return None;
        }
        let bytes = window::<32>(input, element.position)?;
        let distance = u16::from_le_bytes(*bytes[1 + literal_len..].first_chunk()?).into();
        let next = element.after(bytes, literal_len + 3);
        output.window()?[..16].copy_from_slice(&bytes[1..17]);
        output.try_short_match_after(cpu, literal_len, distance, len)?;
        Some(next)
    }

    #[inline(always)]
    fn quick(cpu: impl Vectors, input: &[u8], element: Start, output: &mut Output) -> Option<Start> {
        let bytes = window::<32>(input, element.position)?;
        let (literal_len, len_code) = (element.byte >> 4, element.byte & 15);
        // `tail` is the offset and the two bytes after it.
        let (tail, mut position);
        if literal_len < CONTINUED {
            output.window()?[..16].copy_from_slice(&bytes[1..17]);
            output.advance(literal_len);
            (tail, position) = (read_u32(bytes, 1 + literal_len), element.position + 1 + literal_len);
        } else {
            let mut literal_len = CONTINUED + usize::from(bytes[1]);
            position = element.position + 2;
            if bytes[1] == 255 {
                literal_len = literal_len.saturating_add(read_count(input, &mut position).ok()?);
            }
            output.try_literals(input, position, literal_len)?;
            position += literal_len;
            tail = read_u32(window::<32>(input, position)?, 0);
            if MIN_MATCH + len_code <= SHORT_MATCH {
                output.try_short_match(cpu, tail as usize & 0xffff, MIN_MATCH + len_code)?;
                return Start::at(input, position + 2);
            }
        }
        // Whether the length goes on is hard to predict, so its first byte takes no branch.
        let continued = len_code == CONTINUED;
        let mut len = MIN_MATCH + len_code + select_unpredictable(continued, tail as usize >> 16 & 255, 0);
        position += 2 + usize::from(continued);
        if len == MIN_MATCH + CONTINUED + 255 {
            cold_path();
            len = len.saturating_add(read_count(input, &mut position).ok()?);
        }
        output.try_match(cpu, tail as usize & 0xffff, len)?;
        Start::at(input, position)
    }
}
