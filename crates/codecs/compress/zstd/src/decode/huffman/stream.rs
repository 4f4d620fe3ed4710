//! One Huffman-coded stream (4.2.2), and the careful loop that finishes and checks it.

use core::ops::Range;

use super::table::{Singles, TABLE_LEN};
use crate::decode::bits::{padded_word, word};
use crate::decode::cpu::on_best_cpu;
use crate::decode::flaw::Flaw;
use crate::format::MAX_HUFFMAN_BITS;

/// The look-ups between two refills. Of a load's 64 bits, up to 7 are used already and 1 is the lane's marker, and
/// the other 56 hold five codes of 11 bits.
pub const ROUND: usize = 5;

/// A stream's bits, which are read downwards, and the place of its literals.
#[derive(Clone, Copy, Default)]
pub struct Stream {
    /// The index of the next bit, less 56, so that it divides into the index of the word that holds it.
    pub bit: isize,
    /// What `bit` must be at the end.
    pub last_bit: isize,
    /// The literals that are still to come.
    pub position: usize,
    pub end: usize,
}

impl Stream {
    /// `None` if the last byte lacks the 1 that marks where the bits start.
    pub fn new(bytes: &[u8], range: Range<usize>, literals: Range<usize>) -> Option<Self> {
        let mark = bytes.get(range.clone())?.last()?.checked_ilog2()?;
        let before = |bit: usize| bit as isize - 57;
        let (bit, last_bit) = (before(8 * (range.end - 1) + mark as usize), before(8 * range.start));
        Some(Self { bit, last_bit, position: literals.start, end: literals.end })
    }

    /// The streams behind the jump table at `start` (3.1.1.3.1.6), which share `len` literals.
    pub fn four(bytes: &[u8], start: usize, len: usize) -> Option<[Self; 4]> {
        let sizes = bytes.get(start..start + 6)?.as_chunks().0;
        let quarter = Some(len.div_ceil(4)).filter(|quarter| 3 * quarter <= len)?;
        let (mut streams, mut from) = ([Self::default(); 4], start + 6);
        for (index, stream) in streams.iter_mut().enumerate() {
            let to =
                sizes.get(index).map_or(bytes.len(), |&size| from + usize::from(u16::from_le_bytes(size)));
            *stream = Self::new(bytes, from..to, index * quarter..len.min((index + 1) * quarter))?;
            from = to;
        }
        Some(streams)
    }

    pub fn bits_left(&self) -> isize {
        self.bit - self.last_bit
    }
}

/// A stream inside a loop.
#[derive(Clone, Copy)]
pub struct Lane {
    /// Where `word` came from.
    pub index: isize,
    /// The next bits, at the top. Below them is a 1, whose place tells how far they have moved.
    word: u64,
}

impl Lane {
    pub const IDLE: Self = Self { index: 0, word: 0 };

    #[inline(always)]
    pub fn new(bytes: &[u8], bit: isize) -> Self {
        Self { index: bit >> 3, word: (padded_word(bytes, bit >> 3) | 1) << (!bit & 7) }
    }

    #[inline(always)]
    pub fn refill(&mut self, bytes: &[u8]) {
        let used = self.word.trailing_zeros();
        self.index -= (used >> 3) as isize;
        self.word = (word(bytes, self.index).expect("the rounds stop short of the start") | 1) << (used & 7);
    }

    /// Looks up the next bits and passes over them. `shift` leaves 11 bits of a word.
    #[inline(always)]
    pub fn take<T: Copy + Into<u32>>(&mut self, table: &[T; TABLE_LEN], shift: u32) -> T {
        let entry = table[(self.word >> shift) as usize];
        // A shift reads only the low six bits, which are the length.
        self.word = self.word.wrapping_shl(entry.into());
        entry
    }

    #[inline(always)]
    pub fn bit(self) -> isize {
        8 * self.index + 7 - self.word.trailing_zeros() as isize
    }
}

on_best_cpu! {
    /// Decodes the literals that are left, and checks that they use up their streams.
    pub fn finish(
        _cpu,
        table: &Singles,
        bytes: &[u8],
        streams: &[Stream],
        output: &mut [u8],
    ) -> Result<(), Flaw> {
        for stream in streams {
            let mut bit = stream.bit;
            for round in output.get_mut(stream.position..stream.end).unwrap_or_default().chunks_mut(ROUND) {
                let mut lane = Lane::new(bytes, bit);
                round.fill_with(|| (lane.take(table, 64 - MAX_HUFFMAN_BITS) >> 8) as u8);
                bit = lane.bit();
            }
            if bit != stream.last_bit {
                return Err(Flaw::HuffmanStream);
            }
        }
        Ok(())
    }
}
