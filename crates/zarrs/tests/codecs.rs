//! The codecs as zarrs calls them: registration, metadata, options and damaged chunks.

use std::sync::Arc;

use serde_json::{Value, json};
use zarrs::array::codec::api::{CODEC_RUNTIME_REGISTRY_V2, CODEC_RUNTIME_REGISTRY_V3};
use zarrs::array::{
    Array, ArrayBuilder, BytesRepresentation, BytesToBytesCodecTraits, Codec, CodecError,
    CodecMetadataOptions, CodecOptions, data_type,
};
use zarrs::metadata::{v2::MetadataV2, v3::MetadataV3};
use zarrs::plugin::{ExtensionName, PluginCreateError};
use zarrs::storage::{StoreKey, WritableStorageTraits, store::MemoryStore};
use zcodecs::blosc::{BloscCodec, Compressor, Shuffle};
use zcodecs::zfp::{Mode, ZfpCodec};
use zcodecs::{ErrorKind, crc32c::Crc32cCodec, deflate::GzipCodec, zstd::ZstdCodec};
use zcodecs_zarrs::{compressor, register, serializer};

type Bytes = Arc<dyn BytesToBytesCodecTraits>;

const LEN: u64 = 300;
const EXACT: BytesRepresentation = BytesRepresentation::FixedSize(LEN);

fn v3(entry: Value) -> Result<Codec, PluginCreateError> {
    register();
    Codec::from_metadata(&serde_json::from_value::<MetadataV3>(entry).unwrap())
}

fn v2(entry: Value) -> Bytes {
    register();
    match Codec::from_metadata(&serde_json::from_value::<MetadataV2>(entry).unwrap()).unwrap() {
        Codec::BytesToBytes(codec) => codec,
        other => panic!("{other:?} is no compressor"),
    }
}

fn compressors() -> [Bytes; 7] {
    ["blosc", "zstd", "gzip", "zlib", "bz2", "lz4", "lzma"].map(|id| v2(json!({ "id": id })))
}

fn sample() -> Vec<u8> {
    (0..LEN).map(|index| (index / 16) as u8).collect()
}

fn encode(codec: &Bytes, decoded: &[u8]) -> Vec<u8> {
    codec.encode(decoded.into(), &CodecOptions::default()).unwrap().into()
}

fn decode(codec: &Bytes, encoded: &[u8], size: BytesRepresentation) -> Result<Vec<u8>, CodecError> {
    codec.decode(encoded.into(), &size, &CodecOptions::default()).map(Vec::from)
}

fn cause(outcome: Result<Vec<u8>, CodecError>) -> zcodecs::Error {
    let Err(CodecError::IOError(error)) = outcome else { panic!("expected a cause, found {outcome:?}") };
    error.get_ref().unwrap().downcast_ref::<zcodecs::Error>().unwrap().clone()
}

#[test]
fn registering_again_does_nothing() {
    register();
    register();
    assert_eq!([CODEC_RUNTIME_REGISTRY_V3.len(), CODEC_RUNTIME_REGISTRY_V2.len()], [1, 1]);
}

#[test]
fn other_codecs_are_left_to_zarrs() {
    let Codec::ArrayToBytes(bytes) = v3(json!({ "name": "bytes" })).unwrap() else { panic!() };
    assert!(bytes.as_any().is::<zarrs::array::codec::BytesCodec>());
    assert!(matches!(v3(json!("brotli")), Err(PluginCreateError::Unsupported(_))));
}

#[test]
fn other_writers_names_are_known() {
    assert_eq!(v2(json!({ "id": "imagecodecs_zstd", "level": null })).name_v3().unwrap(), "zstd");
    let zfp = v3(json!({ "name": "zarrs.zfp", "configuration": { "mode": "reversible" } }));
    assert_eq!(zfp.unwrap().name_v3().unwrap(), "zfp");
}

#[test]
fn a_bad_setting_is_named() {
    let error = v3(json!({ "name": "zfp", "configuration": { "mode": "best" } })).unwrap_err();
    assert!(error.to_string().starts_with("configuration.mode: zfp: "), "{error}");
}

#[test]
fn a_codec_that_need_not_be_understood_is_still_used() {
    assert!(v3(json!({ "name": "gzip", "configuration": { "level": 1 }, "must_understand": false })).is_ok());
}

#[test]
fn a_v3_codec_gives_its_v2_form() {
    let blosc = compressor(BloscCodec::new(Compressor::Zstd, 3, Shuffle::Bits, None, Some(4)).unwrap());
    assert_eq!(blosc.name_v2().unwrap(), "blosc");
    assert_eq!(
        json!(blosc.configuration_v2(&CodecMetadataOptions::default())),
        json!({ "cname": "zstd", "clevel": 3, "shuffle": 2, "blocksize": 0 })
    );
    assert_eq!(serializer(ZfpCodec::new(Mode::Reversible).unwrap()).name_v2(), None);
}

#[test]
fn an_ambiguous_shuffle_is_refused() {
    let shuffle = v2(json!({ "id": "shuffle", "elementsize": 0 }));
    assert!(cause(decode(&shuffle, &sample(), EXACT)).message().starts_with("elementsize 0 means"));
}

#[test]
fn checksums_are_verified_unless_zarrs_says_not_to() {
    let gzip = compressor(GzipCodec::new(1).unwrap());
    let (zstd, crc32c) = (compressor(ZstdCodec::new(1, true)), compressor(Crc32cCodec::new()));
    for (codec, from_end) in [(gzip, 8), (zstd, 1), (crc32c, 1)] {
        let mut encoded = encode(&codec, &sample());
        *encoded.iter_mut().nth_back(from_end - 1).unwrap() ^= 1;
        let trusting = CodecOptions::default().with_validate_checksums(false);
        assert_eq!(codec.decode((&encoded).into(), &EXACT, &trusting).unwrap(), sample());
        assert!(matches!(decode(&codec, &encoded, EXACT), Err(CodecError::InvalidChecksum)), "{codec:?}");
    }
}

#[test]
fn a_chunk_of_another_size_is_refused() {
    for codec in compressors() {
        let encoded = encode(&codec, &sample());
        for len in [LEN - 1, LEN + 1] {
            let error = cause(decode(&codec, &encoded, BytesRepresentation::FixedSize(len)));
            assert_eq!(error.kind(), ErrorKind::Corrupt, "{error}");
            assert!(error.message().contains(&len.to_string()), "{error}");
        }
    }
}

#[test]
fn damage_gives_an_error_or_the_right_size() {
    for codec in compressors() {
        let encoded = encode(&codec, &sample());
        assert_eq!(decode(&codec, &encoded, EXACT).unwrap(), sample());
        for position in 0..encoded.len() {
            assert!(cause(decode(&codec, &encoded[..position], EXACT)).codec().is_some());
            let mut damaged = encoded.clone();
            damaged[position] ^= 0x81;
            assert!(decode(&codec, &damaged, EXACT).ok().is_none_or(|decoded| decoded.len() as u64 == LEN));
        }
    }
}

#[test]
fn a_built_array_takes_partial_writes_and_opens_again() {
    register();
    let mut builder = ArrayBuilder::new([8, 8], [8, 8], data_type::float32(), 0f32);
    builder.bytes_to_bytes_codecs(vec![compressor(ZstdCodec::new(3, false)), compressor(Crc32cCodec::new())]);
    let (store, options) = (Arc::new(MemoryStore::new()), CodecOptions::default());
    let plain = builder.build(store.clone(), "/plain").unwrap();
    builder.array_to_bytes_codec(serializer(ZfpCodec::new(Mode::Reversible).unwrap()));
    let sharded = builder.subchunk_shape(vec![4, 4]).build(store.clone(), "/sharded").unwrap();
    for array in [plain, sharded] {
        let array = array.with_codec_options(options.with_experimental_partial_encoding(true));
        array.store_metadata().unwrap();
        array.store_array_subset(&[1..2, 2..5], &[1f32, 2., 3.]).unwrap();
        array.store_array_subset(&[1..2, 4..6], &[4f32, 5.]).unwrap();
        let opened = Array::open(store.clone(), array.path().as_str()).unwrap();
        let row: Vec<f32> = opened.retrieve_array_subset(&[1..2, 0..8]).unwrap();
        assert_eq!(row, [0., 0., 1., 2., 4., 5., 0., 0.]);
    }
}

/// An array of two chunks, of which only the first is stored.
fn archive(mut document: Value, chunk: &[u8]) -> Array<MemoryStore> {
    register();
    let is_v2 = document["zarr_format"] == 2;
    document["shape"] = json!([4, 2]);
    let (store, keys) = (MemoryStore::new(), if is_v2 { [".zarray", "0.0"] } else { ["zarr.json", "c/0/0"] });
    for (key, value) in keys.into_iter().zip([document.to_string().as_bytes(), chunk]) {
        store.set(&StoreKey::new(key).unwrap(), value.to_vec().into()).unwrap();
    }
    Array::open(Arc::new(store), "/").unwrap()
}

fn v3_archive(data_type: &str, codecs: Value, chunk: &[u8]) -> Array<MemoryStore> {
    let grid = json!({ "name": "regular", "configuration": { "chunk_shape": [2, 2] } });
    let document = json!({
        "zarr_format": 3, "node_type": "array", "data_type": data_type, "fill_value": 7, "codecs": codecs,
        "chunk_grid": grid, "chunk_key_encoding": { "name": "default" },
    });
    archive(document, chunk)
}

#[test]
fn the_chunks_of_tiff_hdf5_and_n5_are_read() {
    let named = |name: &str, configuration: Value| json!({ "name": name, "configuration": configuration });
    let big = named("bytes", json!({ "endian": "big" }));
    let n5 = named("n5_default", json!({ "codecs": [named("transpose", json!({ "order": [1, 0] })), big] }));
    let v2 = |filters: Value, compressor: &str| {
        json!({
            "zarr_format": 2, "dtype": ">u2", "chunks": [2, 2], "order": "C", "fill_value": 7, "filters": filters,
            "compressor": { "id": compressor },
        })
    };
    let delta = json!([{ "id": "imagecodecs_delta", "shape": [2, 2], "dtype": ">u2" }]);
    let differences = [7, 0, 1, 0, 1, 0, 3, 0, 4];
    for array in [
        v3_archive(
            "uint16",
            json!([{ "name": "HorizontalDeltaCodec" }, big, { "name": "imagecodecs_packbits" }]),
            &differences,
        ),
        v3_archive(
            "uint16",
            json!([named("ChunkyCodec", json!({ "endian": "big" }))]),
            &[0, 1, 0, 3, 0, 2, 0, 7],
        ),
        v3_archive("uint16", json!([n5]), &[0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 2, 0, 1, 0, 3, 0, 2, 0, 7]),
        archive(v2(delta, "imagecodecs_packbits"), &differences),
        // As h5py writes it, with no header.
        archive(v2(Value::Null, "imagecodecs_lzf"), &[7, 0, 1, 0, 2, 0, 3, 0, 7]),
    ] {
        assert_eq!(array.retrieve_array_subset::<Vec<u16>>(&[0..4, 0..2]).unwrap(), [1, 2, 3, 7, 7, 7, 7, 7]);
        assert_eq!(array.retrieve_array_subset::<Vec<u16>>(&[0..4, 1..2]).unwrap(), [2, 7, 7, 7]);
    }

    let floatpred = named("imagecodecs_floatpred", json!({ "shape": [2, 2], "dtype": "<f4" }));
    // The planes of [1, 2] are 3f 40, 80 00, and zeros.
    let array = v3_archive("float32", json!([floatpred, big]), &[0x3f, 1, 0x40, 0x80, 0, 0, 0, 0].repeat(2));
    assert_eq!(array.retrieve_array_subset::<Vec<f32>>(&[1..3, 1..2]).unwrap(), [2., 7.]);
    array.store_array_subset(&[3..4, 0..2], &[0.5f32, -3.]).unwrap();
    assert_eq!(array.retrieve_array_subset::<Vec<f32>>(&[1..4, 0..2]).unwrap(), [1., 2., 7., 7., 0.5, -3.]);
}
