//! The lengths of a grid's chunks along one axis.

use alloc::vec::Vec;

use zcodecs_core::json::{Member, Value, json};
use zcodecs_core::{Cell, Error, ErrorKind, Result};

/// The lengths of a grid's chunks along one axis. Equal neighbours are kept as one run, so a count costs no memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edges {
    /// The first cell of each run.
    runs: Vec<Cell>,
    /// The number of cells and of indices, unless the one run has no end.
    end: Option<(u64, u64)>,
}

impl Edges {
    /// As many chunks of `len` as the axis needs.
    pub fn regular(len: usize) -> Result<Self> {
        Ok(Self { end: None, ..Self::from_runs([(len, 1)])? })
    }

    /// Chunks of these lengths.
    pub fn from_lens(lens: impl IntoIterator<Item = usize>) -> Result<Self> {
        Self::from_runs(lens.into_iter().map(|len| (len, 1)))
    }

    /// Runs of chunks, each as a length and a count. Fails unless both are at least 1.
    pub fn from_runs(lens: impl IntoIterator<Item = (usize, u64)>) -> Result<Self> {
        let refuse = |why: &'static str| Error::new(ErrorKind::Config, why);
        let (mut runs, mut number, mut start) = (Vec::<Cell>::new(), 0u64, 0u64);
        for (len, count) in lens.into_iter().map(|(len, count)| (len as u64, count)) {
            if len == 0 || count == 0 {
                return Err(refuse("a chunk's length and a run's count must be 1 or more"));
            }
            if runs.last().is_none_or(|run| run.len != len) {
                runs.push(Cell { number, start, len });
            }
            let end = len.checked_mul(count).and_then(|indices| start.checked_add(indices));
            start = end.ok_or_else(|| refuse("the chunks' lengths add up to more than 2^64"))?;
            number += count;
        }
        Ok(Self { runs, end: Some((number, start)) })
    }

    /// Reads one item of the rectilinear grid's `chunk_shapes` (zarr-extensions, `chunk-grids/rectilinear`).
    pub(crate) fn read(member: &Member<'_>) -> Option<Self> {
        if !member.value()?.is_array() {
            return member.accept(Self::regular(member.integer(1..=usize::MAX)?));
        }
        let runs = member.list_of(|item| match item.value()?.as_array().map(Vec::len) {
            None => Some((item.integer(1..=usize::MAX)?, 1)),
            Some(2) => {
                let mut pair = item.list()?;
                Some((pair.next()?.integer(1..=usize::MAX)?, pair.next()?.integer(1..=u64::MAX)?))
            }
            Some(_) => {
                item.refuse("expected a length, or a pair of a length and a count");
                None
            }
        });
        member.accept(Self::from_runs(runs?))
    }

    pub(crate) fn to_json(&self) -> Value {
        let run = |(len, count)| if count == Some(1) { json!(len) } else { json!([len, count]) };
        self.regular_len().map_or_else(|| self.runs().map(run).collect(), Value::from)
    }

    /// The length, if that is all that was given.
    pub fn regular_len(&self) -> Option<usize> {
        self.end.is_none().then(|| self.max_len())
    }

    /// Each run's length and count. A [regular](Self::regular) axis has one run, without a count.
    pub fn runs(&self) -> impl Iterator<Item = (usize, Option<u64>)> {
        let ends = self.runs.iter().skip(1).map(|run| Some(run.number)).chain([self.end.map(|end| end.0)]);
        self.runs.iter().zip(ends).map(|(run, end)| (run.len as usize, end.map(|end| end - run.number)))
    }

    pub(crate) fn max_len(&self) -> usize {
        self.runs().map(|(len, _)| len).max().unwrap_or(1)
    }

    /// How many indices the chunks cover.
    pub(crate) fn reach(&self) -> u64 {
        self.end.map_or(u64::MAX, |end| end.1)
    }

    /// The chunk that holds `index`. Past the last chunk, its run goes on.
    pub fn locate(&self, index: u64) -> Cell {
        let run = self.run(|run| run.start <= index);
        Self::nth(run, (index - run.start) / run.len)
    }

    /// The chunk that has `number` chunks before it.
    pub fn cell(&self, number: u64) -> Cell {
        let run = self.run(|run| run.number <= number);
        Self::nth(run, number - run.number)
    }

    fn run(&self, is_reached: impl FnMut(&Cell) -> bool) -> Cell {
        // Only an empty axis has no run.
        self.runs[..self.runs.partition_point(is_reached)].last().copied().unwrap_or(Cell::regular(0, 1))
    }

    fn nth(run: Cell, step: u64) -> Cell {
        Cell {
            number: run.number + step,
            start: run.start.saturating_add(step.saturating_mul(run.len)),
            ..run
        }
    }
}
