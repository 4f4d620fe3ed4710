//! What can be wrong inside a block, cheap enough to return from a hot loop.

use zcodecs_core::{Error, ErrorKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The block needs more room than it was given.
    Full,
    OutOfMemory,
    LiteralsHeader,
    HuffmanWeights,
    HuffmanStream,
    NoHuffmanTable,
    SequencesHeader,
    Distribution,
    NoFseTable,
    SequenceStream,
    TooFewLiterals,
    Offset,
}

impl From<Fault> for Error {
    #[cold]
    fn from(fault: Fault) -> Self {
        let message = match fault {
            Fault::Full => return Self::new(ErrorKind::OutputTooSmall, "the output buffer is too small"),
            Fault::OutOfMemory => return Self::new(ErrorKind::OutOfMemory, "out of memory"),
            Fault::LiteralsHeader => "the literals do not fit their block",
            Fault::HuffmanWeights => "invalid Huffman weights",
            Fault::HuffmanStream => "a Huffman stream does not end with its last literal",
            Fault::NoHuffmanTable => "a block repeats a Huffman table, but none came before it",
            Fault::SequencesHeader => "invalid header of a block's sequences",
            Fault::Distribution => "invalid FSE distribution",
            Fault::NoFseTable => "a block repeats an FSE table, but none came before it",
            Fault::SequenceStream => "a block's bits do not end with its last sequence",
            Fault::TooFewLiterals => "the sequences use more literals than their block has",
            Fault::Offset => "a match has offset 0, or starts before the data, the window or the dictionary",
        };
        Self::new(ErrorKind::Corrupt, message)
    }
}
