//! A shard's index, as "Binary shard format" in Zarr v3's "Sharding codec" has it: an array of `uint64` with
//! the shape of the grid of inner chunks and a last axis of 2, for the offset and the length. It has a chain
//! of its own.

use alloc::vec::Vec;

use zcodecs_core::memory::room;
use zcodecs_core::{
    ArrayView, ArrayViewMut, BoundChain, ByteRange, ChunkSpec, CodecChain, DataType, Error, ErrorKind,
    Limits, Result, Scratch,
};

use crate::Location;

/// The bytes of an [`IndexEntry`](zcodecs_core::codec::IndexEntry).
pub(crate) type Entry = [u8; 16];

/// How the index is stored.
#[derive(Debug)]
pub(crate) struct Index {
    chain: BoundChain,
    /// The inner chunks along each axis.
    pub grid: Vec<usize>,
    pub count: usize,
    pub encoded_len: usize,
    pub location: Location,
}

impl Index {
    pub fn new(grid: Vec<usize>, codecs: &CodecChain, location: Location, limits: &Limits) -> Result<Self> {
        let count = grid.iter().product();
        Limits::check("the number of inner chunks", Some(count), "inner_chunks", limits.inner_chunks)
            .map_err(|error| error.in_member("configuration.chunk_shape"))?;
        let spec = ChunkSpec::new(&[&grid[..], &[2]].concat(), DataType::UINT64, u64::MAX)?;
        let bind = || {
            // The index has an axis more than the shard, and `inner_chunks` bounds its elements.
            let mut limits = *limits;
            (limits.rank, limits.elements) = (usize::MAX, usize::MAX);
            let chain = codecs.bind_with_limits(&spec, &limits)?;
            let dynamic = || {
                let message = format_args!("must give the index a fixed size, which no compressor does");
                Error::detailed(ErrorKind::Config, "the index needs a fixed size", message)
            };
            Ok((chain.encoded_size().exact().ok_or_else(dynamic)?, chain))
        };
        let (encoded_len, chain) =
            bind().map_err(|error: Error| error.in_member("configuration.index_codecs"))?;
        Ok(Self { chain, grid, count, encoded_len, location })
    }

    /// Where the entry of the inner chunk `cell` is.
    pub fn position(&self, cell: &[usize]) -> usize {
        cell.iter().zip(&self.grid).fold(0, |position, (coordinate, len)| position * len + coordinate)
    }

    pub fn byte_range(&self) -> ByteRange {
        match self.location {
            Location::Start => ByteRange::Span(0..self.encoded_len as u64),
            Location::End => ByteRange::Suffix(self.encoded_len as u64),
        }
    }

    /// Where the first inner chunk goes.
    pub fn body_start(&self) -> usize {
        if self.location == Location::Start { self.encoded_len } else { 0 }
    }

    /// Lends entries whose values are arbitrary.
    pub fn with_entries<R>(
        &self,
        scratch: &mut Scratch,
        work: impl FnOnce(&mut [Entry], &mut Scratch) -> Result<R>,
    ) -> Result<R> {
        scratch.with_buffer(|buffer, scratch| {
            work(room(buffer, self.count * size_of::<Entry>())?.as_chunks_mut().0, scratch)
        })
    }

    /// Lends the entries in `encoded`.
    pub fn decode<R>(
        &self,
        encoded: &[u8],
        scratch: &mut Scratch,
        work: impl FnOnce(&mut [Entry], &mut Scratch) -> Result<R>,
    ) -> Result<R> {
        if encoded.len() != self.encoded_len {
            let message =
                format_args!("{} bytes cannot hold an index of {}", encoded.len(), self.encoded_len);
            return Err(Error::detailed(ErrorKind::Truncated, "too short to hold an index", message));
        }
        self.with_entries(scratch, |entries, scratch| {
            let mut view = ArrayViewMut::new(entries.as_flattened_mut(), self.chain.spec().shape(), 8)?;
            self.chain.decode_into(encoded, &mut view, scratch).map_err(|error| error.within("index"))?;
            work(entries, scratch)
        })
    }

    pub fn encode(&self, entries: &[Entry], output: &mut [u8], scratch: &mut Scratch) -> Result<()> {
        let view = ArrayView::new(entries.as_flattened(), self.chain.spec().shape(), 8)?;
        self.chain.encode_into(&view, output, scratch).map(drop).map_err(|error| error.within("index"))
    }

    /// Writes the index into a shard whose inner chunks end at `body_end`, and returns the shard's length.
    pub fn finish(
        &self,
        entries: &[Entry],
        shard: &mut [u8],
        body_end: usize,
        scratch: &mut Scratch,
    ) -> Result<usize> {
        let start = if self.location == Location::Start { 0 } else { body_end };
        self.encode(entries, &mut shard[start..], scratch)?;
        Ok(body_end.max(start + self.encoded_len))
    }
}
