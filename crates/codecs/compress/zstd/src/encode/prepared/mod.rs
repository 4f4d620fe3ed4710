//! Compressing a short message with a dictionary that was prepared once.
//!
//! The dictionary is searched where it lies, through an `index` that no frame changes. So a frame's time does not
//! depend on the dictionary's size, and any number of encoders share one copy. The message has a small table of
//! its own. A `greedy` parser takes the latest place of a word from each. The strong levels `search` their chains, for
//! a `lazy` or an `optimal` parser.

mod greedy;
mod index;
#[cfg(feature = "strong")]
mod lazy;
#[cfg(feature = "strong")]
mod optimal;
#[cfg(feature = "strong")]
mod search;
mod text;

use alloc::vec::Vec;

use zcodecs_kernels::with_vectors;

use self::greedy::Greedy;
use self::index::{Index, Kind};
use self::text::{Padded, Text};
use super::entropy::{BlockWriter, DictionaryCodes, LiteralCoding};
use super::level;
use super::sequences::Sequences;
use super::sizes::Sizes;
use crate::dictionary::{Derived, Once};
use crate::{Dictionary, Result, memory};

/// Indexing a dictionary anew costs about as much as compressing half as many bytes. So a message that is longer
/// than that, and than this, pays for it with little of its time, and gains the level's own match finder.
const SHORT_MESSAGE: usize = 4 << 10;
/// Up to this level, a short message is written with the dictionary's codes without weighing codes of its own. That
/// would take longer than all else, and they would seldom repay their description.
const LAST_TRUSTING_LEVEL: i32 = 14;
/// The index holds this much of the content's end. Only long-distance matching reaches further.
const MAX_INDEXED_LEN: usize = 8 << 20;
const MIN_MATCH: usize = 4;
/// About what a literal costs where the dictionary has no code yet, as in training.
const GUESSED_LITERAL_BITS: u32 = 5;
/// About what a sequence's three codes take.
const SEQUENCE_BITS: i32 = 9;

/// What encoders derive from a dictionary. A dictionary that only decodes has none of it.
#[derive(Default)]
struct Prepared {
    codes: Once<DictionaryCodes>,
    /// By [`Kind`].
    indexes: [Once<Index>; 3],
    #[cfg(feature = "strong")]
    prices: Once<optimal::Prices>,
}

impl Derived for Prepared {}

impl Dictionary {
    /// Its entropy tables, ready to write with.
    pub(super) fn codes(&self) -> Result<Option<&DictionaryCodes>> {
        let make = |entropy| self.derived::<Prepared>()?.codes.get_or_make(|| DictionaryCodes::new(entropy));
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

/// How a level parses.
#[derive(Clone, Copy)]
enum Parser {
    Greedy {
        skip_log: u32,
    },
    /// It compares `depth` places of a word.
    #[cfg(feature = "strong")]
    Lazy {
        depth: u32,
    },
    #[cfg(feature = "strong")]
    Optimal {
        depth: u32,
    },
}

/// Each level is set to be no slower than libzstd's, at about its size.
fn method(level: i32) -> (Kind, Parser) {
    match level {
        ..=-4 => (Kind::Single, Parser::Greedy { skip_log: 1 }),
        -3..=0 => (Kind::Single, Parser::Greedy { skip_log: 2 }),
        1 | 2 => (Kind::Single, Parser::Greedy { skip_log: 4 }),
        #[cfg(feature = "strong")]
        7..=14 => (Kind::Chains, Parser::Lazy { depth: [1, 1, 1, 1, 2, 4, 6, 8][level as usize - 7] }),
        #[cfg(feature = "strong")]
        15.. => (Kind::Chains, Parser::Optimal { depth: [1, 2, 2, 3, 4, 8, 16, 64][level as usize - 15] }),
        _ => (Kind::Double, Parser::Greedy { skip_log: 6 }),
    }
}

/// About what a match saves, in quarters of a bit.
#[derive(Clone, Copy)]
struct Gains {
    literal: i32,
}

impl Gains {
    /// A literal costs what the dictionary's code suggests: under 4 bits in a table of numbers, where a far match must
    /// be twice as long to pay as where literals are raw.
    fn new(codes: Option<&DictionaryCodes>, level: i32) -> Self {
        let literal = if level < 0 {
            4 * 8
        } else {
            codes.map_or(4 * GUESSED_LITERAL_BITS, |codes| codes.quarter_bits_per_literal)
        };
        Self { literal: literal as i32 }
    }

    /// A repeated distance counts as 1.
    #[inline(always)]
    fn of(self, len: usize, distance: u32) -> i32 {
        self.literal * len as i32 - 4 * (distance | 1).ilog2() as i32 - 4 * SEQUENCE_BITS
    }
}

/// The memory that an encoder needs for such messages, which follows their length alone.
#[derive(Debug, Default)]
pub struct MessageFinder {
    padded: Vec<u8>,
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
        let ((kind, parser), repeats, prepared) =
            (method(level), dictionary.repeat_offsets(), dictionary.derived::<Prepared>()?);
        let content = dictionary.content();
        let content = &content[content.len().saturating_sub(MAX_INDEXED_LEN)..];
        let index = prepared.indexes[kind as usize]
            .get_or_make(|| Index::new(content, kind, dictionary.entropy().is_some()))?;
        let gains = Gains::new(dictionary.codes()?, level);
        let (content, message) = (index.content(), Padded::copy(message, &mut self.padded)?);
        // A head is chosen by 16 bits of a hash.
        let heads_len = message.len().clamp(64, 1 << 16).next_power_of_two();
        let links_len = if kind == Kind::Chains { message.len() } else { 0 };
        let (heads, _links) = memory::room(&mut self.table, heads_len + links_len)?.split_at_mut(heads_len);
        heads.fill(0);
        #[cfg(feature = "strong")]
        macro_rules! search {
            ($cpu:ident, $depth:ident) => {
                search::Search::new(Text { cpu: $cpu, content, message }, index, heads, _links, $depth)
            };
        }
        match parser {
            Parser::Greedy { skip_log } => sequences.fill(|slots| {
                let count = with_vectors!(|cpu| {
                    let greedy =
                        Greedy { text: Text { cpu, content, message }, index, heads, gains, skip_log };
                    match kind {
                        Kind::Single => greedy.parse::<false>(repeats[0], slots),
                        _ => greedy.parse::<true>(repeats[0], slots),
                    }
                });
                (count, ())
            }),
            #[cfg(feature = "strong")]
            Parser::Lazy { depth } => {
                with_vectors!(|cpu| lazy::parse(search!(cpu, depth), gains, repeats, sequences));
            }
            #[cfg(feature = "strong")]
            Parser::Optimal { depth } => {
                let prices = prepared.prices.get_or_make(|| Ok(optimal::Prices::new(dictionary)))?;
                let steps = memory::room(&mut self.steps, message.len() + 1)?;
                with_vectors!(|cpu| optimal::parse(search!(cpu, depth), prices, repeats, steps, sequences));
            }
        }
        Ok(())
    }
}
