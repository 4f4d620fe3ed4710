//! Where the wide tables lie in the workspace.

use super::entry::Entry;
use super::step;

/// The larger table holds more pairs, and is faster. The smaller one suits a 32-bit CPU's cache.
pub const MAIN_BITS: usize = if usize::BITS < 64 { 11 } else { 12 };
pub const DISTANCE_BITS: usize = 9;

/// Whether there is a table of `steps` too. Its loop needs 64-bit registers, and its code is large for a web page.
pub const HAS_STEPS: bool = usize::BITS == 64 && !cfg!(target_family = "wasm");
pub const MAIN_START: usize = if HAS_STEPS { size_of::<step::Table>() / 4 } else { 0 };

/// The table of the steps, then the main one and that of the distances, so that one register finds them all.
pub type Entries = [u32; MAIN_START + (1 << MAIN_BITS) + (1 << DISTANCE_BITS)];

#[derive(Clone, Copy)]
pub struct Lookup<'a>(pub &'a Entries);

impl<'a> Lookup<'a> {
    #[inline(always)]
    pub fn steps(self) -> Option<&'a step::Table> {
        bytemuck::cast_slice::<_, u8>(&self.0[..MAIN_START]).first_chunk()
    }

    #[inline(always)]
    pub fn main(self, bits: u64) -> Entry {
        Entry(self.0[MAIN_START + bits as usize % (1 << MAIN_BITS)])
    }

    #[inline(always)]
    pub fn distance(self, bits: u64) -> Entry {
        Entry(self.0[MAIN_START + (1 << MAIN_BITS) + bits as usize % (1 << DISTANCE_BITS)])
    }
}
