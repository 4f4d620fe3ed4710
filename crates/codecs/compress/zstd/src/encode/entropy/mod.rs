//! The entropy stage: from sequences to the bytes of a block.
//!
//! Steps with large locals are `inline(never)`, so that they take turns on a microcontroller's stack.

mod bits;
pub mod codes;
#[cfg(target_arch = "x86_64")]
mod codes_avx2;
pub mod distribution;
mod fse;
mod huffman;
mod literals;
mod sequences;

use core::ops::Range;

use zcodecs_core::Result;

use super::sequences::Sequences;
use crate::Dictionary;
use crate::format::{BLOCK_HEADER_LEN, FIRST_REPEAT_OFFSETS};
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

/// Writes the blocks of a frame, and tracks what the decoder remembers from one to the next.
#[derive(Debug)]
pub struct BlockWriter {
    repeats: [u32; 3],
    literals: LiteralWriter,
    sequences: SequenceWriter,
}

impl BlockWriter {
    pub fn new() -> Result<Self> {
        let (literals, sequences) = (LiteralWriter::new()?, SequenceWriter::new()?);
        Ok(Self { repeats: FIRST_REPEAT_OFFSETS, literals, sequences })
    }

    /// Starts a frame.
    pub fn reset(&mut self, dictionary: Option<&Dictionary>) {
        self.repeats = dictionary.map_or(FIRST_REPEAT_OFFSETS, Dictionary::repeat_offsets);
        let Some(entropy) = dictionary.and_then(Dictionary::entropy) else { return self.forget_tables() };
        self.literals.set_code(&entropy.huffman.weights, entropy.huffman.max_bits);
        for (field, table) in
            [&entropy.literal_lengths, &entropy.offsets, &entropy.match_lengths].iter().enumerate()
        {
            self.sequences.set_table(field, distribution::Distribution::new(table.counts(), table.log));
        }
    }

    fn forget_tables(&mut self) {
        self.literals.forget_code();
        self.sequences.forget_tables();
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
        let repeats = self.repeats;
        match self.compress(data, sequences, range, coding, body) {
            Some(len) if len < data.len() => write_header(COMPRESSED, len, last, output) + len,
            _ => {
                self.repeats = repeats;
                self.forget_tables();
                body[..data.len()].copy_from_slice(data);
                write_header(RAW, data.len(), last, output) + data.len()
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
        codes::code_sequences(slots, &mut self.repeats);
        Some(len + self.sequences.write(slots, &mut output[len..])?)
    }
}

/// Writes a block for `data`, which [`is_run`], and returns its length.
pub fn write_run(data: &[u8], last: bool, output: &mut [u8]) -> usize {
    output[BLOCK_HEADER_LEN] = data[0];
    write_header(RUN, data.len(), last, output) + 1
}

fn write_header(kind: u32, len: usize, last: bool, output: &mut [u8]) -> usize {
    let fields = u32::from(last) | kind << 1 | (len as u32) << 3;
    output[..BLOCK_HEADER_LEN].copy_from_slice(&fields.to_le_bytes()[..BLOCK_HEADER_LEN]);
    BLOCK_HEADER_LEN
}
