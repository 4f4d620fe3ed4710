//! What the specifications fix. Section numbers are those of RFC 1951 unless another is named.

/// What surrounds the deflate stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Nothing. Reading ignores any bytes after the last block.
    Raw,
    /// A 2-byte header and an Adler-32. Reading ignores any bytes after that.
    Zlib,
    /// A header, a CRC-32 and the length. Reading takes several members, and zeros after each.
    Gzip,
}

impl Format {
    #[inline]
    pub(crate) const fn name(self) -> &'static &'static str {
        match self {
            Self::Raw => &"deflate",
            Self::Zlib => &"zlib",
            Self::Gzip => &"gzip",
        }
    }

    /// The wrapper's checksum of no content.
    #[inline(always)]
    pub(crate) fn first_sum(self) -> u32 {
        u32::from(self == Self::Zlib)
    }

    /// The wrapper's checksum, given that of the content before.
    #[inline(always)]
    pub(crate) fn update_sum(self, sum: u32, content: &[u8]) -> u32 {
        match self {
            Self::Raw => sum,
            Self::Zlib => zcodecs_adler32::update(sum, content),
            Self::Gzip => zcodecs_crc32::update(sum, content),
        }
    }
}

/// FDICT (RFC 1950, 2.2).
pub const ZLIB_DICTIONARY: u8 = 1 << 5;
// The bits of FLG (RFC 1952, 2.3.1).
pub const GZIP_TEXT: u8 = 1;
pub const GZIP_HEADER_CRC: u8 = 1 << 1;
pub const GZIP_EXTRA: u8 = 1 << 2;
pub const GZIP_NAME: u8 = 1 << 3;
pub const GZIP_COMMENT: u8 = 1 << 4;
pub const GZIP_RESERVED: u8 = 0b111 << 5;
pub const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// The number by which both wrappers name deflate.
pub const METHOD: u8 = 8;

// The values of BTYPE (3.2.3).
pub const STORED_BLOCK: u32 = 0;
pub const FIXED_BLOCK: u32 = 1;
pub const DYNAMIC_BLOCK: u32 = 2;

pub const MIN_MATCH: usize = 3;
pub const MAX_MATCH: usize = 258;
pub const MAX_DISTANCE: usize = 32768;
pub const MAX_CODE_BITS: usize = 15;

pub const END_OF_BLOCK: usize = 256;
pub const FIRST_LENGTH: usize = 257;
/// Literals, the end of a block, lengths, and two symbols that only fill up the fixed code.
pub const MAIN_SYMBOLS: usize = 288;
/// Here too the last two are never used.
pub const DISTANCE_SYMBOLS: usize = 32;
/// Both alphabets, the main one first.
pub const SYMBOLS: usize = MAIN_SYMBOLS + DISTANCE_SYMBOLS;

/// The values that a symbol stands for: `base`, plus a number in the next `extra_bits` bits.
#[derive(Clone, Copy)]
pub struct Span {
    pub base: u16,
    pub extra_bits: u8,
}

impl Span {
    pub const NONE: Self = Self { base: 0, extra_bits: 0 };
}

/// Consecutive spans from `base`. Two groups have no extra bits, and each later group has one more.
const fn spans<const COUNT: usize>(mut base: u16, group: usize) -> [Span; COUNT] {
    let (mut spans, mut index) = ([Span { base, extra_bits: 0 }; COUNT], 0);
    while index < COUNT {
        let extra_bits = (index / group).saturating_sub(1) as u8;
        spans[index] = Span { base, extra_bits };
        base += 1 << extra_bits;
        index += 1;
    }
    spans
}

/// The table of 3.2.5. The last length has a symbol to itself.
pub const LENGTHS: [Span; 29] = {
    let mut spans = spans(MIN_MATCH as u16, 4);
    spans[28] = Span { base: MAX_MATCH as u16, extra_bits: 0 };
    spans
};
pub const DISTANCES: [Span; 30] = spans(1, 2);

/// The fixed codes of 3.2.6.
#[inline(always)]
pub const fn fixed_code_length(symbol: usize) -> u8 {
    match symbol {
        0..144 | 280..MAIN_SYMBOLS => 8,
        144..256 => 9,
        256..280 => 7,
        _ => 5,
    }
}

pub static FIXED_CODE_LENGTHS: [u8; SYMBOLS] = {
    let (mut lengths, mut symbol) = ([0; SYMBOLS], 0);
    while symbol < SYMBOLS {
        lengths[symbol] = fixed_code_length(symbol);
        symbol += 1;
    }
    lengths
};

/// The order in which a dynamic block lists the lengths of the code for its code lengths (3.2.7).
pub const HEADER_ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
pub const HEADER_CODE_BITS: usize = 7;
/// The header symbol that repeats the previous length. The next two repeat zero.
pub const FIRST_REPEAT: usize = 16;
pub const REPEATS: [Span; 3] =
    [Span { base: 3, extra_bits: 2 }, Span { base: 3, extra_bits: 3 }, Span { base: 11, extra_bits: 7 }];

/// The low `len` bits of `code` backwards: codes enter the stream from their highest bit (3.1.1).
#[inline(always)]
pub fn reversed(code: u16, len: usize) -> u16 {
    static BYTES: [u8; 256] = {
        let (mut bytes, mut byte) = ([0; 256], 0);
        while byte < 256 {
            bytes[byte] = (byte as u8).reverse_bits();
            byte += 1;
        }
        bytes
    };
    if cfg!(target_os = "none") {
        return (u32::from(code.reverse_bits()) >> (16 - len)) as u16;
    }
    let all = u32::from(BYTES[usize::from(code as u8)]) << 8 | u32::from(BYTES[usize::from(code >> 8)]);
    (all >> (16 - len)) as u16
}
