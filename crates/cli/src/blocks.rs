//! Cutting a region into blocks of whole chunks, so that memory follows the chunk and not the array.

use std::ops::Range;

use zcodecs::{ChunkGrid, DataType};

use crate::failure::Result;
use crate::sparse;

/// A block of fixed-size elements is about this large, unless the threads need more chunks than that.
const BLOCK_BYTES: u64 = 16 << 20;
/// What an element of variable length is taken to need.
const VARIABLE_ITEM_BYTES: usize = 64;

pub type Region = Vec<Range<u64>>;

pub fn whole(shape: &[u64]) -> Region {
    shape.iter().map(|&len| 0..len).collect()
}

pub fn shape_of(region: &[Range<u64>]) -> Vec<u64> {
    region.iter().map(|range| range.end - range.start).collect()
}

/// The shape of a block, which fits in memory.
pub fn block_shape(block: &[Range<u64>]) -> Vec<usize> {
    shape_of(block).into_iter().map(|len| len as usize).collect()
}

pub fn element_count(shape: &[u64]) -> u64 {
    shape.iter().fold(1, |count, &len| count.saturating_mul(len))
}

/// Halves the longest axis until a chunk has at most `bytes`.
pub fn chunk_shape_for(shape: &[u64], data_type: &DataType, bytes: u64) -> Vec<usize> {
    let mut chunk: Vec<u64> = shape.iter().map(|&len| len.max(1)).collect();
    while element_count(&chunk) > (bytes / item_bytes(data_type)).max(1)
        && let Some(longest) = chunk.iter_mut().rev().max()
    {
        *longest = longest.div_ceil(2);
    }
    chunk.into_iter().map(|len| len as usize).collect()
}

fn item_bytes(data_type: &DataType) -> u64 {
    data_type.size().unwrap_or(VARIABLE_ITEM_BYTES) as u64
}

pub struct Blocks {
    region: Region,
    /// Where the first block would start if the region did not cut it.
    origin: Vec<u64>,
    shape: Vec<u64>,
    /// The parts of blocks to visit, if not all are.
    only: Option<Vec<Region>>,
}

impl Blocks {
    /// Blocks of `grid`'s chunks. They span `source_chunk` too where that is affordable, so that the chunks
    /// of an array that is being read are not decoded over and over.
    pub fn new(
        region: Region,
        grid: &ChunkGrid,
        source_chunk: Option<&[usize]>,
        data_type: &DataType,
        threads: usize,
    ) -> Self {
        let bytes = |shape: &[u64]| element_count(shape).saturating_mul(item_bytes(data_type));
        let wide = |shape: &[usize]| -> Vec<u64> { shape.iter().map(|&len| len as u64).collect() };
        let (mut shape, source) =
            (wide(grid.chunk_shape()), wide(source_chunk.unwrap_or(grid.chunk_shape())));
        // Elements of variable length may be of any size, and only a chunk of them is known to fit in memory.
        let least = if data_type.size().is_some() { BLOCK_BYTES } else { 0 };
        let budget = least.max(bytes(&shape).max(bytes(&source)).saturating_mul(threads as u64));
        let origin: Vec<u64> =
            region.iter().zip(&shape).map(|(range, len)| range.start / len * len).collect();
        let extents: Vec<u64> =
            region.iter().zip(&origin).map(|(range, origin)| range.end - origin).collect();
        let source = source.iter().zip(&extents).map(|(len, extent)| *len.min(extent)).collect();
        // The last axes grow first, which makes a block's rows long.
        for goal in [source, extents.clone()] {
            for axis in (0..shape.len()).rev() {
                let clipped: Vec<u64> =
                    shape.iter().zip(&extents).map(|(len, extent)| *len.min(extent)).collect();
                let affordable = budget / bytes(&clipped).max(1);
                shape[axis] =
                    shape[axis].saturating_mul(goal[axis].div_ceil(shape[axis]).min(affordable).max(1));
            }
        }
        Self { region, origin, shape, only: None }
    }

    /// Leaves out what is far from `parts`, which consist of whole chunks of `grid`, as the region does.
    pub fn restrict_to(&mut self, parts: Vec<Region>, grid: &ChunkGrid) {
        self.only = Some(sparse::cover(parts, &self.shape, grid.chunk_shape()));
    }

    fn counts(&self) -> Vec<u64> {
        let axes = self.region.iter().zip(&self.origin).zip(&self.shape);
        axes.map(
            |((range, origin), len)| if range.is_empty() { 0 } else { (range.end - origin).div_ceil(*len) },
        )
        .collect()
    }

    /// Whether the blocks, one after another, give the region's elements in C order.
    pub fn are_in_c_order(&self) -> bool {
        let last_cut = self.counts().iter().rposition(|&count| count > 1).unwrap_or(0);
        (0..last_cut)
            .all(|axis| self.shape[axis] == 1 || self.region[axis].end - self.region[axis].start <= 1)
    }

    /// Visits each block, with a progress bar. Unless they are restricted, that is in C order.
    pub fn try_for_each(&self, mut visit: impl FnMut(&[Range<u64>]) -> Result<()>) -> Result<()> {
        if let Some(blocks) = &self.only {
            let bar = crate::terminal::progress(blocks.len() as u64);
            return bar.wrap_iter(blocks.iter()).try_for_each(|block| visit(block));
        }
        let counts = self.counts();
        let bar = crate::terminal::progress(element_count(&counts));
        for mut index in 0..element_count(&counts) {
            let mut block = self.region.clone();
            for (axis, range) in block.iter_mut().enumerate().rev() {
                let start = self.origin[axis] + index % counts[axis] * self.shape[axis];
                index /= counts[axis];
                *range = range.start.max(start)..range.end.min(start.saturating_add(self.shape[axis]));
            }
            visit(&block)?;
            bar.inc(1);
        }
        Ok(())
    }
}
