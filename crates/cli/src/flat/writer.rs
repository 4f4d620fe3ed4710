//! Writing blocks to a plain file or a stream.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use zcodecs::{ArrayView, DataType};
use zcodecs_dataset::copy::{element_count, shape_of};

use super::grid_file::GridFile;
use super::{Span, from_span, is_npy, npy, to_span};
use crate::failure::{Failure, Place, Result};
use crate::staging::{self, Output};

pub struct FlatWriter {
    output: Output,
    shape: Vec<u64>,
    item_size: Option<usize>,
    header_len: u64,
    /// How many elements have gone straight to the output.
    done: u64,
    route: Route,
}

enum Route {
    /// So far the blocks have come in C order.
    Straight,
    /// Each block goes to its place in the output.
    Placed(GridFile),
    /// Each block goes to its place in a temporary file, which is copied to the output at the end.
    /// Elements of variable length go to a second one, in the order that they come, and their spans to the first.
    Spooled(GridFile, Option<File>),
}

impl FlatWriter {
    /// What comes before the elements.
    pub fn header(path: &Path, data_type: &DataType, shape: &[u64]) -> Result<Vec<u8>> {
        let too_many = |_| {
            Failure::Usage(
                "a raw file holds at most 2^32 - 1 elements of variable length; use --region".into(),
            )
        };
        match data_type.size() {
            _ if is_npy(path) => npy::header_bytes(data_type, shape),
            Some(_) => Ok(Vec::new()),
            None => Ok(u32::try_from(element_count(shape)).map_err(too_many)?.to_le_bytes().into()),
        }
    }

    pub fn new(mut output: Output, header: &[u8], shape: &[u64], item_size: Option<usize>) -> Result<Self> {
        output.writer().write_all(header)?;
        let header_len = header.len() as u64;
        Ok(Self { output, shape: shape.into(), item_size, header_len, done: 0, route: Route::Straight })
    }

    /// Whether `block` is the next stretch of the output.
    fn comes_next(&self, block: &[Range<u64>]) -> bool {
        let offset = |index: fn(&Range<u64>) -> u64| {
            block.iter().zip(&self.shape).fold(0, |offset, (range, len)| offset * len + index(range))
        };
        offset(|range| range.start) == self.done
            && offset(|range| range.end - 1) + 1 == self.done + element_count(&shape_of(block))
    }

    /// The route from the first block on that is out of order.
    fn detour(&self) -> io::Result<Route> {
        let item_size = self.item_size.unwrap_or(size_of::<Span>());
        let grid = |file, start| GridFile { file, start, shape: self.shape.clone(), item_size };
        let temporary = || {
            let _hold = staging::hold();
            tempfile::tempfile_in(self.output.spare_folder())
        };
        Ok(match (&self.output, self.item_size) {
            (Output::File(file, _), Some(_)) => Route::Placed(grid(file.try_clone()?, self.header_len)),
            _ => Route::Spooled(grid(temporary()?, 0), self.item_size.is_none().then(temporary).transpose()?),
        })
    }

    /// `block` counts from the output's first element, and `values` are contiguous.
    pub fn write(&mut self, block: &[Range<u64>], values: &ArrayView<'_>) -> io::Result<()> {
        match self.route {
            Route::Straight if self.comes_next(block) => self.done += element_count(&shape_of(block)),
            Route::Straight => self.route = self.detour()?,
            _ => {}
        }
        match (&mut self.route, values.as_bytes()) {
            (Route::Straight, Some(bytes)) => self.output.writer().write_all(bytes),
            (Route::Placed(grid) | Route::Spooled(grid, _), Some(bytes)) => grid.write(block, bytes),
            (Route::Spooled(grid, Some(heap)), None) => {
                let (mut end, mut spans) = (heap.stream_position()?, Vec::new());
                write_elements(values, heap, |len| {
                    spans.extend(to_span(end, len));
                    end += len;
                })?;
                grid.write(block, &spans)
            }
            (_, None) => write_elements(values, self.output.writer(), |_| ()),
        }
    }

    pub fn finish(mut self, name: &Path) -> Result<()> {
        if let Route::Spooled(mut grid, heap) = self.route {
            grid.file.seek(SeekFrom::Start(self.done * grid.item_size as u64)).at(name)?;
            match heap {
                Some(heap) => copy_spans(&grid, self.done, heap, self.output.writer()).at(name)?,
                None => drop(io::copy(&mut grid.file, self.output.writer()).at(name)?),
            }
        }
        self.output.commit()
    }
}

/// Writes the length and the bytes of each element, and tells `written` how much that was.
fn write_elements(
    values: &ArrayView<'_>,
    output: &mut dyn Write,
    mut written: impl FnMut(u64),
) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    values.try_for_each(|element| {
        let len = u32::try_from(element.len())
            .map_err(|_| io::Error::other("an element has more than 2^32 - 1 bytes"))?;
        written(4 + u64::from(len));
        output.write_all(&len.to_le_bytes())?;
        output.write_all(element)
    })?;
    output.flush()
}

fn copy_spans(grid: &GridFile, first: u64, mut heap: File, output: &mut dyn Write) -> io::Result<()> {
    heap.rewind()?;
    let (mut spans, mut heap, mut output) =
        (BufReader::new(&grid.file), BufReader::new(heap), BufWriter::new(output));
    let (mut position, mut span, mut element) = (0, Span::default(), Vec::new());
    for _ in first..element_count(&grid.shape) {
        spans.read_exact(&mut span)?;
        let span = from_span(&span);
        heap.seek_relative(span.start as i64 - position as i64)?;
        element.resize((span.end - span.start) as usize, 0);
        heap.read_exact(&mut element)?;
        output.write_all(&element)?;
        position = span.end;
    }
    output.flush()
}
