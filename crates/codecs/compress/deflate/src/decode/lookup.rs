//! The layout of the wide tables, which their builders and their loops share.

use super::entry::Entry;

/// The larger table holds more pairs, and is faster. The smaller one suits a 32-bit CPU's cache.
pub const MAIN_BITS: usize = if usize::BITS < 64 { 11 } else { 12 };
pub const MAIN_LEN: usize = 1 << MAIN_BITS;
/// Distances with longer codewords are rare enough to be searched for.
pub const DISTANCE_BITS: usize = 9;

/// Steps need the bit buffer in one register and their bytes in order. A browser's download is smaller without them.
pub const HAS_STEPS: bool = usize::BITS >= 64 && cfg!(target_endian = "little");

/// The steps' widths, the main table, that of the distances, and how much a step copies or 0 if there are none.
///
/// They are one array so that one register finds them all. The widths come first because the loop waits for them, and
/// an address with no displacement can load a cycle sooner.
pub type Entries = [u32; PIECE_LEN + 1];
pub const MAIN_START: usize = if HAS_STEPS { MAIN_LEN / 4 } else { 0 };
const DISTANCES_START: usize = MAIN_START + MAIN_LEN;
pub const PIECE_LEN: usize = DISTANCES_START + (1 << DISTANCE_BITS);

/// The least width where the main table has a symbol's [`Entry`] and no step. A length adds its bits to this.
pub const NO_STEP: u8 = 64;

/// A step in the main table, by its bytes:
///
/// | Byte | For a match | For literals |
/// | --- | --- | --- |
/// | 0, 1 | The base of its distance | The first literal, and 1 |
/// | 2 | Its length | How many there are |
/// | 3 | The bits before its tail | The same, and [`IS_LITERAL`] |
///
/// A match's tail is its distance's extra bits, and that of literals is the codeword of the second, if any.
pub type Step = [u8; 4];
pub const IS_LITERAL: u8 = 128;

#[derive(Clone, Copy)]
pub struct Lookup<'a>(pub &'a Entries);

impl<'a> Lookup<'a> {
    #[inline(always)]
    pub fn main(self, bits: u64) -> Entry {
        Entry(self.0[MAIN_START + bits as usize % MAIN_LEN])
    }

    #[inline(always)]
    pub fn distance(self, bits: u64) -> Entry {
        Entry(self.0[DISTANCES_START + bits as usize % (1 << DISTANCE_BITS)])
    }

    /// How many bits the step at `bits` takes, or [`NO_STEP`].
    #[inline(always)]
    pub fn width(self, bits: u64) -> u8 {
        bytemuck::cast_slice(self.0)[bits as usize % MAIN_LEN]
    }

    #[inline(always)]
    pub fn step(self, bits: u64) -> &'a Step {
        bytemuck::cast_ref(&self.0[MAIN_START + bits as usize % MAIN_LEN])
    }

    /// The first symbol at `bits` in a table of steps. A match's length has to be searched for.
    #[inline(always)]
    pub fn first_symbol(self, bits: u64) -> Entry {
        match *self.step(bits) {
            _ if self.width(bits) >= NO_STEP => self.main(bits),
            [literal, .., length] if length >= IS_LITERAL => {
                Entry::of_literal(literal.into(), (length - IS_LITERAL).into())
            }
            _ => Entry::LONG,
        }
    }
}
