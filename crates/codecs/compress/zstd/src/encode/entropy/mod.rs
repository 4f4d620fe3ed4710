//! The entropy stage: from sequences to the bytes of a block.
//!
//! Steps with large locals are `inline(never)`, so that they take turns on a microcontroller's stack.

mod bits;
pub mod codes;
#[cfg(target_arch = "x86_64")]
mod codes_avx2;
#[cfg(target_arch = "aarch64")]
mod codes_neon;
#[cfg(feature = "alloc")]
mod dictionary;
pub mod distribution;
mod fse;
pub mod huffman;
pub mod literals;
mod sequences;

use core::ops::Range;

use zcodecs_stream::take;

use super::sequences::Sequences;
use crate::format::{BLOCK_HEADER_LEN, FIRST_REPEAT_OFFSETS};
#[cfg(feature = "alloc")]
pub use dictionary::DictionaryCodes;
use distribution::Distribution;
pub use literals::LiteralCoding;
use literals::LiteralWriter;
use sequences::SequenceWriter;

/// What wide stores may touch past the end of a block.
const SLACK: usize = 8;

const RAW: u32 = 0;
const RUN: u32 = 1;
const COMPRESSED: u32 = 2;

/// The room that is needed to write `len` bytes as one block, or as up to one for each KiB.
pub const fn block_room(len: usize) -> usize {
    len + len / 256 + BLOCK_HEADER_LEN + SLACK
}

/// Whether there are several bytes, all equal.
pub fn is_run(bytes: &[u8]) -> bool {
    bytes.len() > 1 && bytes[0] == bytes[bytes.len() - 1] && bytes[1..] == bytes[..bytes.len() - 1]
}

/// What the decoder remembers from one block to the next.
#[derive(Debug)]
pub struct Remembered {
    repeats: [u32; 3],
    has_huffman_code: bool,
    distributions: [Distribution; 3],
}

impl Default for Remembered {
    fn default() -> Self {
        Self {
            repeats: FIRST_REPEAT_OFFSETS,
            has_huffman_code: false,
            distributions: [Distribution::NONE; 3],
        }
    }
}

/// Writes the blocks of a frame.
pub struct BlockWriter<'a> {
    repeats: &'a mut [u32; 3],
    literals: LiteralWriter<'a>,
    sequences: SequenceWriter<'a>,
}

impl<'a> BlockWriter<'a> {
    /// As on 64-bit CPUs everywhere, so that a budget leads to the same frames on all.
    pub const MEMORY_LEN: usize = size_of::<([u64; 256], huffman::Lengths)>()
        + size_of::<literals::Counters>()
        + size_of::<sequences::Tables>();

    /// Takes [`Self::MEMORY_LEN`] off the front of `memory`, which is aligned, and as the last block left it.
    pub fn new(remembered: &'a mut Remembered, memory: &mut &'a mut [u8]) -> Self {
        let mut own = memory.split_off_mut(..Self::MEMORY_LEN).unwrap_or_default();
        let parts = take(&mut own).zip(take(&mut own)).zip(take(&mut own));
        let ((code, counters), tables) = parts.expect("the memory holds the tables");
        let Remembered { repeats, has_huffman_code: code_is_known, distributions } = remembered;
        Self {
            repeats,
            literals: LiteralWriter { code, code_is_known, counters },
            sequences: SequenceWriter { tables, distributions },
        }
    }

    /// Starts a frame.
    pub fn reset(&mut self) {
        *self.repeats = FIRST_REPEAT_OFFSETS;
        self.forget_tables();
    }

    fn forget_tables(&mut self) {
        *self.literals.code_is_known = false;
        *self.sequences.distributions = [Distribution::NONE; 3];
    }

    /// How often each byte occurs in the next block's literals, for [`LiteralCoding::Counted`].
    #[cfg(feature = "strong")]
    pub fn give_literal_counts(&mut self, counts: &[u32; 256]) {
        self.literals.counters[0] = *counts;
    }

    /// Writes `data` as one block, raw if need be, and returns its length. `output` has [`block_room`].
    ///
    /// `data` starts with the literals of the first sequence in `range`, and what follows the last match is
    /// literals too. Those sequences are used up: they cannot be read or written again.
    pub fn write(
        &mut self,
        data: &[u8],
        sequences: &mut Sequences,
        range: Range<usize>,
        coding: LiteralCoding,
        last: bool,
        output: &mut [u8],
    ) -> usize {
        // A fixed limit, so that what fits never depends on the caller's buffer.
        let body = &mut output[BLOCK_HEADER_LEN..][..data.len() + SLACK];
        let repeats = *self.repeats;
        match self.compress(data, sequences, range, coding, body) {
            Some(len) if len < data.len() => write_header(COMPRESSED, len, last, output) + len,
            _ => {
                *self.repeats = repeats;
                self.forget_tables();
                write_raw(data, last, output)
            }
        }
    }

    fn compress(
        &mut self,
        data: &[u8],
        sequences: &mut Sequences,
        range: Range<usize>,
        coding: LiteralCoding,
        output: &mut [u8],
    ) -> Option<usize> {
        let (slots, room) = sequences.with_literal_room(range);
        let literals = if slots.is_empty() { data } else { literals::gather(data, slots, room) };
        // Raw literals with no sequences are a raw block, so they are not copied only to find that out.
        let len = match self.literals.write_compressed(literals, coding, output) {
            Some(len) => len,
            None if slots.is_empty() => return None,
            None => literals::write_raw(literals, output)?,
        };
        codes::code_sequences(slots, self.repeats);
        Some(len + self.sequences.write(slots, &mut output[len..])?)
    }
}

/// Writes a block for `data`, which [`is_run`], and returns its length.
pub fn write_run(data: &[u8], last: bool, output: &mut [u8]) -> usize {
    output[BLOCK_HEADER_LEN] = data[0];
    write_header(RUN, data.len(), last, output) + 1
}

fn write_raw(data: &[u8], last: bool, output: &mut [u8]) -> usize {
    output[BLOCK_HEADER_LEN..][..data.len()].copy_from_slice(data);
    write_header(RAW, data.len(), last, output) + data.len()
}

fn write_header(kind: u32, len: usize, last: bool, output: &mut [u8]) -> usize {
    let fields = u32::from(last) | kind << 1 | (len as u32) << 3;
    output[..BLOCK_HEADER_LEN].copy_from_slice(&fields.to_le_bytes()[..BLOCK_HEADER_LEN]);
    BLOCK_HEADER_LEN
}
