//! Compression in pieces.

use alloc::vec::Vec;
use core::fmt;

use zcodecs_kernels::memory;
use zcodecs_kernels::pieces::{drain, encode_step};
use zcodecs_stream::{Configure, Encode, Fault, Flush, Progress, Status};

use super::bits::Writer;
use super::block::{Block, start_stream};
use super::check_level;
use crate::format::BLOCK_UNIT;
use crate::{NAME, max_compressed_len};

/// A streaming compressor. Without flushes, it writes the same bytes as [`compress`](crate::compress). It holds
/// about 13 bytes for each byte of a block.
///
/// A flush ends the block. Unlike libbz2's, it also pads the block to a whole byte, so that all of it can be read.
pub struct StreamEncoder {
    level: u8,
    block: Block,
    /// The first `written` bytes are output, of which the caller has `given`.
    pending: Vec<u8>,
    written: usize,
    given: usize,
    /// How many bits follow those bytes, and the bits.
    carry: (u32, u64),
    is_started: bool,
    is_finished: bool,
}

impl StreamEncoder {
    /// An encoder at a `level` from 1 to 9. It has allocated nothing yet.
    pub fn new(level: u8) -> Result<Self, Fault> {
        check_level(level)?;
        let (block, pending) = (Block::default(), Vec::new());
        Ok(Self {
            level,
            block,
            pending,
            written: 0,
            given: 0,
            carry: (0, 0),
            is_started: false,
            is_finished: false,
        })
    }

    fn run(&mut self, input: &mut &[u8], output: &mut &mut [u8], flush: Flush) -> Result<Status, Fault> {
        while drain(&self.pending[..self.written], &mut self.given, output) {
            if self.is_finished {
                return if input.is_empty() { Ok(Status::End) } else { Err(Fault::FINISHED) };
            }
            self.block.fill(input, usize::from(self.level) * BLOCK_UNIT)?;
            // A full block waits for the next byte, so that a flush always has a block to pad.
            match if input.is_empty() { Some(flush) } else { None } {
                Some(Flush::None) => return Ok(Status::NeedsInput),
                Some(Flush::Sync) if self.block.len == 0 => return Ok(Status::NeedsInput),
                flush => self.write(flush.unwrap_or(Flush::None))?,
            }
        }
        Ok(Status::NeedsOutput)
    }

    fn write(&mut self, flush: Flush) -> Result<(), Fault> {
        let capacity = self.block.len.next_power_of_two().min(usize::from(self.level) * BLOCK_UNIT);
        (self.written, self.given) = (0, 0);
        let mut bits = Writer::new(memory::room(&mut self.pending, max_compressed_len(capacity))?);
        if !core::mem::replace(&mut self.is_started, true) {
            start_stream(self.level, &mut bits);
        } else if self.carry.0 != 0 {
            bits.put(self.carry.0, self.carry.1);
        }
        if self.block.len != 0 {
            self.block.write(capacity, flush == Flush::Sync, &mut bits)?;
        }
        self.is_finished = flush == Flush::Finish;
        if self.is_finished {
            self.block.end_stream(&mut bits);
        }
        (self.written, self.carry) = bits.suspend();
        self.written += usize::from(self.is_finished && self.carry.0 != 0);
        Ok(())
    }
}

impl Encode for StreamEncoder {
    fn encode(&mut self, input: &[u8], output: &mut [u8], flush: Flush) -> Result<Progress, Fault> {
        encode_step(input, output, |input, output| self.run(input, output, flush))
            .map_err(|fault| fault.in_codec(&NAME))
    }

    fn reset(&mut self) {
        self.block.reset();
        (self.written, self.given, self.is_started, self.is_finished) = (0, 0, false, false);
    }
}

impl Configure for StreamEncoder {
    type Settings = u8;

    fn configure(level: u8) -> Result<Self, Fault> {
        Self::new(level)
    }
}

impl fmt::Debug for StreamEncoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StreamEncoder").field("level", &self.level).finish_non_exhaustive()
    }
}
