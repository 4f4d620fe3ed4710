//! Reads a region through an async client, which fetches only the shards' indexes and the inner chunks in it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures::future::{join_all, try_join_all};
use zcodecs::{ArrayBytes, ArrayMetadata, BoundChain, ByteRange, ChunkGrid, ChunkPart, CodecChain, DataType};
use zcodecs::{PartialRead, Result, Scratch, bytes::BytesCodec, sharding::ShardingCodec, zstd::ZstdCodec};

/// Stands for an HTTP or object-store client.
struct Client {
    objects: HashMap<String, Vec<u8>>,
    fetched: AtomicUsize,
}

impl Client {
    /// `None` if there is no such object. Any other failure must be an error, or it would read as fill values.
    async fn get(&self, key: &str, range: &ByteRange) -> Option<Vec<u8>> {
        let object = self.objects.get(key)?;
        let span = range.within(object.len() as u64);
        let bytes = &object[span.start as usize..span.end as usize];
        self.fetched.fetch_add(bytes.len(), Ordering::Relaxed);
        Some(bytes.into())
    }
}

/// Fetches what one part needs, in rounds. `None` if its chunk is not stored.
async fn fetch<'a>(
    client: &Client,
    array: &'a ArrayMetadata,
    part: &ChunkPart,
) -> Result<Option<PartialRead<&'a BoundChain>>> {
    let key = array.chunk_key(part.coordinates());
    let (mut read, mut scratch) = (PartialRead::new(array.chain(), part.in_chunk())?, Scratch::new());
    while let ranges = read.needs(&mut scratch)?
        && !ranges.is_empty()
    {
        let replies = join_all(ranges.iter().map(|range| client.get(&key, range))).await;
        for (range, reply) in ranges.iter().zip(replies) {
            let Some(bytes) = reply else { return Ok(None) };
            read.supply(range, bytes)?;
        }
    }
    Ok(Some(read))
}

async fn read_region(client: &Client, array: &ArrayMetadata, region: &[Range<u64>]) -> Result<ArrayBytes> {
    let parts: Vec<_> = array.grid().parts(region)?.collect();
    let reads = try_join_all(parts.iter().map(|part| fetch(client, array, part))).await?;

    let shape: Vec<_> = region.iter().map(|range| (range.end - range.start) as usize).collect();
    let mut values = ArrayBytes::zeroed(&shape, array.data_type().clone())?;
    let (mut view, mut scratch) = (values.view_mut(), Scratch::new());
    for (part, read) in parts.iter().zip(reads) {
        let mut window = view.window(part.in_region())?;
        match read {
            Some(read) => read.decode_into(&mut window, &mut scratch)?,
            None => window.fill(array.fill_value())?,
        }
    }
    Ok(values)
}

fn main() -> Result<()> {
    // An array of two shards, of which only the first is stored.
    let inner = CodecChain::new(BytesCodec::little()).with_compressor(ZstdCodec::new(3, false));
    let codecs = CodecChain::new(ShardingCodec::new(&[32, 32], inner)?);
    let array = ArrayMetadata::new(ChunkGrid::new(&[256, 512], &[256, 256])?, DataType::INT32, -1, codecs)?;
    let counts: Vec<i32> = (0..256 * 256).collect();
    let shard = array.chain().encode(&ArrayBytes::from_slice(&[256, 256], &counts)?)?;
    let stored = shard.len();
    let client = Client { objects: [("c/0/0".into(), shard)].into(), fetched: 0.into() };

    // The future is `Send`, so any runtime can spawn it.
    let read: futures::future::BoxFuture<_> = Box::pin(read_region(&client, &array, &[1..2, 254..258]));
    assert_eq!(futures::executor::block_on(read)?.to_vec::<i32>()?, [510, 511, -1, -1]);

    let fetched = client.fetched.into_inner();
    assert!(fetched < stored / 20);
    println!("fetched {fetched} of {stored} bytes");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
