//! Optimal parsing: list the matches of every position in a block, then take the cheapest path through them.

use alloc::vec::Vec;

use zcodecs_kernels::with_vectors;
use zcodecs_stream::{Result, memory};

use super::level::{Optimal, Plan};
use super::path::Tables;
use super::prices::Prices;
use super::tree::{Matches, Trees};
use crate::encode::sequences::Sequences;
use crate::format::MAX_BLOCK_LEN;

/// How much of a frame's start gives the first prices of literals. More would blur the kind of data that comes first.
const SAMPLE_LEN: usize = 4096;
const SHORT_FRAME_LEN: usize = 16 << 10;

#[derive(Debug, Default)]
pub struct OptimalFinder {
    parameters: Optimal,
    block_len: usize,
    trees: Trees,
    matches: Matches,
    /// One, on the heap.
    prices: Vec<Prices>,
    has_learnt: bool,
    tables: Tables,
}

impl OptimalFinder {
    pub fn reset(&mut self, parameters: Optimal, plan: Plan) -> Result<()> {
        (self.parameters, self.block_len, self.has_learnt) =
            (parameters, plan.span.clamp(1, MAX_BLOCK_LEN), false);
        self.trees.reset(parameters, plan.max_distance)?;
        self.matches.reset(self.block_len)?;
        if self.prices.is_empty() {
            memory::reserve(&mut self.prices, 1)?;
            self.prices.push(Prices::default());
        }
        self.tables.reset()
    }

    pub fn prime(&mut self, content: &[u8]) {
        for start in (0..content.len()).step_by(self.block_len) {
            self.search(&content[..content.len().min(start + self.block_len)], start);
        }
    }

    pub fn slide(&mut self, by: usize) {
        self.trees.slide(by);
    }

    fn search(&mut self, window: &[u8], start: usize) {
        with_vectors!(|cpu| self.trees.search(cpu, window, start, &mut self.matches));
    }

    pub fn find(
        &mut self,
        window: &[u8],
        start: usize,
        repeats: &mut [u32; 3],
        found: &mut Sequences,
    ) -> usize {
        self.search(window, start);
        if !core::mem::replace(&mut self.has_learnt, true) {
            let sample = &window[start..window.len().min(start + SAMPLE_LEN)];
            self.prices[0].guess(sample, self.block_len <= SHORT_FRAME_LEN);
            let end = window.len().min(start + self.parameters.first_pass_len);
            self.parse(window, start, end, &mut { *repeats }, None);
        }
        self.parse(window, start, window.len(), repeats, Some(found))
    }

    fn parse(
        &mut self,
        window: &[u8],
        start: usize,
        end: usize,
        repeats: &mut [u32; 3],
        found: Option<&mut Sequences>,
    ) -> usize {
        let mut parser =
            self.tables.parser(window, start, self.parameters, &self.matches, &mut self.prices[0]);
        with_vectors!(|cpu| parser.parse(cpu, end, repeats, found))
    }
}
