//! What the caller chooses.

use zcodecs_stream::Hints;

use super::level::LAST_FAST_LEVEL;
use crate::format::MIN_WINDOW_LOG;

/// The format allows more, but a match finder takes less than 2 GiB, and the window needs room to slide in.
const MAX_WINDOW_LOG: u32 = 30;
/// Higher levels have more than one table.
const LAST_BUDGET_LEVEL: i32 = 2;
/// Long-distance matching takes flash from every program, and pays only in windows that few microcontrollers have.
const HAS_LDM: bool = cfg!(any(feature = "strong", not(target_os = "none")));
/// The same goes for the search that hints guide, and for the other refinements of the fast search.
pub const HAS_HINTS: bool = cfg!(all(feature = "alloc", not(target_os = "none")));

/// How to compress. An `i32` converts into the default settings of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    level: i32,
    pub(super) checksum: bool,
    ldm: bool,
    pub(super) window_log: Option<u32>,
    pub(super) budget: Option<usize>,
    hints: Hints,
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
        Self { level, checksum: true, ldm: false, window_log: None, budget: None, hints: Hints::NONE }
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
    #[cfg(feature = "alloc")]
    pub fn with_window_log(self, window_log: u32) -> crate::Result<Self> {
        if !(MIN_WINDOW_LOG..=MAX_WINDOW_LOG).contains(&window_log) {
            let message = alloc::format!(
                "window_log is {window_log}, but must be {MIN_WINDOW_LOG} to {MAX_WINDOW_LOG}"
            );
            return Err(crate::Error::new(crate::ErrorKind::Config, message).in_codec(crate::format::NAME));
        }
        Ok(self.with_window(1 << window_log))
    }

    /// Sets the window in bytes, rounded down to a power of two from 1 KiB to 1 GiB. It serves constants.
    #[must_use]
    pub const fn with_window(self, bytes: usize) -> Self {
        let log = (bytes | 1 << MIN_WINDOW_LOG).ilog2();
        Self { window_log: Some(if log < MAX_WINDOW_LOG { log } else { MAX_WINDOW_LOG }), ..self }
    }

    /// Shrinks the blocks, the table and a stream's window until the encoder's workspace fits `bytes`, or is at its
    /// least, which is just under 24 KiB. Levels above 2 then work as 2, and long-distance matching is off.
    #[must_use]
    pub const fn with_budget(self, bytes: usize) -> Self {
        Self { budget: Some(bytes), ..self }
    }

    /// Whether to use long-distance matching, which finds long repeats anywhere in a large window.
    /// On a microcontroller it needs the `strong` feature.
    #[must_use]
    pub const fn with_ldm(self, ldm: bool) -> Self {
        Self { ldm, ..self }
    }

    /// Tells the search the layout of the array that the data holds. Any decoder reads the frames, whatever the hints.
    ///
    /// They go unused with a budget, a caller's workspace, a dictionary or long-distance matching, and on a
    /// microcontroller.
    ///
    /// ```
    /// use zcodecs_zstd::{Hints, Settings, compress, decompress};
    ///
    /// let image = [7; 2 * 30 * 40];
    /// let frame = compress(&image, Settings::new(3).with_hints(Hints::for_array(2, &[30, 40])))?;
    /// assert_eq!(decompress(&frame, image.len())?, image);
    /// # Ok::<(), zcodecs_zstd::Error>(())
    /// ```
    #[must_use]
    pub const fn with_hints(self, hints: Hints) -> Self {
        Self { hints, ..self }
    }

    /// The level that is worked at.
    pub(super) const fn level(self) -> i32 {
        match self.level {
            LAST_BUDGET_LEVEL.. if self.budget.is_some() => LAST_BUDGET_LEVEL,
            LAST_FAST_LEVEL.. if !cfg!(feature = "strong") => LAST_FAST_LEVEL,
            level => level,
        }
    }

    pub(super) const fn is_strong(self) -> bool {
        self.level() > LAST_FAST_LEVEL
    }

    pub(super) const fn ldm(self) -> bool {
        self.ldm && self.budget.is_none() && HAS_LDM
    }

    /// The hints that are used.
    pub(super) const fn hints(self) -> Hints {
        if HAS_HINTS && self.budget.is_none() && !self.ldm { self.hints } else { Hints::NONE }
    }

    /// The nearest settings whose memory is all in a workspace.
    pub(super) const fn without_heap(self) -> Self {
        Self {
            level: if self.level < LAST_FAST_LEVEL { self.level } else { LAST_FAST_LEVEL },
            ldm: false,
            hints: Hints::NONE,
            ..self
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
