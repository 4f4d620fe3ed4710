//! Match finders: the interface, the two strategies of levels -8 to 4, and long-distance matching.

mod double_fast;
mod extend;
mod fast;
mod long;
mod table;

use alloc::vec::Vec;

use zcodecs_core::Result;

use super::level::{self, Parameters};
use super::sequences::Sequences;
pub use long::LongFinder;
use table::{Clock, Table};

/// What a finder knows about a frame before it starts.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub level: i32,
    /// No match may lie further back. Below 2^30.
    pub max_distance: usize,
    /// What tables should be sized for: the dictionary and the input, or the window if that is less.
    pub span: usize,
}

/// Finds matches in a window: one slice, shorter than 2 GiB, that grows at its end and slides at its start.
/// It may hold more or fewer bytes than [`Plan::max_distance`].
pub trait MatchFinder {
    /// Starts a frame. Nothing that came before may change the matches that follow.
    fn reset(&mut self, plan: Plan) -> Result<()>;

    /// Right after [`reset`](Self::reset): the window starts with `content`, from a dictionary.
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

/// The finder of levels -8 to 4, whose matches have at least 4 bytes.
#[derive(Debug, Default)]
pub struct FastFinder {
    parameters: Parameters,
    clock: Clock,
    entries: Vec<u32>,
}

impl FastFinder {
    /// The tables of short and of long matches. The fast strategy has no long one.
    #[inline(always)]
    fn tables(&mut self) -> (Table<'_>, Option<Table<'_>>) {
        let Parameters { table_log, long_table_log, hashed_len, .. } = self.parameters;
        let (short, long) = self.entries.split_at_mut(1 << table_log);
        let long = (long_table_log > 0).then(|| Table::new(long, long_table_log, 8));
        (Table::new(short, table_log, hashed_len), long)
    }
}

impl MatchFinder for FastFinder {
    fn reset(&mut self, plan: Plan) -> Result<()> {
        self.parameters = level::parameters(plan.level, plan.span);
        self.clock = Clock { origin: 0, max_distance: plan.max_distance as u32 };
        let len = (1 << self.parameters.table_log) + (1 << self.parameters.long_table_log);
        table::clear(&mut self.entries, len)
    }

    fn prime(&mut self, content: &[u8]) {
        let clock = self.clock;
        let (mut short, mut long) = self.tables();
        for (position, bytes) in content.array_windows().enumerate() {
            let (word, time) = (u64::from_le_bytes(*bytes), clock.time(position));
            short.insert(word, time);
            if let Some(long) = &mut long {
                long.insert(word, time);
            }
        }
    }

    fn slide(&mut self, by: usize) {
        self.clock.origin = self.clock.time(by);
    }

    fn find(
        &mut self,
        window: &[u8],
        start: usize,
        repeats: &mut [u32; 3],
        sequences: &mut Sequences,
    ) -> usize {
        let search = Search { window, start, clock: self.clock, parameters: self.parameters };
        sequences.fill(|slots| match self.tables() {
            (table, None) => zcodecs_simd::dispatch(
                #[inline(always)]
                || fast::find(search, table, repeats, slots),
            ),
            (short, Some(long)) => zcodecs_simd::dispatch(
                #[inline(always)]
                || double_fast::find(search, short, long, repeats, slots),
            ),
        })
    }
}

/// What both strategies read.
#[derive(Clone, Copy)]
struct Search<'a> {
    window: &'a [u8],
    start: usize,
    clock: Clock,
    parameters: Parameters,
}
