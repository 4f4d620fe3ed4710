//! Writing blocks with a dictionary's entropy tables.

use alloc::boxed::Box;

use super::codes::{code_sequences, literal_length_code, match_length_code};
use super::distribution::Distribution;
use super::huffman::{self, Code};
use super::sequences::{self, Tables};
use super::{BlockWriter, COMPRESSED, LiteralCoding, SLACK, literals, write_header, write_raw};
use crate::dictionary::Entropy;
use crate::encode::sequences::Sequences;
use crate::format::BLOCK_HEADER_LEN;
use crate::{Result, memory};

/// Coded literals have a longer header than raw ones and an end mark, which fewer than this seldom repay.
const FEWEST_CODED: usize = 6;

/// A dictionary's tables, built once.
pub struct DictionaryCodes {
    built: Box<(Code, Tables)>,
    distributions: [Distribution; 3],
    has_every_literal: bool,
    /// The mean length of the literals' codes, if they are as frequent as those imply.
    pub quarter_bits_per_literal: u32,
    /// For each field, the first code that its table lacks.
    first_lacking: [u32; 3],
}

impl DictionaryCodes {
    pub fn new(entropy: &Entropy) -> Result<Self> {
        let mut built = memory::zeroed_box::<(Code, Tables)>()?;
        let code = &entropy.huffman;
        huffman::assign(&mut built.0, &huffman::mirrored(&code.weights, code.max_bits));
        let distributions =
            entropy.fields.each_ref().map(|table| Distribution::new(table.counts(), table.log));
        for (field, distribution) in distributions.iter().enumerate() {
            sequences::build_table(&mut built.1, field, distribution);
        }
        let first_lacking =
            distributions.map(|table| table.shares().iter().take_while(|&&share| share != 0).count() as u32);
        let present = code.weights.iter().filter(|&&weight| weight > 0);
        let bits: u32 = present.map(|&weight| (code.max_bits + 1 - u32::from(weight)) << (weight - 1)).sum();
        let (has_every_literal, quarter_bits_per_literal) =
            (!code.weights.contains(&0), (4 * bits) >> code.max_bits);
        Ok(Self { built, distributions, has_every_literal, quarter_bits_per_literal, first_lacking })
    }

    /// Whether they can code any block of `len` bytes right after `content_len` bytes of dictionary. Trainers see
    /// to that, but the format does not.
    pub fn cover(&self, len: usize, content_len: usize) -> bool {
        let highest = [
            literal_length_code(len as u32).0,
            (content_len + len + 3).ilog2(),
            match_length_code(len.max(3) as u32).0,
        ];
        self.has_every_literal
            && highest.iter().zip(&self.first_lacking).all(|(highest, lacking)| highest < lacking)
    }

    /// Writes `data`, which they [`cover`](Self::cover), as a frame's only block, and returns its length.
    pub fn write_block(
        &self,
        data: &[u8],
        found: &mut Sequences,
        mut repeats: [u32; 3],
        coding: LiteralCoding,
        output: &mut [u8],
    ) -> usize {
        let body = &mut output[BLOCK_HEADER_LEN..][..data.len() + SLACK];
        let (slots, room) = found.with_literal_room(0..found.len());
        let literals = literals::gather(data, slots, room);
        code_sequences(slots, &mut repeats);
        let mut compress = || {
            let is_coded = coding != LiteralCoding::Raw && literals.len() >= FEWEST_CODED;
            let coded = is_coded.then(|| literals::write_with(&self.built.0, &[], literals, body)).flatten();
            let len =
                coded.filter(|&len| len <= literals.len()).or_else(|| literals::write_raw(literals, body))?;
            Some(len + sequences::write_with(&self.built.1, &self.distributions, slots, &mut body[len..])?)
        };
        match compress() {
            Some(len) if len < data.len() => write_header(COMPRESSED, len, true, output) + len,
            _ => write_raw(data, true, output),
        }
    }
}

impl BlockWriter<'_> {
    /// Starts a frame with a dictionary's repeat offsets, and its tables unless it is raw.
    pub fn start_from(&mut self, repeats: [u32; 3], codes: Option<&DictionaryCodes>) {
        *self.repeats = repeats;
        let Some(codes) = codes else { return self.forget_tables() };
        *self.literals.code = codes.built.0;
        *self.literals.code_is_known = true;
        *self.sequences.tables = codes.built.1;
        *self.sequences.distributions = codes.distributions;
    }
}
