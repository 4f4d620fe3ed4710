//! Decoding one block, with what the earlier blocks of its frame left behind.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::memory;

use super::execute::{Literals, Output};
use super::fast::SLACK;
use super::fault::Fault;
use super::frame::{BlockHeader, BlockKind};
use super::huffman::Huffman;
use super::literals::LiteralsSection;
use super::sequences;
use super::tables::Tables;
use crate::Dictionary;
use crate::format::FIRST_REPEAT_OFFSETS;

/// Large buffers all start at the same place in a page, and on some CPUs `memcpy` is several times slower
/// between places that nearly agree. So the literals start this far into theirs.
const SKEW: usize = 512;

#[derive(Default)]
pub struct BlockDecoder {
    huffman: Huffman,
    tables: Tables,
    repeat_offsets: [u32; 3],
    literals: Vec<u8>,
}

impl fmt::Debug for BlockDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockDecoder").finish_non_exhaustive()
    }
}

impl BlockDecoder {
    pub fn start_frame(&mut self, dictionary: Option<&Dictionary>) {
        self.huffman.forget();
        self.tables.forget();
        self.repeat_offsets = dictionary.map_or(FIRST_REPEAT_OFFSETS, Dictionary::repeat_offsets);
    }

    /// Returns where the block ends. After [`Fault::Full`] it can be tried again with more room.
    pub fn decode(
        &mut self,
        header: BlockHeader,
        body: &[u8],
        output: Output,
        dictionary: Option<&Dictionary>,
    ) -> Result<usize, Fault> {
        if header.kind == BlockKind::Compressed {
            return self.compressed(body, output, dictionary);
        }
        let target = output.bytes[output.position..].get_mut(..header.len).ok_or(Fault::Full)?;
        match header.kind {
            BlockKind::Run => target.fill(body[0]),
            _ => target.copy_from_slice(body),
        }
        Ok(output.position + header.len)
    }

    fn compressed(
        &mut self,
        body: &[u8],
        output: Output,
        dictionary: Option<&Dictionary>,
    ) -> Result<usize, Fault> {
        let entropy = dictionary.and_then(Dictionary::entropy);
        let section = LiteralsSection::parse(body)?;
        let (count, mut rest) = sequences::count(&body[section.end..])?;
        let (len, room) = (section.len, output.bytes.len() - output.position);
        if len > room {
            return Err(Fault::Full);
        }
        if count == 0 {
            if !rest.is_empty() {
                return Err(Fault::SequencesHeader);
            }
            section.decode(body, &mut self.huffman, entropy, &mut output.bytes[output.position..][..len])?;
            return Ok(output.position + len);
        }
        let bytes = if let Some(raw) = section.raw(body) {
            raw
        } else {
            // Sized by the room rather than the count, so that chunks of one size allocate once.
            let buffer = memory::room(&mut self.literals, SKEW + room + SLACK);
            let buffer = &mut buffer.map_err(|_| Fault::OutOfMemory)?[SKEW..];
            section.decode(body, &mut self.huffman, entropy, &mut buffer[..len])?;
            buffer[len..len + SLACK].fill(0);
            &buffer[..len + SLACK]
        };
        let tables = self.tables.read(&mut rest, entropy)?;
        let sequences = sequences::Reader::new(tables, body, body.len() - rest.len(), self.repeat_offsets)?;
        let (end, repeat_offsets) = output.execute(sequences, count, Literals { bytes, len })?;
        self.repeat_offsets = repeat_offsets;
        Ok(end)
    }
}
