//! The xz container.

use alloc::format;

use zcodecs_core::{ErrorKind, Result};

use super::input::Input;
use super::streams::read_lzma2;
use crate::filter::{self, Chain};
use crate::format::{DELTA_ID, LZMA2_ID, X86_ID, XZ_FOOTER_MAGIC, XZ_MAGIC};
use crate::model::Tables;
use crate::{Check, Filter};

/// One stream, and the padding after it.
pub fn read_stream(tables: &mut Tables, input: &mut Input, output: &mut [u8], verify: bool) -> Result<usize> {
    if !starts_with_magic(input.rest()) {
        let is_first = input.position == 0;
        return Err(input.corrupt(if is_first {
            "not an xz stream"
        } else {
            "stray bytes follow the last stream"
        }));
    }
    input.take(XZ_MAGIC.len())?;
    let place = *input;
    let flags = input.array::<2>()?;
    verify_crc(input, &flags, "the stream header")?;
    let check = Check::from_id(flags[1]).filter(|_| flags[0] == 0).ok_or_else(|| {
        let id = u16::from_be_bytes(flags);
        place.error(ErrorKind::Unsupported, format!("the check with id {id} is unknown"))
    })?;

    let (mut len, mut blocks) = (0, Records::default());
    while input.rest().first() != Some(&0) {
        let (unpadded_len, block_len) = read_block(tables, input, &mut output[len..])?;
        let (place, stored) = (*input, input.take(check.len())?);
        if verify && *stored != check.digest(&output[len..][..block_len])[..check.len()] {
            return Err(place.error(ErrorKind::Checksum, "a block's check does not match its data"));
        }
        blocks.push((unpadded_len + check.len()) as u64, block_len as u64);
        len += block_len;
    }
    let index_len = read_index(input, blocks)?;

    let mut footer = input.field(12)?;
    let (place, fields) = (footer, &footer.rest()[4..10]);
    verify_crc(&mut footer, fields, "the stream footer")?;
    let declared_index_len = 4 * (u64::from(u32::from_le_bytes(footer.array()?)) + 1);
    if declared_index_len != index_len as u64
        || footer.array()? != flags
        || footer.array()? != XZ_FOOTER_MAGIC
    {
        return Err(place.corrupt("the stream footer does not match the stream"));
    }
    while input.rest().starts_with(&[0; 4]) {
        input.take(4)?;
    }
    Ok(len)
}

/// Whether `bytes` and the magic number agree as far as both go.
pub fn starts_with_magic(bytes: &[u8]) -> bool {
    bytes.iter().zip(XZ_MAGIC).all(|(&byte, magic)| byte == magic)
}

/// A summary of the sizes of blocks, which can be compared with the index's without keeping a list.
#[derive(Default, PartialEq)]
struct Records {
    count: u64,
    crc: u32,
}

impl Records {
    fn push(&mut self, unpadded_size: u64, decoded_size: u64) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.crc);
        hasher.update([unpadded_size.to_le_bytes(), decoded_size.to_le_bytes()].as_flattened());
        *self = Self { count: self.count + 1, crc: hasher.finalize() };
    }
}

/// Reads up to the check. Returns the length of the header and the packed data, and the decoded length.
fn read_block(tables: &mut Tables, input: &mut Input, output: &mut [u8]) -> Result<(usize, usize)> {
    let block = *input;
    let header_len = 4 * usize::from(input.byte()?);
    let mut header = input.field(header_len - 1)?;
    verify_crc(input, input.since(block.position), "a block header")?;
    let flags = header.byte()?;
    let packed_size = (flags & 0x40 != 0).then(|| header.varint()).transpose()?;
    let size = (flags & 0x80 != 0).then(|| header.varint()).transpose()?;
    let filters = read_filters(&mut header, usize::from(flags & 3))?;
    if flags & 0x3c != 0 || header.rest().iter().any(|&byte| byte != 0) {
        return Err(block.error(ErrorKind::Unsupported, "a block header uses reserved fields"));
    }

    let start = input.position;
    let len = read_lzma2(tables, input, output)?;
    let differs = |declared: Option<u64>, actual: usize| declared.is_some_and(|size| size != actual as u64);
    if differs(packed_size, input.position - start) || differs(size, len) {
        return Err(block.corrupt("a block's sizes differ from those in its header"));
    }
    filter::undo(&filters, &mut output[..len]);

    let unpadded_len = input.position - block.position;
    read_padding(input, unpadded_len)?;
    Ok((unpadded_len, len))
}

/// Reads `count` filters, and LZMA2 after them.
fn read_filters(header: &mut Input, count: usize) -> Result<Chain> {
    let mut chain = Chain::default();
    for index in 0..=count {
        let place = *header;
        let id = header.varint()?;
        let len = usize::try_from(header.varint()?).unwrap_or(usize::MAX);
        let filter = match (id, header.take(len)?) {
            (LZMA2_ID, [0..=40]) => None,
            (DELTA_ID, &[distance]) => Some(Filter::Delta { distance: u32::from(distance) + 1 }),
            (X86_ID, []) => Some(Filter::X86 { start_offset: 0 }),
            (X86_ID, &[a, b, c, d]) => Some(Filter::X86 { start_offset: u32::from_le_bytes([a, b, c, d]) }),
            (LZMA2_ID | DELTA_ID | X86_ID, _) => {
                return Err(place.corrupt("a filter's properties are invalid"));
            }
            _ => return Err(filter::unsupported(id).at_byte(place.position as u64)),
        };
        if filter.is_none() != (index == count) {
            return Err(place.corrupt("LZMA2 must be the last filter, and only the last"));
        } else if let Some(slot) = chain.get_mut(index) {
            *slot = filter;
        }
    }
    Ok(chain)
}

/// Returns the index's length.
fn read_index(input: &mut Input, blocks: Records) -> Result<usize> {
    let index = *input;
    input.take(1)?;
    let (count, mut listed) = (input.varint()?, Records::default());
    for _ in 0..count.min(blocks.count) {
        listed.push(input.varint()?, input.varint()?);
    }
    if count != blocks.count || listed != blocks {
        return Err(index.corrupt("the index does not match the blocks"));
    }
    read_padding(input, input.position - index.position)?;
    verify_crc(input, input.since(index.position), "the index")?;
    Ok(input.position - index.position)
}

/// Reads the zeros that bring `len` to a multiple of four.
fn read_padding(input: &mut Input, len: usize) -> Result<()> {
    let place = *input;
    let is_zero = input.take(len.wrapping_neg() % 4)?.iter().all(|&byte| byte == 0);
    if is_zero { Ok(()) } else { Err(place.corrupt("padding is not zero")) }
}

fn verify_crc(input: &mut Input, bytes: &[u8], owner: &str) -> Result<()> {
    let place = *input;
    if input.array()? == crc32fast::hash(bytes).to_le_bytes() {
        return Ok(());
    }
    Err(place.error(ErrorKind::Checksum, format!("the CRC of {owner} does not match")))
}
