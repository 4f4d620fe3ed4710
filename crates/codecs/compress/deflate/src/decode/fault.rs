//! What can be wrong with a deflate stream.

use crate::{Error, ErrorKind};

#[derive(Clone, Copy)]
pub enum Fault {
    Truncated,
    OutputFull,
    BlockType,
    StoredLength,
    TooManySymbols,
    Repeat,
    NoEndOfBlock,
    Oversubscribed,
    Incomplete,
    Symbol,
    Distance,
}

impl Fault {
    #[cold]
    pub fn at(self, offset: usize) -> Error {
        use ErrorKind::{Corrupt, OutputTooSmall, Truncated};
        let (kind, message) = match self {
            Self::Truncated => (Truncated, "the data ends before its last block does"),
            Self::OutputFull => (OutputTooSmall, "the decoded data does not fit the output"),
            Self::BlockType => (Corrupt, "a block has the reserved type 3"),
            Self::StoredLength => (Corrupt, "a stored block's length does not match its complement"),
            Self::TooManySymbols => (Corrupt, "a block has more than 286 literal and length codes"),
            Self::Repeat => (Corrupt, "a repeat reaches outside the list of code lengths"),
            Self::NoEndOfBlock => (Corrupt, "a block has no code for its end"),
            Self::Oversubscribed => (Corrupt, "a Huffman code has more codewords than its lengths allow"),
            Self::Incomplete => (Corrupt, "a Huffman code is incomplete"),
            Self::Symbol => (Corrupt, "a codeword stands for no literal, length or distance"),
            Self::Distance => (Corrupt, "a match reaches back before the start of the data"),
        };
        Error::new(kind, message).at_byte(offset as u64)
    }
}
