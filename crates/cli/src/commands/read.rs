//! `zcodecs read`: an array, or a region of it, as a plain file.

use std::ops::Range;
use std::path::PathBuf;

use zcodecs_dataset::copy::{Grain, Plan, Reader, Region, Writer, byte_len, element_count, shape_of, whole};

use crate::context::Context;
use crate::failure::{Failure, Place, Result};
use crate::flat::FlatWriter;
use crate::folders::{FolderArray, open_values};
use crate::host::Workplace;
use crate::staging::Output;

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
    pub fn run(&self, Context { registry, scratch, limits, .. }: &mut Context) -> Result<()> {
        let node = open_values(&self.array, registry)?;
        let array = FolderArray::new(&self.array, &node, registry)?;
        let (grid, data_type) = (array.metadata.grid(), array.metadata.data_type());
        let region = match &self.region {
            Some(text) => parse_region(text, grid.shape()).within("--region")?,
            None => whole(grid.shape()),
        };
        let (shape, mut bytes) = (shape_of(&region), 0);
        let least_bytes = element_count(&shape).saturating_mul(data_type.size().unwrap_or(1) as u64);
        limits.check_output(least_bytes).at(&self.array)?;
        let header = FlatWriter::header(&self.output, data_type, &shape)?;
        let output = Output::open(&self.output, &self.array, self.force)?;
        let mut host = Workplace::new(output.spare_folder());
        let mut writer = FlatWriter::new(output, &header, &shape, data_type.size()).at(&self.output)?;
        let read: Reader<'_, _> = &mut |block, values, scratch| {
            array.values.read(block, values, scratch).map_err(|error| array.locate(error))
        };
        let write: Writer<'_, _> = &mut |block, values, _| {
            bytes += byte_len(values);
            limits.check_output(bytes).at(&self.array)?;
            let shifted = |(range, whole): (&Range<u64>, &Range<u64>)| {
                range.start - whole.start..range.end - whole.start
            };
            let in_output: Region = block.iter().zip(&region).map(shifted).collect();
            writer.write(&in_output, values).at(&self.output)
        };
        let (chunks, file) = (Grain::of_array(array.metadata)?, Grain::of_file(&shape, false)?);
        Plan::new(region.clone(), chunks, file, array.metadata.chain().spec())
            .run(read, write, &mut host, scratch)?;
        drop(host);
        writer.finish(&self.output)
    }
}
