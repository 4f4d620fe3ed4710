//! The second section of a compressed block: its tables, and the bits that they turn into sequences.

use alloc::boxed::Box;
use core::hint::select_unpredictable;

use zcodecs_core::memory;

use super::bits::{BackwardBits, REFILL_BITS};
use super::cpu::{Cpu, Portable, with_cpu};
use super::fault::Fault;
use super::fse::{Distribution, MAX_STATES};
use crate::dictionary::Entropy;
use crate::format::{Alphabet, LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS};

/// The fields of a sequence, in the order of their tables.
const ALPHABETS: [&Alphabet; 3] = [&LITERAL_LENGTHS, &OFFSETS, &MATCH_LENGTHS];
/// The most bits that lead to the next three states.
const MAX_STATE_BITS: u32 = LITERAL_LENGTHS.max_log + OFFSETS.max_log + MATCH_LENGTHS.max_log;

/// Reads the number of sequences, and returns it with what follows.
pub fn count(section: &[u8]) -> Result<(usize, &[u8]), Fault> {
    match *section {
        [count @ ..128, ref rest @ ..] => Ok((count.into(), rest)),
        [high @ ..=254, low, ref rest @ ..] => Ok((u16::from_be_bytes([high - 128, low]).into(), rest)),
        [255, low, high, ref rest @ ..] => Ok((usize::from(u16::from_le_bytes([low, high])) + 0x7f00, rest)),
        _ => Err(Fault::SequencesHeader),
    }
}

/// One state of a table: the base of its value (4 bytes), the base of the next state (2 bytes), and how
/// many bits are added to each. As bytes, each field is one load.
type Entry = [u8; 8];

fn entry(alphabet: &Alphabet, symbol: usize, state_bits: u32, state_base: u32) -> Entry {
    let value = u64::from(alphabet.bases[symbol]) | u64::from(alphabet.extra_bits[symbol]) << 48;
    (value | u64::from(state_base) << 32 | u64::from(state_bits) << 56).to_le_bytes()
}

#[inline(always)]
fn value_base(entry: &Entry) -> u32 {
    u32::from_le_bytes([entry[0], entry[1], entry[2], entry[3]])
}

#[inline(always)]
fn state_base(entry: &Entry) -> usize {
    u16::from_le_bytes([entry[4], entry[5]]).into()
}

#[inline(always)]
fn value_bits(entry: &Entry) -> u32 {
    entry[6].into()
}

#[inline(always)]
fn state_bits(entry: &Entry) -> u32 {
    entry[7].into()
}

type Entries = [[Entry; MAX_STATES]; 3];

#[derive(Default)]
pub struct Tables {
    entries: Option<Box<Entries>>,
    logs: [u32; 3],
    /// Whether a block of this frame has set the table.
    is_set: [bool; 3],
    is_predefined: [bool; 3],
}

impl Tables {
    pub fn forget(&mut self) {
        self.is_set = [false; 3];
    }

    /// Reads the modes and the descriptions from the front of `input`. Returns the tables and their accuracies.
    pub fn read(
        &mut self,
        input: &mut &[u8],
        entropy: Option<&Entropy>,
    ) -> Result<(&Entries, [u32; 3]), Fault> {
        let entries = match &mut self.entries {
            Some(entries) => entries,
            empty => empty.insert(memory::zeroed_box().map_err(|_| Fault::OutOfMemory)?),
        };
        let modes = input.split_off_first().filter(|&modes| modes & 3 == 0).ok_or(Fault::SequencesHeader)?;
        for (field, (alphabet, table)) in ALPHABETS.into_iter().zip(entries.iter_mut()).enumerate() {
            let mode = modes >> (6 - 2 * field) & 3;
            let distribution = match mode {
                0 if self.is_predefined[field] => None,
                0 => Some(Distribution::predefined(alphabet)),
                1 => {
                    let symbol = input.split_off_first().map(|&symbol| usize::from(symbol));
                    let symbol = symbol.filter(|&symbol| symbol < alphabet.bases.len());
                    table[0] = entry(alphabet, symbol.ok_or(Fault::SequencesHeader)?, 0, 0);
                    self.logs[field] = 0;
                    None
                }
                2 => Some(Distribution::read(input, alphabet.bases.len(), alphabet.max_log)?),
                _ if self.is_set[field] => continue,
                _ => {
                    let entropy = entropy.ok_or(Fault::NoFseTable)?;
                    Some([&entropy.literal_lengths, &entropy.offsets, &entropy.match_lengths][field].clone())
                }
            };
            if let Some(distribution) = distribution {
                zcodecs_simd::dispatch(
                    #[inline(always)]
                    || distribution.fill(table, |symbol, bits, base| entry(alphabet, symbol, bits, base)),
                );
                self.logs[field] = distribution.log;
            }
            self.is_set[field] = true;
            self.is_predefined[field] = mode == 0;
        }
        Ok((entries, self.logs))
    }
}

/// Literals to copy, and then a match.
#[derive(Clone, Copy, Default)]
pub struct Sequence {
    pub literal_len: u32,
    pub match_len: u32,
    pub offset: u32,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    entries: &'a Entries,
    bits: BackwardBits<'a>,
    states: [usize; 3],
    repeat_offsets: [u32; 3],
}

impl<'a> Reader<'a> {
    /// Starts on the stream in `block[start..]`.
    pub fn new(
        (entries, logs): (&'a Entries, [u32; 3]),
        block: &'a [u8],
        start: usize,
        repeat_offsets: [u32; 3],
    ) -> Result<Self, Fault> {
        let mut bits = BackwardBits::new(block, start).ok_or(Fault::SequenceStream)?;
        let states = logs.map(|log| bits.read(Portable, log));
        Ok(Self { entries, bits, states, repeat_offsets })
    }

    /// Fills `batch` with sequences that are not the block's last.
    #[inline(never)]
    pub fn read(&mut self, batch: &mut [Sequence]) -> Result<(), Fault> {
        with_cpu!(|cpu| {
            let mut reader = *self;
            for sequence in batch.iter_mut() {
                *sequence = reader.next::<false>(cpu);
            }
            *self = reader;
        });
        if self.bits.remaining() < 0 { Err(Fault::SequenceStream) } else { Ok(()) }
    }

    pub fn read_last(&mut self) -> Result<Sequence, Fault> {
        let sequence = self.next::<true>(Portable);
        if self.bits.remaining() == 0 { Ok(sequence) } else { Err(Fault::SequenceStream) }
    }

    pub fn repeat_offsets(&self) -> [u32; 3] {
        self.repeat_offsets
    }

    #[inline(always)]
    fn next<const LAST: bool>(&mut self, cpu: impl Cpu) -> Sequence {
        let literals = &self.entries[0][self.states[0] % MAX_STATES];
        let offsets = &self.entries[1][self.states[1] % MAX_STATES];
        let matches = &self.entries[2][self.states[2] % MAX_STATES];
        let bits = &mut self.bits;
        bits.refill();
        let offset_value = value_base(offsets) + bits.read(cpu, value_bits(offsets)) as u32;
        let match_len = value_base(matches) + bits.read(cpu, value_bits(matches)) as u32;
        if value_bits(offsets) + value_bits(matches) + value_bits(literals) > REFILL_BITS - MAX_STATE_BITS {
            core::hint::cold_path();
            bits.refill();
        }
        let literal_len = value_base(literals) + bits.read(cpu, value_bits(literals)) as u32;
        if !LAST {
            self.states[0] = state_base(literals) + bits.read(cpu, state_bits(literals));
            self.states[2] = state_base(matches) + bits.read(cpu, state_bits(matches));
            self.states[1] = state_base(offsets) + bits.read(cpu, state_bits(offsets));
        }
        // Real data mixes new and repeated offsets at random, so this has no branch. An offset of 0 comes
        // out as it is, and is refused when the sequence is executed.
        let [first, second, third] = self.repeat_offsets;
        let choice = offset_value.wrapping_add(u32::from(literal_len == 0));
        let mut offset =
            select_unpredictable(offset_value > 3, offset_value.wrapping_sub(3), first.wrapping_sub(1));
        offset = select_unpredictable(choice == 3, third, offset);
        offset = select_unpredictable(choice == 2, second, offset);
        offset = select_unpredictable(choice == 1, first, offset);
        self.repeat_offsets = [
            offset,
            select_unpredictable(choice == 1, second, first),
            select_unpredictable(choice > 2, second, third),
        ];
        Sequence { literal_len, match_len, offset }
    }
}
