//! Chunks that are cut short, corrupt or of the wrong size.

use zcodecs::json::{Value, json};
use zcodecs::{ArrayBytes, DataType, ErrorKind, Scratch};
use zcodecs_library_tests::*;
use zcodecs_test_support::damaged;

use crate::common::sample;

fn compressors() -> Vec<Value> {
    let numcodecs = ["zlib", "lz4", "bz2", "lzma", "crc32", "adler32", "fletcher32", "jenkins_lookup3"];
    let others = [
        zstd(),
        blosc(),
        json!("crc32c"),
        codec("gzip", json!({ "level": 1 })),
        codec("conditional", json!({ "codecs": [zstd()] })),
    ];
    others.into_iter().chain(numcodecs.map(|name| json!(format!("numcodecs.{name}")))).collect()
}

#[test]
fn a_chunk_of_the_wrong_size_or_cut_short_is_an_error() {
    for compressor in compressors() {
        let chain_for = |len| bind(&json!([little(), compressor]), &spec(&[len], DataType::UINT16));
        let (chain, stored) = (chain_for(300), |len| {
            chain_for(len).encode(&sample(1, &spec(&[len], DataType::UINT16))).unwrap()
        });
        for len in [299, 301, 40_000] {
            let error = chain.decode(&stored(len)).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Corrupt, "{compressor}: {error}");
            assert!(error.codec().is_some() && error.message().contains("600"), "{error}");
            assert!(read_partly(&chain, &stored(len), &[5..9]).is_err(), "{compressor}");
        }
        let whole = stored(300);
        assert!((0..whole.len()).all(|len| chain.decode(&whole[..len]).is_err()), "{compressor}");
    }
}

#[test]
fn what_memory_held_before_never_shows() {
    let spec = spec(&[24, 24], DataType::UINT16);
    let mut used = Scratch::new();
    for compressor in compressors() {
        let chain =
            bind(&json!([shard(&[12, 24], json!([transpose(&[1, 0]), little(), compressor]))]), &spec);
        let stored = chain.encode(&sample(2, &spec)).unwrap();
        for seed in 0..150 {
            let bad = damaged(&stored, seed);
            let decode = |byte: u8, scratch: &mut Scratch| {
                scratch.options_mut().validate_checksums = false;
                let mut chunk =
                    ArrayBytes::from_bytes(&[24, 24], DataType::UINT16, vec![byte; 2 * 24 * 24]).unwrap();
                chain.decode_into(&bad, &mut chunk.view_mut(), scratch).map(|()| chunk).ok()
            };
            assert_eq!(decode(0, &mut Scratch::new()), decode(0xff, &mut used), "{compressor}, seed {seed}");
        }
    }
}

#[test]
fn checksums_can_be_skipped() {
    let spec = spec(&[50], DataType::UINT16);
    for compressor in [json!("crc32c"), zstd(), json!("numcodecs.fletcher32")] {
        let (chain, chunk) = (bind(&json!([little(), compressor]), &spec), sample(1, &spec));
        let mut stored = chain.encode(&chunk).unwrap();
        *stored.last_mut().unwrap() ^= 1;
        assert_eq!(chain.decode(&stored).unwrap_err().kind(), ErrorKind::Checksum);
        let mut decoded = sample(2, &spec);
        chain
            .decode_into(
                &stored,
                &mut decoded.view_mut(),
                &mut scratch_with(|options| options.validate_checksums = false),
            )
            .unwrap();
        assert_eq!(decoded, chunk);
    }
}

#[test]
fn a_bomb_between_two_compressors_meets_a_limit() {
    let chain = bind(&json!([little(), zstd(), zstd()]), &spec(&[50], DataType::UINT16));
    let error = chain.decode(&zcodecs::zstd::compress(&vec![0; 1 << 20], 1).unwrap().repeat(40)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.message().contains("padding_bytes"), "{error}");
}

#[test]
fn a_conditional_compressor_is_skipped_where_it_does_not_help() {
    let conditional = codec("conditional", json!({ "codecs": [zstd(), "crc32c"], "header_bits": 16 }));
    let chain = bind(&json!(["bytes", conditional]), &spec(&[500], DataType::UINT8));
    let encode = |bytes: Vec<u8>| {
        chain.encode(&ArrayBytes::from_bytes(&[500], DataType::UINT8, bytes).unwrap()).unwrap()
    };
    let noise = zcodecs_test_support::noise(1, 500);
    let mut stored = encode(noise.clone());
    assert_eq!(stored, [&[0b10, 0], &noise[..], &zcodecs::crc32c::checksum(&noise).to_le_bytes()].concat());
    assert_eq!(chain.encoded_size().bound(), Some(stored.len()));
    assert_eq!(encode(vec![7; 500])[..6], [0b11, 0, 0x28, 0xb5, 0x2f, 0xfd]);
    stored[1] = 1;
    assert!(chain.decode(&stored).unwrap_err().message().contains("applies codec 8"));
}
