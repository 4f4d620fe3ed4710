//! Decoding Huffman-coded literals.

mod streams;
mod table;
mod weights;

pub use table::{Pairs, Singles};
pub use weights::Weights;

use self::streams::{Stream, Table};
use self::table::Sorted;
use super::IS_MICROCONTROLLER;
use super::flaw::Flaw;

/// Building [`Pairs`] takes about as long as this many look-ups.
const PAIRS_COST: usize = 1500;

/// What is known about a frame's latest code, whose tables are in the workspace.
pub struct Huffman {
    /// Only pairs are built from it.
    sorted: [Sorted; !IS_MICROCONTROLLER as usize],
    has_singles: bool,
    has_pairs: bool,
}

impl Huffman {
    pub const NONE: Self = Self { sorted: [Sorted::EMPTY; _], has_singles: false, has_pairs: false };

    pub fn forget(&mut self) {
        self.has_singles = false;
    }

    pub fn is_built(&self) -> bool {
        self.has_singles
    }

    pub fn build(&mut self, code: &Weights, singles: &mut Singles) {
        match self.sorted.first_mut() {
            Some(sorted) if !IS_MICROCONTROLLER => {
                sorted.set(code);
                table::build_singles(sorted, singles);
            }
            _ => table::build_singles_plainly(code, singles),
        }
        (self.has_singles, self.has_pairs) = (true, false);
    }

    /// The table of pairs, if it pays for `len` literals.
    pub fn pairs_for<'a>(
        &mut self,
        len: usize,
        singles: &Singles,
        pairs: &'a mut Pairs,
    ) -> Option<&'a Pairs> {
        let sorted = self.sorted.first().filter(|_| !IS_MICROCONTROLLER)?;
        let cost = len / 8 + if self.has_pairs { 0 } else { PAIRS_COST };
        if len <= cost || len * sorted.pair_share() / 256 <= cost {
            return None;
        }
        if !core::mem::replace(&mut self.has_pairs, true) {
            table::build_pairs(sorted, singles, pairs);
        }
        Some(pairs)
    }
}

/// Fills `output` from the one or four streams in `bytes[start..]`.
pub fn decode(
    singles: &Singles,
    pairs: Option<&Pairs>,
    bytes: &[u8],
    start: usize,
    four: bool,
    output: &mut [u8],
) -> Result<(), Flaw> {
    if !four {
        let stream = Stream::new(bytes, start..bytes.len(), 0..output.len());
        return streams::finish(singles, bytes, &[stream.ok_or(Flaw::HuffmanStream)?], output);
    }
    let mut streams = Stream::four(bytes, start, output.len()).ok_or(Flaw::HuffmanStream)?;
    if !IS_MICROCONTROLLER {
        streams::decode_fast(
            pairs.map_or(Table::Singles(singles), Table::Pairs),
            bytes,
            &mut streams,
            output,
        );
    }
    streams::finish(singles, bytes, &streams, output)
}
