//! Decoding one block (3.1.1.2, and 3.1.1.3 if it is compressed), with what the earlier blocks of its frame left behind.

use zcodecs_stream::take;

use super::copy::copy;
use super::execute::{Literals, Output};
use super::fast::SLACK;
use super::flaw::Flaw;
use super::frame::{BlockHeader, BlockKind};
use super::huffman::{Huffman, Pairs, Singles};
use super::literals::LiteralsSection;
use super::past::{Past, PastTables};
use super::tables::{Entries, Tables};
use super::{IS_MICROCONTROLLER, sequences};

/// Large buffers all start at the same place in a page, and on some CPUs `memcpy` is several times slower
/// between places that nearly agree. So the literals start this far into theirs.
const SKEW: usize = 512;

/// How much memory a decoder trades for speed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// The tables that the format needs. Literals wait at the end of their block's own room.
    Tight,
    /// Also a table of Huffman pairs, and a buffer for the literals.
    Roomy,
}

impl Fit {
    pub const USUAL: Self = if IS_MICROCONTROLLER { Self::Tight } else { Self::Roomy };

    const fn is_roomy(self) -> bool {
        !IS_MICROCONTROLLER && matches!(self, Self::Roomy)
    }

    pub const fn tables_len(self) -> usize {
        size_of::<Entries>() + size_of::<Singles>() + if self.is_roomy() { size_of::<Pairs>() } else { 0 }
    }

    /// The buffer for the literals of a block of up to `room` bytes.
    pub const fn literals_len(self, room: usize) -> usize {
        if self.is_roomy() { SKEW + room + SLACK } else { 0 }
    }
}

/// A block's memory, of the lengths that a [`Fit`] gives. The tables stay as they are from block to block.
#[derive(Default)]
pub struct Memory<'a> {
    pub tables: &'a mut [u8],
    pub literals: &'a mut [u8],
}

pub struct BlockDecoder {
    huffman: Huffman,
    tables: Tables,
    repeat_offsets: [u32; 3],
}

impl BlockDecoder {
    pub const NEW: Self = Self { huffman: Huffman::NONE, tables: Tables::NONE, repeat_offsets: [0; 3] };

    pub fn start_frame(&mut self, past: &Past) {
        self.huffman.forget();
        self.tables.forget();
        self.repeat_offsets = past.repeat_offsets;
    }

    /// Returns where the block ends. After [`Flaw::Full`] it can be tried again with more room. Only a compressed
    /// block needs `memory`.
    pub fn decode(
        &mut self,
        header: BlockHeader,
        body: &[u8],
        output: Output,
        memory: Memory,
        past: Option<&PastTables>,
    ) -> Result<usize, Flaw> {
        if header.kind == BlockKind::Compressed {
            return self.compressed(body, output, memory, past);
        }
        let end = output.position + header.len;
        let target = output.bytes.get_mut(output.position..end).ok_or(Flaw::Full)?;
        match (header.kind, body) {
            (BlockKind::Run, &[byte]) => target.fill(byte),
            _ => _ = copy(target, body),
        }
        Ok(end)
    }

    fn compressed(
        &mut self,
        body: &[u8],
        output: Output,
        Memory { mut tables, literals: buffer }: Memory,
        past: Option<&PastTables>,
    ) -> Result<usize, Flaw> {
        let (entries, singles) = take(&mut tables).zip(take(&mut tables)).ok_or(Flaw::Full)?;
        let pairs = if IS_MICROCONTROLLER { None } else { take(&mut tables) };
        let section = LiteralsSection::parse(body)?;
        let (count, mut rest) = sequences::count(section.rest)?;
        let len = section.len;
        let room = output.bytes.get_mut(output.position..).unwrap_or_default();
        let spare = room.len().checked_sub(len).ok_or(Flaw::Full)?;
        // With no sequences, the block ends after their count (3.1.1.3.2.1).
        if count == 0 && !rest.is_empty() {
            return Err(Flaw::SequencesHeader);
        }
        let literals = match section.raw() {
            Some(bytes) if count > 0 => Literals { apart: Some(bytes), len },
            _ => {
                // The literals go to the buffer or to the room, and the other serves as scratch.
                let buffer = buffer.get_mut(SKEW..SKEW + len + SLACK).filter(|_| !IS_MICROCONTROLLER);
                let (is_apart, buffer) = (count > 0 && buffer.is_some(), buffer.unwrap_or_default());
                let targets = if is_apart {
                    // Wide copies must not take an earlier chunk's literals along.
                    buffer[len..].fill(0);
                    [&mut buffer[..len], room]
                } else {
                    let start = if count > 0 { spare } else { 0 };
                    [room.get_mut(start..start + len).unwrap_or_default(), &mut *buffer]
                };
                section.decode(&mut self.huffman, singles, pairs, past.map(PastTables::singles), targets)?;
                Literals { apart: is_apart.then_some(&*buffer), len }
            }
        };
        if count == 0 {
            return Ok(output.position + len);
        }
        let tables = self.tables.read(&mut rest, entries, past.map(PastTables::sequences))?;
        let sequences = sequences::Reader::new(tables, body, body.len() - rest.len(), self.repeat_offsets)?;
        let (end, repeat_offsets) = output.execute(sequences, count, literals)?;
        self.repeat_offsets = repeat_offsets;
        Ok(end)
    }
}
