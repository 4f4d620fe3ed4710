//! What the caller chooses.

use alloc::format;
use core::ops::RangeInclusive;

use zcodecs_stream::{Error, ErrorKind, Fault, Result, fault};

use crate::filter::Chain;
use crate::format::MAX_FRAMING_LEN;
use crate::model::{MAX_MATCH, MIN_MATCH, Properties};
use crate::{Check, Filter, NAME};

/// What surrounds the compressed data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// An xz stream: LZMA2, with its filters and a check.
    Xz(Check),
    /// The older `.lzma`: LZMA1 after a short header, with no filters and no check.
    Alone,
    /// LZMA1 with an end marker and no header. The decoder needs the same filters and context bits.
    RawLzma1,
    /// LZMA2 with no header. The decoder needs the same filters.
    RawLzma2,
}

/// How the encoder chooses among matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// By rule of thumb, looking one byte ahead.
    Fast,
    /// By the cheapest path through thousands of bytes.
    Normal,
}

/// How the encoder finds matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatchFinder {
    /// Quick to update, with 4 bytes for each byte of the dictionary.
    HashChain,
    /// Quick to search deeply, with 8 bytes for each byte of the dictionary.
    BinaryTree,
}

/// A format, filters and the encoder's parameters. The default is preset 6.
///
/// A level alone converts to that preset. An encoder refuses one above 9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(crate) format: Format,
    pub(crate) filters: Chain,
    pub(crate) properties: Properties,
    pub(crate) dictionary_size: u32,
    pub(crate) mode: Mode,
    pub(crate) match_finder: MatchFinder,
    pub(crate) nice_len: u32,
    pub(crate) depth: u32,
    /// A level that no preset has. A conversion cannot fail, so it is refused later.
    pub(crate) bad_level: Option<u8>,
}

/// More of each gives smaller output for more time.
struct Preset {
    dictionary_log: u32,
    /// A match of this length ends the search.
    nice_len: u32,
    /// How many candidates a search tries. 0 derives that from `nice_len`.
    depth: u32,
}

/// These are xz's, since metadata names a preset by its number and means those settings.
const PRESETS: [Preset; 10] = [
    Preset { dictionary_log: 18, nice_len: 128, depth: 4 },
    Preset { dictionary_log: 20, nice_len: 128, depth: 8 },
    Preset { dictionary_log: 21, nice_len: 273, depth: 24 },
    Preset { dictionary_log: 22, nice_len: 273, depth: 48 },
    Preset { dictionary_log: 22, nice_len: 16, depth: 0 },
    Preset { dictionary_log: 23, nice_len: 32, depth: 0 },
    Preset { dictionary_log: 23, nice_len: 64, depth: 0 },
    Preset { dictionary_log: 24, nice_len: 64, depth: 0 },
    Preset { dictionary_log: 25, nice_len: 64, depth: 0 },
    Preset { dictionary_log: 26, nice_len: 64, depth: 0 },
];

impl Settings {
    /// One of xz's presets, from 0 to 9, in an xz stream with CRC-64.
    pub fn new(level: u8) -> Result<Self> {
        within("the preset", level.into(), 0..=9).map(Self::of_level)
    }

    /// The slower variant of a preset, as `xz --extreme` has it.
    pub fn extreme(level: u8) -> Result<Self> {
        let (nice_len, depth) = if matches!(level, 3 | 5) { (192, 0) } else { (273, 512) };
        let (mode, match_finder) = (Mode::Normal, MatchFinder::BinaryTree);
        Ok(Self { mode, match_finder, nice_len, depth, ..Self::new(level)? })
    }

    fn of_level(level: u32) -> Self {
        let Preset { dictionary_log, nice_len, depth } = PRESETS[level as usize];
        Self {
            format: Format::Xz(Check::Crc64),
            filters: Chain::default(),
            properties: Properties::USUAL,
            dictionary_size: 1 << dictionary_log,
            mode: if level < 4 { Mode::Fast } else { Mode::Normal },
            match_finder: if level < 4 { MatchFinder::HashChain } else { MatchFinder::BinaryTree },
            nice_len,
            depth,
            bad_level: None,
        }
    }

    /// Sets the format.
    #[must_use]
    pub fn with_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Adds a filter, to run after those added before it. There can be three.
    pub fn with_filter(mut self, filter: Filter) -> Result<Self> {
        if let Filter::Delta { distance } = filter {
            within("the delta distance", distance, 1..=256)?;
        } else if !filter.is_aligned() {
            let (offset, alignment) = (filter.stored().1, filter.alignment());
            return Err(invalid(format!("the start offset must be a multiple of {alignment}, not {offset}")));
        }
        let free = self.filters.iter_mut().find(|slot| slot.is_none());
        *free.ok_or_else(|| invalid("at most three filters can come before LZMA".into()))? = Some(filter);
        Ok(self)
    }

    /// Sets how far back a match may reach, from 4 KiB to 1.5 GiB.
    pub fn with_dictionary_size(self, bytes: u32) -> Result<Self> {
        Ok(Self { dictionary_size: within("the dictionary size", bytes, 1 << 12..=3 << 29)?, ..self })
    }

    /// Sets how many bits of the previous byte (`lc`) and of the position (`lp`) predict a literal, at most 4
    /// together, and how many of the position (`pb`) predict the rest, at most 4. The presets have 3, 0 and 2.
    pub fn with_context_bits(self, lc: u32, lp: u32, pb: u32) -> Result<Self> {
        within("lc + lp", lc.saturating_add(lp), 0..=4)?;
        Ok(Self { properties: Properties { lc, lp, pb: within("pb", pb, 0..=4)? }, ..self })
    }

    /// Sets how matches are chosen.
    #[must_use]
    pub fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Sets how matches are found.
    #[must_use]
    pub fn with_match_finder(self, match_finder: MatchFinder) -> Self {
        Self { match_finder, ..self }
    }

    /// Sets the length, from 2 to 273, at which a match is taken without looking further.
    pub fn with_nice_len(self, len: u32) -> Result<Self> {
        Ok(Self { nice_len: within("the nice length", len, MIN_MATCH as u32..=MAX_MATCH as u32)?, ..self })
    }

    /// Sets how many candidates are tried at each position. With 0, that follows the nice length.
    #[must_use]
    pub fn with_depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    /// Refuses what the separate setters and the conversion from a level cannot.
    pub(crate) fn validate(&self) -> Result<(), Fault> {
        match (self.bad_level, self.format, self.filters) {
            (Some(level), ..) => {
                Err(fault!(Config, "the preset must be from 0 to 9", ", not {}", level).in_codec(&NAME))
            }
            (_, Format::Alone, [Some(_), ..]) => {
                Err(fault!(Config, "the .lzma format has no filters").in_codec(&NAME))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check(&self) -> Check {
        if let Format::Xz(check) = self.format { check } else { Check::None }
    }

    /// The most that `len` bytes compress to with these settings.
    pub const fn max_compressed_len(&self, len: usize) -> usize {
        match self.format {
            // At worst every chunk is stored, with 3 bytes for almost 64 KiB.
            Format::Xz(_) | Format::RawLzma2 => len.saturating_add(len / 16_384 + MAX_FRAMING_LEN),
            Format::Alone | Format::RawLzma1 => crate::max_compressed_len(len),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::of_level(6)
    }
}

impl From<u8> for Settings {
    fn from(level: u8) -> Self {
        Self { bad_level: (level > 9).then_some(level), ..Self::of_level(level.min(9).into()) }
    }
}

pub fn within(what: &str, value: u32, range: RangeInclusive<u32>) -> Result<u32> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(invalid(format!("{what} must be from {} to {}, not {value}", range.start(), range.end())))
}

fn invalid(message: alloc::string::String) -> Error {
    Error::new(ErrorKind::Config, message).in_codec(NAME)
}
