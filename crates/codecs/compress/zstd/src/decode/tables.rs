//! The FSE tables of a block's sequences.

use alloc::boxed::Box;

use bytemuck::Pod;

use super::fault::Fault;
use super::fse::{self, Distribution, MAX_SYMBOLS, NEXT_BASE_SHIFT, NEXT_BITS_SHIFT};
use super::huffman::allocated;
use crate::dictionary::Entropy;
use crate::format::{Alphabet, LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS};

/// The fields of a sequence, in the order of their tables.
const ALPHABETS: [&Alphabet; 3] = [&LITERAL_LENGTHS, &OFFSETS, &MATCH_LENGTHS];
const STARTS: [usize; 4] = [0, 512, 768, 1280];

/// Each state has, from its lowest bit: the base of its value (32 bits), the base of the next state (16), and
/// how many bits are added to each (8 and 8).
pub type Entries = [u64; STARTS[3]];
const VALUE_BITS_SHIFT: u32 = 48;

/// The entries of each field's codes, with no next state.
static CODES: [[u64; MAX_SYMBOLS]; 3] = {
    let mut codes = [[0; MAX_SYMBOLS]; 3];
    let mut index = 0;
    while index < 3 * MAX_SYMBOLS {
        let (field, code) = (index / MAX_SYMBOLS, index % MAX_SYMBOLS);
        let alphabet = ALPHABETS[field];
        if code < alphabet.bases.len() {
            codes[field][code] =
                alphabet.bases[code] as u64 | (alphabet.extra_bits[code] as u64) << VALUE_BITS_SHIFT;
        }
        index += 1;
    }
    codes
};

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
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub log: u32,
    /// One more than its highest code.
    pub codes: usize,
    /// Whether a block of this frame has set it.
    is_set: bool,
    is_predefined: bool,
}

#[derive(Default)]
pub struct Tables {
    entries: Option<Box<Entries>>,
    summaries: [Summary; 3],
}

impl Tables {
    pub fn forget(&mut self) {
        self.summaries.iter_mut().for_each(|summary| summary.is_set = false);
    }

    /// Reads the modes and the descriptions from the front of `input`.
    pub fn read(
        &mut self,
        input: &mut &[u8],
        entropy: Option<&Entropy>,
    ) -> Result<(&Entries, &[Summary; 3]), Fault> {
        let entries = allocated(&mut self.entries)?;
        let modes = input.split_off_first().filter(|&modes| modes & 3 == 0).ok_or(Fault::SequencesHeader)?;
        for (field, (alphabet, summary)) in ALPHABETS.into_iter().zip(&mut self.summaries).enumerate() {
            let table = &mut entries[STARTS[field]..STARTS[field + 1]];
            let mut build = |distribution: &Distribution| {
                fse::build_table(distribution, &CODES[field], table);
                (distribution.log, distribution.counts().len())
            };
            let mode = modes >> (6 - 2 * field) & 3;
            let (log, codes) = match mode {
                0 if summary.is_predefined => (summary.log, summary.codes),
                0 => build(&Distribution::predefined(alphabet)),
                1 => {
                    let code = input.split_off_first().map(|&code| usize::from(code));
                    let code =
                        code.filter(|&code| code < alphabet.bases.len()).ok_or(Fault::SequencesHeader)?;
                    table[0] = CODES[field][code];
                    (0, code + 1)
                }
                2 => build(&Distribution::read(input, alphabet.bases.len(), alphabet.max_log)?),
                _ if summary.is_set => continue,
                _ => {
                    let entropy = entropy.ok_or(Fault::NoFseTable)?;
                    build([&entropy.literal_lengths, &entropy.offsets, &entropy.match_lengths][field])
                }
            };
            *summary = Summary { log, codes, is_set: true, is_predefined: mode == 0 };
        }
        Ok((entries, &self.summaries))
    }
}
