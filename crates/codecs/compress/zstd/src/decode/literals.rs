//! The first section of a compressed block.

use super::fault::Fault;
use super::frame::little_endian;
use super::huffman::{Huffman, Weights};
use crate::dictionary::Entropy;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Raw,
    Run,
    Huffman { has_weights: bool, four_streams: bool },
}

pub struct LiteralsSection {
    kind: Kind,
    /// How many literals there are.
    pub len: usize,
    /// Where the section's content starts and ends in the block.
    start: usize,
    pub end: usize,
}

impl LiteralsSection {
    pub fn parse(block: &[u8]) -> Result<Self, Fault> {
        let header = little_endian(&block[..block.len().min(5)]);
        let field = |from: u32, bits: u32| (header >> from) as usize & ((1 << bits) - 1);
        let size_format = field(2, 2);
        let (kind, len, start, stored) = match field(0, 2) {
            kind @ (0 | 1) => {
                let (start, len) = match size_format {
                    1 => (2, field(4, 12)),
                    3 => (3, field(4, 20)),
                    _ => (1, field(3, 5)),
                };
                if kind == 0 { (Kind::Raw, len, start, len) } else { (Kind::Run, len, start, 1) }
            }
            kind => {
                let (start, bits) = [(3, 10), (3, 10), (4, 14), (5, 18)][size_format];
                let kind = Kind::Huffman { has_weights: kind == 2, four_streams: size_format != 0 };
                (kind, field(4, bits), start, field(4 + bits, bits))
            }
        };
        let end = start + stored;
        if end > block.len() { Err(Fault::LiteralsHeader) } else { Ok(Self { kind, len, start, end }) }
    }

    /// Literals that need no decoding, followed by the rest of the block.
    pub fn raw<'a>(&self, block: &'a [u8]) -> Option<&'a [u8]> {
        (self.kind == Kind::Raw).then(|| &block[self.start..])
    }

    /// Fills `output`, which has the length of the literals.
    pub fn decode(
        &self,
        block: &[u8],
        huffman: &mut Huffman,
        entropy: Option<&Entropy>,
        output: &mut [u8],
    ) -> Result<(), Fault> {
        let mut content = &block[self.start..self.end];
        match self.kind {
            Kind::Raw => output.copy_from_slice(content),
            Kind::Run => output.fill(content[0]),
            Kind::Huffman { has_weights, four_streams } => {
                if has_weights {
                    huffman.build(&Weights::read(&mut content)?)?;
                } else if !huffman.is_built() {
                    huffman.build(&entropy.ok_or(Fault::NoHuffmanTable)?.huffman)?;
                }
                huffman.decode(&block[..self.end], self.end - content.len(), four_streams, output)?;
            }
        }
        Ok(())
    }
}
