//! Walking the frames and blocks of data that is all in memory (3.1).

use zcodecs_stream::Fault;

use super::frame::{self, BlockHeader, CHECKSUM_LEN, Frame, Start};
use crate::format::{BLOCK_HEADER_LEN, NAME};

#[derive(Clone, Copy)]
pub struct Input<'a> {
    rest: &'a [u8],
    len: usize,
    /// Where the latest header, block or checksum starts: the place of an error.
    part_start: usize,
}

impl<'a> Input<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { rest: data, len: data.len(), part_start: 0 }
    }

    /// Gives a fault its place.
    #[inline]
    pub fn place(&self, fault: Fault) -> Fault {
        fault.in_codec(&NAME).at_byte(self.part_start as u64)
    }

    fn start_part(&mut self) {
        self.part_start = self.len - self.rest.len();
    }

    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..len)
    }

    /// The header of the next frame that is not skippable.
    pub fn frame(&mut self) -> Result<Option<Frame>, Fault> {
        if self.len == 0 {
            return Err(frame::EMPTY);
        }
        while !self.rest.is_empty() {
            self.start_part();
            match Start::parse(self.rest)? {
                Start::Incomplete(_) => return Err(frame::CUT_FRAME_HEADER),
                Start::Skippable { header_len, len } => {
                    self.take(header_len.saturating_add(len as usize)).ok_or(frame::CUT_SKIPPABLE)?;
                }
                Start::Frame { header_len, frame } => {
                    self.take(header_len);
                    return Ok(Some(frame));
                }
            }
        }
        Ok(None)
    }

    pub fn block(&mut self, frame: &Frame) -> Result<(BlockHeader, &'a [u8]), Fault> {
        self.start_part();
        let header = BlockHeader::parse(self.take(BLOCK_HEADER_LEN).ok_or(frame::CUT_BLOCK_HEADER)?, frame)?;
        Ok((header, self.take(header.body_len()).ok_or(frame::CUT_BLOCK)?))
    }

    pub fn checksum(&mut self, frame: &Frame) -> Result<Option<&'a [u8]>, Fault> {
        if !frame.has_checksum {
            return Ok(None);
        }
        self.start_part();
        self.take(CHECKSUM_LEN).map(Some).ok_or(frame::CUT_CHECKSUM)
    }

    /// Passes over the rest of a frame, and checks that its blocks could hold the size that it declares.
    pub fn skip_blocks(&mut self, frame: &Frame) -> Result<(), Fault> {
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
