//! The block encoders.

mod chains;
mod lazy;
mod optimal;
mod sequences;

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::{Error, ErrorKind, Result, memory};
use zcodecs_kernels::greedy::{Effort, Table};
use zcodecs_kernels::output::Output;

use crate::NAME;
use sequences::Sequences;

/// Which encoder runs, and how hard it tries. One decoder reads them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// The fast encoder, with an acceleration: higher is faster and compresses less. As in liblz4, values
    /// below 1 count as 1, and values above 65537 as 65537.
    Fast(i32),
    /// The HC encoder, with a level from 1 to 12: higher is slower and compresses more.
    High(u8),
}

impl Default for Mode {
    fn default() -> Self {
        Self::Fast(1)
    }
}

const MAX_ACCELERATION: i32 = 65537;

/// For each HC level, how many candidates a search may visit.
const DEPTHS: [u32; 12] = [2, 4, 10, 16, 32, 48, 64, 128, 192, 128, 512, 4096];
const FIRST_OPTIMAL_LEVEL: u8 = 10;

/// The most bytes that `len` bytes encode to.
pub const fn max_compressed_len(len: usize) -> usize {
    len.saturating_add(len / 255 + 16)
}

/// Encodes `data` as one block.
pub fn compress(data: &[u8], mode: Mode) -> Result<Vec<u8>> {
    memory::encode_to_vec(max_compressed_len(data.len()), |output| {
        Encoder::new().compress(data, output, mode)
    })
}

/// Encodes blocks into the caller's buffers, and keeps its tables between them.
#[derive(Clone, Debug, Default)]
pub struct Encoder {
    table: Table,
    chains: chains::Tables,
    steps: Vec<optimal::Step>,
}

impl Encoder {
    /// An encoder that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Encodes `data` as one block, and returns its length. The rest of `output` may change too.
    pub fn compress(&mut self, data: &[u8], output: &mut [u8], mode: Mode) -> Result<usize> {
        let output = Output::new(output);
        match mode {
            Mode::Fast(acceleration) => {
                let effort = Effort::usual(data.len(), acceleration.clamp(1, MAX_ACCELERATION) as u32);
                self.table.search(data.len(), effort)?.encode::<Sequences>(data, output)
            }
            Mode::High(level @ 1..=12) => {
                let chains = self.chains.over(data, DEPTHS[usize::from(level) - 1])?;
                if level < FIRST_OPTIMAL_LEVEL {
                    lazy::encode(chains, data, output)
                } else {
                    optimal::encode(chains, optimal::steps(&mut self.steps, data.len())?, data, output)
                }
            }
            Mode::High(level) => {
                let message = format!("the HC level must be from 1 to 12, not {level}");
                return Err(Error::new(ErrorKind::Config, message).in_codec(NAME));
            }
        }
        .map_err(|fault| fault.in_codec(NAME))
    }
}
