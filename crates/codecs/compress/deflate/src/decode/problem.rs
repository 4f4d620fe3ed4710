//! What can be wrong with a stream, in one byte. The messages are linked only where one is looked at.

use zcodecs_stream::fault;

use crate::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Problem {
    CutHeader,
    CutBody,
    CutTrailer,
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
    /// A match reaches past a window of less than 32 KiB.
    Window,
    NotZlib,
    GzipForZlib,
    NotGzip,
    ZlibForGzip,
    AfterMember,
    Method,
    ReservedFlag,
    NeedsDictionary,
    HeaderCrc,
    Crc,
    Adler,
    Length,
}

impl Problem {
    /// `stored` is the wrapper's latest field, and `computed` what it was compared with.
    #[inline]
    pub fn fault(self, stored: u32, computed: u32) -> Fault {
        const SUMS: &str = ": stored {x}, but the data gives {x}";
        match self {
            Self::CutHeader => fault!(Truncated, "the data ends within the header"),
            Self::CutBody => fault!(Truncated, "the data ends before its last block does"),
            Self::CutTrailer => fault!(Truncated, "the data ends within the trailer"),
            Self::OutputFull => fault!(OutputTooSmall, "the decoded data does not fit the output"),
            Self::BlockType => fault!(Corrupt, "a block has the reserved type 3"),
            Self::StoredLength => fault!(Corrupt, "a stored block's length does not match its complement"),
            Self::TooManySymbols => fault!(Corrupt, "a block has more than 286 literal and length codes"),
            Self::Repeat => fault!(Corrupt, "a repeat reaches outside the list of code lengths"),
            Self::NoEndOfBlock => fault!(Corrupt, "a block has no code for its end"),
            Self::Oversubscribed => {
                fault!(Corrupt, "a Huffman code has more codewords than its lengths allow")
            }
            Self::Incomplete => fault!(Corrupt, "a Huffman code is incomplete"),
            Self::Symbol => fault!(Corrupt, "a codeword stands for no literal, length or distance"),
            Self::Distance => fault!(Corrupt, "a match reaches back before the start of the data"),
            Self::Window => fault!(Corrupt, "a match reaches back past the window that the header declares"),
            Self::NotZlib => fault!(Corrupt, "the data does not start with a zlib header"),
            Self::GzipForZlib => fault!(Corrupt, "the data has a gzip header, not a zlib one"),
            Self::NotGzip => fault!(Corrupt, "the data does not start with a gzip header"),
            Self::ZlibForGzip => fault!(Corrupt, "the data has a zlib header, not a gzip one"),
            Self::AfterMember => {
                fault!(Corrupt, "the bytes after a member are neither another member nor zeros")
            }
            Self::Method => fault!(Corrupt, "the header's method is not deflate"),
            Self::ReservedFlag => fault!(Corrupt, "the header sets a reserved flag"),
            Self::NeedsDictionary => {
                fault!(
                    Unsupported,
                    "the data needs a preset dictionary",
                    " whose Adler-32 is {x}",
                    stored.swap_bytes()
                )
            }
            Self::HeaderCrc => {
                fault!(Checksum, "the header CRC does not match", SUMS, stored >> 16, computed & 0xffff)
            }
            Self::Crc => fault!(Checksum, "the CRC-32 does not match", SUMS, stored, computed),
            Self::Adler => {
                fault!(Checksum, "the Adler-32 does not match", SUMS, stored.swap_bytes(), computed)
            }
            Self::Length => {
                fault!(
                    Corrupt,
                    "the length does not match",
                    ": the trailer gives {} bytes, but the member has {}",
                    stored,
                    computed
                )
            }
        }
    }

    /// How far the place to report lies before the point where reading stopped.
    #[inline]
    pub fn lag(self) -> usize {
        match self {
            Self::CutHeader | Self::CutBody | Self::CutTrailer => 0,
            Self::NotZlib | Self::GzipForZlib | Self::HeaderCrc => 2,
            Self::NeedsDictionary | Self::Crc | Self::Adler | Self::Length => 4,
            _ => 1,
        }
    }
}
