//! The pieces of an array that `compare` works on.

use zcodecs::{ArrayBytes, ChunkSpec, Scratch, Tiling};

use super::layout::sharding;
use crate::array_writer::byte_len;
use crate::blocks::chunk_shape_for;
use crate::failure::{Failure, Place, Result};
use crate::store::StoredArray;

/// The sample is about this large, and no piece of fixed-size elements is larger.
const SAMPLE_BYTES: u64 = 4 << 20;
const MAX_PIECES: u64 = 256;

/// Chunks, or inner chunks, that hold more than the fill value.
pub struct Sample {
    pub spec: ChunkSpec,
    pub pieces: Vec<ArrayBytes>,
    pub bytes: u64,
    wanted: u64,
    /// The pieces of one chunk.
    tiling: Tiling,
}

impl Sample {
    pub fn of(array: &StoredArray, scratch: &mut Scratch) -> Result<Self> {
        let chunks = array.stored_chunks().map(|chunk| Ok(chunk?.coordinates));
        let (metadata, mut chunks) = (&array.metadata, chunks.collect::<Result<Vec<_>>>()?);
        chunks.sort();
        let chunk_shape = metadata.grid().chunk_shape();
        let unit = sharding(metadata.codecs()).map_or(chunk_shape, |sharding| sharding.chunk_shape());
        let unit: Vec<_> = unit.iter().map(|&len| len as u64).collect();
        let spec = metadata.chain().spec().with_shape(&chunk_shape_for(
            &unit,
            metadata.data_type(),
            SAMPLE_BYTES,
        ))?;
        let tiling = Tiling::whole(chunk_shape, spec.shape())?;
        let total = chunks.len() as u64 * tiling.tiles().len() as u64;
        let piece_bytes = spec.byte_len().unwrap_or(spec.element_count()) as u64;
        let wanted = (SAMPLE_BYTES / piece_bytes).clamp(1, MAX_PIECES).min(total);

        let mut sample = Self { spec, pieces: Vec::new(), bytes: 0, wanted, tiling };
        sample.probe(array, &chunks, total, scratch)?;
        if (sample.pieces.len() as u64) < wanted.div_ceil(4) && !sample.is_full() {
            (sample.pieces, sample.bytes) = (Vec::new(), 0);
            sample.search(array, &chunks, scratch)?;
        }
        if sample.pieces.is_empty() {
            return Err(Failure::Data("holds only the fill value, so there is nothing to compare".into()))
                .at(&array.folder);
        }
        Ok(sample)
    }

    /// Reads evenly spaced pieces out of the `total` in `chunks`.
    fn probe(
        &mut self,
        array: &StoredArray,
        chunks: &[Vec<u64>],
        total: u64,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let per_chunk = self.tiling.tiles().len() as u64;
        for part in 0..self.wanted {
            let index = (part * total / self.wanted).midpoint((part + 1) * total / self.wanted);
            let (coordinates, cell) = (&chunks[(index / per_chunk) as usize], (index % per_chunk) as usize);
            let mut piece = ArrayBytes::filled(&self.spec)?;
            for tile in self.tiling.some_tiles(cell..cell + 1) {
                array.read_chunk(
                    coordinates,
                    tile.in_region(),
                    &mut piece.view_mut().window(tile.in_cell())?,
                    scratch,
                )?;
            }
            if !piece.view().is_all(self.spec.fill_value()) && self.add(piece) {
                break;
            }
        }
        Ok(())
    }

    /// Looks through whole chunks. Reading each piece by itself would decode a shard's index over and over.
    fn search(&mut self, array: &StoredArray, chunks: &[Vec<u64>], scratch: &mut Scratch) -> Result<()> {
        let (chunk_spec, tiling) = (array.metadata.chain().spec(), self.tiling.clone());
        let whole: Vec<_> = chunk_spec.shape().iter().map(|&len| 0..len).collect();
        let step = chunks.len().div_ceil(self.wanted as usize);
        for coordinates in (0..step).flat_map(|first| chunks[first..].iter().step_by(step)) {
            let mut chunk = ArrayBytes::zeroed(chunk_spec.shape(), chunk_spec.data_type().clone())?;
            array.read_chunk(coordinates, &whole, &mut chunk.view_mut(), scratch)?;
            let chunk = chunk.view();
            for tile in tiling.tiles() {
                let values = chunk.window(tile.in_region())?;
                if values.is_all(self.spec.fill_value()) {
                    continue;
                }
                let mut piece = ArrayBytes::filled(&self.spec)?;
                piece.view_mut().window(tile.in_cell())?.copy_from(&values)?;
                if self.add(piece) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Returns whether that is enough.
    fn add(&mut self, piece: ArrayBytes) -> bool {
        self.bytes += byte_len(&piece.view());
        self.pieces.push(piece);
        self.is_full()
    }

    /// Elements of variable length can make a few pieces large.
    fn is_full(&self) -> bool {
        self.pieces.len() as u64 == self.wanted || self.bytes >= 16 * SAMPLE_BYTES
    }
}
