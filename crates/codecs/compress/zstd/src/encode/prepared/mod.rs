//! Compressing a short message with a dictionary that was prepared once.
//!
//! The dictionary is searched where it lies, through an `index` that no frame changes. So a frame's time does not
//! depend on the dictionary's size, and any number of encoders share one copy. The message has a small table of
//! its own. Both give candidates to a `search`, among which a `lazy` or an `optimal` parser chooses.

mod index;
mod lazy;
#[cfg(feature = "strong")]
mod optimal;
mod search;

use alloc::vec::Vec;

use zcodecs_kernels::with_vectors;

use self::index::Index;
use self::search::Search;
use super::entropy::{BlockWriter, DictionaryCodes, LiteralCoding};
use super::level;
use super::sequences::Sequences;
use super::sizes::Sizes;
use crate::dictionary::Once;
use crate::{Dictionary, Result, memory};

/// Indexing a dictionary anew costs about as much as compressing half as many bytes. So a message that is longer
/// than that, and than this, pays for it with little of its time, and gains the level's own match finder.
const SHORT_MESSAGE: usize = 4 << 10;
/// Up to this level, a short message is written with the dictionary's codes without weighing codes of its own. That
/// would take longer than all else, and they would seldom repay their description.
const LAST_TRUSTING_LEVEL: i32 = 5;
/// The index holds this much of the content's end. Only long-distance matching reaches further.
const MAX_INDEXED_LEN: usize = 8 << 20;

/// What encoders derive from a dictionary. A dictionary that only decodes has none of it.
#[derive(Clone, Default)]
pub struct Prepared {
    codes: Once<DictionaryCodes>,
    /// For the fast levels, and with chains for the strong ones.
    indexes: [Once<Index>; 2],
    #[cfg(feature = "strong")]
    prices: Once<optimal::Prices>,
}

impl Dictionary {
    /// Its entropy tables, ready to write with.
    pub(super) fn codes(&self) -> Result<Option<&DictionaryCodes>> {
        let make = |entropy| self.prepared().codes.get_or_make(|| DictionaryCodes::new(entropy));
        self.entropy().map(make).transpose()
    }
}

/// Whether a frame of `len` bytes is better served by the shared index. It must be one block, which also keeps it
/// within its window, so that all of the dictionary is in reach (RFC 8878, section 5).
pub fn suits(dictionary: &Dictionary, len: usize, sizes: Sizes) -> bool {
    let content_len = dictionary.content().len();
    len <= sizes.block.min(SHORT_MESSAGE.max(content_len / 2))
        && content_len.min(sizes.history) <= MAX_INDEXED_LEN
}

/// How hard a level searches.
#[derive(Clone, Copy)]
struct Effort {
    /// How many places of a word are compared.
    depth: u32,
    /// How many positions further a better match is sought, or `None` to weigh every match at every position.
    lookahead: Option<usize>,
    /// The step grows by one for each `1 << skip_log` bytes without a match.
    skip_log: u32,
}

impl Effort {
    fn of(level: i32) -> Self {
        let (depth, lookahead, skip_log) = match level {
            ..=-4 => (1, Some(0), 2),
            -3..=0 => (1, Some(0), 3),
            1..=4 => (1, Some(0), 6),
            5 => (3, Some(0), 7),
            6 => (3, Some(1), 7),
            7 | 8 => (6, Some(1), 8),
            9 | 10 => (16, Some(2), 8),
            11..=13 => (6, None, 0),
            14..=16 => (24, None, 0),
            _ => (96, None, 0),
        };
        Self { depth, lookahead, skip_log }
    }
}

/// The memory that an encoder needs for such messages, which follows their length alone.
#[derive(Debug, Default)]
pub struct MessageFinder {
    table: Vec<u32>,
    #[cfg(feature = "strong")]
    steps: Vec<optimal::Step>,
}

impl MessageFinder {
    /// Writes `message`, which [`suits`] the dictionary, as a frame's only block, and returns its length.
    pub fn write_block(
        &mut self,
        dictionary: &Dictionary,
        message: &[u8],
        level: i32,
        writer: &mut BlockWriter,
        sequences: &mut Sequences,
        output: &mut [u8],
    ) -> Result<usize> {
        self.find(dictionary, message, level, sequences)?;
        let (repeats, codes) = (dictionary.repeat_offsets(), dictionary.codes()?);
        let coding =
            if level > level::LAST_FAST_LEVEL { LiteralCoding::Exact } else { level::literal_coding(level) };
        let is_trusted = level <= LAST_TRUSTING_LEVEL && message.len() <= SHORT_MESSAGE;
        if let Some(codes) =
            codes.filter(|codes| is_trusted && codes.cover(message.len(), dictionary.content().len()))
        {
            return Ok(codes.write_block(message, sequences, repeats, coding, output));
        }
        writer.start_from(repeats, codes);
        Ok(writer.write(message, sequences, 0..sequences.len(), coding, true, output))
    }

    /// Appends the sequences of `message`, which fits a block.
    pub fn find(
        &mut self,
        dictionary: &Dictionary,
        message: &[u8],
        level: i32,
        sequences: &mut Sequences,
    ) -> Result<()> {
        let (effort, repeats, prepared) =
            (Effort::of(level), dictionary.repeat_offsets(), dictionary.prepared());
        let content = dictionary.content();
        let content = &content[content.len().saturating_sub(MAX_INDEXED_LEN)..];
        let has_chains = effort.depth > 1;
        let index =
            prepared.indexes[usize::from(has_chains)].get_or_make(|| Index::new(content, has_chains))?;
        let heads_len = message.len().max(64).next_power_of_two();
        let table = memory::room(&mut self.table, heads_len + if has_chains { message.len() } else { 0 })?;
        let (heads, links) = table.split_at_mut(heads_len);
        heads.fill(0);
        macro_rules! search {
            ($cpu:ident, $chains:literal) => {
                Search::<_, $chains>::new($cpu, content, index, message, heads, links, effort.depth)
            };
        }
        match effort.lookahead {
            #[cfg(feature = "strong")]
            None => {
                let prices = prepared.prices.get_or_make(|| Ok(optimal::Prices::new(dictionary)))?;
                let steps = memory::room(&mut self.steps, message.len() + 1)?;
                with_vectors!(|cpu| optimal::parse(search!(cpu, true), prices, repeats, steps, sequences));
            }
            #[cfg(feature = "strong")]
            Some(lookahead) if has_chains => {
                with_vectors!(|cpu| lazy::parse(
                    search!(cpu, true),
                    lookahead,
                    effort.skip_log,
                    repeats,
                    sequences
                ));
            }
            _ => {
                with_vectors!(|cpu| lazy::parse(search!(cpu, false), 0, effort.skip_log, repeats, sequences))
            }
        }
        Ok(())
    }
}
