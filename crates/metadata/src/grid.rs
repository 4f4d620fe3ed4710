//! The regular grid of an array's chunks.

use alloc::format;
use alloc::vec::Vec;
use core::ops::Range;

use zcodecs_core::json::Member;
use zcodecs_core::{Error, ErrorKind, Result, Tile, Tiling};

/// An array's shape, cut into chunks of one shape. Those at the far edges reach past the array.
///
/// It is always regular. An array with another kind of grid will be a new [`NodeMetadata`](crate::NodeMetadata).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChunkGrid {
    shape: Vec<u64>,
    chunk_shape: Vec<usize>,
}

impl ChunkGrid {
    /// Fails unless the chunk has a length of at least 1 for each of the array's axes.
    pub fn new(shape: &[u64], chunk_shape: &[usize]) -> Result<Self> {
        if shape.len() != chunk_shape.len() || chunk_shape.contains(&0) {
            let message =
                format!("{chunk_shape:?} must have a length of 1 or more for each axis of {shape:?}");
            return Err(Error::new(ErrorKind::Config, message));
        }
        Ok(Self { shape: shape.into(), chunk_shape: chunk_shape.into() })
    }

    pub(crate) fn read(shape: Option<&[u64]>, chunk_shape: &Member<'_>) -> Option<Self> {
        let mut lengths = chunk_shape.axes(|len| len.integer(0..=usize::MAX))?;
        for (len, _) in lengths.iter_mut().zip(shape?).filter(|(len, extent)| **len == 0 && **extent == 0) {
            chunk_shape.tolerate("has a length of 0, for an axis that is empty");
            *len = 1;
        }
        chunk_shape.accept(Self::new(shape?, &lengths))
    }

    /// The array's length along each axis.
    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// A chunk's length along each axis.
    pub fn chunk_shape(&self) -> &[usize] {
        &self.chunk_shape
    }

    /// The number of chunks along each axis.
    pub fn counts(&self) -> Vec<u64> {
        self.shape.iter().zip(&self.chunk_shape).map(|(len, &chunk)| len.div_ceil(chunk as u64)).collect()
    }

    /// The part of `region` in each chunk that it touches, in C order. Fails unless it lies in the array.
    pub fn parts(
        &self,
        region: &[Range<u64>],
    ) -> Result<impl ExactSizeIterator<Item = ChunkPart> + Send + use<>> {
        let (first, tiling) = self.tiling(region)?;
        Ok(tiling.into_tiles().map(move |tile| {
            let coordinates =
                first.iter().zip(tile.cell()).map(|(first, &step)| first + step as u64).collect();
            ChunkPart { coordinates, tile }
        }))
    }

    /// The coordinates of the first chunk that `region` touches, and its tiles, whose cells count from that chunk.
    #[doc(hidden)]
    pub fn tiling(&self, region: &[Range<u64>]) -> Result<(Vec<u64>, Tiling)> {
        let refuse = |why: &str| Error::new(ErrorKind::Usage, format!("the region {region:?} {why}"));
        let inside = |(range, &len): (&Range<u64>, &u64)| range.start <= range.end && range.end <= len;
        if region.len() != self.shape.len() || !region.iter().zip(&self.shape).all(inside) {
            return Err(refuse(&format!("does not lie in the shape {:?}", self.shape)));
        }
        let (mut first, mut relative) = (Vec::new(), Vec::new());
        for (range, &len) in region.iter().zip(&self.chunk_shape) {
            let (chunk, start) = (range.start / len as u64, range.start % len as u64);
            let end = usize::try_from(range.end - range.start + start)
                .map_err(|_| refuse("is too large for memory"))?;
            first.push(chunk);
            relative.push(start as usize..end);
        }
        Ok((first, Tiling::new(&relative, &self.chunk_shape)?))
    }
}

/// The part of a region of an array that lies in one chunk.
#[derive(Clone, Debug)]
pub struct ChunkPart {
    coordinates: Vec<u64>,
    tile: Tile,
}

impl ChunkPart {
    /// The chunk's coordinates in the grid.
    pub fn coordinates(&self) -> &[u64] {
        &self.coordinates
    }

    /// Where the part lies in its chunk.
    pub fn in_chunk(&self) -> &[Range<usize>] {
        self.tile.in_cell()
    }

    /// Where the part lies in the region.
    pub fn in_region(&self) -> &[Range<usize>] {
        self.tile.in_region()
    }
}
