//! Sets the checksums that damage has broken, where no option turns them off or a judge insists on them.

use std::ops::Range;

use zcodecs::crc32::checksum as crc32;

/// Puts the CRC-32 of the `covered` bytes at `place`.
fn set_crc(stream: &mut [u8], covered: Range<usize>, place: usize) -> Option<()> {
    let crc = crc32(stream.get(covered)?);
    *stream.get_mut(place..)?.first_chunk_mut()? = crc.to_le_bytes();
    Some(())
}

/// Where the LZMA2 chunks that start at `position` end.
fn skip_lzma2(stream: &[u8], mut position: usize) -> Option<usize> {
    let len = |high: u8, low: u8| usize::from(u16::from_be_bytes([high, low])) + 1;
    loop {
        position += match *stream.get(position..)? {
            [0, ..] => return Some(position + 1),
            [1 | 2, high, low, ..] => 3 + len(high, low),
            [kind @ 0x80..=0xff, _, _, high, low, ..] => 5 + usize::from(kind >= 0xc0) + len(high, low),
            _ => return None,
        };
    }
}

/// Repairs the xz stream that `stream` starts with, and returns its length.
fn xz_stream(stream: &mut [u8]) -> Option<usize> {
    set_crc(stream, 6..8, 8)?;
    let check_len = if stream[7] == 0 { 0 } else { 4 << ((stream[7] - 1) / 3 % 5) };
    let (mut position, mut block_count) = (12, 0);
    while let words @ 1.. = *stream.get(position)? {
        let header_end = position + 4 * usize::from(words);
        set_crc(stream, position..header_end, header_end)?;
        position = skip_lzma2(stream, header_end + 4)?.next_multiple_of(4) + check_len;
        block_count += 1;
    }
    // The index is a zero, a count, and two numbers for each block. Each number ends with a byte below 128.
    let mut number_ends = (position..stream.len()).filter(|&at| stream[at] < 0x80);
    let index_end = (number_ends.nth(1 + 2 * block_count)? + 1).next_multiple_of(4);
    set_crc(stream, position..index_end, index_end)?;
    set_crc(stream, index_end + 8..index_end + 14, index_end + 4)?;
    Some(index_end + 16)
}

/// Sets the CRCs of the headers, indexes and footers of xz streams, as far as they can be followed.
pub fn xz(mut streams: &mut [u8]) {
    while streams.starts_with(b"\xfd7zXZ\0")
        && let Some(len) = xz_stream(streams)
        && let Some(next) = (len..streams.len()).find(|&at| streams[at] != 0)
    {
        streams = &mut streams[next..];
    }
}

/// Sets both CRCs of a bzip2 stream that has one block with this `content`.
pub fn bz2(stream: &mut [u8], content: &[u8]) -> Option<()> {
    const END_MAGIC: u128 = 0x1772_4538_5090;
    let mirrored: Vec<_> = content.iter().map(|byte| byte.reverse_bits()).collect();
    let crc = crc32(&mirrored).reverse_bits();
    *stream.get_mut(10..)?.first_chunk_mut()? = crc.to_be_bytes();
    let tail = stream.last_chunk_mut()?;
    let bits = u128::from_be_bytes(*tail);
    let padding = (0..8).find(|padding| bits >> (32 + padding) & ((1 << 48) - 1) == END_MAGIC)?;
    *tail = (bits & !(0xffff_ffff << padding) | u128::from(crc) << padding).to_be_bytes();
    Some(())
}
