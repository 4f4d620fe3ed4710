//! Counting the symbols of many messages, and describing the entropy tables that a dictionary needs for them.

use alloc::vec::Vec;

use zcodecs_kernels::huffman::code_lengths;
use zcodecs_stream::{Heap, Workspace};

use super::entropy::codes::{Coded, code_sequences};
use super::entropy::distribution::{Distribution, FIRST_SYMBOLS, MAX_SYMBOLS};
use super::entropy::huffman::{self, DESCRIPTION_ROOM};
use super::entropy::literals::gather;
use super::prepared::MessageFinder;
use super::sequences::Sequences;
use crate::format::{ALPHABETS, DICTIONARY_FIELDS, MAX_BLOCK_LEN, MAX_HUFFMAN_BITS};
use crate::{Dictionary, Result, memory};

/// Counts are scaled to about this sum: as many as a block can have, and enough for the finest tables.
const SCALED_TOTAL: u64 = 1 << 15;

pub struct Statistics {
    literals: [u64; 256],
    /// Numbered as [`Coded::symbols`] are.
    symbols: [u64; 3 * MAX_SYMBOLS],
}

impl Statistics {
    /// Parses each sample, which fits a block, as a message of its own.
    pub fn gather<'a>(
        dictionary: &Dictionary,
        level: i32,
        samples: impl Iterator<Item = &'a [u8]>,
    ) -> Result<Self> {
        let mut counts = Self { literals: [0; _], symbols: [0; _] };
        let (mut finder, mut heap) = (MessageFinder::default(), Heap::new());
        let mut sequences = Sequences::new(heap.bytes(Sequences::memory_len(MAX_BLOCK_LEN, 3))?);
        for sample in samples {
            sequences.clear();
            finder.find(dictionary, sample, level, &mut sequences)?;
            let (slots, room) = sequences.with_literal_room(0..sequences.len());
            gather(sample, slots, room).iter().for_each(|&byte| counts.literals[usize::from(byte)] += 1);
            code_sequences(slots, &mut dictionary.repeat_offsets());
            for symbol in slots.iter().flat_map(|slot| Coded::unpack(slot).symbols) {
                counts.symbols[usize::from(symbol)] += 1;
            }
        }
        Ok(counts)
    }

    /// The tables as a dictionary's header has them. They can code any first block after `content_len` bytes, so
    /// that encoders use them unchecked.
    pub fn describe(&self, content_len: usize) -> Result<Vec<u8>> {
        // A count takes 10 bits at most.
        let mut output = memory::zeroed(DESCRIPTION_ROOM + 3 * 2 * MAX_SYMBOLS)?;
        let (mut counts, mut lengths) = ([0; 256], [0; 256]);
        scale(&self.literals, &mut counts);
        let mut len = loop {
            let longest = code_lengths(&counts, MAX_HUFFMAN_BITS, &mut lengths);
            match huffman::describe(&lengths, longest, output.first_chunk_mut().expect("it has room")) {
                Some(len) => break len,
                // A code with too many different lengths has no description, and a flatter one has.
                None => counts.iter_mut().for_each(|count| *count = count.isqrt()),
            }
        };
        for field in DICTIONARY_FIELDS {
            let alphabet = ALPHABETS[field];
            let codes = if field == 1 {
                (content_len + MAX_BLOCK_LEN + 3).ilog2() as usize + 1
            } else {
                alphabet.bases.len()
            };
            let total = scale(&self.symbols[FIRST_SYMBOLS[field].into()..][..codes], &mut counts);
            let distribution = Distribution::fitting(&counts[..codes], total, alphabet.max_log);
            len += distribution.describe(&mut output[len..]).expect("it has room");
        }
        output.truncate(len);
        Ok(output)
    }
}

/// Sets `scaled` in proportion to `counts`, each of which is taken as one more, and returns their sum.
fn scale(counts: &[u64], scaled: &mut [u32]) -> u32 {
    let total = counts.iter().sum::<u64>() + counts.len() as u64;
    for (scaled, count) in scaled.iter_mut().zip(counts) {
        *scaled = ((count + 1) * SCALED_TOTAL).div_ceil(total) as u32;
    }
    scaled[..counts.len()].iter().sum()
}
