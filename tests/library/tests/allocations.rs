//! What the library allocates, counted on the test's own thread.

mod common;

use zcodecs::json::{Value, json};
use zcodecs::{ArrayBytes, DataType, ErrorKind};
use zcodecs_library_tests::*;
use zcodecs_test_support::damaged;

use crate::common::sample;

fn chains() -> Vec<Value> {
    let numcodec = |name: &str| codec(&format!("numcodecs.{name}"), json!({}));
    vec![
        json!([little()]),
        json!([little(), zstd()]),
        json!([transpose(&[1, 0]), big(), zstd(), "crc32c"]),
        json!([little(), zstd(), "crc32c", zstd()]),
        json!([shard(&[16, 16], json!([little(), zstd()]))]),
        json!([
            transpose(&[1, 0]),
            shard(&[32, 32], json!([shard(&[8, 16], json!([big(), zstd()]))])),
            "crc32c"
        ]),
        json!([little(), codec("zstd", json!({ "level": 9 }))]),
        json!([little(), blosc()]),
        json!([little(), codec("gzip", json!({ "level": 5 }))]),
        json!([little(), numcodec("shuffle"), numcodec("lz4"), numcodec("fletcher32")]),
        json!([
            codec("cast_value", json!({ "data_type": "int32" })),
            codec("reshape", json!({ "shape": [-1] })),
            little()
        ]),
    ]
}

#[test]
fn a_warm_chain_allocates_nothing() {
    let spec = spec(&[64, 96], DataType::UINT16);
    let chunks: Vec<_> = (0..6).map(|seed| sample(seed, &spec)).collect();
    for codecs in chains() {
        let chain = bind(&codecs, &spec);
        let mut scratch = scratch_with(|options| options.concurrent_target = 1);
        let mut output = vec![0; chain.encoded_size().bound().unwrap()];
        let mut larger = ArrayBytes::zeroed(&[64, 100], DataType::UINT16).unwrap();
        let mut run = || {
            for chunk in &chunks {
                let len = chain.encode_into(&chunk.view(), &mut output, &mut scratch).unwrap();
                let mut view = larger.view_mut();
                chain
                    .decode_into(&output[..len], &mut view.window(&[0..64, 2..98]).unwrap(), &mut scratch)
                    .unwrap();
            }
        };
        run();
        assert_eq!(allocations(run).count, 0, "{codecs}");
        assert_eq!(slice(&larger, &[0..64, 2..98]), chunks[5], "{codecs}");
    }
}

#[test]
fn a_damaged_chunk_causes_no_large_allocation() {
    let spec = spec(&[64, 96], DataType::UINT16);
    let archival = ["bz2", "lzma"].map(|name| json!([little(), format!("numcodecs.{name}")]));
    for codecs in chains().into_iter().chain(archival).chain([json!(["numcodecs.pcodec"])]) {
        let chain = bind(&codecs, &spec);
        let encoded = chain.encode(&sample(1, &spec)).unwrap();
        for seed in 0..100 {
            let bad = damaged(&encoded, seed);
            let Allocations { largest, .. } = allocations(|| drop(chain.decode(&bad)));
            assert!(largest < 4 << 20, "{codecs}, seed {seed}: {largest} bytes");
        }
    }
}

#[test]
fn lying_counts_and_lengths_cause_no_large_allocation() {
    let chain = bind(&json!(["vlen-utf8"]), &spec(&[2], DataType::String));
    let cases: [(&[u8], _, _); 5] = [
        (b"\xff\xff\xff\xff", ErrorKind::Corrupt, "claims 4294967295 elements instead of 2"),
        (
            b"\x02\0\0\0\0\0\0\0\xff\xff\xff\x7fab",
            ErrorKind::Truncated,
            "claims 2147483647 bytes, and 2 are left (at element 1)",
        ),
        (b"\x02\0\0\0\0\0\0\0", ErrorKind::Truncated, "ends where an element's length should be"),
        (
            b"\x02\0\0\0\0\0\0\0\x02\0\0\0a\xc3",
            ErrorKind::Corrupt,
            "not UTF-8 from its byte 1 on (at element 1)",
        ),
        (b"\x02\0\0\0\0\0\0\0\0\0\0\0?", ErrorKind::Corrupt, "1 bytes follow the last element"),
    ];
    for (bytes, kind, message) in cases {
        let Allocations { largest, .. } = allocations(|| {
            let error = chain.decode(bytes).unwrap_err();
            assert_eq!((error.kind(), error.codec()), (kind, Some("vlen-utf8")));
            assert!(error.to_string().contains(message), "{error}");
        });
        assert!(largest < 4096, "{message}: {largest} bytes");
    }
}

#[test]
fn strings_are_not_allocated_one_by_one() {
    let spec = spec(&[100, 100], DataType::String);
    let chain = bind(&json!([transpose(&[1, 0]), shard(&[50, 50], json!(["vlen-utf8"]))]), &spec);
    let chunk = sample(3, &spec);
    let Allocations { count, .. } =
        allocations(|| assert_eq!(chain.decode(&chain.encode(&chunk).unwrap()).unwrap(), chunk));
    assert!(count < 40, "{count}");
}
