//! Shards as their inner chunks, so that time and memory follow those that are stored.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::Any;

use zcodecs_core::codec::{BoundSerializer, IndexEntry, InnerChunks};
use zcodecs_core::{ByteRange, CodecChain, Error, ErrorKind, Result, Scratch, memory};
use zcodecs_metadata::ArrayMetadata;
use zcodecs_sharding::ShardingCodec;

use crate::copy::{MAX_EMPTINESS, Region};

/// The sharding codec, if `codecs` shard the chunk as it is.
fn sharding(codecs: &CodecChain) -> Option<&ShardingCodec> {
    (codecs.serializer() as &dyn Any).downcast_ref().filter(|_| codecs.filters().is_empty())
}

/// The sharding codec, if nothing comes before or after it.
pub(crate) fn bare_sharding(array: &ArrayMetadata) -> Option<&ShardingCodec> {
    sharding(array.codecs()).filter(|_| array.codecs().compressors().is_empty())
}

/// One shard of an array that has [`bare_sharding`].
pub(crate) struct Shard {
    serializer: Box<dyn BoundSerializer>,
    inner_shape: Vec<u64>,
    /// The inner chunks along each axis.
    counts: Vec<u64>,
}

impl Shard {
    pub fn at(array: &ArrayMetadata, coordinates: &[u64]) -> Result<Option<Self>> {
        let Some(sharding) = bare_sharding(array) else { return Ok(None) };
        let shape: Vec<_> = array.grid().shape_at(coordinates).collect();
        let spec = array.chain().spec().with_shape(&shape)?;
        Ok(Some(Self {
            serializer: array.codecs().serializer().bind(&spec, array.chain().limits())?,
            inner_shape: sharding.chunk_shape().iter().map(|&len| len as u64).collect(),
            counts: shape
                .iter()
                .zip(sharding.chunk_shape())
                .map(|(len, inner)| (len / inner) as u64)
                .collect(),
        }))
    }

    fn inner(&self) -> Result<&dyn InnerChunks> {
        self.serializer
            .inner_chunks()
            .ok_or_else(|| Error::new(ErrorKind::Unsupported, "has no inner chunks"))
    }

    pub fn index_range(&self) -> Result<ByteRange> {
        Ok(self.inner()?.index_range())
    }

    /// Where the inner chunks in `index` lie in the shard, if they are few.
    pub fn sparse_regions(&self, index: &[u8], scratch: &mut Scratch) -> Result<Option<Vec<Region>>> {
        let region = |mut position: u64| {
            let mut region: Region = self.inner_shape.iter().map(|&len| 0..len).collect();
            for (range, count) in region.iter_mut().zip(&self.counts).rev() {
                *range = position % count * range.end..(position % count + 1) * range.end;
                position /= count;
            }
            region
        };
        let mut regions = None;
        self.inner()?.read_index(index.into(), scratch, &mut |entries, _| {
            let stored = || (0..).zip(entries).filter(|(_, entry)| **entry != IndexEntry::ABSENT.0);
            let is_sparse = stored().count() as u64 * MAX_EMPTINESS < entries.len() as u64;
            regions = is_sparse.then(|| stored().map(|(position, _)| region(position)).collect());
            Ok(())
        })?;
        Ok(regions)
    }

    /// The place in the index of the inner chunk that starts at `corner` of the shard.
    pub fn position(&self, corner: impl Iterator<Item = u64>) -> usize {
        let axes = corner.zip(&self.inner_shape).zip(&self.counts);
        axes.fold(0, |position, ((start, len), count)| position * count + start / len) as usize
    }

    /// The stored shard with these encoded inner chunks, each freed once it is in place.
    pub fn assemble(&self, chunks: BTreeMap<usize, Vec<u8>>, scratch: &mut Scratch) -> Result<Vec<u8>> {
        let range = self.index_range()?;
        let index = range.within(u64::MAX);
        let len = chunks.values().map(Vec::len).sum::<usize>() + (index.end - index.start) as usize;
        let (mut shard, index) = (memory::zeroed(len)?, range.within(len as u64));
        let mut entries = memory::zeroed(self.counts.iter().product::<u64>() as usize)?;
        entries.fill(IndexEntry::ABSENT.0);
        let mut end = if index.start == 0 { index.end as usize } else { 0 };
        for (position, bytes) in chunks {
            entries[position] = IndexEntry::new(end as u64, bytes.len() as u64).0;
            shard[end..][..bytes.len()].copy_from_slice(&bytes);
            end += bytes.len();
        }
        self.inner()?.write_index(&entries, &mut shard[index.start as usize..index.end as usize], scratch)?;
        Ok(shard)
    }
}
