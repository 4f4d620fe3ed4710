//! What an encoder is asked for.

use zcodecs_stream::fault;

use crate::format::{METHOD, ZLIB_DICTIONARY};
use crate::{Fault, Format, GzipHeader};

/// The format, the level and the window. A level alone converts to gzip at that level, and so does a pair of a
/// format and a level. An encoder refuses values that are out of range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) format: Format,
    pub(super) level: u8,
    window_log: u8,
    pub(super) is_small: bool,
}

impl Settings {
    /// A level from 0, which only stores, to 9, with a window of 32 KiB.
    pub const fn new(format: Format, level: u8) -> Self {
        Self { format, level, window_log: 15, is_small: false }
    }

    /// The encoder for firmware: one try for each match, a window of 4 KiB, and a workspace of 16 KiB for a stream.
    pub const fn small(format: Format) -> Self {
        Self { format, level: 1, window_log: 12, is_small: true }
    }

    /// Keeps matches within `1 << log` bytes, so that a decoder needs no more. `log` is from 9 to 15.
    #[must_use]
    pub const fn with_window_log(mut self, log: u8) -> Self {
        self.window_log = log;
        self
    }

    pub(crate) fn check(self) -> Result<Self, Fault> {
        match (self.level, self.window_log) {
            (0..=9, 9..=15) => Ok(self),
            (10.., _) => Err(fault!(Config, "the level must be from 0 to 9", ", but is {}", self.level)),
            _ => Err(fault!(Config, "the window's log must be from 9 to 15", ", but is {}", self.window_log)),
        }
    }

    pub(super) const fn window(self) -> usize {
        1 << (self.window_log & 15)
    }

    /// What gzip's header says of the level.
    pub(super) fn gzip_hint(self) -> u8 {
        match self.level {
            1 => 4,
            9 => 2,
            _ => 0,
        }
    }

    /// The wrapper's header with no optional field but a dictionary's ID, and its length.
    pub(super) fn header(self, dictionary: Option<u32>) -> ([u8; 10], usize) {
        match self.format {
            Format::Raw => ([0; _], 0),
            Format::Gzip => (GzipHeader::new().fixed_part(self.gzip_hint()), 10),
            Format::Zlib => {
                let hint = u8::from(self.level > 1) + u8::from(self.level > 5) + u8::from(self.level > 6);
                let (method, flags) = (
                    (self.window_log - 8) << 4 | METHOD,
                    hint << 6 | dictionary.map_or(0, |_| ZLIB_DICTIONARY),
                );
                let check = (31 - u16::from_be_bytes([method, flags]) % 31) as u8;
                let [a, b, c, d] = dictionary.unwrap_or(0).to_be_bytes();
                ([method, flags | check, a, b, c, d, 0, 0, 0, 0], if dictionary.is_some() { 6 } else { 2 })
            }
        }
    }

    /// The wrapper's trailer for content with this checksum and length, and its own length.
    pub(super) fn trailer(self, sum: u32, len: u32) -> ([u8; 8], usize) {
        match self.format {
            Format::Raw => ([0; _], 0),
            Format::Zlib => (u64::from(sum.swap_bytes()).to_le_bytes(), 4),
            Format::Gzip => ((u64::from(len) << 32 | u64::from(sum)).to_le_bytes(), 8),
        }
    }
}

/// gzip at level 6.
impl Default for Settings {
    fn default() -> Self {
        6.into()
    }
}

impl From<u8> for Settings {
    fn from(level: u8) -> Self {
        Self::new(Format::Gzip, level)
    }
}

impl From<(Format, u8)> for Settings {
    fn from((format, level): (Format, u8)) -> Self {
        Self::new(format, level)
    }
}
