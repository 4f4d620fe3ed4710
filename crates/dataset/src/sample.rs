//! Pieces from all over an array, to try codecs on.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Range;
use std::sync::{Mutex, PoisonError};

use zcodecs_array::Store;
use zcodecs_core::json::{Strictness, Value};
use zcodecs_core::{ArrayBytes, ArrayView, ArrayViewMut, ChunkSpec, Error, Registry, Result, Scratch};
use zcodecs_metadata::ChunkGrid;

use crate::StoredArray;
use crate::copy::{
    Grain, Host, Reader, Region, Writer, byte_len, chunk_shape_for, element_count, item_bytes, overlap,
    shape_of, whole,
};
use crate::guard::Guard;

/// More pieces tell no more, and each costs a read.
const MAX_PIECES: u64 = 256;

/// Pieces of one shape that hold more than the fill value. They are the same on every run.
#[derive(Debug)]
pub struct Sample {
    /// Each piece's shape and elements.
    pub spec: ChunkSpec,
    /// There are none if the array holds only the fill value.
    pub pieces: Vec<ArrayBytes>,
    /// The bytes in all the pieces.
    pub bytes: u64,
    /// About how many elements the array has in pieces such as these, padding included.
    pub(crate) stands_for: f64,
    wanted: u64,
    most_bytes: u64,
}

impl Sample {
    /// About `bytes` in chunks of the shape `unit`, or in parts of them where those have over `piece_bytes`.
    pub fn of<S: Store>(
        array: &StoredArray<'_, S>,
        unit: &[usize],
        piece_bytes: u64,
        bytes: u64,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<Self, S::Error> {
        let (metadata, extents) = (array.metadata, array.metadata.grid().shape());
        let unit: Vec<_> = unit.iter().zip(extents).map(|(&len, &extent)| extent.min(len as u64)).collect();
        let spec =
            metadata.chain().spec().with_shape(&chunk_shape_for(&unit, metadata.data_type(), piece_bytes))?;
        let piece_bytes = spec.element_count() as u64 * item_bytes(spec.data_type());
        let wanted = bytes.div_ceil(piece_bytes.max(1)).clamp(1, MAX_PIECES);
        // Elements of variable length can make a few pieces large.
        let mut sample =
            Self { spec, pieces: Vec::new(), bytes: 0, stands_for: 0.0, wanted, most_bytes: 16 * bytes };
        let regions = sample.places(array.sparse.as_deref().unwrap_or(&[whole(extents)]));
        sample.read(array, &regions, scratch)?;
        sample.stands_for *= sample.pieces.len().max(1) as f64 / regions.len().max(1) as f64;
        if (sample.pieces.len() as u64) < sample.wanted.div_ceil(4) && !sample.is_full() {
            (sample.pieces, sample.bytes) = (Vec::new(), 0);
            sample.search(array, host, scratch)?;
        }
        Ok(sample)
    }

    /// Rounds the pieces as a copy with this `guard` and `step` would.
    pub(crate) fn round(&mut self, guard: &Guard, step: f64) {
        for piece in &mut self.pieces {
            guard.round(step, piece.view_mut().as_bytes_mut().unwrap_or_default());
        }
    }

    /// The bytes that `codecs` make of all the pieces.
    pub(crate) fn encoded_len(
        &self,
        codecs: &Value,
        registry: &Registry,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let chain =
            registry.chain(codecs, Strictness::Tolerant)?.bind_with_limits(&self.spec, registry.limits())?;
        scratch.with_buffer(|buffer, scratch| {
            self.pieces
                .iter()
                .map(|piece| Ok::<_, Error>(chain.encode_with(&piece.view(), buffer, scratch)?.len()))
                .sum()
        })
    }

    /// Pieces that are spread over the `stored` regions.
    fn places(&mut self, stored: &[Region]) -> Vec<Region> {
        let shape: Vec<_> = self.spec.shape().iter().map(|&len| len as u64).collect();
        let counts = |region: &Region| -> Vec<u64> {
            region.iter().zip(&shape).map(|(range, &len)| (range.end - range.start).div_ceil(len)).collect()
        };
        let total = stored.iter().map(|region| element_count(&counts(region))).fold(0, u64::saturating_add);
        (self.wanted, self.stands_for) =
            (self.wanted.min(total), total as f64 * self.spec.element_count() as f64);
        let (mut regions, mut before, mut places) = (stored.iter().peekable(), 0u64, Vec::new());
        for part in 0..self.wanted {
            // One from each stretch. Where in it follows the golden ratio, since even steps would all fall in one column.
            let [start, end] = [part, part + 1]
                .map(|part| (u128::from(part) * u128::from(total) / u128::from(self.wanted)) as u64);
            let index = start + ((end - start) as f64 * ((0.5 + part as f64 * 0.618_034) % 1.0)) as u64;
            while let Some(passed) =
                regions.next_if(|region| before.saturating_add(element_count(&counts(region))) <= index)
            {
                before += element_count(&counts(passed));
            }
            let Some(mut region) = regions.peek().map(|&region| region.clone()) else { break };
            let (mut rest, counts) = (index - before, counts(&region));
            for ((range, &len), count) in region.iter_mut().zip(&shape).zip(counts).rev() {
                // A piece at the edge moves in, so that padding does not pass for data.
                let start =
                    (range.start + rest % count * len).min(range.end.saturating_sub(len)).max(range.start);
                (*range, rest) = (start..range.end.min(start.saturating_add(len)), rest / count);
            }
            places.push(region);
        }
        places
    }

    /// Decodes each chunk at most once, however many of the `regions` cross it.
    fn read<S: Store>(
        &mut self,
        array: &StoredArray<'_, S>,
        regions: &[Region],
        scratch: &mut Scratch,
    ) -> Result<(), S::Error> {
        let (grid, mut cells) = (Grain::of_array(array.metadata)?.cells, BTreeMap::<_, Vec<_>>::new());
        for (index, region) in regions.iter().enumerate() {
            grid.parts(region)?
                .for_each(|part| cells.entry(Vec::from(part.coordinates())).or_default().push(index));
        }
        let pieces = Mutex::new(alloc::vec![ArrayBytes::filled(&self.spec)?; regions.len()]);
        scratch.for_each(
            array.metadata.chain().chunk_concurrency(scratch),
            cells.iter(),
            |(coordinates, crossing), scratch| {
                let along = |(axis, cell): (usize, Range<u64>)| {
                    let ranges = || crossing.iter().map(|&index| &regions[index][axis]);
                    ranges().fold(cell.end, |start, range| start.min(range.start)).max(cell.start)
                        ..ranges().fold(cell.start, |end, range| end.max(range.end)).min(cell.end)
                };
                let hull: Region = grid.region_at(coordinates).enumerate().map(along).collect();
                let shape: Vec<_> = shape_of(&hull).into_iter().map(|len| len as usize).collect();
                ArrayViewMut::with_temporary(
                    &shape,
                    self.spec.data_type().size(),
                    scratch,
                    |values, scratch| {
                        array.read(&hull, values, scratch)?;
                        let mut pieces = pieces.lock().unwrap_or_else(PoisonError::into_inner);
                        for &index in crossing {
                            if let Some((from, to)) =
                                overlap(&hull, &regions[index]).zip(overlap(&regions[index], &hull))
                            {
                                pieces[index]
                                    .view_mut()
                                    .window(&to)?
                                    .copy_from(&values.as_view().window(&from)?)?;
                            }
                        }
                        Ok::<_, S::Error>(())
                    },
                )
            },
        )?;
        let all: Vec<_> = self.spec.shape().iter().map(|&len| 0..len).collect();
        for piece in pieces.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.add(&piece.view(), &all)?;
        }
        Ok(())
    }

    /// Looks through all that is stored, until it has enough.
    fn search<S: Store>(
        &mut self,
        array: &StoredArray<'_, S>,
        host: &mut dyn Host<S::Error>,
        scratch: &mut Scratch,
    ) -> Result<(), S::Error> {
        let (grid, is_full) =
            (ChunkGrid::new(array.metadata.grid().shape(), self.spec.shape())?, Cell::new(false));
        let read: Reader<'_, _> = &mut |block, values, scratch| array.read(block, values, scratch);
        let take: Writer<'_, _> = &mut |block, values, _| {
            for part in grid.parts(block)? {
                self.add(&values.window(part.in_region())?, part.in_chunk())?;
            }
            is_full.set(self.is_full());
            Ok(())
        };
        array.plan(array.area(), Grain::of_grid(grid.clone()))?.run_except(
            &|_| is_full.get(),
            read,
            take,
            host,
            scratch,
        )
    }

    /// Adds a piece with `values` in its `window`, unless they are all the fill value or there are enough.
    fn add(&mut self, values: &ArrayView<'_>, window: &[Range<usize>]) -> Result<()> {
        if !self.is_full() && !self.spec.is_all_fill_value(values) {
            let mut piece = ArrayBytes::filled(&self.spec)?;
            piece.view_mut().window(window)?.copy_from(values)?;
            self.bytes += byte_len(&piece.view());
            self.pieces.push(piece);
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.pieces.len() as u64 == self.wanted || self.bytes >= self.most_bytes
    }
}
