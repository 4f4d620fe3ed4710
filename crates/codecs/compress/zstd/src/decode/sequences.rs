//! Reading a block's sequences from their bits (3.1.1.3.2.1.2).
//!
//! A sequence has the extra bits of its offset, its match length and its literal length. Unless it is the last, the bits
//! of the next states follow, in the order literal length, match length, offset.

use core::hint::cold_path;

use super::bits::{BackwardBits, REFILL_BITS};
use super::cpu::{Cpu, Portable};
use super::flaw::Flaw;
use super::repeats::Repeats;
use super::tables::{ALL_SHARES, Entries, HAS_PLAIN_LOOP, State, Summary};
use crate::format::{LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS};

/// The extra bits that fit one refill, beside those that lead to the next three states: 30.
const MAX_VALUE_BITS: u32 = REFILL_BITS - LITERAL_LENGTHS.max_log - OFFSETS.max_log - MATCH_LENGTHS.max_log;

/// Expecting plain sequences saves under 2 cycles on each, and costs a mispredicted branch, over 30, on each other one.
const MAX_VARIED_SHARE: u16 = ALL_SHARES / 24;

/// Reads the number of sequences (3.1.1.3.2.1), and returns it with what follows.
pub fn count(section: &[u8]) -> Result<(usize, &[u8]), Flaw> {
    match *section {
        [count @ ..128, ref rest @ ..] => Ok((count.into(), rest)),
        [high @ ..=254, low, ref rest @ ..] => Ok((u16::from_be_bytes([high - 128, low]).into(), rest)),
        [255, low, high, ref rest @ ..] => Ok((usize::from(u16::from_le_bytes([low, high])) + 0x7f00, rest)),
        _ => Err(Flaw::SequencesHeader),
    }
}

/// Literals to copy, and then a match.
#[derive(Clone, Copy)]
pub struct Sequence {
    pub literal_len: usize,
    pub match_len: usize,
    pub offset: usize,
}

/// The states of the literal length, the offset and the match length.
pub type States<'a> = [State<'a>; 3];

#[derive(Clone, Copy)]
pub struct Reader<'a, R = [u32; 3]> {
    entries: &'a Entries,
    pub bits: BackwardBits<'a>,
    states: [usize; 3],
    pub repeats: R,
    /// Whether every offset fits one refill, as [`Self::read_short`] needs. All below 2 GiB do.
    pub has_narrow_offsets: bool,
    is_plain: bool,
}

impl<'a> Reader<'a> {
    /// Starts on the stream in `block[start..]`.
    pub fn new(
        (entries, summaries): (&'a Entries, &[Summary; 3]),
        block: &'a [u8],
        start: usize,
        repeats: [u32; 3],
    ) -> Result<Self, Flaw> {
        let mut bits = BackwardBits::new(block, start).ok_or(Flaw::SequenceStream)?;
        // The first states take 26 bits at most, which are loaded.
        let states = summaries.map(|summary| bits.read(Portable, summary.log) as usize);
        let has_narrow_offsets = summaries[1].codes <= MAX_VALUE_BITS as usize + 1;
        let is_plain =
            HAS_PLAIN_LOOP && summaries[1].varied_share + summaries[2].varied_share <= MAX_VARIED_SHARE;
        Ok(Self { entries, bits, states, repeats, has_narrow_offsets, is_plain })
    }

    /// Whether nearly all short sequences have a new offset and a match of up to 16 bytes, as in noisy arrays.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        HAS_PLAIN_LOOP && self.is_plain
    }

    /// Reads any sequence, anywhere in the stream.
    pub fn read_carefully(&mut self, is_last: bool) -> Result<Sequence, Flaw> {
        let states @ [literals, offsets, matches] = self.states();
        // Of a refill's 56 bits, the first takes 31 + 16 at most, and the second 16 + 9 + 9 + 8.
        self.bits.refill();
        let (offset, match_len) = (self.value(Portable, offsets), self.value(Portable, matches));
        self.bits.refill();
        let literal_len = self.value(Portable, literals);
        if !is_last {
            self.advance(Portable, states);
        }
        if self.bits.remaining() < 0 || is_last && self.bits.remaining() > 0 {
            return Err(Flaw::SequenceStream);
        }
        Ok(self.sequence(literal_len, match_len, offset))
    }

    /// A copy to keep in registers.
    #[inline(always)]
    pub fn for_cpu(&self, cpu: impl Cpu) -> Reader<'a, impl Repeats + 'static> {
        let Self { entries, bits, states, repeats, has_narrow_offsets, is_plain } = *self;
        Reader { entries, bits, states, repeats: cpu.repeats(repeats), has_narrow_offsets, is_plain }
    }

    #[inline(always)]
    pub fn catch_up(&mut self, copy: Reader<impl Repeats>) {
        (self.bits.index, self.bits.unread) = (copy.bits.index, copy.bits.unread);
        (self.states, self.repeats) = (copy.states, copy.repeats.offsets());
    }
}

impl<'a, R: Repeats> Reader<'a, R> {
    #[inline(always)]
    pub fn states(&self) -> States<'a> {
        let state = |field: usize| State::of(self.entries, field, self.states[field]);
        [state(0), state(1), state(2)]
    }

    /// After a refill, reads a sequence whose lengths have no extra bits.
    #[inline(always)]
    pub fn read_short<const IS_PLAIN: bool>(&mut self, cpu: impl Cpu, states: States) -> Sequence {
        let [literals, offsets, matches] = states;
        let offset = self.value(cpu, offsets);
        self.advance(cpu, states);
        if IS_PLAIN {
            // The values 1 to 3 name repeat offsets, and any other is a new offset plus 3 (3.1.1.5).
            if offset > 3 {
                self.repeats.push(offset - 3);
                let (literal_len, match_len) =
                    (literals.value_base() as usize, matches.value_base() as usize);
                return Sequence { literal_len, match_len, offset: offset as usize - 3 };
            }
            cold_path();
        }
        self.sequence(literals.value_base(), matches.value_base(), offset)
    }

    /// After a refill, reads a sequence unless it needs another.
    #[inline(always)]
    pub fn try_read(&mut self, cpu: impl Cpu, states: States) -> Option<Sequence> {
        let [literals, offsets, matches] = states;
        if offsets.value_bits() + matches.value_bits() + literals.value_bits() > MAX_VALUE_BITS {
            return None;
        }
        let (offset, match_len) = (self.value(cpu, offsets), self.value(cpu, matches));
        let literal_len = self.value(cpu, literals);
        self.advance(cpu, states);
        Some(self.sequence(literal_len, match_len, offset))
    }

    #[inline(always)]
    fn value(&mut self, cpu: impl Cpu, state: State) -> u32 {
        state.value_base() + self.bits.read(cpu, state.value_bits()) as u32
    }

    #[inline(always)]
    fn advance(&mut self, cpu: impl Cpu, states: States) {
        let [literals, offsets, matches] = states;
        let (literals, matches) = (self.next_state(cpu, literals), self.next_state(cpu, matches));
        self.states = [literals, self.next_state(cpu, offsets), matches];
    }

    #[inline(always)]
    fn next_state(&mut self, cpu: impl Cpu, state: State) -> usize {
        state.next_base() + self.bits.read(cpu, state.next_bits()) as usize
    }

    #[inline(always)]
    fn sequence(&mut self, literal_len: u32, match_len: u32, offset_value: u32) -> Sequence {
        let (literal_len, match_len) = (literal_len as usize, match_len as usize);
        Sequence { literal_len, match_len, offset: self.repeats.resolve(offset_value, literal_len) as usize }
    }
}
