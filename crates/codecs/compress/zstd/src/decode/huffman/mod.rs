//! Decoding Huffman-coded literals.

mod streams;
mod table;
mod weights;

use alloc::boxed::Box;

pub use weights::Weights;
use zcodecs_core::memory;

use self::streams::{Stream, Table};
use self::table::{Pairs, Singles, Sorted};
use super::fault::Fault;

/// Building [`Pairs`] takes about as long as this many look-ups.
const PAIRS_COST: usize = 1500;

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
        let (singles, pairs) = (allocated(&mut self.singles)?, allocated(&mut self.pairs)?);
        if !four {
            let stream = Stream::new(bytes, start..bytes.len(), 0..output.len());
            return streams::finish(singles, bytes, &[stream.ok_or(Fault::HuffmanStream)?], output);
        }
        let mut streams = Stream::four(bytes, start, output.len()).ok_or(Fault::HuffmanStream)?;
        let cost = output.len() / 8 + if self.has_pairs { 0 } else { PAIRS_COST };
        if output.len() * self.sorted.pair_share() / 256 > cost {
            if !self.has_pairs {
                table::build_pairs(&self.sorted, singles, pairs);
                self.has_pairs = true;
            }
            streams::decode_fast(Table::Pairs(pairs), bytes, &mut streams, output);
        } else {
            streams::decode_fast(Table::Singles(singles), bytes, &mut streams, output);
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
