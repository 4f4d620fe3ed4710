//! `ShardWriter`, with inner chunks in any order, a store that fails and shards that are resumed, against a shard that
//! is encoded at once.

use zcodecs::codec::Location;
use zcodecs::sharding::{ShardWriter, ShardingCodec};
use zcodecs::{ArrayBytes, ChunkSpec, CodecChain, Error, ErrorKind, Result, Scratch};

use crate::arrays::{chunk_of, replaced};
use crate::chains::choose_array;
use crate::input::Input;

const MOST_STEPS: usize = 12;

fn store(shard: &mut Vec<u8>, offset: u64, bytes: &[u8]) -> Result<()> {
    let start = offset as usize;
    shard.resize(shard.len().max(start + bytes.len()), 0xa5);
    shard[start..][..bytes.len()].copy_from_slice(bytes);
    Ok(())
}

/// The input chooses the inner chunks' array, a grid of them, and then the steps.
pub fn run(data: &[u8]) {
    let mut input = Input(data);
    let Some(array) = choose_array(&mut input, false) else { return };
    let (inner, document) = (array.metadata.chain(), &array.document);
    let (inner_shape, is_small) = (inner.spec().shape(), inner.spec().element_count() <= 1024);
    let grid: Vec<_> = (0..inner_shape.len())
        .map(|axis| if axis < 2 && is_small { 1 + input.index(3) } else { 1 })
        .collect();
    let shape: Vec<_> = grid.iter().zip(inner_shape).map(|(count, len)| count * len).collect();
    let location = input.pick(&[Location::End, Location::Start]);

    let Ok(codec) = ShardingCodec::new(inner_shape, array.metadata.codecs().clone()) else { return };
    let codec = codec.with_index_location(location);
    let (data_type, fill_value) = (inner.spec().data_type().clone(), inner.spec().fill_value().clone());
    let Ok(spec) = ChunkSpec::new(&shape, data_type, fill_value) else { return };
    let Ok(chain) = CodecChain::new(codec.clone()).bind(&spec) else { return };
    let (mut writer, scratch) = (ShardWriter::new(&codec, &spec).unwrap(), &mut Scratch::new());
    let (mut shard, mut model) = (Vec::new(), ArrayBytes::filled(&spec).unwrap());

    for _ in 0..MOST_STEPS.min(input.0.len() / 4) {
        let cell: Vec<_> = grid.iter().map(|&count| input.index(count)).collect();
        let region: Vec<_> = cell.iter().zip(inner_shape).map(|(at, len)| at * len..(at + 1) * len).collect();
        let step = input.below(8);
        let chunk = match step {
            0 => ArrayBytes::filled(inner.spec()),
            _ => chunk_of(&spec, inner_shape, input.split(3).0),
        };
        let Ok(chunk) = chunk else { return };
        // A write that fails, in a codec or in the store, must leave the old inner chunk.
        let written = writer.write(&cell, &chunk.view(), scratch, |offset, bytes| {
            assert!(location == Location::Start || offset >= shard.len() as u64, "the offsets fall");
            if step == 1 {
                Err(Error::new(ErrorKind::Usage, "is full"))
            } else {
                store(&mut shard, offset, bytes)
            }
        });
        match written {
            Ok(()) => model = replaced(&model, &region, &chunk),
            Err(error) => assert!(step == 1 || inner.encode(&chunk).is_err(), "{error} in {document}"),
        }
        if step >= 6 {
            let len = writer.finish(scratch, |offset, bytes| store(&mut shard, offset, bytes)).unwrap();
            assert_eq!(len, shard.len() as u64, "{document}");
            if step == 7 {
                writer = ShardWriter::new(&codec, &spec).unwrap();
                let index = writer.index_range().within(len);
                writer.resume(&shard[index.start as usize..index.end as usize], len, scratch).unwrap();
            }
        }
    }
    writer.finish(scratch, |offset, bytes| store(&mut shard, offset, bytes)).unwrap();
    if let Ok(expected) = chain.encode(&model).and_then(|at_once| chain.decode(&at_once)) {
        let found = chain.decode(&shard);
        assert!(found.as_ref().ok() == Some(&expected), "other values, or {:?}, in {document}", found.err());
    }

    // Any bytes as an index, and any length, may fail and must not panic.
    scratch.options_mut().validate_checksums = false;
    let index = writer.index_range().within(shard.len() as u64);
    let index = crate::arrays::cycled(input.0, (index.end - index.start) as usize);
    if writer.resume(&index, u64::MAX >> input.below(64), scratch).is_ok()
        && let Ok(chunk) = chunk_of(&spec, inner_shape, &[1])
    {
        _ = writer.write(&vec![0; grid.len()], &chunk.view(), scratch, |_, _| Ok::<_, Error>(()));
        writer.finish(scratch, |_, _| Ok::<_, Error>(())).unwrap();
    }
}
