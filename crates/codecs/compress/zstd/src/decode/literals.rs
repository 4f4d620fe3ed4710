//! The literals section, which is the first of a compressed block (3.1.1.3.1).

use super::copy::copy;
use super::flaw::Flaw;
use super::frame::little_endian;
use super::huffman::{self, Huffman, Pairs, Singles, Weights};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Raw,
    Run,
    Huffman { has_weights: bool, four_streams: bool },
}

pub struct LiteralsSection<'a> {
    kind: Kind,
    /// How many literals there are.
    pub len: usize,
    block: &'a [u8],
    /// Where the section's content starts in the block.
    start: usize,
    /// What follows the section.
    pub rest: &'a [u8],
}

impl<'a> LiteralsSection<'a> {
    /// Reads the header (3.1.1.3.1.1). Its types are Raw, RLE, Compressed and Treeless.
    pub fn parse(block: &'a [u8]) -> Result<Self, Flaw> {
        let header = little_endian(block.get(..5).unwrap_or(block));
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
                // A header of 3, 3, 4 or 5 bytes has 4 bits of kind and format, and then two sizes of equal width.
                let start = size_format.max(1) + 2;
                let bits = 4 * start as u32 - 2;
                let kind = Kind::Huffman { has_weights: kind == 2, four_streams: size_format != 0 };
                (kind, field(4, bits), start, field(4 + bits, bits))
            }
        };
        let rest = block.get(start + stored..).ok_or(Flaw::LiteralsHeader)?;
        Ok(Self { kind, len, block, start, rest })
    }

    /// Literals that need no decoding, followed by the rest of the block.
    pub fn raw(&self) -> Option<&'a [u8]> {
        self.block.get(self.start..).filter(|_| self.kind == Kind::Raw)
    }

    /// Fills `output`, which has the length of the literals. `past` is a dictionary's table, and `spare` is
    /// any memory that may be overwritten.
    pub fn decode(
        &self,
        huffman: &mut Huffman,
        singles: &mut Singles,
        pairs: Option<&mut Pairs>,
        past: Option<&Singles>,
        [output, spare]: [&mut [u8]; 2],
    ) -> Result<(), Flaw> {
        let section = self.block.get(..self.block.len() - self.rest.len()).unwrap_or_default();
        let mut content = section.get(self.start..).unwrap_or_default();
        match self.kind {
            Kind::Raw => _ = copy(output, content),
            Kind::Run => output.fill(*content.first().unwrap_or(&0)),
            Kind::Huffman { has_weights, four_streams } => {
                if has_weights {
                    huffman.build(&Weights::read(&mut content)?, singles);
                }
                let (singles, pairs) = if huffman.is_built() {
                    (&*singles, pairs.and_then(|pairs| huffman.pairs_for(output.len(), singles, pairs)))
                } else {
                    (past.ok_or(Flaw::NoHuffmanTable)?, None)
                };
                huffman::decode(
                    singles,
                    pairs,
                    section,
                    section.len() - content.len(),
                    four_streams,
                    [output, spare],
                )?;
            }
        }
        Ok(())
    }
}
