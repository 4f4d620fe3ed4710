//! Choosing a dictionary's content from samples.
//!
//! The idea is that of Liao, Petri, Moffat and Wirth, "Effective construction of relative Lempel-Ziv dictionaries"
//! (2016): a segment is worth as much as its words are common, and a word counts only until a chosen segment has it.

use alloc::vec::Vec;
use core::ops::Range;

use crate::{Result, memory};

/// The length of a word: about that of the shortest match that pays for a far offset.
const WORD_LEN: usize = 6;
/// Words are told apart by a hash of up to this many bits, which bounds the tables at 24 MiB.
const MAX_HASH_LOG: u32 = 22;
/// The samples are cut into stretches, and each gives its best segment in turn. More turns find more of what one
/// stretch alone has, and each costs a pass over the samples.
const TURNS: usize = 2;

/// Samples, joined, with how common their words are.
pub struct Corpus {
    bytes: Vec<u8>,
    /// The hash of the word at each position, or 0 where it would leave its sample.
    words: Vec<u32>,
    /// For each hash, how many samples have it besides the first. A word that one sample repeats needs no dictionary.
    worths: Vec<u32>,
}

impl Corpus {
    /// The samples have less than 4 GiB in all.
    pub fn new<'a>(samples: impl Iterator<Item = &'a [u8]> + Clone) -> Result<Self> {
        let len = samples.clone().map(<[u8]>::len).sum::<usize>();
        let log = (len.max(256).ilog2() + 2).min(MAX_HASH_LOG);
        let (mut bytes, mut words) = (Vec::new(), memory::zeroed::<u32>(len)?);
        memory::reserve(&mut bytes, len)?;
        let (mut worths, mut latest) = (memory::zeroed::<u32>(1 << log)?, memory::zeroed::<u32>(1 << log)?);
        for (number, sample) in (1..).zip(samples.filter(|sample| !sample.is_empty())) {
            for (word, letters) in words[bytes.len()..].iter_mut().zip(sample.array_windows::<WORD_LEN>()) {
                let value = letters.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
                *word = (((value + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - log)) as u32).max(1);
                let before = core::mem::replace(&mut latest[*word as usize], number);
                worths[*word as usize] += u32::from(before != 0 && before != number);
            }
            bytes.extend_from_slice(sample);
        }
        Ok(Self { bytes, words, worths })
    }

    /// At most `max_len` bytes, in segments of up to `segment_len`. The best come last, where offsets are cheapest.
    pub fn select(&self, max_len: usize, segment_len: usize) -> Result<Vec<u8>> {
        let mut worths = memory::zeroed(self.worths.len())?;
        worths.copy_from_slice(&self.worths);
        let mut inside = memory::zeroed(worths.len())?;
        let count = (max_len / segment_len / TURNS).clamp(1, (self.bytes.len() / (4 * segment_len)).max(1));
        let stretch_len = self.bytes.len().div_ceil(count).max(1);
        let mut content = memory::zeroed(max_len)?;
        let mut room = max_len;
        loop {
            let before = room;
            for start in (0..self.bytes.len()).step_by(stretch_len) {
                let words = &self.words[start..self.words.len().min(start + stretch_len)];
                let Some(most) = segment_len.min(room).checked_sub(WORD_LEN) else { break };
                let best = best_segment(words, most + 1, &worths, &mut inside);
                if !best.is_empty() {
                    words[best.clone()].iter().for_each(|&word| worths[word as usize] = 0);
                    let segment = &self.bytes[start + best.start..start + best.end + WORD_LEN - 1];
                    room -= segment.len();
                    content[room..][..segment.len()].copy_from_slice(segment);
                }
            }
            // What a turn that gains this little leaves is not worth many more.
            if before - room <= max_len / 256 {
                content.drain(..room);
                return Ok(content);
            }
        }
    }
}

/// The run of at most `len` words whose distinct ones are worth most, without worthless ones at its ends.
/// `inside` is for counting each word in the run, and is zero before and after.
fn best_segment(words: &[u32], len: usize, worths: &[u32], inside: &mut [u16]) -> Range<usize> {
    let (mut worth, mut best_worth, mut best) = (0u64, 0, 0..0);
    for (index, &word) in words.iter().enumerate() {
        if let Some(old) = index.checked_sub(len).map(|index| words[index] as usize) {
            inside[old] -= 1;
            worth -= u64::from(worths[old]) * u64::from(inside[old] == 0);
        }
        worth += u64::from(worths[word as usize]) * u64::from(inside[word as usize] == 0);
        inside[word as usize] += 1;
        if worth > best_worth {
            (best_worth, best) = (worth, (index + 1).saturating_sub(len)..index + 1);
        }
    }
    words[words.len().saturating_sub(len)..].iter().for_each(|&word| inside[word as usize] = 0);
    // The last word is the one that raised the worth.
    best.start += words[best.clone()].iter().take_while(|&&word| worths[word as usize] == 0).count();
    best
}
