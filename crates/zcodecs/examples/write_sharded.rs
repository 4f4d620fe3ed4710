//! Writes a sharded array to a folder, and reads a region of it back.

use std::error::Error;

use zcodecs::array::{Array, Folder};
use zcodecs::{ArrayBytes, ArrayMetadata, ChunkGrid, CodecChain, DataType};
use zcodecs::{bytes::BytesCodec, sharding::ShardingCodec, zstd::ZstdCodec};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let heights: Vec<u16> = (0..100).flat_map(|y| (0..300).map(move |x| y * 300 + x)).collect();
    let heights = ArrayBytes::from_slice(&[100, 300], &heights)?;

    // Each file is a shard of 64 by 128, whose inner chunks of 32 by 32 are compressed one by one.
    let inner = CodecChain::new(BytesCodec::little()).with_compressor(ZstdCodec::new(3, false));
    let codecs = CodecChain::new(ShardingCodec::new(&[32, 32], inner)?);
    let array = ArrayMetadata::new(ChunkGrid::new(&[100, 300], &[64, 128])?, DataType::UINT16, 0u16, codecs)?;

    Array::create(Folder::new(folder.path()), array)?.write([0..100, 0..300], &heights)?;

    let corner = zcodecs::open(folder.path())?.read([63..65, 127..129])?;
    assert_eq!(corner.to_vec::<u16>()?, [19027, 19028, 19327, 19328]);
    println!("where four shards meet: {:?}", corner.to_vec::<u16>()?);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
