//! Magic numbers and the frame descriptor, from "LZ4 Frame Format Description" 1.6.

use zcodecs_kernels::blocks::append;
use zcodecs_stream::{Fault, fault};

use super::xxh32::Xxh32;

pub const MAGIC: u32 = 0x184d_2204;
pub const LEGACY_MAGIC: u32 = 0x184c_2102;
/// With any low four bits.
pub const SKIPPABLE_MAGIC: u32 = 0x184d_2a50;
/// Marks the size of a block that is not compressed.
pub const STORED: u32 = 1 << 31;
pub const LEGACY_BLOCK_LEN: usize = 8 << 20;
/// Two bytes of flags, the content's size, the dictionary's id and a checksum.
pub const MAX_DESCRIPTOR_LEN: usize = 2 + 8 + 4 + 1;

const VERSION: u8 = 1 << 6;
const INDEPENDENT: u8 = 1 << 5;
const BLOCK_CHECKSUMS: u8 = 1 << 4;
const CONTENT_SIZE: u8 = 1 << 3;
const CHECKSUM: u8 = 1 << 2;
const RESERVED: u8 = 1 << 1;
const DICTIONARY_ID: u8 = 1;

/// What goes before `len` bytes of the caller's own, between frames, for decoders to skip them. Only the low four
/// bits of `kind` count.
pub const fn skippable_header(kind: u8, len: u32) -> [u8; 8] {
    ((len as u64) << 32 | SKIPPABLE_MAGIC as u64 | kind as u64 & 15).to_le_bytes()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// A legacy frame has no descriptor, and behaves as [`Descriptor::LEGACY`].
    pub is_legacy: bool,
    pub is_linked: bool,
    pub has_block_checksums: bool,
    pub has_checksum: bool,
    pub block_len: usize,
    pub content_size: Option<u64>,
    pub dictionary_id: Option<u32>,
}

impl Descriptor {
    pub const LEGACY: Self = Self {
        is_legacy: true,
        is_linked: false,
        has_block_checksums: false,
        has_checksum: false,
        block_len: LEGACY_BLOCK_LEN,
        content_size: None,
        dictionary_id: None,
    };

    /// The length of a descriptor that starts with `flags`.
    pub fn len(flags: u8) -> usize {
        3 + usize::from(flags & CONTENT_SIZE != 0) * 8 + usize::from(flags & DICTIONARY_ID != 0) * 4
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        let (&[flags, sizes, ref fields @ .., stored], Some((_, covered))) = (bytes, bytes.split_last())
        else {
            return Err(Fault::TRUNCATED);
        };
        if flags >> 6 != VERSION >> 6 {
            return Err(fault!(Unsupported, "the frame's version must be 1", ", and is {}", flags >> 6));
        } else if stored != checksum(covered) {
            return Err(fault!(Checksum, "the checksum of the frame's header does not match"));
        } else if flags & RESERVED != 0 || sizes & 0b1100_1111 != 0b0100_0000 {
            return Err(fault!(
                Unsupported,
                "the frame's header uses reserved bits or a reserved block size"
            ));
        }
        Ok(Self {
            is_legacy: false,
            is_linked: flags & INDEPENDENT == 0,
            has_block_checksums: flags & BLOCK_CHECKSUMS != 0,
            has_checksum: flags & CHECKSUM != 0,
            block_len: 1 << (8 + 2 * (sizes >> 4 & 7)),
            content_size: fields.first_chunk().copied().map(u64::from_le_bytes),
            dictionary_id: fields
                .last_chunk()
                .filter(|_| flags & DICTIONARY_ID != 0)
                .copied()
                .map(u32::from_le_bytes),
        })
    }

    /// Writes the magic number too.
    pub fn write(&self, output: &mut &mut [u8]) -> Result<(), Fault> {
        if self.is_legacy {
            return append(&LEGACY_MAGIC.to_le_bytes(), output);
        }
        let flags = [
            (!self.is_linked, INDEPENDENT),
            (self.has_block_checksums, BLOCK_CHECKSUMS),
            (self.content_size.is_some(), CONTENT_SIZE),
            (self.has_checksum, CHECKSUM),
            (self.dictionary_id.is_some(), DICTIONARY_ID),
        ];
        let flags =
            flags.iter().fold(VERSION, |flags, &(is_set, bit)| if is_set { flags | bit } else { flags });
        let mut bytes = [0; MAX_DESCRIPTOR_LEN];
        let mut fields = &mut bytes[..];
        append(&[flags, ((self.block_len.ilog2() as u8 - 8) / 2) << 4], &mut fields)?;
        self.content_size.iter().try_for_each(|size| append(&size.to_le_bytes(), &mut fields))?;
        self.dictionary_id.iter().try_for_each(|id| append(&id.to_le_bytes(), &mut fields))?;
        let covered = &bytes[..Self::len(flags) - 1];
        [&MAGIC.to_le_bytes(), covered, &[checksum(covered)]].iter().try_for_each(|part| append(part, output))
    }
}

fn checksum(descriptor: &[u8]) -> u8 {
    (Xxh32::of(descriptor) >> 8) as u8
}
