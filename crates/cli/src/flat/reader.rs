//! Reading blocks of a plain file.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use zcodecs::bytes::BytesCodec;
use zcodecs::transpose::TransposeCodec;
use zcodecs::{
    ArrayViewMut, ChunkSpec, CodecChain, DataType, Endian, FillValue, Limits, NumpyType, Registry, Scratch,
    memory,
};
use zcodecs_dataset::copy::{Grain, element_count};

use super::grid_file::GridFile;
use super::npy::{self, Header};
use super::{Span, from_span, to_span};
use crate::failure::{Failure, Place, Result};

/// Opens a file, or standard input for `-`.
pub fn open_input(path: &Path) -> Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path).at(path)?) })
}

/// Blocks are read out of order, so a pipe is first copied to a temporary file.
fn open_seekable(path: &Path) -> Result<File> {
    if path != Path::new("-") && path.is_file() {
        return File::open(path).at(path);
    }
    let mut copy = tempfile::tempfile().within("a temporary file")?;
    io::copy(&mut open_input(path)?, &mut copy).and_then(|_| copy.rewind()).at(path)?;
    Ok(copy)
}

pub struct FlatReader {
    header: Header,
    /// The elements, or their spans in `heap` if they vary in length. In Fortran order the axes are reversed.
    grid: GridFile,
    heap: Option<File>,
    limits: Limits,
}

impl FlatReader {
    pub fn npy(path: &Path, registry: &Registry) -> Result<Self> {
        let file = open_seekable(path)?;
        npy::read_header(&file, registry)
            .and_then(|header| Self::new(file, header, registry.limits()))
            .at(path)
    }

    pub fn raw(path: &Path, shape: &[u64], data_type: &DataType, limits: &Limits) -> Result<Self> {
        let numpy_type = NumpyType::new(data_type.clone(), Endian::Little);
        Self::new(open_seekable(path)?, Header { numpy_type, shape: shape.into(), is_fortran: false }, limits)
            .at(path)
    }

    fn new(mut file: File, header: Header, limits: &Limits) -> Result<Self> {
        let (start, count, data_type) =
            (file.stream_position()?, element_count(&header.shape), header.numpy_type.data_type());
        let mut shape = header.shape.clone();
        if header.is_fortran {
            shape.reverse();
        }
        let Some(item_size) = data_type.size() else {
            let grid =
                GridFile { file: find_spans(&file, count)?, start: 0, shape, item_size: size_of::<Span>() };
            return Ok(Self { header, grid, heap: Some(file), limits: *limits });
        };
        let (found, expected) = (file.metadata()?.len() - start, count.saturating_mul(item_size as u64));
        if found != expected {
            let shape = &header.shape;
            let expected =
                if expected == u64::MAX { "more than any file".into() } else { expected.to_string() };
            return Err(Failure::Data(format!(
                "has {found} bytes of elements, and {shape:?} of {data_type} takes {expected}"
            )));
        }
        Ok(Self { header, grid: GridFile { file, start, shape, item_size }, heap: None, limits: *limits })
    }

    pub fn shape(&self) -> &[u64] {
        &self.header.shape
    }

    pub fn data_type(&self) -> &DataType {
        self.header.numpy_type.data_type()
    }

    pub fn grain(&self) -> Result<Grain> {
        Ok(Grain::of_file(self.shape(), self.header.is_fortran)?)
    }

    pub fn read(
        &self,
        block: &[Range<u64>],
        target: &mut ArrayViewMut<'_>,
        scratch: &mut Scratch,
    ) -> Result<()> {
        let mut stored_block = block.to_vec();
        let mut chain = CodecChain::new(BytesCodec::for_numpy(&self.header.numpy_type));
        if self.header.is_fortran {
            stored_block.reverse();
            chain = chain.with_filter(TransposeCodec::new(&(0..block.len()).rev().collect::<Vec<_>>())?);
        }
        scratch.with_buffer(|buffer, scratch| {
            let bytes = memory::room(buffer, self.grid.block_len(block))?;
            self.grid.read(&stored_block, bytes)?;
            if let Some(heap) = &self.heap {
                return gather(heap, bytes.as_chunks().0, self.grid.run(block).0 as usize, target);
            }
            let spec =
                ChunkSpec::new(target.shape(), self.data_type().clone(), FillValue::zero(self.data_type())?)?;
            let mut limits = self.limits;
            // A block is several chunks, each of which is within the limit.
            (limits.decoded_bytes, limits.elements) = (usize::MAX, usize::MAX);
            Ok(chain.bind_with_limits(&spec, &limits)?.decode_into(bytes, target, scratch)?)
        })
    }
}

/// A temporary file with the span of each of the `count` elements in `file`.
fn find_spans(file: &File, count: u64) -> Result<File> {
    let len = file.metadata()?.len();
    let mut input = BufReader::new(file);
    let next_u32 = |input: &mut BufReader<&File>| {
        let mut bytes = [0; 4];
        input.read_exact(&mut bytes).map(|()| u64::from(u32::from_le_bytes(bytes)))
    };
    let stated = next_u32(&mut input).within("the number of elements")?;
    if stated != count {
        return Err(Failure::Data(format!("says that it has {stated} elements, and the array has {count}")));
    }
    let (mut spans, mut end) = (BufWriter::new(tempfile::tempfile().within("a temporary file")?), 4);
    for index in 0..count {
        let element_len = next_u32(&mut input).within(format_args!("the length of element {index}"))?;
        spans.write_all(&to_span(end + 4, element_len))?;
        end += 4 + element_len;
        if end > len {
            return Err(Failure::Data(format!(
                "element {index} claims {element_len} bytes, past the end of the file"
            )));
        }
        input.seek_relative(element_len as i64)?;
    }
    if end < len {
        return Err(Failure::Data(format!("has {} bytes after the last element", len - end)));
    }
    Ok(spans.into_inner().map_err(io::IntoInnerError::into_error)?)
}

/// Sets `target` to the elements at `spans`, of which each `run_len` lie together in `heap`.
fn gather(mut heap: &File, spans: &[Span], run_len: usize, target: &mut ArrayViewMut<'_>) -> Result<()> {
    let (mut bytes, mut ranges) = (Vec::new(), Vec::new());
    for run in spans.chunks(run_len) {
        let (start, end) = (from_span(&run[0]).start, from_span(&run[run.len() - 1]).end);
        let base = bytes.len();
        ranges.extend(
            run.iter()
                .map(from_span)
                .map(|span| base + (span.start - start) as usize..base + (span.end - start) as usize),
        );
        memory::reserve(&mut bytes, (end - start) as usize)?;
        bytes.resize(base + (end - start) as usize, 0);
        heap.seek(SeekFrom::Start(start))?;
        heap.read_exact(&mut bytes[base..])?;
    }
    let mut ranges = ranges.into_iter();
    Ok(target.write_each(bytes.len(), || Ok(&bytes[ranges.next().unwrap_or_default()]))?)
}
