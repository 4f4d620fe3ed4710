//! Compression.

mod bits;
mod block;
mod rotations;
mod stream;
mod suffixes;
mod symbols;
mod tables;

use core::fmt;

use zcodecs_stream::{Fault, Result, fault};

use crate::NAME;
use crate::format::{BLOCK_UNIT, RUN_START};
use bits::Writer;
use block::{Block, start_stream};
pub use stream::StreamEncoder;

/// A reusable compressor. It holds about 12 bytes for each byte of a block, or 15 for each byte of the input
/// if that is less.
#[derive(Default)]
pub struct Encoder {
    block: Block,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compresses `data` into the start of `output`, at a `level` from 1 to 9, and returns the length.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], level: u8) -> Result<usize> {
        Ok(self.write_stream(data, output, level).map_err(|fault| fault.in_codec(&NAME))?)
    }

    fn write_stream(&mut self, mut data: &[u8], output: &mut [u8], level: u8) -> Result<usize, Fault> {
        check_level(level)?;
        let mut bits = Writer::new(output);
        start_stream(level, &mut bits);
        let capacity = (usize::from(level) * BLOCK_UNIT).min(data.len() + data.len() / RUN_START + 1);
        self.block.reset();
        while !data.is_empty() && bits.len().is_some() {
            self.block.fill(&mut data, capacity)?;
            self.block.write(capacity, false, &mut bits)?;
        }
        self.block.end_stream(&mut bits);
        bits.len().ok_or(Fault::OUTPUT_FULL)
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").finish_non_exhaustive()
    }
}

pub fn check_level(level: u8) -> Result<(), Fault> {
    match level {
        1..=9 => Ok(()),
        _ => Err(fault!(Config, "the level must be from 1 to 9", ", not {}", level).in_codec(&NAME)),
    }
}
