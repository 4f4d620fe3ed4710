//! Decoding Huffman-coded literals (4.2).
//!
//! A code's `weights` give its `table`. `fast` shares the streams out among the lanes of a `batch`, and `gather` turns
//! what those have looked up into literals. `stream` does what is left, and all the checking.

mod batch;
mod fast;
mod gather;
mod stream;
mod table;
mod weights;

pub use table::{Pairs, Singles};
pub use weights::Weights;

use self::batch::Table;
use self::stream::Stream;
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

    /// The table of pairs, if it pays for `len` literals, and how many of 256 look-ups in it give two.
    pub fn pairs_for<'a>(
        &mut self,
        len: usize,
        singles: &Singles,
        pairs: &'a mut Pairs,
    ) -> Option<(&'a Pairs, usize)> {
        let sorted = self.sorted.first().filter(|_| !IS_MICROCONTROLLER)?;
        // A look-up takes a fifth longer with pairs than with singles.
        let cost = len / 5 + if self.has_pairs { 0 } else { PAIRS_COST };
        let share = if len > cost { sorted.pair_share() } else { 0 };
        if len * share / 256 <= cost {
            return None;
        }
        if !core::mem::replace(&mut self.has_pairs, true) {
            table::build_pairs(sorted, singles, pairs);
        }
        Some((pairs, share))
    }
}

/// Fills `output` from the one or four streams in `bytes[start..]`. It may overwrite `spare`, and is faster if
/// that is as long.
pub fn decode(
    singles: &Singles,
    pairs: Option<(&Pairs, usize)>,
    bytes: &[u8],
    start: usize,
    four: bool,
    [output, spare]: [&mut [u8]; 2],
) -> Result<(), Flaw> {
    if !four {
        let stream = Stream::new(bytes, start..bytes.len(), 0..output.len());
        return stream::finish(singles, bytes, &[stream.ok_or(Flaw::HuffmanStream)?], output);
    }
    let mut streams = Stream::four(bytes, start, output.len()).ok_or(Flaw::HuffmanStream)?;
    if !IS_MICROCONTROLLER {
        let table = pairs.map_or((Table::Singles(singles), 0), |(pairs, share)| (Table::Pairs(pairs), share));
        fast::decode(singles, table, bytes, &mut streams, [output, spare]);
    }
    stream::finish(singles, bytes, &streams, output)
}
