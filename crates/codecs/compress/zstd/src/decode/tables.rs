//! The FSE tables of a block's sequences (3.1.1.3.2.1).

use core::ops::Range;

use bytemuck::Pod;

use super::flaw::Flaw;
use super::fse::{self, Distribution, NEXT_BASE_SHIFT, NEXT_BITS_SHIFT, VALUE_BITS_SHIFT};
use crate::format::ALPHABETS;

/// Where each field's table starts. Their accuracies are at most 9, 8 and 9.
const STARTS: [usize; 4] = [0, 512, 768, 1280];
/// The byte of modes with which all three fields repeat their tables.
const ALL_REPEATED: u8 = 0b1111_1100;

/// WebAssembly and small CPUs are spared the code of a second fast loop.
pub const HAS_PLAIN_LOOP: bool = cfg!(target_pointer_width = "64");
/// The codes that make a short sequence other than plain: repeat offsets, and matches of 17 to 32 bytes (3.1.1.3.2.1.1).
const VARIED_CODES: [Range<usize>; 3] = [0..0, 0..2, 14..30];
/// The states of the largest table.
pub const ALL_SHARES: u16 = 512;

/// Each state has, from its lowest bit: the base of its value (32 bits), the base of the next state (16), and
/// how many bits are added to each (8 and 8).
pub type Entries = [u64; STARTS[3]];

#[derive(Clone, Copy)]
pub struct State<'a>(&'a u64);

impl<'a> State<'a> {
    #[inline(always)]
    pub fn of(entries: &'a Entries, field: usize, state: usize) -> Self {
        Self(&entries[STARTS[field] + state % (STARTS[field + 1] - STARTS[field])])
    }

    /// Loading a field's own bytes is cheaper than shifting it out.
    #[inline(always)]
    fn field<T: Pod>(self, shift: u32) -> T {
        let start = shift as usize / 8;
        let start = if cfg!(target_endian = "big") { 8 - size_of::<T>() - start } else { start };
        zcodecs_simd::load(&bytemuck::bytes_of(self.0)[start..])
    }

    #[inline(always)]
    pub fn value_base(self) -> u32 {
        self.field(0)
    }

    #[inline(always)]
    pub fn next_base(self) -> usize {
        self.field::<u16>(NEXT_BASE_SHIFT).into()
    }

    #[inline(always)]
    pub fn value_bits(self) -> u32 {
        self.field::<u8>(VALUE_BITS_SHIFT).into()
    }

    #[inline(always)]
    pub fn next_bits(self) -> u32 {
        self.field::<u8>(NEXT_BITS_SHIFT).into()
    }
}

/// What is known about the table of one field.
#[derive(Clone, Copy)]
pub struct Summary {
    pub log: u32,
    /// One more than its highest code, or 0 until a block of this frame has set it.
    pub codes: usize,
    /// Of [`ALL_SHARES`] sequences, how many are expected to have one of this field's [`VARIED_CODES`].
    pub varied_share: u16,
    /// Whether the entries are the predefined ones, which an earlier frame may have left.
    is_predefined: bool,
}

pub struct Tables([Summary; 3]);

impl Tables {
    pub const NONE: Self = Self([Summary { log: 0, codes: 0, varied_share: 0, is_predefined: false }; 3]);

    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|summary| summary.codes = 0);
    }

    /// Reads the modes and the descriptions from the front of `input`, and returns the block's tables. `past` has
    /// a dictionary's.
    pub fn read<'a>(
        &'a mut self,
        input: &mut &[u8],
        entries: &'a mut Entries,
        past: Option<(&'a Entries, &'a [Summary; 3])>,
    ) -> Result<(&'a Entries, &'a [Summary; 3]), Flaw> {
        let modes = *input.split_off_first().filter(|&modes| modes & 3 == 0).ok_or(Flaw::SequencesHeader)?;
        if let Some(past) = past.filter(|_| modes == ALL_REPEATED && self.0.iter().all(|own| own.codes == 0))
        {
            return Ok(past);
        }
        for field in 0..3 {
            let (alphabet, summary) = (ALPHABETS[field], &mut self.0[field]);
            // The modes are Predefined (3.1.1.3.2.2), RLE, FSE_Compressed and Repeat.
            *summary = match modes >> (6 - 2 * field) & 3 {
                0 if summary.is_predefined => Summary { codes: alphabet.predefined.len(), ..*summary },
                0 => Summary {
                    is_predefined: true,
                    ..build(entries, field, &Distribution::predefined(alphabet))
                },
                1 => {
                    let code = usize::from(*input.split_off_first().ok_or(Flaw::SequencesHeader)?);
                    let (base, bits) = alphabet
                        .bases
                        .get(code)
                        .zip(alphabet.extra_bits.get(code))
                        .ok_or(Flaw::SequencesHeader)?;
                    table(entries, field)
                        .iter_mut()
                        .take(1)
                        .for_each(|entry| *entry = fse::entry(*base, *bits));
                    let varied_share =
                        u16::from(HAS_PLAIN_LOOP && VARIED_CODES[field].contains(&code)) * ALL_SHARES;
                    Summary { log: 0, codes: code + 1, varied_share, is_predefined: false }
                }
                2 => {
                    build(entries, field, &Distribution::read(input, alphabet.bases.len(), alphabet.max_log)?)
                }
                _ if summary.codes > 0 => continue,
                _ => {
                    let (past, summaries) = past.ok_or(Flaw::NoFseTable)?;
                    let source = past.iter().skip(STARTS[field]);
                    table(entries, field).iter_mut().zip(source).for_each(|(entry, source)| *entry = *source);
                    summaries[field]
                }
            };
        }
        Ok((entries, &self.0))
    }
}

#[inline(always)]
fn table(entries: &mut Entries, field: usize) -> &mut [u64] {
    entries.get_mut(STARTS[field]..STARTS[field + 1]).unwrap_or_default()
}

#[inline(always)]
pub fn build(entries: &mut Entries, field: usize, distribution: &Distribution) -> Summary {
    let alphabet = ALPHABETS[field];
    fse::build_table(distribution, alphabet.bases, alphabet.extra_bits, table(entries, field));
    let Range { start, end } = if HAS_PLAIN_LOOP { VARIED_CODES[field].clone() } else { 0..0 };
    let counts = distribution.counts().iter().take(end).skip(start);
    // A count of -1 stands for less than one state (4.1.1), and so for no share.
    let varied_share =
        counts.map(|&count| count.max(0) as u16).sum::<u16>() * (ALL_SHARES >> distribution.log);
    Summary { log: distribution.log, codes: distribution.counts().len(), varied_share, is_predefined: false }
}
