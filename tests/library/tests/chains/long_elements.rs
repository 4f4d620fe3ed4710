//! `decoded_bytes` bounds elements that vary in length, however few stored bytes stand for them.

use zcodecs::json::{Strictness, Value, json};
use zcodecs::{
    ArrayBytes, BoundChain, ChunkSpec, DataType, EncodedChunk, FillValue, Limits, Result, Scratch,
};
use zcodecs_library_tests::*;

const SHAPE: [usize; 2] = [8, 8];
const ELEMENT_LEN: usize = 1000;
const TOTAL: usize = 64 * ELEMENT_LEN;

fn long_text() -> String {
    "x".repeat(ELEMENT_LEN)
}

fn long_chunk() -> ArrayBytes {
    ArrayBytes::from_elements(&SHAPE, DataType::String, &vec![long_text(); 64]).unwrap()
}

fn bind_within(codecs: &Value, fill_value: &str, decoded_bytes: usize) -> BoundChain {
    let spec = ChunkSpec::new(&SHAPE, DataType::String, FillValue::from_bytes(fill_value)).unwrap();
    let mut limits = Limits::default();
    limits.decoded_bytes = decoded_bytes;
    zcodecs::registry().chain(codecs, Strictness::Tolerant).unwrap().bind_with_limits(&spec, &limits).unwrap()
}

#[track_caller]
fn assert_refused(result: Result<ArrayBytes>, limit: usize) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(message.contains(&format!("past the limit `decoded_bytes` of {limit}")), "{message}");
}

/// Checks both sides of the limit, and gives the stored bytes.
#[track_caller]
fn check_limit(codecs: &Value, fill_value: &str) -> Vec<u8> {
    let stored = bind_within(codecs, fill_value, usize::MAX).encode(&long_chunk()).unwrap();
    assert!(stored.len() < TOTAL / 4);
    // vlen keeps each element's four bytes of length beside it.
    assert_eq!(bind_within(codecs, fill_value, TOTAL + 4 * 64).decode(&stored).unwrap(), long_chunk());
    assert_refused(bind_within(codecs, fill_value, TOTAL - 1).decode(&stored), TOTAL - 1);
    stored
}

fn labels() -> Value {
    codec("numcodecs.categorize", json!({ "labels": [long_text()], "dtype": "|O", "astype": "|u1" }))
}

#[test]
fn a_long_label_counts_for_each_element() {
    let flat = codec("reshape", json!({ "shape": [64] }));
    for codecs in [json!([labels()]), json!([transpose(&[1, 0]), flat, labels()])] {
        let stored = check_limit(&codecs, "");
        // A region is cut from a temporary that holds the whole.
        let chain = bind_within(&codecs, "", TOTAL / 2);
        assert_refused(EncodedChunk::new(&chain, &stored).decode_region(&[0..1, 0..1]), TOTAL / 2);
    }
}

#[test]
fn compressed_inner_chunks_count_together() {
    check_limit(&json!([shard(&[2, 2], json!(["vlen-utf8", zstd()]))]), "");
}

#[test]
fn each_copy_of_a_long_fill_value_counts() {
    check_limit(&json!([shard(&[1, 1], json!(["vlen-utf8"]))]), &long_text());
    let flat = codec("reshape", json!({ "shape": [64] }));
    check_limit(&json!([transpose(&[1, 0]), flat, shard(&[64], json!(["vlen-utf8"]))]), &long_text());
}

#[test]
fn what_a_target_already_holds_does_not_count() {
    let chain = bind_within(&json!([labels()]), "", TOTAL);
    let mut target = long_chunk();
    let mut view = target.view_mut();
    for _ in 0..2 {
        chain.decode_into(&[1; 64], &mut view, &mut Scratch::new()).unwrap();
    }
    assert_eq!(target, long_chunk());
}
