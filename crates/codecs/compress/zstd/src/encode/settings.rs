//! What the caller chooses.

/// How to compress. An `i32` converts into the default settings of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    pub(super) level: i32,
    pub(super) checksum: bool,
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
        Self { level, checksum: true }
    }

    /// Whether a frame ends with four bytes that check its content.
    #[must_use]
    pub const fn checksum(self, checksum: bool) -> Self {
        Self { checksum, ..self }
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
