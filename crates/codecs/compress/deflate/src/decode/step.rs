//! The layout of the table that `steps` fills and runs on.

use zcodecs_simd::load;

use super::entry::Entry;

/// The index bits. They hold most pairs of a length's and a distance's codeword, and one more would double the table.
pub const BITS: usize = 12;
/// What each step of a block copies, which is also its longest match. The short piece makes a faster step, and the
/// long one leaves fewer matches out.
pub const SHORT_PIECE: usize = 16;
pub const LONG_PIECE: usize = 32;
/// How far back a step of literals copies from. Nearer bytes may still be on their way to the cache, which stalls.
pub const IDLE_DISTANCE: usize = 256;

/// A byte for each index, then an entry for each, then a cache line that starts with the piece's size.
///
/// The byte repeats the entry's first. It is all that the next look-up waits for, and these 4 KiB stay in the
/// first-level cache where the entries do not. An entry's fields are whole bytes, so each takes a load and no shift:
///
/// | Bytes | In a step | In any other entry |
/// | --- | --- | --- |
/// | 0 | The bits that it takes: at most [`BITS`], and 13 extra ones | 0 |
/// | 1 | Those before the distance's extra bits | 0 |
/// | 2 | The number of literals | 0 |
/// | 3 | That and the match's length | 0 |
/// | 4, 5 | The literals | The span of a length, or 0 for a long codeword or the block's end |
/// | 6, 7 | The distance's base, less the number of literals | The rest of that |
pub type Table = [u8; PIECE_PLACE + 64];

pub const PIECE_PLACE: usize = 9 << BITS;

/// The size of the block's piece, or 0 if it does not use the table.
#[inline(always)]
pub fn piece(table: &Table) -> usize {
    table[PIECE_PLACE].into()
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    table: &'a Table,
    entry: &'a [u8; 8],
    bits: usize,
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn at(table: &'a Table, bits: u64) -> Self {
        let index = bits as usize % (1 << BITS);
        Self { table, entry: &table[1 << BITS..].as_chunks().0[index], bits: table[index].into() }
    }

    /// Another look-up in the same table.
    #[inline(always)]
    pub fn then(self, bits: u64) -> Self {
        Self::at(self.table, bits)
    }

    #[inline(always)]
    fn field<const N: usize>(self, place: usize) -> [u8; N] {
        load(&self.entry[place..])
    }

    /// How many bits it takes, or 0 if this is no step.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.bits as u32
    }

    /// Both literal places, whether they count or not.
    #[inline(always)]
    pub fn literals(self) -> [u8; 2] {
        self.field(4)
    }

    #[inline(always)]
    pub fn literal_count(self) -> usize {
        u8::from_le_bytes(self.field(2)).into()
    }

    /// How many bytes it adds to the output.
    #[inline(always)]
    pub fn len(self) -> usize {
        u8::from_le_bytes(self.field(3)).into()
    }

    /// How far before the step's start its piece lies, when `bits` is what it was looked up with.
    #[inline(always)]
    pub fn reach(self, bits: u64) -> usize {
        // The loop has the shifted bits anyway, so this is cheaper than a mask.
        let own = bits ^ bits.wrapping_shr(self.bits()).wrapping_shl(self.bits());
        let extra = own.wrapping_shr(u8::from_le_bytes(self.field(1)).into());
        usize::from(u16::from_le_bytes(self.field(6))) + extra as usize
    }

    /// What an entry that is no step holds.
    #[inline(always)]
    pub fn span(self) -> Entry {
        Entry(u32::from_le_bytes(self.field(4)))
    }
}
