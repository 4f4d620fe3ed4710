//! What the caller chooses, and the sizes that follow from it.

use alloc::format;

use zcodecs_core::{Error, ErrorKind, Result};

use super::level;
use crate::format::{MAX_BLOCK_LEN, MIN_WINDOW_LOG};

const MAX_WINDOW_LOG: u32 = 30;
/// The default window with long-distance matching, and the largest that decoders accept unasked.
const LONG_WINDOW_LOG: u32 = 27;
/// A larger window than a level's own takes that level's match finder this far, and no further.
const EXTENDED_REACH_LOG: u32 = 23;

/// How to compress. An `i32` converts into the default settings of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    pub(super) level: i32,
    pub(super) checksum: bool,
    pub(super) ldm: bool,
    window_log: Option<u32>,
}

impl Settings {
    /// Settings for a level from -8 (fastest) to 22 (smallest), with a checksum.
    ///
    /// Level 0 means the default, 1; only in Zarr metadata does it mean 3. Any other level works as the
    /// nearest one that is built, which is 4 at most without the `strong` feature.
    pub const fn new(level: i32) -> Self {
        let level = match level {
            ..-8 => -8,
            0 => 1,
            23.. => 22,
            _ => level,
        };
        Self { level, checksum: true, ldm: false, window_log: None }
    }

    /// Whether a frame ends with four bytes that check its content.
    #[must_use]
    pub const fn with_checksum(self, checksum: bool) -> Self {
        Self { checksum, ..self }
    }

    /// Keeps matches within `1 << window_log` bytes, which is what a streaming decoder must remember.
    ///
    /// The default is the level's own (19 at level 1), or 27 with [`with_ldm`](Self::with_ldm).
    /// Decoders accept more than 27 only if told to. Fails outside 10 to 30.
    pub fn with_window_log(self, window_log: u32) -> Result<Self> {
        if !(MIN_WINDOW_LOG..=MAX_WINDOW_LOG).contains(&window_log) {
            let message =
                format!("window_log is {window_log}, but must be {MIN_WINDOW_LOG} to {MAX_WINDOW_LOG}");
            return Err(Error::new(ErrorKind::Config, message).in_codec("zstd"));
        }
        Ok(Self { window_log: Some(window_log), ..self })
    }

    /// Whether to use long-distance matching, which finds long repeats anywhere in a large window.
    #[must_use]
    pub const fn with_ldm(self, ldm: bool) -> Self {
        Self { ldm, ..self }
    }

    pub(super) fn sizes(self) -> Sizes {
        let own_log = level::window_log(self.level);
        let log = self.window_log.unwrap_or(if self.ldm { LONG_WINDOW_LOG } else { own_log });
        let reach_log =
            if self.ldm { own_log.min(EXTENDED_REACH_LOG) } else { own_log.max(EXTENDED_REACH_LOG) };
        let (window, reach) = (1 << log, 1 << reach_log.min(log));
        Sizes {
            window,
            reach,
            history: if self.ldm { window } else { reach },
            block: MAX_BLOCK_LEN.min(window),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(0)
    }
}

impl From<i32> for Settings {
    fn from(level: i32) -> Self {
        Self::new(level)
    }
}

/// Powers of two, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    /// The window that a long frame declares.
    pub window: usize,
    /// How far back any match finder looks.
    pub history: usize,
    /// How far back the level's own match finder looks, which needs those bytes in one piece.
    pub reach: usize,
    /// The longest block.
    pub block: usize,
}
