//! Encoding.
//!
//! The parser turns the input into items, one segment at a time. A segment joins the current block or
//! starts the next, whichever looks shorter, and the block's statistics price the parser's next choices.

mod bits;
mod block;
mod chains;
mod compare;
mod costs;
mod header;
mod item;
mod parse;
mod search;
mod statistics;

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::memory;

use crate::format::{GZIP_MAGIC, METHOD};
use crate::{Error, ErrorKind, Format, Result};
use bits::{Bits, Full};
use chains::Chains;
use costs::Costs;
use item::Item;
use parse::Effort;
use statistics::Histogram;

/// With one more segment, the counts still fit 16 bits.
const MAX_BLOCK_ITEMS: usize = 48 << 10;

/// Encodes `data` at a level from 0, which only stores it, to 9.
pub fn compress(data: &[u8], format: Format, level: u8) -> Result<Vec<u8>> {
    let mut encoder = Encoder::new();
    memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        encoder.compress(data, output, format, level)
    })
}

/// The most that `len` bytes can grow to, in any format and at any level.
pub const fn max_compressed_len(len: usize) -> usize {
    // No block is longer than it would be if stored, behind 5 bytes. The gzip wrapper takes 18.
    len.saturating_add((len / parse::MIN_SEGMENT_ITEMS + 1) * 5 + 18)
}

pub fn check_level(level: u8) -> Result<()> {
    if level > 9 {
        return Err(Error::new(ErrorKind::Config, format!("the level is {level}, but must be from 0 to 9")));
    }
    Ok(())
}

/// A reusable encoder. Its tables grow with the input, to at most 779 KiB, and are kept.
#[derive(Default)]
pub struct Encoder {
    chains: chains::Storage,
    items: Vec<Item>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Encodes `data` to the start of `output`, and returns the length. The rest of `output` may change.
    ///
    /// `level` is from 0, which only stores the data, to 9.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], format: Format, level: u8) -> Result<usize> {
        self.wrap(data, output, format, level).map_err(|error| error.in_codec(format.name()))
    }

    fn wrap(&mut self, data: &[u8], output: &mut [u8], format: Format, level: u8) -> Result<usize> {
        check_level(level)?;
        let mut bits = Bits::new(output);
        // Both headers hint at the level. The gzip one has no time stamp and names no system.
        match format {
            Format::Raw => {}
            Format::Zlib => {
                let hint = [0x01, 0x01, 0x5e, 0x5e, 0x5e, 0x5e, 0x9c, 0xda, 0xda, 0xda][usize::from(level)];
                bits.put_bytes(&[0x70 | METHOD, hint])?;
            }
            Format::Gzip => {
                let hint = [0, 4, 0, 0, 0, 0, 0, 0, 0, 2][usize::from(level)];
                bits.put_bytes(&[GZIP_MAGIC[0], GZIP_MAGIC[1], METHOD, 0, 0, 0, 0, 0, hint, 0xff])?;
            }
        }
        match Effort::of_level(level) {
            Some(effort) => self.deflate(data, &mut bits, effort)?,
            None => block::write_stored(&mut bits, data, true)?,
        }
        match format {
            Format::Raw => bits.put_bytes(&[])?,
            Format::Zlib => bits.put_bytes(&zcodecs_adler32::checksum(data).to_be_bytes())?,
            Format::Gzip => {
                bits.put_bytes([crate::crc32(data), data.len() as u32].map(u32::to_le_bytes).as_flattened())?;
            }
        }
        Ok(bits.whole_bytes())
    }

    fn deflate(&mut self, data: &[u8], bits: &mut Bits, effort: Effort) -> Result<()> {
        let is_priced = effort != Effort::Greedy;
        let mut chains = Chains::new(&mut self.chains, data, effort.table_count())?;
        let items = memory::room(
            &mut self.items,
            data.len().min(MAX_BLOCK_ITEMS + effort.segment_items()) + parse::SLACK,
        )?;
        let mut costs = Costs::guess(if is_priced { data } else { &[] });
        let mut block = Histogram::EMPTY;
        let mut block_bits = 0;
        let (mut block_start, mut block_items, mut position) = (0, 0, 0);
        while position < data.len() {
            let room = &mut items[block_items..];
            let (end, count) = parse::segment(&mut chains, &costs, effort, position, room);
            let segment = Histogram::of(&room[..count]);
            block.add(&segment);
            let (segment_bits, joined_bits) = (segment.estimate(), block.estimate());
            if block_items + count > MAX_BLOCK_ITEMS
                || block_items > 0 && block_bits + segment_bits < joined_bits
            {
                block.remove(&segment);
                block::write(bits, &data[block_start..position], &items[..block_items], &block, false)?;
                items.copy_within(block_items..block_items + count, 0);
                block.0.copy_from_slice(&segment.0);
                (block_bits, block_start, block_items) = (segment_bits, position, count);
            } else {
                (block_bits, block_items) = (joined_bits, block_items + count);
            }
            position = end;
            if is_priced && position < data.len() {
                costs.learn(&block, position - block_start);
                chains.hashes_long = matches!(effort, Effort::Thorough { .. }) || costs.favour_long_matches();
            }
        }
        Ok(block::write(bits, &data[block_start..], &items[..block_items], &block, true)?)
    }
}

impl From<Full> for Error {
    fn from(_: Full) -> Self {
        Self::new(ErrorKind::OutputTooSmall, "the encoded data does not fit the output")
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").finish_non_exhaustive()
    }
}
