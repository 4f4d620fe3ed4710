//! The blocks of an array that hold stored chunks, so that work follows what is stored and not the shape.

use std::ops::Range;

use zcodecs::ChunkGrid;

use crate::blocks::{Region, element_count, shape_of};

/// Work on absent chunks is accepted up to this multiple of the work on stored ones.
pub const MAX_EMPTINESS: u64 = 4;

/// The part of the array in those of `grid`'s chunks that the chunk at `coordinates` of `source` touches.
pub fn touched_by(coordinates: &[u64], source: &ChunkGrid, grid: &ChunkGrid) -> Region {
    let axis = |axis: usize| {
        let (from, to) = (source.chunk_shape()[axis] as u64, grid.chunk_shape()[axis] as u64);
        let start = coordinates[axis] * from;
        let end = start.saturating_add(from).div_ceil(to).saturating_mul(to);
        start / to * to..end.min(grid.shape()[axis])
    };
    (0..coordinates.len()).map(axis).collect()
}

/// Regions that together cover `parts` and little else. They do not overlap, each lies in one block of
/// `block_shape`, and like the parts they consist of whole chunks.
pub fn cover(parts: Vec<Region>, block_shape: &[u64], chunk_shape: &[usize]) -> Vec<Region> {
    let chunk_shape: Vec<_> = chunk_shape.iter().map(|&len| len as u64).collect();
    let volume = |region: &Region| element_count(&shape_of(region));
    let (mut pending, mut regions) = (vec![parts], Vec::new());
    while let Some(parts) = pending.pop() {
        let Some(hull) = hull(&parts) else { continue };
        let is_sparse = parts.iter().map(volume).fold(0, u64::saturating_add) < volume(&hull) / MAX_EMPTINESS;
        let cut = middle(&hull, block_shape).or_else(|| middle(&hull, &chunk_shape).filter(|_| is_sparse));
        let Some((axis, position)) = cut else {
            regions.push(hull);
            continue;
        };
        for side in [position..u64::MAX, 0..position] {
            let clipped = parts.iter().cloned().map(|mut part| {
                part[axis] = part[axis].start.max(side.start)..part[axis].end.min(side.end);
                part
            });
            pending.push(clipped.filter(|part| !part[axis].is_empty()).collect());
        }
    }
    regions
}

/// The smallest region that holds all of `parts`.
fn hull(parts: &[Region]) -> Option<Region> {
    let mut hull = parts.first()?.clone();
    for part in parts {
        for (whole, range) in hull.iter_mut().zip(part) {
            *whole = whole.start.min(range.start)..whole.end.max(range.end);
        }
    }
    Some(hull)
}

/// The axis along which `region` spans the most cells, and the edge between two of them that halves it.
fn middle(region: &[Range<u64>], cell_shape: &[u64]) -> Option<(usize, u64)> {
    let cells =
        |axis: usize| region[axis].end.div_ceil(cell_shape[axis]) - region[axis].start / cell_shape[axis];
    let axis = (0..region.len()).max_by_key(|&axis| cells(axis)).filter(|&axis| cells(axis) > 1)?;
    Some((axis, (region[axis].start / cell_shape[axis] + cells(axis) / 2) * cell_shape[axis]))
}
