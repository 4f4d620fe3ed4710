//! Decoding Huffman-coded literals.

mod streams;
mod table;
mod weights;

use alloc::boxed::Box;
use core::mem;

pub use weights::Weights;
use zcodecs_core::memory;

use self::streams::{Stream, Table};
use self::table::{Pairs, Singles, Sorted};
use super::fault::Fault;

/// Building [`Pairs`] takes about as long as this many look-ups.
const PAIRS_COST: usize = 1500;

/// These run one instruction at a time, so streams side by side would only cost them flash and stack.
const IS_MICROCONTROLLER: bool = cfg!(all(target_os = "none", target_pointer_width = "32"));

pub struct Huffman {
    sorted: Sorted,
    singles: Option<Box<Singles>>,
    pairs: Option<Box<Pairs>>,
    has_singles: bool,
    has_pairs: bool,
}

impl Default for Huffman {
    fn default() -> Self {
        Self { sorted: Sorted::EMPTY, singles: None, pairs: None, has_singles: false, has_pairs: false }
    }
}

impl Huffman {
    pub fn forget(&mut self) {
        self.has_singles = false;
    }

    pub fn is_built(&self) -> bool {
        self.has_singles
    }

    pub fn build(&mut self, code: &Weights) -> Result<(), Fault> {
        self.sorted.set(code);
        table::build_singles(&self.sorted, allocated(&mut self.singles)?);
        (self.has_singles, self.has_pairs) = (true, false);
        Ok(())
    }

    /// Fills `output` from the one or four streams in `bytes[start..]`.
    pub fn decode(&mut self, bytes: &[u8], start: usize, four: bool, output: &mut [u8]) -> Result<(), Fault> {
        let singles = allocated(&mut self.singles)?;
        if !four {
            let stream = Stream::new(bytes, start..bytes.len(), 0..output.len());
            return streams::finish(singles, bytes, &[stream.ok_or(Fault::HuffmanStream)?], output);
        }
        let mut streams = Stream::four(bytes, start, output.len()).ok_or(Fault::HuffmanStream)?;
        if !IS_MICROCONTROLLER {
            // Allocated even if unused, so that a warm decoder never allocates.
            let pairs = allocated(&mut self.pairs)?;
            let cost = output.len() / 8 + if self.has_pairs { 0 } else { PAIRS_COST };
            let table = if output.len() * self.sorted.pair_share() / 256 > cost {
                if !mem::replace(&mut self.has_pairs, true) {
                    table::build_pairs(&self.sorted, singles, pairs);
                }
                Table::Pairs(pairs)
            } else {
                Table::Singles(singles)
            };
            streams::decode_fast(table, bytes, &mut streams, output);
        }
        streams::finish(singles, bytes, &streams, output)
    }
}

pub(super) fn allocated<T: memory::Zeroable>(table: &mut Option<Box<T>>) -> Result<&mut T, Fault> {
    match table {
        Some(table) => Ok(table),
        None => Ok(table.insert(memory::zeroed_box().map_err(|_| Fault::OutOfMemory)?)),
    }
}
