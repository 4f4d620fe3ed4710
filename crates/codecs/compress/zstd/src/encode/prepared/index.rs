//! Where each word of a dictionary's content occurs.

use alloc::vec::Vec;

use super::text::Padded;
use crate::{Result, memory};

/// A long word nearly always leads to the best match, and a short one to those that it misses.
pub const LONG_WORD: u32 = 8;
/// The short word of chains, which have room for the many places of one.
pub const CHAINED_WORD: u32 = 4;

/// The hash of the first `len` bytes of `word`. Its top bits choose a table's entry.
#[inline(always)]
pub fn hash(word: u64, len: u32) -> u64 {
    (word & u64::MAX >> (64 - 8 * len)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// What is added to a position to make an entry. Taking it off again gives the position for the same word, and for
/// another all but certainly a number past the content, so a miss reads no content. A chain must lead on past other
/// words, so its entries only keep 0 free for its end.
#[inline(always)]
pub fn tag(hash: u64, has_chains: bool) -> u32 {
    if has_chains { 1 } else { (hash >> 16) as u32 }
}

/// What an index holds, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The latest place of each short word.
    Single,
    /// And of each long one.
    Double,
    /// Every place of both.
    Chains,
}

pub struct Index {
    content: Vec<u8>,
    pub long: Words,
    pub short: Words,
    /// The bytes of a short word.
    pub short_len: u32,
}

impl Index {
    /// Small tables stay in the cache, but forget most of the content's start. That suits content that `is_ranked` by
    /// a trainer, with the commonest last.
    pub fn new(content: &[u8], kind: Kind, is_ranked: bool) -> Result<Self> {
        let (short_len, positions_per_head) = match kind {
            Kind::Single => (7, 8),
            Kind::Double => (5, 4),
            Kind::Chains => (CHAINED_WORD, 1),
        };
        let positions_per_head = if is_ranked { positions_per_head } else { 1 };
        let words = |content: &[u8], len| Words::new(content, len, positions_per_head, kind == Kind::Chains);
        let mut padded = Vec::new();
        Padded::copy(content, &mut padded)?;
        let long = words(if kind == Kind::Single { &[] } else { content }, LONG_WORD)?;
        Ok(Self { content: padded, long, short: words(content, short_len)?, short_len })
    }

    pub fn content(&self) -> Padded<'_> {
        Padded::of(&self.content)
    }
}

/// The places of the words of one length. The last wins, since a trainer puts the commonest content at the end.
pub struct Words {
    heads: Vec<u32>,
    /// For each position, the entry that it displaced.
    #[cfg_attr(not(feature = "strong"), allow(dead_code))]
    pub links: Vec<u32>,
    shift: u32,
}

impl Words {
    fn new(content: &[u8], word_len: u32, positions_per_head: usize, has_chains: bool) -> Result<Self> {
        // Any cache holds 32 KiB.
        let heads_len =
            (content.len() / positions_per_head).max(content.len().clamp(2, 8 << 10)).next_power_of_two();
        let mut heads = memory::zeroed(heads_len)?;
        let mut links = memory::zeroed(if has_chains { content.len() } else { 0 })?;
        let shift = 64 - heads_len.ilog2();
        for (position, bytes) in content.array_windows().enumerate() {
            let hash = hash(u64::from_le_bytes(*bytes), word_len);
            let entry = tag(hash, has_chains).wrapping_add(position as u32);
            let displaced = core::mem::replace(&mut heads[(hash >> shift) as usize], entry);
            if let Some(link) = links.get_mut(position) {
                *link = displaced;
            }
        }
        Ok(Self { heads, links, shift })
    }

    #[inline(always)]
    pub fn head(&self, hash: u64) -> u32 {
        self.heads[(hash >> self.shift) as usize]
    }
}
