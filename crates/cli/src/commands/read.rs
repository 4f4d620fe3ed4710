//! `zcodecs read`.

use std::ops::Range;
use std::path::PathBuf;

use zcodecs::ArrayViewMut;

use crate::arguments::Context;
use crate::array_writer::byte_len;
use crate::blocks::{Blocks, Region, block_shape, element_count, shape_of, whole};
use crate::failure::{Failure, Place, Result};
use crate::flat::FlatWriter;
use crate::staging::Output;
use crate::store::StoredArray;

/// Decode an array, or a region of it, to a file
///
/// A file whose name ends in .npy is a NumPy file. Any other gets raw elements, little-endian and in C order.
#[derive(clap::Args)]
#[command(after_help = "Example: zcodecs read scan.zarr --region 2:9,0:4 -o part.npy")]
pub struct Read {
    /// The array's folder
    array: PathBuf,

    /// A half-open range for each axis, such as 2:9,:4. A lone index keeps its axis
    #[arg(long, allow_hyphen_values = true)]
    region: Option<String>,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

fn parse_region(text: &str, shape: &[u64]) -> Result<Region> {
    let parts: Vec<_> = text.split_terminator(',').map(str::trim).collect();
    if parts.len() != shape.len() {
        return Err(Failure::Usage(format!(
            "has {} ranges, and the array has {} axes",
            parts.len(),
            shape.len()
        )));
    }
    let parse = |part: &str, len: u64| -> Option<Range<u64>> {
        let number =
            |text: &str, default: u64| if text.is_empty() { Some(default) } else { text.parse().ok() };
        let range = match part.split_once(':') {
            Some((start, end)) => number(start.trim(), 0)?..number(end.trim(), len)?,
            None => part.parse().ok().and_then(|index: u64| Some(index..index.checked_add(1)?))?,
        };
        (range.start <= range.end && range.end <= len).then_some(range)
    };
    let ranges = parts.iter().zip(shape).enumerate().map(|(axis, (part, &len))| {
        parse(part, len).ok_or_else(|| {
            Failure::Usage(format!("`{part}` is not a range within 0:{len}, which axis {axis} spans"))
        })
    });
    ranges.collect()
}

impl Read {
    pub fn run(&self, Context { registry, scratch, limits }: &mut Context) -> Result<()> {
        let array = StoredArray::open(&self.array, registry)?;
        let (grid, data_type) = (array.metadata.grid(), array.metadata.data_type());
        let region = match &self.region {
            Some(text) => parse_region(text, grid.shape()).within("--region")?,
            None => whole(grid.shape()),
        };
        let (shape, threads) = (shape_of(&region), array.metadata.chain().chunk_concurrency(scratch));
        let least_bytes = element_count(&shape).saturating_mul(data_type.size().unwrap_or(1) as u64);
        limits.check_output(least_bytes).at(&self.array)?;
        let (blocks, mut bytes) = (Blocks::new(region.clone(), grid, None, data_type, threads), 0);
        let header = FlatWriter::header(&self.output, data_type, &shape)?;
        let output = Output::open(&self.output, &self.array, self.force)?;
        let mut writer = FlatWriter::new(output, &header, &shape, data_type.size(), blocks.are_in_c_order())
            .at(&self.output)?;
        blocks.try_for_each(|block| {
            ArrayViewMut::with_temporary(&block_shape(block), data_type.size(), scratch, |values, scratch| {
                array.read(block, values, scratch)?;
                bytes += byte_len(&values.as_view());
                limits.check_output(bytes).at(&self.array)?;
                let shifted = |(range, whole): (&Range<u64>, &Range<u64>)| {
                    range.start - whole.start..range.end - whole.start
                };
                let in_output: Region = block.iter().zip(&region).map(shifted).collect();
                writer.write(&in_output, &values.as_view()).at(&self.output)
            })
        })?;
        writer.finish(&self.output)
    }
}
