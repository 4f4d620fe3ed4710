//! Tests of how a copy is planned.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use proptest::prelude::*;
use zcodecs_core::{ArrayBytes, ArrayView, ChunkSpec, DataType, Error, FillValue, Result, Scratch};
use zcodecs_metadata::{ChunkGrid, Edges};

use super::{Grain, Host, Plan, Region, shape_of, volume, whole};

#[derive(Default)]
struct Memory(Vec<u8>);

impl Host<Error> for Memory {
    fn write_temporary(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.0.truncate(offset as usize);
        self.0.extend(bytes);
        Ok(())
    }

    fn read_temporary(&mut self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn progress(&mut self, _: f64) -> Result<()> {
        Ok(())
    }
}

fn narrow(region: &[Range<u64>]) -> Vec<Range<usize>> {
    region.iter().map(|range| range.start as usize..range.end as usize).collect()
}

fn edges() -> impl Strategy<Value = Edges> {
    let varied = prop::collection::vec(1..9usize, 1..4)
        .prop_map(|lens| Edges::from_lens(lens.into_iter().cycle().take(24)));
    prop_oneof![(1..3usize).prop_map(Edges::regular), (1..30usize).prop_map(Edges::regular), varied]
        .prop_map(Result::unwrap)
}

proptest! {
    #![proptest_config(zcodecs_test_support::seeded(300))]

    /// Blocks of strings are as small as their chunks, so tiny arrays take every path.
    #[test]
    fn every_stored_element_arrives_in_whole_chunks(
        axes in prop::collection::vec((0..24u64, edges(), edges()), 0..4),
        keep_one_in in 1..40usize,
    ) {
        let shape: Vec<_> = axes.iter().map(|axis| axis.0).collect();
        let from = ChunkGrid::rectilinear(&shape, axes.iter().map(|axis| axis.1.clone()).collect())?;
        let to = ChunkGrid::rectilinear(&shape, axes.iter().map(|axis| axis.2.clone()).collect())?;
        let lens: Vec<_> = shape.iter().map(|&len| len as usize).collect();
        let names: Vec<_> = (0..volume(&whole(&shape))).map(|index| alloc::format!("{index}")).collect();
        let (all, mut source) = (ArrayBytes::from_elements(&lens, DataType::String, &names)?, ArrayBytes::zeroed(&lens, DataType::String)?);
        let mut copy = source.clone();
        let stored: Vec<Region> = from.parts(&whole(&shape))?.step_by(keep_one_in).map(|part| from.region_at(part.coordinates()).collect()).collect();
        for window in stored.iter().map(|region| narrow(region)) {
            source.view_mut().window(&window)?.copy_from(&all.view().window(&window)?)?;
        }

        let mut written = Vec::new();
        let write = &mut |block: &[Range<u64>], values: &ArrayView<'_>, _: &mut Scratch| {
            for part in to.parts(block)? {
                assert_eq!(narrow(&whole(&shape_of(&Vec::from_iter(to.region_at(part.coordinates()))))), part.in_chunk());
                assert!(!written.contains(&part.coordinates().to_vec()));
                written.push(part.coordinates().to_vec());
            }
            copy.view_mut().window(&narrow(block))?.copy_from(values)
        };
        let elements = ChunkSpec::new(&[], DataType::String, "")?;
        Plan::new(whole(&shape), Grain::of_grid(from), Grain::of_grid(to.clone()), &elements)
            .with_stored((keep_one_in > 3).then_some(stored))
            .run(&mut |block, values, _| values.copy_from(&source.view().window(&narrow(block))?), write, &mut Memory::default(), &mut Scratch::new())?;
        prop_assert_eq!(copy, source);
    }
}

#[test]
fn maps_and_time_series_are_staged_in_bounded_blocks_at_any_size() {
    let elements = ChunkSpec::new(&[], DataType::FLOAT32, FillValue::from(0f32)).unwrap();
    for (steps, side, is_staged) in
        [(60, 512, false), (480, 512, true), (8760, 1440, true), (100_000, 2048, true)]
    {
        let grain = |chunk: [usize; 3]| {
            Grain::of_grid(ChunkGrid::new(&[steps as u64, side as u64, side as u64], &chunk).unwrap())
        };
        let (maps, series) = (grain([1, side, side]), grain([steps, 8, 8]));
        for (from, to) in [(&maps, &series), (&series, &maps)] {
            let cuts = Plan::new(whole(from.cells.shape()), from.clone(), to.clone(), &elements).cuts(2);
            assert_eq!(cuts.read.is_some(), is_staged);
            // Each block holds whole chunks of its own side, so each chunk is coded once.
            for (block, grain) in [(cuts.read.as_ref().unwrap_or(&cuts.write), from), (&cuts.write, to)] {
                assert!(block.iter().zip(grain.cell_shape()).all(|(len, cell)| len % cell == 0), "{block:?}");
                assert!(4 * volume(&whole(block)) <= 128 << 20, "{block:?}");
            }
        }
    }
}

#[test]
fn columns_meet_a_file_in_long_runs() {
    let (elements, shape) = (ChunkSpec::new(&[], DataType::INT32, 0i32).unwrap(), [1 << 23, 8]);
    let columns = Grain::of_grid(ChunkGrid::new(&shape, &[1 << 23, 1]).unwrap());
    let cuts = |is_fortran| {
        Plan::new(whole(&shape), Grain::of_file(&shape, is_fortran).unwrap(), columns.clone(), &elements)
            .cuts(2)
    };
    assert_eq!((cuts(false).read, cuts(true).read), (Some(vec![1 << 21, 8]), None));
}
