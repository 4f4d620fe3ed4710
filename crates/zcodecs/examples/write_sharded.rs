//! Writes a sharded array to a folder, and reads a region of it back.

use std::error::Error;
use std::fs;

use zcodecs::{ArrayBytes, ArrayMetadata, ChunkGrid, CodecChain, DataType, Scratch};
use zcodecs::{bytes::BytesCodec, sharding::ShardingCodec, zstd::ZstdCodec};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let heights: Vec<u16> = (0..100).flat_map(|y| (0..300).map(move |x| y * 300 + x)).collect();
    let heights = ArrayBytes::from_slice(&[100, 300], &heights)?;

    // Each file is a shard of 64 by 128, whose inner chunks of 32 by 32 are compressed one by one.
    let inner = CodecChain::new(BytesCodec::little()).with_compressor(ZstdCodec::new(3, false));
    let codecs = CodecChain::new(ShardingCodec::new(&[32, 32], inner)?);
    let array = ArrayMetadata::new(ChunkGrid::new(&[100, 300], &[64, 128])?, DataType::UINT16, 0u16, codecs)?;

    let mut scratch = Scratch::new();
    for part in array.grid().parts(&[0..100, 0..300])? {
        // With no old shard to update, the rest is the fill value. A shard of nothing else needs no file.
        let values = heights.view().window(part.in_region())?;
        if let Some(shard) = array.chain().update(None, part.in_chunk(), &values, &mut scratch)? {
            let path = folder.path().join(array.chunk_key(part.coordinates()));
            fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
            fs::write(path, shard)?;
        }
    }
    fs::write(folder.path().join("zarr.json"), array.to_v3_json()?)?;

    let array = zcodecs::read_metadata(&fs::read(folder.path().join("zarr.json"))?)?;
    let mut corner = ArrayBytes::zeroed(&[2, 2], DataType::UINT16)?;
    for part in array.grid().parts(&[63..65, 127..129])? {
        let (shard, mut corner) =
            (fs::read(folder.path().join(array.chunk_key(part.coordinates())))?, corner.view_mut());
        let mut window = corner.window(part.in_region())?;
        array.chain().decode_region_into(&shard[..], part.in_chunk(), &mut window, &mut scratch)?;
    }
    assert_eq!(corner.to_vec::<u16>()?, [19027, 19028, 19327, 19328]);
    println!("where four shards meet: {:?}", corner.to_vec::<u16>()?);
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
