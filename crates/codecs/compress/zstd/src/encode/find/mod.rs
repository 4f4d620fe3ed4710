//! Match finders: their interface, the one of levels -8 to 4, and long-distance matching.

mod chain;
mod extend;
mod fast;
#[cfg(feature = "alloc")]
mod long;
mod strategy;
mod table;

use super::sequences::Sequences;
pub use fast::FastFinder;
#[cfg(feature = "alloc")]
pub use long::LongFinder;

/// What a strong finder knows about a frame before it starts.
#[cfg(feature = "strong")]
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub level: i32,
    /// No match may lie further back. Below 2^30.
    pub max_distance: usize,
    /// What tables should be sized for: the dictionary and the input, or the window if that is less.
    pub span: usize,
}

/// Finds matches in a window: one slice, shorter than 2 GiB, that grows at its end and slides at its start.
/// It may hold more or fewer bytes than matches may reach. Nothing from an earlier frame may change the matches.
pub trait MatchFinder {
    /// At the start of a frame: the window starts with `content`, from a dictionary.
    #[cfg(feature = "alloc")]
    fn prime(&mut self, content: &[u8]);

    /// The window has lost its first `by` bytes, so every position is lower by that much.
    fn slide(&mut self, by: usize);

    /// Appends the sequences of `window[start..]`, which is a block or a part of one, and returns where the
    /// last of them ends, or `start`. The rest are literals.
    ///
    /// `start` is at or after the end of the previous call's window: runs and long-distance matches are left
    /// out. `repeats` are the latest distances, for the finder to try and to update. They are never 0 and
    /// the frame allows them, but they may point before the window.
    fn find(
        &mut self,
        window: &[u8],
        start: usize,
        repeats: &mut [u32; 3],
        sequences: &mut Sequences,
    ) -> usize;
}
