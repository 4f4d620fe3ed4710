//! Streams and blocks.

mod bits;
mod rotations;
mod suffixes;
mod symbols;
mod tables;

use alloc::format;
use alloc::vec::Vec;
use core::fmt;

use zcodecs_core::{Error, ErrorKind, Result, memory};
use zcodecs_kernels::matching::common_prefix;

use crate::NAME;
use crate::format::{BLOCK_MAGIC, BLOCK_UNIT, END_MAGIC, GROUP_LEN, RUN_START, STREAM_MAGIC};
use crate::format::{MAX_SYMBOLS, MAX_TABLES, block_crc, combine_crc, find_run};
use bits::Writer;
use rotations::RotationSorter;

/// The count after a run could reach 255, but libbz2 stops here, so this is what every reader has met.
const MAX_RUN_COUNT: usize = 251;

/// A reusable compressor. It holds about 12 bytes for each byte of a block, or 15 for each byte of the input
/// if that is less.
#[derive(Default)]
pub struct Encoder {
    block: Vec<u8>,
    sorter: RotationSorter,
    symbols: Vec<u16>,
    selectors: Vec<u8>,
    counts: Vec<u32>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compresses `data` into the start of `output`, at a `level` from 1 to 9, and returns the length.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], level: u8) -> Result<usize> {
        self.write_stream(data, output, level).map_err(|error| error.in_codec(NAME))
    }

    fn write_stream(&mut self, mut data: &[u8], output: &mut [u8], level: u8) -> Result<usize> {
        check_level(level)?;
        let mut bits = Writer::new(output);
        STREAM_MAGIC.into_iter().chain([b'0' + level]).for_each(|byte| bits.put(8, byte.into()));

        let capacity = (usize::from(level) * BLOCK_UNIT).min(data.len() + data.len() / RUN_START + 1);
        let block = memory::room(&mut self.block, capacity)?;
        let symbols = memory::room(&mut self.symbols, capacity + 1)?;
        let selectors = memory::room(&mut self.selectors, capacity / GROUP_LEN + 1)?;
        let counts = memory::room(&mut self.counts, MAX_TABLES * MAX_SYMBOLS)?.as_chunks_mut().0;
        let mut stream_crc = 0;
        while !data.is_empty() && bits.len().is_some() {
            let (taken, len) = shorten_runs(data, block);
            let crc = block_crc(&data[..taken]);
            stream_crc = combine_crc(stream_crc, crc);
            data = &data[taken..];

            let origin = self.sorter.transform(&mut block[..len], capacity)?;
            bits.put(48, BLOCK_MAGIC);
            bits.put(32, crc.into());
            // Not randomised.
            bits.put(1, 0);
            bits.put(24, origin as u64);
            let count = symbols::from_column(&block[..len], symbols, &mut bits);
            tables::write(&symbols[..count], counts, selectors, &mut bits);
        }
        bits.put(48, END_MAGIC);
        bits.put(32, stream_crc.into());
        bits.len().ok_or_else(|| Error::new(ErrorKind::OutputTooSmall, "the stream does not fit the output"))
    }
}

impl fmt::Debug for Encoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").finish_non_exhaustive()
    }
}

pub fn check_level(level: u8) -> Result<()> {
    if (1..=9).contains(&level) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Config, format!("the level must be from 1 to 9, not {level}")).in_codec(NAME))
}

/// Fills `block` from `data`, and returns how many bytes of each it used.
fn shorten_runs(data: &[u8], block: &mut [u8]) -> (usize, usize) {
    let (mut taken, mut len) = (0, 0);
    // The block's last byte is kept for a count.
    while len + 1 < block.len() && taken < data.len() {
        let rest = &data[taken..];
        let fitting = &rest[..rest.len().min(block.len() - len - 1)];
        let run = find_run(fitting);
        let plain = run.map_or(fitting.len(), |start| start + RUN_START);
        block[len..len + plain].copy_from_slice(&rest[..plain]);
        (taken, len) = (taken + plain, len + plain);
        if run.is_some() {
            let count =
                common_prefix(&rest[plain - 1..], &rest[plain..rest.len().min(plain + MAX_RUN_COUNT)]);
            block[len] = count as u8;
            (taken, len) = (taken + count, len + 1);
        }
    }
    (taken, len)
}
