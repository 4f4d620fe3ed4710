//! The grid of an array's chunks: Zarr v3's `regular` grid, and `chunk-grids/rectilinear` of zarr-extensions.

use alloc::format;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::ops::Range;

use zcodecs_core::json::{Config, Member, Value, json, named};
use zcodecs_core::{Error, ErrorKind, Indices, Part, Result, Selection, Split};

use crate::Edges;

/// An array's shape, cut into chunks. Those at the far edges may reach past the array.
///
/// In a regular grid all chunks have one shape. In a rectilinear one their lengths vary along an axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChunkGrid {
    shape: Vec<u64>,
    chunk_shape: Vec<usize>,
    edges: Vec<Edges>,
}

impl ChunkGrid {
    /// A regular grid. Fails unless the chunk has a length of at least 1 for each of the array's axes.
    pub fn new(shape: &[u64], chunk_shape: &[usize]) -> Result<Self> {
        if shape.len() != chunk_shape.len() || chunk_shape.contains(&0) {
            let message =
                format!("{chunk_shape:?} must have a length of 1 or more for each axis of {shape:?}");
            return Err(Error::new(ErrorKind::Config, message));
        }
        Self::rectilinear(shape, chunk_shape.iter().map(|&len| Edges::regular(len)).collect::<Result<_>>()?)
    }

    /// A grid with these lengths along each axis. Fails unless they cover the array.
    pub fn rectilinear(shape: &[u64], edges: Vec<Edges>) -> Result<Self> {
        let refuse = |why| Err(Error::new(ErrorKind::Config, why));
        if shape.len() != edges.len() {
            return refuse(format!(
                "has chunk lengths for {} axes, and the array has {}",
                edges.len(),
                shape.len()
            ));
        }
        if let Some(axis) = (0..shape.len()).find(|&axis| edges[axis].reach() < shape[axis]) {
            let (reach, len) = (edges[axis].reach(), shape[axis]);
            return refuse(format!(
                "the chunks along axis {axis} add up to {reach}, short of its length of {len}"
            ));
        }
        Ok(Self { shape: shape.into(), chunk_shape: edges.iter().map(Edges::max_len).collect(), edges })
    }

    pub(crate) fn read(shape: Option<&[u64]>, chunk_shape: &Member<'_>) -> Option<Self> {
        let mut lengths = chunk_shape.axes(|len| len.integer(0..=usize::MAX))?;
        for (len, _) in lengths.iter_mut().zip(shape?).filter(|(len, extent)| **len == 0 && **extent == 0) {
            chunk_shape.tolerate("has a length of 0, for an axis that is empty");
            *len = 1;
        }
        chunk_shape.accept(Self::new(shape?, &lengths))
    }

    pub(crate) fn read_rectilinear(shape: Option<&[u64]>, config: &Config<'_>) -> Option<Self> {
        let kind = config.member("kind").required().choice(&[("inline", ())]);
        let member = config.member("chunk_shapes").required();
        let edges = member.axes(|axis| Edges::read(&axis));
        kind.and(member.accept(Self::rectilinear(shape?, edges?)))
    }

    /// The `chunk_grid` of a `zarr.json`.
    pub fn to_json(&self) -> Value {
        if self.is_regular() {
            return named("regular", Some(json!({ "chunk_shape": self.chunk_shape })));
        }
        let chunk_shapes: Value = self.edges.iter().map(Edges::to_json).collect();
        named("rectilinear", Some(json!({ "kind": "inline", "chunk_shapes": chunk_shapes })))
    }

    /// Whether one length stands for each axis.
    pub fn is_regular(&self) -> bool {
        self.edges.iter().all(|edges| edges.regular_len().is_some())
    }

    /// The array's length along each axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// A chunk's length along each axis: the longest, if they vary.
    pub fn chunk_shape(&self) -> &[usize] {
        &self.chunk_shape
    }

    /// The chunks' lengths along each axis.
    pub fn edges(&self) -> &[Edges] {
        &self.edges
    }

    /// The number of chunks along each axis.
    pub fn counts(&self) -> Vec<u64> {
        let count =
            |(len, edges): (&u64, &Edges)| len.checked_sub(1).map_or(0, |last| edges.locate(last).number + 1);
        self.shape.iter().zip(&self.edges).map(count).collect()
    }

    /// The shape of the chunk at `coordinates`, as it is stored.
    pub fn shape_at(&self, coordinates: &[u64]) -> impl Iterator<Item = usize> {
        self.edges.iter().zip(coordinates).map(|(edges, &number)| edges.cell(number).len as usize)
    }

    /// The elements of the array that the chunk at `coordinates` holds.
    pub fn region_at(&self, coordinates: &[u64]) -> impl Iterator<Item = Range<u64>> {
        self.edges.iter().zip(coordinates).zip(&self.shape).map(|((edges, &number), &len)| {
            let cell = edges.cell(number);
            cell.start.min(len)..cell.start.saturating_add(cell.len).min(len)
        })
    }

    /// Cuts a selection into one part for each chunk that it touches. Fails unless it lies in the array.
    pub fn split<S: Borrow<Selection>>(&self, selection: S) -> Result<Split<S>> {
        Split::new(selection, self.shape.iter().copied(), &|axis, index| self.edges[axis].locate(index))
    }

    /// The part of `region` in each chunk that it touches, in C order. Fails unless it lies in the array.
    pub fn parts(
        &self,
        region: &[Range<u64>],
    ) -> Result<impl ExactSizeIterator<Item = ChunkPart> + Send + use<>> {
        let inside = |(range, &len): (&Range<u64>, &u64)| range.start <= range.end && range.end <= len;
        if region.len() != self.shape.len() || !region.iter().zip(&self.shape).all(inside) {
            let message = format!("the region {region:?} does not lie in the shape {:?}", self.shape);
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let split = self.split(Selection::from(region))?;
        Ok((0..split.len()).map(move |index| {
            let mut part = Part::default();
            split.load(index, &mut part);
            let boxed = |selection: &Selection| {
                let bounds = selection.indices().iter().map(Indices::bounds);
                bounds.map(|range| range.start as usize..range.end as usize).collect()
            };
            ChunkPart {
                in_chunk: boxed(&part.in_cell),
                in_region: boxed(&part.in_values),
                coordinates: part.cell,
            }
        }))
    }
}

/// The part of a region of an array that lies in one chunk.
#[derive(Clone, Debug)]
pub struct ChunkPart {
    coordinates: Vec<u64>,
    in_chunk: Vec<Range<usize>>,
    in_region: Vec<Range<usize>>,
}

impl ChunkPart {
    /// The chunk's coordinates in the grid.
    pub fn coordinates(&self) -> &[u64] {
        &self.coordinates
    }

    /// Where the part lies in its chunk.
    pub fn in_chunk(&self) -> &[Range<usize>] {
        &self.in_chunk
    }

    /// Where the part lies in the region.
    pub fn in_region(&self) -> &[Range<usize>] {
        &self.in_region
    }
}
