//! Walking the frames and blocks of data that is all in memory.

use zcodecs_core::Result;

use super::frame::{self, BlockHeader, CHECKSUM_LEN, Frame, Start};
use crate::format::BLOCK_HEADER_LEN;

#[derive(Clone, Debug)]
pub struct Input<'a> {
    data: &'a [u8],
    position: usize,
    /// Where the latest header, block or checksum starts: the place of an error.
    part_start: usize,
}

impl<'a> Input<'a> {
    /// Runs `walk` over `data`, and gives its error a place.
    pub fn walk<T>(data: &'a [u8], walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut input = Self { data, position: 0, part_start: 0 };
        let result = if data.is_empty() { Err(frame::empty()) } else { walk(&mut input) };
        result.map_err(|error| error.in_codec("zstd").at_byte(input.part_start as u64))
    }

    fn take(&mut self, len: usize, part: &str) -> Result<&'a [u8]> {
        let bytes = self.data[self.position..].get(..len).ok_or_else(|| frame::truncated(part))?;
        self.position += len;
        Ok(bytes)
    }

    /// The header of the next frame that is not skippable.
    pub fn frame(&mut self) -> Result<Option<Frame>> {
        while self.position < self.data.len() {
            self.part_start = self.position;
            match Start::parse(&self.data[self.position..])? {
                Start::Incomplete(_) => return Err(frame::truncated("a frame header")),
                Start::Skippable { header_len, len } => {
                    self.position += header_len;
                    self.take(len as usize, "a skippable frame")?;
                }
                Start::Frame { header_len, frame } => {
                    self.position += header_len;
                    return Ok(Some(frame));
                }
            }
        }
        Ok(None)
    }

    pub fn block(&mut self, frame: &Frame) -> Result<(BlockHeader, &'a [u8])> {
        self.part_start = self.position;
        let header = BlockHeader::parse(self.take(BLOCK_HEADER_LEN, "a block header")?, frame)?;
        Ok((header, self.take(header.body_len(), "a block")?))
    }

    pub fn checksum(&mut self, frame: &Frame) -> Result<Option<&'a [u8]>> {
        if !frame.has_checksum {
            return Ok(None);
        }
        self.part_start = self.position;
        self.take(CHECKSUM_LEN, "a checksum").map(Some)
    }

    /// Passes over the rest of a frame, and checks that its blocks could hold the size that it declares.
    pub fn skip_blocks(&mut self, frame: &Frame) -> Result<()> {
        let (mut least, mut most) = (0, 0);
        loop {
            let (header, _) = self.block(frame)?;
            if header.kind == frame::BlockKind::Compressed {
                most += frame.max_block_len() as u64;
            } else {
                least += header.len as u64;
                most += header.len as u64;
            }
            if header.is_last {
                frame.check_len(least, most)?;
                return self.checksum(frame).map(drop);
            }
        }
    }
}
