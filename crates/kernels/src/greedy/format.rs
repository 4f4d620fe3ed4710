//! What a byte-aligned format gives the search: its limits, and how it writes a sequence.

use core::hint::cold_path;
use core::ops::Range;

use crate::copy::SLACK;
use crate::matching::window;
use crate::output::{CAREFUL_ONLY, Fault, Output};
use crate::vectors::{Block, WIDTH};

/// How a format writes what the search finds.
pub trait Format: Sized {
    /// The longest distance that the format can state.
    const MAX_DISTANCE: usize = u16::MAX as usize;
    /// One position inside each match enters the table: this many bytes before its end, 1 or 2.
    const RECORDED_BEFORE_END: usize = 2;
    /// Whether even the shortest matches are held against other distances. That gains about 1%, and takes a tenth longer.
    const RETRIES_SHORT_MATCHES: bool = false;

    /// Whether a match is worth writing.
    #[inline(always)]
    fn pays(_distance: usize, _len: usize) -> bool {
        true
    }

    /// Writes a usual sequence into the output's window, and returns its length. It calls no function.
    /// `literals` starts with the `literal_len` that count. On anything rare, it gives up.
    fn quick(
        target: &mut [u8; SLACK],
        literals: &Block,
        literal_len: usize,
        distance: usize,
        len: usize,
    ) -> Option<usize>;

    /// Writes any sequence, with the same bytes.
    fn careful(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: usize,
        len: usize,
    ) -> Result<(), Fault>;

    /// Writes the `literals` of `data`, which may be none, and then a match.
    #[inline(always)]
    fn write_sequence(
        output: &mut Output,
        data: &[u8],
        literals: Range<usize>,
        distance: usize,
        len: usize,
    ) -> Result<(), Fault> {
        if CAREFUL_ONLY {
            return Self::careful(output, data, literals, distance, len);
        }
        if let Some(source) = window(data, literals.start)
            && let Some(target) = output.window()
            && let Some(written) = Self::quick(target, source, literals.end - literals.start, distance, len)
        {
            output.advance(written);
            return Ok(());
        }
        cold_path();
        Self::careful(output, data, literals, distance, len)
    }

    /// Writes a match with no literals before it.
    #[inline(always)]
    fn write_match(output: &mut Output, distance: usize, len: usize) -> Result<(), Fault> {
        Self::write_sequence(output, if CAREFUL_ONLY { &[] } else { &[0; WIDTH] }, 0..0, distance, len)
    }

    /// Writes the literals after the last match.
    fn write_end(output: &mut Output, literals: &[u8]) -> Result<(), Fault>;
}
