//! The layout of the table that `steps` fills and runs on.

use zcodecs_simd::load;

use super::entry::Entry;

/// The index bits. They hold most pairs of a length's and a distance's codeword, and one more would double the table.
pub const BITS: usize = 12;
/// How far back a step of literals copies from. Nearer bytes may still be on their way to the cache, which stalls.
pub const IDLE_DISTANCE: usize = 256;

/// A byte for each index.
pub type Row = [u8; 1 << BITS];

/// Four [`Row`]s, an entry for each index, and a cache line that starts with the [`Mode`].
///
/// The first row says how many bits each step takes: at most [`BITS`] and 13 extra ones, or 0 where there is no step.
/// It is all that the next look-up waits for, and it stays in the first-level cache where the entries do not. It comes
/// first since AMD's CPUs load a cycle sooner from an address with no displacement. The other rows are for [`Literals`].
///
/// An entry's fields are whole bytes, so each takes a load and no shift:
///
/// | Bytes | In a step | In any other entry |
/// | --- | --- | --- |
/// | 0 | 32 less the bits that it takes | 32 |
/// | 1 | 32 less the distance's extra bits | 32 |
/// | 2 | The number of literals | 0 |
/// | 3 | That and the match's length | 0 |
/// | 4, 5 | The literals | The span of a length, or 0 for a long codeword or the block's end |
/// | 6, 7 | The distance's base, less the number of literals | The rest of that, which is at most 258 |
///
/// So an entry that is no step can be run like one, and then takes no bits and adds no bytes.
pub type Table = [u8; MODE_PLACE + 64];

pub const ENTRIES_PLACE: usize = 4 << BITS;
pub const MODE_PLACE: usize = ENTRIES_PLACE + (8 << BITS);

/// How a block's steps are run. Each step copies a piece of a fixed size, which is also its longest match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Steps take turns with [`Literals`], which copy nothing.
    Literal = 1,
    Short,
    /// A longer piece makes a slower step, and leaves fewer matches out.
    Long,
}

impl Mode {
    /// `None` if the block does not use the table.
    #[inline(always)]
    pub fn of(table: &Table) -> Option<Self> {
        [Self::Literal, Self::Short, Self::Long].into_iter().find(|&mode| mode as u8 == table[MODE_PLACE])
    }

    #[inline(always)]
    pub const fn piece(self) -> usize {
        match self {
            Self::Literal | Self::Short => 16,
            Self::Long => 32,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    table: &'a Table,
    index: usize,
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn at(table: &'a Table, bits: u64) -> Self {
        Self { table, index: bits as usize % (1 << BITS) }
    }

    /// Another look-up in the same table.
    #[inline(always)]
    pub fn then(self, bits: u64) -> Self {
        Self::at(self.table, bits)
    }

    #[inline(always)]
    fn field<const N: usize>(self, place: usize) -> [u8; N] {
        load(&self.table[ENTRIES_PLACE + 8 * self.index + place..])
    }

    /// How many bits it takes, or 0 if this is no step.
    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.table[self.index].into()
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
        let own = (bits as u32).wrapping_shl(u8::from_le_bytes(self.field(0)).into());
        let extra = u64::from(own).wrapping_shr(u8::from_le_bytes(self.field(1)).into());
        usize::from(u16::from_le_bytes(self.field(6))) + extra as usize
    }

    /// What an entry that is no step holds.
    #[inline(always)]
    pub fn span(self) -> Entry {
        Entry(u32::from_le_bytes(self.field(4)))
    }

    /// The literals that start where this step does, when `bits` is what it was looked up with.
    #[inline(always)]
    pub fn as_literals(self, widths: &Row, bits: u64) -> Literals {
        let first = self.table[(2 << BITS) + self.index];
        let second = self.then(bits.wrapping_shr(first.into()));
        Literals {
            bits: widths[self.index].into(),
            count: usize::from(first >> Literals::COUNT_SHIFT),
            bytes: [self.table[(3 << BITS) + self.index], self.table[(3 << BITS) + second.index]],
        }
    }
}

/// None, one or two literals, of up to [`BITS`] bits each.
///
/// Codewords of one width are consecutive (RFC 1951, 3.2.2), so the first few bits of one mostly tell its width, and that
/// it is a literal's. One look-up then skips two literals that do not fit the index together, and nothing waits for the
/// other look-up, which finds the second's value.
///
/// The table's second row has the bits of both. The third has those of the first, below their number, and the fourth its value.
pub struct Literals {
    pub bits: u32,
    pub count: usize,
    pub bytes: [u8; 2],
}

impl Literals {
    /// A shift of 64 bits ignores what lies above this.
    pub const COUNT_SHIFT: u32 = 6;
}
