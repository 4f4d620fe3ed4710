//! What a user can choose about compression.

use alloc::format;
use alloc::string::String;

use crate::format::{MAX_ORDER, MAX_PAGE_LEN};
use crate::{Error, ErrorKind, NAME, Result};

pub(crate) const MAX_LEVEL: u32 = 12;

/// Whether to look for structure in the numbers themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModeSpec {
    /// Detect multiples of a common step, and floats with unused low bits.
    #[default]
    Auto,
    /// Take the numbers as they are.
    Classic,
}

/// How to predict each number from earlier ones. A page that would grow by it is stored plainly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeltaSpec {
    /// Whichever of the others does best on a sample.
    #[default]
    Auto,
    /// Differences between neighbours, taken 0 to 7 times.
    Consecutive(u32),
    /// The difference from a similar earlier number.
    Lookback,
}

/// The encoder's settings. The defaults are pco's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(crate) level: u32,
    pub(crate) mode: ModeSpec,
    pub(crate) delta: DeltaSpec,
    pub(crate) page_len: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { level: 8, mode: ModeSpec::Auto, delta: DeltaSpec::Auto, page_len: 1 << 18 }
    }
}

impl Settings {
    /// Settings with a level from 0 to 12. Each level doubles how finely the numbers' distribution is modelled.
    pub fn new(level: u8) -> Result<Self> {
        match level.into() {
            level @ ..=MAX_LEVEL => Ok(Self { level, ..Self::default() }),
            _ => Err(invalid(format!("the level must be from 0 to {MAX_LEVEL}, not {level}"))),
        }
    }

    /// Sets how the mode is chosen.
    #[must_use]
    pub const fn with_mode(self, mode: ModeSpec) -> Self {
        Self { mode, ..self }
    }

    /// Sets how the delta encoding is chosen. Fails for an order above 7.
    pub fn with_delta(self, delta: DeltaSpec) -> Result<Self> {
        match delta {
            DeltaSpec::Consecutive(order) if order > MAX_ORDER as u32 => {
                Err(invalid(format!("the delta order must be from 0 to {MAX_ORDER}, not {order}")))
            }
            _ => Ok(Self { delta, ..self }),
        }
    }

    /// Cuts the numbers into equal pages of at most this many, each with a model of its own. The default is
    /// 2¹⁸, and no page has more than 2²⁴. Fails for 0.
    pub fn with_page_len(self, page_len: usize) -> Result<Self> {
        match page_len {
            0 => Err(invalid("a page must hold at least one number".into())),
            _ => Ok(Self { page_len, ..self }),
        }
    }

    pub(crate) const fn page_count(&self, count: usize) -> usize {
        count.div_ceil(match self.page_len {
            len @ 1..MAX_PAGE_LEN => len,
            _ => MAX_PAGE_LEN,
        })
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Config, message).in_codec(NAME)
}
