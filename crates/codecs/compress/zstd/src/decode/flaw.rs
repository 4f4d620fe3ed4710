//! What can be wrong inside a block, cheap enough to return from a hot loop.

use zcodecs_stream::{Fault, fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The block needs more room than it was given.
    Full,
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

impl From<Flaw> for Fault {
    #[inline]
    fn from(flaw: Flaw) -> Self {
        match flaw {
            Flaw::Full => Self::OUTPUT_FULL,
            Flaw::LiteralsHeader => fault!(Corrupt, "the literals do not fit their block"),
            Flaw::HuffmanWeights => fault!(Corrupt, "invalid Huffman weights"),
            Flaw::HuffmanStream => fault!(Corrupt, "a Huffman stream does not end with its last literal"),
            Flaw::NoHuffmanTable => {
                fault!(Corrupt, "a block repeats a Huffman table, but none came before it")
            }
            Flaw::SequencesHeader => fault!(Corrupt, "invalid header of a block's sequences"),
            Flaw::Distribution => fault!(Corrupt, "invalid FSE distribution"),
            Flaw::NoFseTable => fault!(Corrupt, "a block repeats an FSE table, but none came before it"),
            Flaw::SequenceStream => fault!(Corrupt, "a block's bits do not end with its last sequence"),
            Flaw::TooFewLiterals => fault!(Corrupt, "the sequences use more literals than their block has"),
            Flaw::Offset => {
                fault!(
                    Corrupt,
                    "a match has offset 0, or starts before the data, the window or the dictionary"
                )
            }
        }
    }
}
