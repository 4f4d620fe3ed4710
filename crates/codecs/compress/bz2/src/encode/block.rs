//! One block: it fills with shortened runs, and is then sorted and written.

use alloc::vec::Vec;

use zcodecs_kernels::matching::common_prefix;
use zcodecs_kernels::memory;
use zcodecs_stream::Fault;

use super::bits::Writer;
use super::rotations::RotationSorter;
use super::{symbols, tables};
use crate::format::{BLOCK_MAGIC, END_MAGIC, GROUP_LEN, MAX_SYMBOLS, MAX_TABLES, RUN_START, STREAM_MAGIC};
use crate::format::{block_crc, combine_crc, find_run};

/// The count after a run could reach 255, but libbz2 stops here, so this is what every reader has met.
const MAX_RUN_COUNT: u8 = 251;

#[derive(Default)]
pub struct Block {
    bytes: Vec<u8>,
    pub len: usize,
    /// How many equal bytes the block ends with. From [`RUN_START`] on, their count follows them.
    run: usize,
    crc: u32,
    stream_crc: u32,
    sorter: RotationSorter,
    symbols: Vec<u16>,
    selectors: Vec<u8>,
    counts: Vec<u32>,
}

impl Block {
    pub fn reset(&mut self) {
        (self.len, self.run, self.crc, self.stream_crc) = (0, 0, 0, 0);
    }

    /// Takes what fits of `data` into a block of `capacity` bytes, which stays the same until it is written.
    pub fn fill(&mut self, data: &mut &[u8], capacity: usize) -> Result<(), Fault> {
        let (block, whole) = (memory::room(&mut self.bytes, capacity)?, *data);
        let (mut len, mut run) = (self.len, self.run);
        while let [first, ..] = **data {
            // The block's last byte is kept for a count.
            let room = capacity.saturating_sub(len + 1);
            let taken;
            if run == RUN_START && first == block[len - 2] && block[len - 1] < MAX_RUN_COUNT {
                let most = data.len().min(usize::from(MAX_RUN_COUNT - block[len - 1]));
                taken = 1 + common_prefix(data, &data[1..most]);
                block[len - 1] += taken as u8;
                *data = &data[taken..];
                continue;
            } else if room == 0 {
                break;
            } else if (1..RUN_START).contains(&run) && first == block[len - 1] {
                (taken, run) = (1, run + 1);
            } else {
                let fitting = &data[..data.len().min(room)];
                let last = fitting[fitting.len() - 1];
                (taken, run) = match find_run(fitting) {
                    Some(start) => (start + RUN_START, RUN_START),
                    None => (fitting.len(), fitting.iter().rev().take_while(|&&byte| byte == last).count()),
                };
            }
            block[len..len + taken].copy_from_slice(&data[..taken]);
            block[len + taken] = 0;
            (*data, len) = (&data[taken..], len + taken + usize::from(run == RUN_START));
        }
        (self.len, self.run) = (len, run);
        self.crc = block_crc(self.crc, &whole[..whole.len() - data.len()]);
        Ok(())
    }

    /// Writes the block, which is not empty, and starts the next. Memory follows `capacity`, not the content.
    /// If `aligns`, the block ends with a whole byte.
    pub fn write(&mut self, capacity: usize, aligns: bool, bits: &mut Writer) -> Result<(), Fault> {
        let block = &mut self.bytes[..self.len];
        let symbols = memory::room(&mut self.symbols, capacity + 1)?;
        let selectors = memory::room(&mut self.selectors, capacity / GROUP_LEN + 1)?;
        let counts = memory::room(&mut self.counts, MAX_TABLES * MAX_SYMBOLS)?.as_chunks_mut().0;
        let origin = self.sorter.transform(block, capacity)?;
        bits.put(48, BLOCK_MAGIC);
        bits.put(32, self.crc.into());
        // Not randomised.
        bits.put(1, 0);
        bits.put(24, origin as u64);
        let count = symbols::from_column(block, symbols, bits);
        tables::write(&symbols[..count], counts, selectors, aligns, bits);
        (self.len, self.run, self.crc, self.stream_crc) = (0, 0, 0, combine_crc(self.stream_crc, self.crc));
        Ok(())
    }

    pub fn end_stream(&self, bits: &mut Writer) {
        bits.put(48, END_MAGIC);
        bits.put(32, self.stream_crc.into());
    }
}

pub fn start_stream(level: u8, bits: &mut Writer) {
    STREAM_MAGIC.into_iter().chain([b'0' + level]).for_each(|byte| bits.put(8, byte.into()));
}
