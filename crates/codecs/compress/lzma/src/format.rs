//! What the containers fix.

pub const XZ_MAGIC: [u8; 6] = *b"\xfd7zXZ\0";
pub const XZ_FOOTER_MAGIC: [u8; 2] = *b"YZ";
/// The most that we write around the data: headers, a check, padding, an index and a footer.
pub const MAX_FRAMING_LEN: usize = 128;

pub const DELTA_ID: u64 = 0x03;
pub const LZMA2_ID: u64 = 0x21;
/// liblzma's number for LZMA1, which never appears in a file.
#[cfg(feature = "json")]
pub const LZMA1_ID: u64 = 0x4000_0000_0000_0001;

/// The sizes that LZMA2 can declare: 4 KiB, 6 KiB, 8 KiB, 12 KiB and so on, up to code 40.
pub fn dictionary_size(code: u8) -> u32 {
    if code < 40 { (2 | u32::from(code) & 1) << (code / 2 + 11) } else { u32::MAX }
}

/// The first byte of an LZMA2 chunk. The low five bits of a packed chunk's belong to its length.
pub mod control {
    pub const END: u8 = 0x00;
    pub const STORED_NEW_DICTIONARY: u8 = 0x01;
    pub const STORED: u8 = 0x02;
    pub const PACKED: u8 = 0x80;
    pub const PACKED_NEW_STATE: u8 = 0xa0;
    pub const PACKED_NEW_PROPERTIES: u8 = 0xc0;
    pub const PACKED_NEW_DICTIONARY: u8 = 0xe0;
}
