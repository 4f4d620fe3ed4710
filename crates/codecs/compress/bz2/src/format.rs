//! What the format fixes. bzip2 has no specification of its own, so this crate cites the sections of Joe Tsai's
//! description of it, `doc/bzip2-format.pdf` in `dsnet/compress`.

pub const STREAM_MAGIC: [u8; 3] = *b"BZh";
pub const BLOCK_MAGIC: u64 = 0x3141_5926_5359;
pub const END_MAGIC: u64 = 0x1772_4538_5090;

/// A block holds at most the level times this many bytes, counted after runs are shortened.
pub const BLOCK_UNIT: usize = 100_000;
/// After this many equal bytes, the next byte counts further ones (2.2.1.1).
pub const RUN_START: usize = 4;

/// The two digits of a run of zeros, 255 other ranks, and the end of the block.
pub const MAX_SYMBOLS: usize = 258;
pub const MIN_TABLES: usize = 2;
pub const MAX_TABLES: usize = 6;
pub const MAX_CODE_LEN: usize = 20;
/// A selector names the Huffman table for this many symbols.
pub const GROUP_LEN: usize = 50;

/// CRC-32 with the most significant bit first, which is the mirror image of the usual one. `data` follows bytes
/// whose CRC is `crc`, which is 0 for none.
#[inline(never)]
pub fn block_crc(crc: u32, data: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(crc.reverse_bits());
    let mut mirrored = [0; 1024];
    for piece in data.chunks(mirrored.len()) {
        zcodecs_simd::dispatch(
            #[inline(always)]
            || mirrored.iter_mut().zip(piece).for_each(|(to, from)| *to = from.reverse_bits()),
        );
        crc.update(&mirrored[..piece.len()]);
    }
    crc.finalize().reverse_bits()
}

/// The stream's CRC after one more block (2.2.4).
pub fn combine_crc(stream: u32, block: u32) -> u32 {
    stream.rotate_left(1) ^ block
}

/// Turns counts into the index at which each kind starts once sorted.
pub fn counts_to_starts(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += core::mem::replace(count, total);
    }
}

/// The index of the first [`RUN_START`] equal bytes in a row.
pub fn find_run(bytes: &[u8]) -> Option<usize> {
    let mut start = 0;
    // Eight starts at a time, the last of which needs three more bytes.
    while let Some(window) = bytes[start..].first_chunk::<11>() {
        let word = |offset| zcodecs_kernels::matching::read_u64(window, offset);
        let zeros = first_zero_byte((word(0) ^ word(1)) | (word(0) ^ word(2)) | (word(0) ^ word(3)));
        if zeros != 0 {
            return Some(start + zeros.trailing_zeros() as usize / 8);
        }
        start += 8;
    }
    bytes[start..].windows(RUN_START).position(|run| run == [run[0]; RUN_START]).map(|index| start + index)
}

/// A word whose lowest set bit is the top bit of the lowest zero byte of `word`, or 0 if there is none.
#[inline(always)]
pub fn first_zero_byte(word: u64) -> u64 {
    word.wrapping_sub(0x0101_0101_0101_0101) & !word & 0x8080_8080_8080_8080
}
