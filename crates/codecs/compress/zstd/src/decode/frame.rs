//! The headers of frames (3.1.1.1), skippable frames (3.1.2) and blocks (3.1.1.2).

use zcodecs_stream::{Fault, fault};

use crate::format::{FRAME_MAGIC, MIN_WINDOW_LOG, SKIPPABLE_MAGIC, max_block_len};

pub const MAGIC_LEN: usize = 4;
pub const CHECKSUM_LEN: usize = 4;

pub const EMPTY: Fault = fault!(Truncated, "the data is empty: it has no frame");
pub const CUT_FRAME_HEADER: Fault = fault!(Truncated, "the data ends inside a frame header");
pub const CUT_SKIPPABLE: Fault = fault!(Truncated, "the data ends inside a skippable frame");
pub const CUT_BLOCK_HEADER: Fault = fault!(Truncated, "the data ends inside a block header");
pub const CUT_BLOCK: Fault = fault!(Truncated, "the data ends inside a block");
pub const CUT_CHECKSUM: Fault = fault!(Truncated, "the data ends inside a checksum");
pub const OVERSIZED_BLOCK: Fault = fault!(Corrupt, "a block is larger than 128 KiB or its frame's window");

/// The value of up to eight little-endian bytes.
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// How a frame begins.
#[derive(Debug)]
pub enum Start {
    /// The header is at least this long, and more bytes are needed.
    Incomplete(usize),
    /// A skippable frame's header, and the length of what follows it.
    Skippable {
        header_len: usize,
        len: u32,
    },
    Frame {
        header_len: usize,
        frame: Frame,
    },
}

impl Start {
    pub fn parse(data: &[u8]) -> Result<Self, Fault> {
        let Some(&magic) = data.first_chunk() else { return Ok(Self::Incomplete(MAGIC_LEN)) };
        match u32::from_le_bytes(magic) {
            FRAME_MAGIC => Frame::parse(data),
            magic if magic & !0xf == SKIPPABLE_MAGIC => {
                let header_len = MAGIC_LEN + 4;
                Ok(match data.get(MAGIC_LEN..header_len) {
                    Some(len) => Self::Skippable { header_len, len: little_endian(len) as u32 },
                    None => Self::Incomplete(header_len),
                })
            }
            0xfd2f_b522..FRAME_MAGIC | 0x1eb5_2ffd => {
                Err(fault!(Unsupported, "the frame has a draft format from before zstd 0.8"))
            }
            _ => Err(fault!(Corrupt, "not a Zstandard frame: wrong magic number")),
        }
    }
}

/// What a frame's header says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub window: u64,
    pub content_len: Option<u64>,
    pub has_checksum: bool,
    dictionary_id: u32,
}

impl Frame {
    fn parse(data: &[u8]) -> Result<Start, Fault> {
        // The Frame_Header_Descriptor (3.1.1.1.1) tells which fields follow, and how long they are.
        let Some(&flags) = data.get(MAGIC_LEN) else { return Ok(Start::Incomplete(MAGIC_LEN + 1)) };
        if flags & 8 != 0 {
            return Err(fault!(Corrupt, "the reserved bit of a frame header is set"));
        }
        let single_segment = flags & 0x20 != 0;
        let id_start = MAGIC_LEN + 1 + usize::from(!single_segment);
        let size_start = id_start + [0, 1, 2, 4][usize::from(flags & 3)];
        let header_len = size_start + [usize::from(single_segment), 2, 4, 8][usize::from(flags >> 6)];
        let Some(size) = data.get(size_start..header_len) else { return Ok(Start::Incomplete(header_len)) };
        // Frame_Content_Size (3.1.1.1.4).
        let content_len = match size.len() {
            0 => None,
            2 => Some(little_endian(size) + 256),
            _ => Some(little_endian(size)),
        };
        // The Window_Descriptor (3.1.1.1.2) has an exponent above a mantissa of eighths.
        let window = content_len.filter(|_| single_segment).unwrap_or_else(|| {
            let descriptor = u64::from(*data.get(MAGIC_LEN + 1).unwrap_or(&0));
            (8 + (descriptor & 7)) << (MIN_WINDOW_LOG - 3) << (descriptor >> 3)
        });
        let dictionary_id = little_endian(data.get(id_start..size_start).unwrap_or_default()) as u32;
        let frame = Self { window, content_len, has_checksum: flags & 4 != 0, dictionary_id };
        Ok(Start::Frame { header_len, frame })
    }

    pub fn max_block_len(&self) -> usize {
        max_block_len(self.window)
    }

    /// `given` is the identifier of the caller's dictionary, if there is one (3.1.1.1.3).
    #[inline]
    pub fn check_dictionary(&self, given: Option<u32>) -> Result<(), Fault> {
        const NEEDS: &str = "the frame needs dictionary";
        let wanted = self.dictionary_id;
        match given {
            _ if wanted == 0 || given == Some(wanted) => Ok(()),
            Some(0) => Err(fault!(Unsupported, NEEDS, " {}, but a raw one was given", wanted)),
            Some(id) => Err(fault!(Unsupported, NEEDS, " {}, but dictionary {} was given", wanted, id)),
            None => Err(fault!(Unsupported, NEEDS, " {}, but none was given", wanted)),
        }
    }

    /// Checks the declared size against the least and the most that the blocks hold.
    pub fn check_len(&self, least: u64, most: u64) -> Result<(), Fault> {
        const WRONG: &str = "the frame's size is wrong";
        match self.content_len {
            Some(len) if len < least => {
                Err(fault!(Corrupt, WRONG, ": it declares {} bytes, but its blocks hold more", len))
            }
            Some(len) if len > most => {
                Err(fault!(Corrupt, WRONG, ": it declares {} bytes, but its blocks hold fewer", len))
            }
            _ => Ok(()),
        }
    }
}

/// The Content_Checksum is the low half of the content's XXH64 (3.1.1).
pub fn check_checksum(stored: &[u8], hash: u64) -> Result<(), Fault> {
    let (stored, computed) = (little_endian(stored) as u32, hash as u32);
    if stored == computed {
        return Ok(());
    }
    Err(fault!(
        Checksum,
        "the content's checksum does not match",
        ": stored {x}, computed {x}",
        stored,
        computed
    ))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Raw,
    Run,
    Compressed,
}

#[derive(Clone, Copy, Debug)]
pub struct BlockHeader {
    pub kind: BlockKind,
    pub is_last: bool,
    /// The encoded length of a compressed block, and the decoded length of any other.
    pub len: usize,
}

impl BlockHeader {
    /// Reads the header from exactly its three bytes.
    pub fn parse(bytes: &[u8], frame: &Frame) -> Result<Self, Fault> {
        let bits = little_endian(bytes) as usize;
        let kind = match bits >> 1 & 3 {
            0 => BlockKind::Raw,
            1 => BlockKind::Run,
            2 => BlockKind::Compressed,
            _ => return Err(fault!(Corrupt, "a block has the reserved type")),
        };
        // Block_Maximum_Size (3.1.1.2.4).
        if bits >> 3 > frame.max_block_len() {
            return Err(OVERSIZED_BLOCK);
        }
        Ok(Self { kind, is_last: bits & 1 != 0, len: bits >> 3 })
    }

    /// How many bytes follow the header.
    pub fn body_len(&self) -> usize {
        if self.kind == BlockKind::Run { 1 } else { self.len }
    }
}
