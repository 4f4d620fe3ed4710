//! Reading frames.

mod block;
mod blosc2;
mod dictionary;
mod fields;
mod filter;
mod header;
mod layout;
mod stream;
#[cfg(feature = "codec")]
mod threads;

use alloc::format;
use alloc::vec::Vec;

use zcodecs_stream::memory;

use crate::{Error, ErrorKind, NAME, Result};
use block::BlockDecoder;
use fields::{at, fault};
pub use header::Frame;
use header::{Blocks, Body};
#[cfg(feature = "codec")]
pub use threads::{decompress_with, with_decoder};

/// Decompresses frames, and keeps its buffers and tables from one to the next.
#[derive(Debug, Default)]
pub struct Decoder {
    blocks: BlockDecoder,
    /// For a block of which only a part is wanted.
    partial: Vec<u8>,
    /// For block 0, when a range needs it for the delta filter.
    first_block: Vec<u8>,
}

impl Decoder {
    /// A decoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the checksums of zlib's and zstd's streams are verified, as they are at first.
    pub fn validate_checksums(&mut self, verify: bool) -> &mut Self {
        self.blocks.streams.validate_checksums(verify);
        self
    }

    /// Decompresses the frame that `data` starts with, and returns how many bytes it held.
    pub fn decompress(&mut self, data: &[u8], output: &mut [u8]) -> Result<usize> {
        let frame = Frame::parse(data)?;
        self.decode_all(&frame, frame.checked_output(output)?)?;
        Ok(frame.len)
    }

    /// Fills `output` with the frame's decoded bytes from `start` on, and touches only the blocks that they
    /// lie in. A frame that holds more than `limit` bytes is refused, since one block may be that large.
    pub fn decompress_range(
        &mut self,
        data: &[u8],
        start: usize,
        output: &mut [u8],
        limit: usize,
    ) -> Result<()> {
        let frame = Frame::parse(data)?;
        let len = frame.len;
        if len > limit {
            return Err(fault(
                ErrorKind::Limit,
                at::NBYTES,
                format!("nbytes is {len}, past the limit of {limit} bytes"),
            ));
        }
        if start > len || output.len() > len - start {
            let message =
                format!("{} bytes from {start} on were asked for, but nbytes is {len}", output.len());
            return Err(Error::new(ErrorKind::Usage, message).in_codec(NAME));
        }
        self.decode_range(&frame, start, output).map_err(|error| error.in_codec(NAME))
    }

    fn decode_all(&mut self, frame: &Frame, output: &mut [u8]) -> Result<()> {
        let Body::Blocks(blocks) = &frame.body else { return self.decode_range(frame, 0, output) };
        let (first_block, rest) = output.split_at_mut(blocks.block_len);
        self.blocks.decode(frame, blocks, 0, &[], first_block)?;
        let mut rest = rest.chunks_mut(blocks.block_len).zip(1..);
        rest.try_for_each(|(block, index)| self.blocks.decode(frame, blocks, index, first_block, block))
    }

    fn decode_range(&mut self, frame: &Frame, start: usize, output: &mut [u8]) -> Result<()> {
        match &frame.body {
            _ if output.is_empty() => {}
            Body::Stored(bytes) => output.copy_from_slice(&bytes[start..][..output.len()]),
            Body::Repeated(item) => repeat(item, start, output),
            Body::Blocks(blocks) => self.decode_range_of_blocks(frame, blocks, start, output)?,
        }
        Ok(())
    }

    fn decode_range_of_blocks(
        &mut self,
        frame: &Frame,
        blocks: &Blocks,
        start: usize,
        mut output: &mut [u8],
    ) -> Result<()> {
        let block_len = blocks.block_len;
        let indexes = start / block_len..(start + output.len()).div_ceil(block_len);
        frame.check_blocks(indexes.clone())?;
        let mut first_block = &mut [][..];
        if blocks.has_delta() && indexes.end > 1 {
            frame.check_blocks(0..1)?;
            first_block = memory::room(&mut self.first_block, block_len)?;
            self.blocks.decode(frame, blocks, 0, &[], first_block)?;
        }
        for index in indexes {
            let len = block_len.min(frame.len - index * block_len);
            let skipped = start.saturating_sub(index * block_len);
            let wanted;
            (wanted, output) = output.split_at_mut(output.len().min(len - skipped));
            if wanted.len() == len {
                self.blocks.decode(frame, blocks, index, first_block, wanted)?;
            } else {
                let block = memory::room(&mut self.partial, len)?;
                self.blocks.decode(frame, blocks, index, first_block, block)?;
                wanted.copy_from_slice(&block[skipped..][..wanted.len()]);
            }
        }
        Ok(())
    }
}

impl Frame<'_> {
    /// The part of `output` that the frame fills, once all of its blocks have been checked.
    fn checked_output<'a>(&self, output: &'a mut [u8]) -> Result<&'a mut [u8]> {
        self.check_blocks(0..self.block_count())?;
        let (len, room) = (self.len, output.len());
        let too_small = || {
            fault(
                ErrorKind::OutputTooSmall,
                at::NBYTES,
                format!("nbytes is {len}, but there is room for {room} bytes"),
            )
        };
        output.get_mut(..len).ok_or_else(too_small)
    }
}

/// Fills `output` with what lies at `start` in an endless row of `item`.
fn repeat(item: &[u8], start: usize, output: &mut [u8]) {
    let mut filled = item.len().min(output.len());
    let (before, after) = item.split_at(start % item.len());
    output.iter_mut().zip(after.iter().chain(before)).for_each(|(target, &byte)| *target = byte);
    while filled < output.len() {
        let more = filled.min(output.len() - filled);
        output.copy_within(..more, filled);
        filled += more;
    }
}
