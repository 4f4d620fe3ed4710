//! What the format fixes, and the encoder and the decoder share. Section numbers are those of RFC 8878.

/// The format's name in errors.
pub const NAME: &str = "zstd";

/// The first four bytes of a frame, little-endian.
pub const FRAME_MAGIC: u32 = 0xfd2f_b528;
/// The first four bytes of a skippable frame, whose low four bits are free.
pub const SKIPPABLE_MAGIC: u32 = 0x184d_2a50;
/// The first four bytes of a dictionary that has entropy tables (5).
#[cfg(feature = "alloc")]
pub const DICTIONARY_MAGIC: u32 = 0xec30_a437;
/// The order in which a dictionary has the tables of the [`ALPHABETS`].
#[cfg(feature = "alloc")]
pub const DICTIONARY_FIELDS: [usize; 3] = [1, 2, 0];

/// The most that a block holds, before or after decoding. A smaller window lowers it to the window's size (3.1.1.2.4).
pub const MAX_BLOCK_LEN: usize = 128 << 10;
pub const MAX_FRAME_HEADER_LEN: usize = 18;
pub const BLOCK_HEADER_LEN: usize = 3;
pub const MIN_WINDOW_LOG: u32 = 10;
/// The repeat offsets at the start of a frame that has no dictionary (3.1.1.5).
pub const FIRST_REPEAT_OFFSETS: [u32; 3] = [1, 4, 8];

/// The most that a frame's block holds. The window of a tiny frame is its content size, which valid blocks exceed.
pub const fn max_block_len(window: u64) -> usize {
    const LEAST: u64 = 1 << MIN_WINDOW_LOG;
    const MOST: u64 = MAX_BLOCK_LEN as u64;
    (match window {
        ..LEAST => LEAST,
        LEAST..MOST => window,
        _ => MOST,
    }) as usize
}

/// The longest Huffman code (4.2.1).
pub const MAX_HUFFMAN_BITS: u32 = 11;
/// The largest accuracy of the FSE table that packs Huffman weights (4.2.1.2).
pub const MAX_WEIGHTS_LOG: u32 = 6;
/// The smallest accuracy that the description of an FSE table can state (4.1.1).
pub const MIN_FSE_LOG: u32 = 5;

/// The codes of one of a sequence's three fields (3.1.1.3.2.1.1). A code stands for its base plus a number of extra bits.
#[derive(Debug)]
pub struct Alphabet {
    pub bases: &'static [u32],
    pub extra_bits: &'static [u8],
    /// The largest accuracy of an FSE table.
    pub max_log: u32,
    /// The predefined distribution (3.1.1.3.2.2), in which -1 means "less than one".
    pub predefined: &'static [i16],
    pub predefined_log: u32,
}

/// Each code starts where the one before it ends.
const fn bases<const N: usize>(first: u32, extra_bits: &[u8; N]) -> [u32; N] {
    let mut bases = [first; N];
    let mut code = 1;
    while code < N {
        bases[code] = bases[code - 1] + (1 << extra_bits[code - 1]);
        code += 1;
    }
    bases
}

pub const LITERAL_LENGTH_BITS: [u8; 36] = [
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13,
    14, 15, 16,
];
pub const LITERAL_LENGTH_BASES: [u32; 36] = bases(0, &LITERAL_LENGTH_BITS);
pub const LITERAL_LENGTHS: Alphabet = Alphabet {
    bases: &LITERAL_LENGTH_BASES,
    extra_bits: &LITERAL_LENGTH_BITS,
    max_log: 9,
    predefined: &[
        4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1,
        -1, -1, -1,
    ],
    predefined_log: 6,
};

pub const MATCH_LENGTH_BITS: [u8; 53] = [
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1,
    1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
];
pub const MATCH_LENGTH_BASES: [u32; 53] = bases(3, &MATCH_LENGTH_BITS);
pub const MATCH_LENGTHS: Alphabet = Alphabet {
    bases: &MATCH_LENGTH_BASES,
    extra_bits: &MATCH_LENGTH_BITS,
    max_log: 9,
    predefined: &[
        1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
        1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
    ],
    predefined_log: 6,
};

pub const OFFSET_BITS: [u8; 32] = [
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
    29, 30, 31,
];
/// The values 1 to 3 name repeat offsets, and any other is an offset plus 3.
pub const OFFSETS: Alphabet = Alphabet {
    bases: &bases(1, &OFFSET_BITS),
    extra_bits: &OFFSET_BITS,
    max_log: 8,
    predefined: &[1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1],
    predefined_log: 5,
};

/// The fields of a sequence, in the order of a block's tables.
pub const ALPHABETS: [&Alphabet; 3] = [&LITERAL_LENGTHS, &OFFSETS, &MATCH_LENGTHS];

/// Gives each state of an FSE table its symbol. `symbols` has one entry for each state, so its length is a
/// power of two, at least 32. The `counts` add up to it, with -1 taken as 1.
pub fn spread_symbols(counts: &[i16], symbols: &mut [u8]) {
    let set = |symbols: &mut [u8], state: usize, symbol: usize| {
        if let Some(slot) = symbols.get_mut(state) {
            *slot = symbol as u8;
        }
    };
    let size = symbols.len();
    let mut end = size;
    for (symbol, _) in counts.iter().enumerate().filter(|(_, count)| **count < 0) {
        end -= 1;
        set(symbols, end, symbol);
    }
    let step = size / 2 + size / 8 + 3;
    let mut state = 0;
    for (symbol, &count) in counts.iter().enumerate() {
        for _ in 0..count {
            set(symbols, state, symbol);
            state = (state + step) & (size - 1);
            while state >= end {
                state = (state + step) & (size - 1);
            }
        }
    }
}
