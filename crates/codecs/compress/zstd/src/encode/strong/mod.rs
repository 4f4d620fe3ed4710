//! Levels 5 to 22.

use zcodecs_core::Result;

use super::entropy::{BlockWriter, LiteralCoding};
use super::find::{FastFinder, MatchFinder, Plan};
use super::level::LAST_FAST_LEVEL;
use super::sequences::Sequences;

/// A level's own window.
pub fn window_log(_level: i32) -> u32 {
    21
}

#[derive(Debug, Default)]
pub struct StrongFinder(FastFinder);

impl StrongFinder {
    /// Writes `data` as one block, or as several: no more than one for each KiB.
    pub fn write_blocks(
        &mut self,
        writer: &mut BlockWriter,
        data: &[u8],
        sequences: &mut Sequences,
        last: bool,
        output: &mut [u8],
    ) -> usize {
        let all = 0..sequences.len();
        writer.write(data, sequences, all, LiteralCoding::Exact, last, output)
    }
}

impl MatchFinder for StrongFinder {
    fn reset(&mut self, plan: Plan) -> Result<()> {
        self.0.reset(Plan { level: LAST_FAST_LEVEL, ..plan })
    }

    fn prime(&mut self, content: &[u8]) {
        self.0.prime(content);
    }

    fn slide(&mut self, by: usize) {
        self.0.slide(by);
    }

    fn find(
        &mut self,
        window: &[u8],
        start: usize,
        repeats: &mut [u32; 3],
        sequences: &mut Sequences,
    ) -> usize {
        self.0.find(window, start, repeats, sequences)
    }
}
