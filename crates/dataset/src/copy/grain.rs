//! What each side of a copy is quick at, and blocks that suit both.

use alloc::vec;
use alloc::vec::Vec;

use zcodecs_core::Result;
use zcodecs_metadata::{ArrayMetadata, ChunkGrid};

use super::region::element_count;

/// A system call costs about as much as copying this many bytes.
const RUN_BYTES: u64 = 4 << 10;
/// Blocks stop growing once the other side does no more than this multiple of its least work.
const LITTLE_WASTE: f64 = 1.25;

/// The pieces in which one side of a copy is read or written.
#[derive(Clone, Debug)]
pub struct Grain {
    /// A block consists of whole cells of this.
    pub(crate) cells: ChunkGrid,
    /// For a plain file, its axes from the fastest.
    file_axes: Option<Vec<usize>>,
}

impl Grain {
    /// An array's chunks, or its inner chunks if it has shards.
    pub fn of_array(metadata: &ArrayMetadata) -> Result<Self> {
        let grid = metadata.grid();
        // The shards of a grid are all whole numbers of inner chunks, so those make one regular grid.
        let inner = metadata.chain().inner_chunk_shape().map(|inner| ChunkGrid::new(grid.shape(), &inner));
        Ok(Self::of_grid(inner.transpose()?.unwrap_or_else(|| grid.clone())))
    }

    /// The chunks of `grid`.
    pub fn of_grid(grid: ChunkGrid) -> Self {
        Self { cells: grid, file_axes: None }
    }

    /// A plain file that holds all that is copied, in C or in Fortran order.
    pub fn of_file(shape: &[u64], is_fortran: bool) -> Result<Self> {
        let axes = (0..shape.len()).map(|step| if is_fortran { step } else { shape.len() - 1 - step });
        Ok(Self { cells: ChunkGrid::new(shape, &vec![1; shape.len()])?, file_axes: Some(axes.collect()) })
    }

    pub(super) fn is_file(&self) -> bool {
        self.file_axes.is_some()
    }

    pub(crate) fn cell_shape(&self) -> Vec<u64> {
        self.cells.chunk_shape().iter().map(|&len| len as u64).collect()
    }
}

/// Chooses the shapes of blocks within a region of `extents`.
pub(super) struct Shaper<'a> {
    pub extents: &'a [u64],
    pub item_bytes: u64,
}

/// What blocks of some shape cost the side that they are not cut for.
pub(super) struct Waste {
    /// Its work, as a multiple of the least.
    pub factor: f64,
    /// The axis that is most to blame, and a length that would do better.
    remedy: Option<(usize, u64)>,
}

impl Shaper<'_> {
    pub fn bytes(&self, shape: &[u64]) -> u64 {
        let clipped: Vec<_> = shape.iter().zip(self.extents).map(|(len, extent)| *len.min(extent)).collect();
        element_count(&clipped).saturating_mul(self.item_bytes)
    }

    /// For blocks of `shape`, cut along the cells of `own`, that are fetched from or handed to `other`.
    pub fn waste(&self, shape: &[u64], own: &Grain, other: &Grain) -> Waste {
        let is_cut = |axis: &usize| shape[*axis] < self.extents[*axis];
        if let Some(axes) = &other.file_axes {
            let Some(step) = axes.iter().position(is_cut) else { return Waste { factor: 1.0, remedy: None } };
            let row = axes[..step]
                .iter()
                .fold(self.item_bytes, |bytes, &axis| bytes.saturating_mul(self.extents[axis]));
            let (axis, wanted) = (axes[step], RUN_BYTES.div_ceil(row.max(1)));
            return Waste {
                factor: (wanted as f64 / shape[axis] as f64).max(1.0),
                remedy: Some((axis, wanted)),
            };
        }
        let along = |axis: usize| {
            let (ours, theirs) = (&own.cells.edges()[axis], &other.cells.edges()[axis]);
            let (len, cell) = (shape[axis], (other.cells.chunk_shape()[axis] as u64).min(self.extents[axis]));
            let common = match ours.regular_len().and(theirs.regular_len()) {
                _ if ours == theirs => cell,
                Some(_) => gcd(len, cell),
                None => 1,
            };
            // On average a block meets `(len + cell - common) / cell` cells, and each is decoded whole. It has no
            // waste at a common multiple, if that is near.
            let (multiple, next) = ((len / common).saturating_mul(cell), cell.max(len.saturating_mul(2)));
            let is_near = multiple <= next.saturating_mul(2) && multiple > len;
            (1.0 + (cell - common) as f64 / len as f64, axis, if is_near { multiple } else { next })
        };
        let axes = || (0..shape.len()).filter(is_cut).map(along);
        let worst = axes().max_by(|a, b| a.0.total_cmp(&b.0));
        Waste { factor: axes().map(|axis| axis.0).product(), remedy: worst.map(|(_, axis, len)| (axis, len)) }
    }

    /// Whole cells of `own`, enough to suit `other` too if that takes no more than `most` bytes.
    pub fn fit(&self, own: &Grain, other: &Grain, most: u64) -> Vec<u64> {
        let (cell, mut shape) = (own.cell_shape(), own.cell_shape());
        while let Waste { factor: LITTLE_WASTE.., remedy: Some((axis, wanted)) } =
            self.waste(&shape, own, other)
        {
            let wanted = wanted.min(self.extents[axis]).div_ceil(cell[axis]).saturating_mul(cell[axis]);
            let longer = wanted.min(self.affordable(&shape, axis, cell[axis], most));
            if longer <= shape[axis] {
                break;
            }
            shape[axis] = longer;
        }
        shape
    }

    /// `shape`, repeated to about `bytes`. The fastest axes grow first, which makes a block's rows long.
    pub fn pad(&self, mut shape: Vec<u64>, grain: &Grain, bytes: u64) -> Vec<u64> {
        for axis in grain.file_axes.clone().unwrap_or_else(|| (0..shape.len()).rev().collect()) {
            shape[axis] = shape[axis].max(self.affordable(&shape, axis, shape[axis], bytes));
        }
        shape
    }

    /// The longest multiple of `step` along `axis` that is of use and keeps `shape` within `bytes`.
    fn affordable(&self, shape: &[u64], axis: usize, step: u64, bytes: u64) -> u64 {
        let slice = self.bytes(&[&shape[..axis], &[1], &shape[axis + 1..]].concat());
        match bytes / slice.max(1) {
            len if len >= self.extents[axis] || bytes == u64::MAX => {
                self.extents[axis].div_ceil(step).saturating_mul(step)
            }
            len => len / step * step,
        }
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
