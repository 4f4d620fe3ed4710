//! The layout of shards, the ranges that a read asks for, updates, and the shard writer.

use zcodecs::bytes::BytesCodec;
use zcodecs::json::json;
use zcodecs::sharding::{Location, ShardWriter, ShardingCodec};
use zcodecs::{ArrayBytes, ByteRange, CodecChain, DataType, Error, ErrorKind, PartialRead, Scratch, Tiling};
use zcodecs_library_tests::*;

use crate::common::sample;

const ABSENT: u64 = u64::MAX;

fn indexed(body: &[u8], entries: &[u64]) -> Vec<u8> {
    let index: Vec<u8> = entries.iter().flat_map(|number| number.to_le_bytes()).collect();
    [body, &index, &zcodecs::crc32c::checksum(&index).to_le_bytes()].concat()
}

#[test]
fn empty_inner_chunks_are_stored_only_on_request() {
    let chain = bind(&json!([shard(&[2], json!(["bytes"]))]), &spec(&[6], DataType::UINT8));
    let chunk = ArrayBytes::from_slice(&[6], &[1u8, 2, 0, 0, 5, 0]).unwrap();
    assert_eq!(chain.encode(&chunk).unwrap(), indexed(&[1, 2, 5, 0], &[0, 2, ABSENT, ABSENT, 2, 2]));

    let (mut scratch, mut buffer) = (scratch_with(|options| options.store_empty_chunks = true), Vec::new());
    let stored = chain.encode_with(&chunk.view(), &mut buffer, &mut scratch).unwrap();
    assert_eq!(stored, indexed(&[1, 2, 0, 0, 5, 0], &[0, 2, 2, 2, 4, 2]));
}

#[test]
fn a_read_asks_for_the_index_and_then_for_joined_ranges() {
    let spec = spec(&[8, 8], DataType::UINT8);
    let chain = bind(&json!([shard(&[2, 2], json!(["bytes", "crc32c"]))]), &spec);
    let chunk = ArrayBytes::from_slice(&[8, 8], &(1..=64).collect::<Vec<u8>>()).unwrap();
    let (values, rounds) = read_partly(&chain, &chain.encode(&chunk).unwrap(), &[1..3, 3..6]).unwrap();
    assert_eq!(values.to_vec::<u8>().unwrap(), [12, 13, 14, 20, 21, 22]);
    // Inner chunks 1, 2, 5 and 6, of 8 bytes each.
    assert_eq!(
        rounds,
        [vec![ByteRange::Suffix(16 * 16 + 4)], vec![ByteRange::Span(8..24), ByteRange::Span(40..56)]]
    );
}

#[test]
fn a_nested_shard_takes_one_more_round() {
    let chain =
        bind(&json!([shard(&[4], json!([shard(&[2], json!(["bytes"]))]))]), &spec(&[8], DataType::UINT8));
    let stored = chain.encode(&ArrayBytes::from_slice(&[8], &[1u8, 2, 3, 4, 5, 6, 7, 8]).unwrap()).unwrap();
    let (values, rounds) = read_partly(&chain, &stored, &[6..8]).unwrap();
    assert_eq!(values.to_vec::<u8>().unwrap(), [7, 8]);
    assert_eq!(rounds, [[ByteRange::Suffix(36)], [ByteRange::Span(44..80)], [ByteRange::Span(42..44)]]);
}

#[test]
fn a_bad_entry_names_its_inner_chunk_and_spares_the_others() {
    let chain = bind(&json!([shard(&[2], json!(["bytes"]))]), &spec(&[4], DataType::UINT8));
    for (entry, message) in [
        ([400, 2], "past the end"),
        ([u64::MAX - 1, 4], "the index gives"),
        ([0, 1], "has 1 bytes instead of 2"),
    ] {
        let stored = indexed(&[1, 2], &[0, 2, entry[0], entry[1]]);
        for error in [chain.decode(&stored).unwrap_err(), read_partly(&chain, &stored, &[2..4]).unwrap_err()]
        {
            assert_eq!(error.place(), Some("inner chunk [1]"));
            assert!(error.message().contains(message), "{error}");
        }
        assert_eq!(read_partly(&chain, &stored, &[0..2]).unwrap().0.to_vec::<u8>().unwrap(), [1, 2]);
    }
}

#[test]
fn entries_that_all_point_at_one_large_range_are_refused() {
    let chain = bind(&json!([shard(&[1], json!(["bytes", zstd()]))]), &spec(&[1000], DataType::UINT8));
    let error = chain.decode(&indexed(&vec![0; 1 << 20], &[0, 1 << 20].repeat(1000))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.message().contains("padding_bytes"), "{error}");
}

#[test]
fn threads_never_change_the_bytes() {
    let spec = spec(&[512, 600], DataType::UINT16);
    let chunk = sample(5, &spec);
    for inner in [[32, 50], [512, 100], [256, 300]] {
        let chain = bind(&json!([shard(&inner, json!([little(), zstd()]))]), &spec);
        let encodings = [1, 2, 3, 7].map(|threads| {
            let mut scratch = scratch_with(|options| options.concurrent_target = threads);
            let stored = chain.encode_with(&chunk.view(), &mut Vec::new(), &mut scratch).unwrap().to_vec();
            let mut decoded = sample(6, &spec);
            chain.decode_into(&stored, &mut decoded.view_mut(), &mut scratch).unwrap();
            assert_eq!(decoded, chunk);
            stored
        });
        assert!(encodings.iter().all(|stored| *stored == encodings[0]));
    }
}

#[test]
fn chunks_get_the_threads_that_shards_cannot_use() {
    let concurrency = |codecs, target, minimum| {
        let scratch = scratch_with(|options| {
            (options.concurrent_target, options.chunk_concurrent_minimum) = (target, minimum)
        });
        bind(&codecs, &spec(&[4096, 1024], DataType::UINT8)).chunk_concurrency(&scratch)
    };
    let sharded = || json!([shard(&[64, 1024], json!(["bytes"]))]);
    assert_eq!(concurrency(json!(["bytes"]), 16, 4), 16);
    assert_eq!(
        [concurrency(sharded(), 16, 4), concurrency(sharded(), 16, 1), concurrency(sharded(), 2, 4)],
        [4, 1, 2]
    );
}

#[test]
fn an_update_does_not_decode_the_other_inner_chunks() {
    let chain = bind(&json!([shard(&[2], json!(["bytes", "crc32c"]))]), &spec(&[6], DataType::UINT8));
    let mut stored = chain.encode(&ArrayBytes::from_slice(&[6], &[1u8, 2, 3, 4, 5, 6]).unwrap()).unwrap();
    stored[0] = 99;
    let values = ArrayBytes::from_slice(&[3], &[7u8, 0, 0]).unwrap();
    let updated = chain.update(Some(&stored), &[3..6], &values.view(), &mut Scratch::new()).unwrap();
    let changed = [&[3, 7], &zcodecs::crc32c::checksum(&[3, 7]).to_le_bytes()[..]].concat();
    assert_eq!(updated, Some(indexed(&[&stored[..6], &changed].concat(), &[0, 6, 6, 6, ABSENT, ABSENT])));
}

#[test]
fn scattered_pieces_share_the_index_and_skip_what_lies_between() {
    let chain = bind(&json!([shard(&[2], json!(["bytes"]))]), &spec(&[8], DataType::UINT8));
    let stored = chain.encode(&ArrayBytes::from_slice(&[8], &[1u8, 2, 3, 4, 5, 6, 7, 8]).unwrap()).unwrap();
    let narrowed = |pieces: [_; 2]| {
        PartialRead::new(&chain, &[1..8])?.with_pieces(pieces.map(|piece| vec![piece]).into())
    };
    assert_eq!(narrowed([0..2, 6..8]).unwrap_err().kind(), ErrorKind::Usage);

    let mut read = narrowed([1..2, 6..8]).unwrap();
    for expected in [vec![ByteRange::Suffix(68)], vec![ByteRange::Span(1..2), ByteRange::Span(6..8)], vec![]]
    {
        assert_eq!(read.needs(&mut Scratch::new()).unwrap(), expected);
        for range in expected {
            let span = range.within(stored.len() as u64);
            read.supply(&range, stored[span.start as usize..span.end as usize].into()).unwrap();
        }
    }
    assert_eq!(read.decode().unwrap().to_vec::<u8>().unwrap(), [2, 0, 0, 0, 0, 7, 8]);
}

#[test]
fn an_update_leaves_out_what_it_empties() {
    let chain = bind(&json!([shard(&[2], json!(["bytes"]))]), &spec(&[6], DataType::UINT8));
    for partial in [false, true] {
        let mut scratch = scratch_with(|options| options.experimental_partial_encoding = partial);
        let mut set = |stored: Option<Vec<u8>>, index: usize, value: u8| {
            let values = ArrayBytes::from_slice(&[1], &[value]).unwrap();
            chain.update(stored.as_deref(), &[index..index + 1], &values.view(), &mut scratch).unwrap()
        };
        assert_eq!(set(None, 3, 0), None);
        let stored = set(None, 3, 9);
        assert_eq!(stored, Some(indexed(&[0, 9], &[ABSENT, ABSENT, 0, 2, ABSENT, ABSENT])));
        let stored = set(stored, 0, 8);
        let stored = set(stored, 3, 0);
        assert_eq!(stored, Some(indexed(&[8, 0], &[0, 2, ABSENT, ABSENT, ABSENT, ABSENT])));
        assert_eq!(set(stored, 0, 0), None);
    }
}

fn store(file: &mut Vec<u8>) -> impl FnOnce(u64, &[u8]) -> Result<(), Error> {
    |offset, bytes| {
        let range = offset as usize..offset as usize + bytes.len();
        file.resize(file.len().max(range.end), 0);
        file[range].copy_from_slice(bytes);
        Ok(())
    }
}

#[test]
fn the_writer_gives_the_same_shard_and_can_resume_it() {
    let spec = spec(&[6, 8], DataType::UINT16);
    let (chunk, mut scratch) = (sample(2, &spec), Scratch::new());
    for location in [Location::Start, Location::End] {
        let codec = ShardingCodec::new(&[2, 4], CodecChain::new(BytesCodec::big()))
            .unwrap()
            .with_index_location(location);
        let chain = CodecChain::new(codec.clone()).bind(&spec).unwrap();
        let (mut writer, mut file) = (ShardWriter::new(&codec, &spec).unwrap(), Vec::new());
        for tile in Tiling::whole(&[6, 8], &[2, 4]).unwrap().tiles() {
            writer
                .write(
                    tile.cell(),
                    &chunk.view().window(tile.in_region()).unwrap(),
                    &mut scratch,
                    store(&mut file),
                )
                .unwrap();
        }
        let len = writer.finish(&mut scratch, store(&mut file)).unwrap();
        assert_eq!((len, &file), (file.len() as u64, &chain.encode(&chunk).unwrap()));

        let mut writer = ShardWriter::new(&codec, &spec).unwrap();
        let index = writer.index_range().within(len);
        writer.resume(&file[index.start as usize..index.end as usize], len, &mut scratch).unwrap();
        let nines = ArrayBytes::from_slice(&[2, 4], &[9u16; 8]).unwrap();
        writer.write(&[2, 1], &nines.view(), &mut scratch, store(&mut file)).unwrap();
        assert!(writer.write(&[3, 0], &nines.view(), &mut scratch, store(&mut file)).is_err());
        writer.finish(&mut scratch, store(&mut file)).unwrap();
        let decoded = chain.decode(&file).unwrap();
        assert_eq!(slice(&decoded, &[4..6, 4..8]), nines);
        assert_eq!(slice(&decoded, &[0..6, 0..4]), slice(&chunk, &[0..6, 0..4]));
    }
}
