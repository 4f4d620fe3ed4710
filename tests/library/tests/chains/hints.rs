//! The hints with which a chain binds a compressor.

use std::sync::{Arc, Mutex};

use zcodecs::codec::{ByteSpec, Hints};
use zcodecs::json::{Strictness, Value, json};
use zcodecs::sharding::ShardingCodec;
use zcodecs::{BytesToBytesCodec, CodecChain, DataType, Limits, NamedCodec, Result, Scratch};
use zcodecs_library_tests::*;

#[derive(Clone, Debug, Default)]
struct Recorder(Arc<Mutex<Hints>>);

impl NamedCodec for Recorder {
    fn name(&self) -> &'static str {
        "recorder"
    }
}

impl BytesToBytesCodec for Recorder {
    fn max_encoded_len(&self, decoded_len: usize) -> usize {
        decoded_len
    }

    fn encode_into(&self, _: &[u8], _: &mut [u8], _: &mut Scratch) -> Result<usize> {
        unreachable!()
    }

    fn decode_into(&self, _: &[u8], _: &mut [u8], _: &mut Scratch) -> Result<usize> {
        unreachable!()
    }

    fn bind(&mut self, decoded: ByteSpec, _: &Limits) -> Result<usize> {
        *self.0.lock().unwrap() = decoded.hints;
        Ok(1)
    }
}

/// The item, row, plane and shuffled lengths after `codecs`, for 4 by 6 by 10 uint32, or for inner chunks of it.
fn lens_after(codecs: Value, inner_shape: Option<&[usize]>) -> [usize; 4] {
    let recorder = Recorder::default();
    let mut chain =
        zcodecs::registry().chain(&codecs, Strictness::Strict).unwrap().with_compressor(recorder.clone());
    if let Some(shape) = inner_shape {
        chain = CodecChain::new(ShardingCodec::new(shape, chain).unwrap());
    }
    chain.bind(&spec(&[4, 6, 10], DataType::UINT32)).unwrap();
    let hints = *recorder.0.lock().unwrap();
    [hints.item_size(), hints.row_len(), hints.plane_len(), hints.shuffled_len()].map(|len| len.unwrap_or(0))
}

#[test]
fn hints_describe_the_bytes_that_a_compressor_is_handed() {
    let bytes = json!({"name": "bytes", "configuration": {"endian": "little"}});
    let transpose = json!({"name": "transpose", "configuration": {"order": [2, 1, 0]}});
    let shuffle = json!({"name": "numcodecs.shuffle", "configuration": {"elementsize": 4}});
    assert_eq!(lens_after(json!([bytes]), None), [4, 40, 240, 0]);
    assert_eq!(lens_after(json!([bytes, "crc32c"]), None), [4, 40, 240, 0]);
    assert_eq!(lens_after(json!([transpose, bytes]), None), [4, 16, 96, 0]);
    assert_eq!(lens_after(json!([bytes, shuffle]), None), [1, 10, 60, 240]);
    assert_eq!(lens_after(json!([bytes]), Some(&[2, 3, 5])), [4, 20, 60, 0]);
    assert_eq!(lens_after(json!([bytes]), Some(&[2, 1, 5])), [4, 20, 0, 0]);
    assert_eq!(lens_after(json!([bytes, zstd()]), None), [0; 4]);
    assert_eq!(lens_after(json!([shard(&[2, 3, 5], json!([bytes]))]), None), [0; 4]);
}
