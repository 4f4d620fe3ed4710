//! The pieces of an array that `compare` works on.

use std::ops::Range;

use zcodecs::{ArrayBytes, ArrayView, ChunkGrid, ChunkSpec, Scratch};
use zcodecs_dataset::copy::{
    Grain, Plan, Reader, Region, Writer, byte_len, chunk_shape_for, element_count, whole,
};
use zcodecs_dataset::sharding;

use crate::failure::{Failure, Place, Result};
use crate::folders::FolderArray;
use crate::host::Workplace;

/// The sample is about this large, and no piece of fixed-size elements is larger.
const SAMPLE_BYTES: u64 = 4 << 20;
const MAX_PIECES: u64 = 256;

/// Chunks, or inner chunks, that hold more than the fill value.
pub struct Sample {
    pub spec: ChunkSpec,
    pub pieces: Vec<ArrayBytes>,
    pub bytes: u64,
    wanted: u64,
}

impl Sample {
    pub fn of(array: &FolderArray<'_>, scratch: &mut Scratch) -> Result<Self> {
        let (metadata, mut chunks) = (array.metadata, array.chunks().collect::<Result<Vec<_>>>()?);
        chunks.sort();
        let mut stored = Vec::new();
        for coordinates in chunks {
            stored
                .extend(array.values.regions_of(&coordinates, scratch).map_err(|error| array.locate(error))?);
        }
        let unit = sharding(metadata.codecs())
            .map_or(metadata.grid().chunk_shape(), |sharding| sharding.chunk_shape());
        let unit: Vec<_> = unit.iter().map(|&len| len as u64).collect();
        let spec = metadata.chain().spec().with_shape(&chunk_shape_for(
            &unit,
            metadata.data_type(),
            SAMPLE_BYTES,
        ))?;
        let piece_bytes = spec.byte_len().unwrap_or(spec.element_count()) as u64;
        let wanted = (SAMPLE_BYTES / piece_bytes).clamp(1, MAX_PIECES);

        let mut sample = Self { spec, pieces: Vec::new(), bytes: 0, wanted };
        sample.probe(array, &stored, scratch)?;
        if (sample.pieces.len() as u64) < sample.wanted.div_ceil(4) && !sample.is_full() {
            (sample.pieces, sample.bytes) = (Vec::new(), 0);
            sample.search(array, stored, scratch)?;
        }
        if sample.pieces.is_empty() {
            return Err(Failure::Data("holds only the fill value, so there is nothing to compare".into()))
                .at(array.folder);
        }
        Ok(sample)
    }

    /// Reads evenly spaced pieces of the `stored` regions.
    fn probe(&mut self, array: &FolderArray<'_>, stored: &[Region], scratch: &mut Scratch) -> Result<()> {
        let shape: Vec<_> = self.spec.shape().iter().map(|&len| len as u64).collect();
        let counts = |region: &Region| -> Vec<u64> {
            region.iter().zip(&shape).map(|(range, &len)| (range.end - range.start).div_ceil(len)).collect()
        };
        let total: u64 = stored.iter().map(|region| element_count(&counts(region))).sum();
        self.wanted = self.wanted.min(total);
        let (mut regions, mut before) = (stored.iter().peekable(), 0);
        for part in 0..self.wanted {
            let index = (part * total / self.wanted).midpoint((part + 1) * total / self.wanted);
            while let Some(passed) =
                regions.next_if(|region| before + element_count(&counts(region)) <= index)
            {
                before += element_count(&counts(passed));
            }
            let Some(mut region) = regions.peek().map(|&region| region.clone()) else { break };
            let (mut rest, counts) = (index - before, counts(&region));
            for ((range, len), count) in region.iter_mut().zip(&shape).zip(counts).rev() {
                let start = range.start + rest % count * len;
                (*range, rest) = (start..range.end.min(start.saturating_add(*len)), rest / count);
            }
            let window: Vec<_> = region.iter().map(|range| 0..(range.end - range.start) as usize).collect();
            let mut piece = ArrayBytes::filled(&self.spec)?;
            array
                .values
                .read(&region, &mut piece.view_mut().window(&window)?, scratch)
                .map_err(|error| array.locate(error))?;
            if self.add(&piece.view(), &Vec::from_iter(self.spec.shape().iter().map(|&len| 0..len)))? {
                break;
            }
        }
        Ok(())
    }

    /// Looks through all that is stored. Reading each piece by itself would decode a chunk over and over.
    fn search(&mut self, array: &FolderArray<'_>, stored: Vec<Region>, scratch: &mut Scratch) -> Result<()> {
        let grid = ChunkGrid::new(array.metadata.grid().shape(), self.spec.shape())?;
        let plan = Plan::new(
            whole(grid.shape()),
            Grain::of_array(array.metadata)?,
            Grain::of_grid(grid.clone()),
            &self.spec,
        );
        let read: Reader<'_, _> = &mut |block, values, scratch| {
            array.values.read(block, values, scratch).map_err(|error| array.locate(error))
        };
        let take: Writer<'_, _> = &mut |block, values, _| {
            for part in grid.parts(block)? {
                if self.add(&values.window(part.in_region())?, part.in_chunk())? {
                    return Err(Failure::Silent);
                }
            }
            Ok(())
        };
        let outcome = plan.with_stored(Some(stored)).run(
            read,
            take,
            &mut Workplace::new(std::env::temp_dir()),
            scratch,
        );
        if self.is_full() { Ok(()) } else { outcome }
    }

    /// Adds a piece with `values` in its `window`, unless they are all the fill value. Returns whether that is enough.
    fn add(&mut self, values: &ArrayView<'_>, window: &[Range<usize>]) -> Result<bool> {
        if !self.spec.is_all_fill_value(values) {
            let mut piece = ArrayBytes::filled(&self.spec)?;
            piece.view_mut().window(window)?.copy_from(values)?;
            self.bytes += byte_len(&piece.view());
            self.pieces.push(piece);
        }
        Ok(self.is_full())
    }

    /// Elements of variable length can make a few pieces large.
    fn is_full(&self) -> bool {
        self.pieces.len() as u64 == self.wanted || self.bytes >= 16 * SAMPLE_BYTES
    }
}
