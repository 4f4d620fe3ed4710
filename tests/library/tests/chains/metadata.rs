//! Metadata documents: every problem with its path, the deviations that reading accepts, and Zarr v2.

use zcodecs::json::{FromConfig, Strictness, Value, json};
use zcodecs::{ArrayBytes, ArrayMetadata, Attributes, DataType, ErrorKind, NamedCodec, NodeMetadata, Result};
use zcodecs_library_tests::*;

fn changed(mut document: Value, changes: Value) -> Value {
    changes.as_object().unwrap().iter().for_each(|(key, value)| document[key] = value.clone());
    document
}

fn v3(changes: Value) -> Value {
    let document = json!({
        "zarr_format": 3, "node_type": "array", "shape": [2, 2], "data_type": "int16", "fill_value": 0, "codecs": [little()],
        "chunk_grid": codec("regular", json!({ "chunk_shape": [2, 2] })), "chunk_key_encoding": "default",
    });
    changed(document, changes)
}

fn v2(changes: Value) -> Value {
    let document = json!({
        "zarr_format": 2, "shape": [2, 2], "chunks": [2, 2], "dtype": "<i2", "fill_value": 0, "order": "C",
        "filters": null, "compressor": null,
    });
    changed(document, changes)
}

fn open(document: &Value, strictness: Strictness) -> Result<ArrayMetadata> {
    ArrayMetadata::from_json(document.to_string().as_bytes(), &zcodecs::registry(), strictness)
}

fn paths(document: &Value, strictness: Strictness) -> Vec<String> {
    let mut paths: Vec<_> = open(document, strictness)
        .unwrap_err()
        .problems()
        .map(|p| p.path().unwrap_or("").to_string())
        .collect();
    paths.sort();
    paths
}

#[test]
fn every_problem_is_listed_with_its_path() {
    let inner =
        json!([transpose(&[0]), "bytes", codec("gzip", json!({ "level": 10, "speed": 1 })), "brotli"]);
    let mut shard = shard(&[2, 3], inner);
    shard["configuration"]["index_codecs"] = json!([little(), zstd()]);
    let document = v3(json!({ "codecs": [shard], "fill_value": 1e9, "dimension_names": ["x"], "extra": 1 }));
    let inside = |path: &str| format!("codecs[0].configuration.{path}");
    let expected = [
        inside("chunk_shape"),
        inside("codecs[0].configuration.order"),
        inside("codecs[2].configuration.level"),
        inside("codecs[2].configuration.speed"),
        inside("codecs[3]"),
        inside("index_codecs"),
        "dimension_names".into(),
        "extra".into(),
        "fill_value".into(),
        "fill_value".into(),
    ];
    assert_eq!(paths(&document, Strictness::Strict), expected);
}

#[test]
fn deviations_are_read_and_still_reported() {
    let optional = json!({ "name": "crc32c", "must_understand": false });
    let cases = [
        (v3(json!({ "codecs": [codec("endian", json!({ "endian": "big" }))] })), "codecs[0].name"),
        (
            v3(json!({ "codecs": [codec("transpose", json!({ "order": "F" })), little()] })),
            "codecs[0].configuration.order",
        ),
        (v3(json!({ "codecs": [little(), optional] })), "codecs[1].must_understand"),
        (v3(json!({ "codecs": [little(), "zstd"] })), "codecs[1].configuration.level"),
        (
            v3(json!({ "codecs": [little(), codec("zstd", json!({ "level": 23 }))] })),
            "codecs[1].configuration.level",
        ),
        (
            v3(json!({ "codecs": [little(), { "name": "crc32c", "configuration": null }] })),
            "codecs[1].configuration",
        ),
        (v3(json!({ "codecs": [] })), "codecs"),
        (
            v3(json!({ "codecs": [little(), codec("numcodecs.shuffle", json!({ "id": "shuffle" }))] })),
            "codecs[1].configuration.id",
        ),
        (v3(json!({ "codecs": [little(), "imagecodecs_blosc2"] })), "codecs[1]"),
        (v3(json!({ "fill_value": 1.0 })), "fill_value"),
        (v2(json!({ "fill_value": [-32767] })), "fill_value"),
        (v2(json!({ "dtype": "|S2", "fill_value": "x" })), "fill_value"),
        (v2(json!({ "dtype": "u2" })), "dtype"),
        (v2(json!({ "shape": 2, "chunks": [1] })), "shape"),
        (v2(json!({ "compressor": { "type": "raw" } })), "compressor"),
        (v3(json!({ "fill_value": "7" })), "fill_value"),
        (v3(json!({ "fill_value": null })), "fill_value"),
        (v3(json!({ "fill_value": 0, "data_type": "bool" })), "fill_value"),
        (v3(json!({ "attributes": null })), "attributes"),
        (v3(json!({ "dimension_names": null })), "dimension_names"),
        (v2(json!({ "shape": [2.0, 2] })), "shape[0]"),
        (v2(json!({ "shape": [0, 2], "chunks": [0, 2] })), "chunks"),
        (v2(json!({ "compressor": { "id": "zlib", "level": "4" } })), "compressor.level"),
        (v2(json!({ "compressor": { "id": "imagecodecs_blosc2" } })), "compressor.id"),
        (v2(json!({ "dtype": "<U4", "fill_value": "", "filters": [{ "id": "vlen-utf8" }] })), "dtype"),
    ];
    for (document, path) in cases {
        open(&document, Strictness::Tolerant).unwrap_or_else(|error| panic!("{document}: {error}"));
        assert_eq!(paths(&document, Strictness::Strict), [path]);
        assert_eq!(open(&document, Strictness::Strict).unwrap_err().kind(), ErrorKind::Deviation);
    }
}

#[test]
fn deviations_give_the_values_that_their_writers_meant() {
    let read = |document| open(&document, Strictness::Tolerant).unwrap();
    assert_eq!(*read(v2(json!({ "fill_value": [-32767] }))).fill_value(), (-32767i16).into());
    assert_eq!(read(v2(json!({ "dtype": "|S2", "fill_value": "x" }))).fill_value().as_bytes(), b"x\0");
    assert_eq!(read(v2(json!({ "shape": 5, "chunks": 2 }))).grid().counts(), [3]);

    let (plain, gzip) = ([1u8, 0, 2, 0, 3, 0, 4, 0], codec("gzip", json!({ "level": 1 })));
    let encode = |entry: &Value| {
        bind(&json!(["bytes", entry]), &spec(&[8], DataType::UINT8))
            .encode(&ArrayBytes::from_slice(&[8], &plain).unwrap())
            .unwrap()
    };
    let zlib = json!("numcodecs.zlib");
    let chunks = [
        (&gzip, encode(&zlib)),
        (&zlib, [encode(&zlib), vec![7]].concat()),
        (&blosc(), [encode(&blosc()), vec![0; 16]].concat()),
    ];
    for (entry, stored) in chunks {
        let array = read(v3(json!({ "codecs": [entry] })));
        let mut chunk = array.chain().decode(&stored).unwrap();
        assert_eq!(chunk.to_vec::<i16>().unwrap(), [1, 2, 3, 4]);
        let mut strict = scratch_with(|options| options.refuse_deviations = true);
        assert_eq!(
            array.chain().decode_into(&stored, &mut chunk.view_mut(), &mut strict).unwrap_err().kind(),
            ErrorKind::Deviation
        );
    }
}

#[test]
fn what_is_in_doubt_is_refused_by_name() {
    let unknown = json!({ "name": "brotli\u{1b}[2J", "must_understand": false });
    let deep = (0..17).fold(little(), |inner, _| shard(&[2, 2], json!([inner])));
    let huge = codec("regular", json!({ "chunk_shape": [1u64 << 40, 1u64 << 40] }));
    let cases = [
        (v3(json!({ "codecs": [little(), unknown] })), r#"unknown codec "brotli\u001b[2J""#),
        (v3(json!({ "codecs": [deep] })), "the limit `nesting`"),
        (v3(json!({ "codecs": vec![json!("crc32c"); 65] })), "the limit `codecs`"),
        (v3(json!({ "shape": vec![1; 33] })), "the limit `rank`"),
        (v3(json!({ "chunk_grid": huge })), "chunk_grid: the chunk's number of elements"),
        (v3(json!({ "storage_transformers": ["x"] })), "storage transformers"),
        (v2(json!({ "filters": [{ "id": "pickle" }] })), "never supported"),
        (v2(json!({ "filters": [{ "id": "imagecodecs_jpeg" }] })), "\"imagecodecs_jpeg\" is an image codec"),
        (v3(json!({ "data_type": "float32", "fill_value": null })), "both NaN and zero"),
        (v2(json!({ "dtype": "|O" })), "needs a first filter"),
        (v2(json!({ "filters": [{ "id": "shuffle", "elementsize": 0 }] })), "filters[0].elementsize"),
    ];
    for (document, message) in cases {
        let error = open(&document, Strictness::Tolerant).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn attributes_are_kept_letter_for_letter() {
    let attributes =
        r#"{"z": NaN, "a": [-Infinity, 123456789012345678901234567890], "s": "NaN \" Infinity"}"#;
    let text = v3(json!({ "attributes": "here" })).to_string().replace("\"here\"", attributes);
    let array = zcodecs::read_metadata(text.as_bytes()).unwrap();
    assert_eq!(array.attributes().as_json(), attributes);
    assert_eq!(array.attributes().get("s"), Some(json!("NaN \" Infinity")));
    assert_eq!(
        zcodecs::read_metadata(array.to_v3_json().unwrap().as_bytes()).unwrap().attributes(),
        array.attributes()
    );
    assert!(ArrayMetadata::from_json(text.as_bytes(), &zcodecs::registry(), Strictness::Strict).is_err());
}

#[test]
fn a_codec_has_a_canonical_form_and_one_that_others_read() {
    let registry = zcodecs::registry();
    let mut sharded = shard(&[2], json!(["vlen-utf8", codec("zstd", json!({ "level": 3 }))]));
    sharded["configuration"]["index_location"] = "end".into();
    let codec = zcodecs::sharding::ShardingCodec::from_config(&sharded, &registry).unwrap();
    let (written, canonical) = (codec.config().unwrap(), codec.canonical_config().unwrap());
    assert_eq!(written["codecs"][1]["configuration"], json!({ "level": 3, "checksum": false }));
    assert_eq!(
        canonical["codecs"],
        json!([{ "name": "vlen-utf8" }, { "name": "zstd", "configuration": { "level": 3 } }])
    );
    assert_eq!((written.get("index_location"), canonical.get("index_location")), (Some(&json!("end")), None));
}

#[test]
fn v2_stores_what_numpy_would() {
    let delta = |dtype: &str, astype: &str| json!({ "id": "delta", "dtype": dtype, "astype": astype });
    let cases: [(Value, &[u8]); 5] = [
        (json!({ "dtype": ">i2", "order": "F" }), &[0, 1, 1, 3, 0, 2, 0, 4]),
        (json!({ "dtype": ">i2", "filters": [delta(">i2", ">i2")] }), &[0, 1, 0, 1, 1, 1, 0xff, 1]),
        (json!({ "filters": [delta("|u1", "|u1")] }), &[1, 0xff, 2, 0xfe, 3, 0xfe, 3, 0xfc]),
        (
            json!({ "filters": [{ "id": "shuffle", "elementsize": 2 }, delta("|u1", "|u1")] }),
            &[1, 1, 1, 1, 0xfc, 0, 1, 0xff],
        ),
        (
            json!({ "filters": [{ "id": "astype", "decode_dtype": "<i2", "encode_dtype": ">f2" }] }),
            &[0x3c, 0, 0x40, 0, 0x5c, 0x0c, 0x44, 0],
        ),
    ];
    let chunk = ArrayBytes::from_slice(&[2, 2], &[1i16, 2, 259, 4]).unwrap();
    for (changes, stored) in cases {
        let array = open(&v2(changes.clone()), Strictness::Strict).unwrap();
        assert_eq!(array.chain().encode(&chunk).unwrap(), stored, "{changes}");
        assert_eq!(array.chain().decode(stored).unwrap(), chunk, "{changes}");
    }
}

#[test]
fn a_v2_struct_keeps_each_fields_byte_order() {
    let dtype = json!([["a", ">i2"], ["b", "<u2", [2]], ["c", [["d", ">u2"], ["e", "|S1"]]]]);
    let document = v2(json!({ "dtype": dtype, "shape": [], "chunks": [], "fill_value": "AQIDBAUGBwgJ" }));
    let array = open(&document, Strictness::Strict).unwrap();
    let element = [2, 1, 3, 4, 5, 6, 8, 7, 9];
    assert_eq!((array.fill_value().as_bytes(), array.chunk_key(&[]).as_str()), (&element[..], "0"));
    assert_eq!(array.chain().decode(&[1, 2, 3, 4, 5, 6, 7, 8, 9]).unwrap().as_bytes(), Some(&element[..]));
}

#[test]
fn v2_dimension_names_come_from_the_attributes() {
    let registry = zcodecs::registry();
    let node =
        NodeMetadata::from_json(v2(json!({})).to_string().as_bytes(), &registry, Strictness::Strict).unwrap();
    let attributes =
        Attributes::from_json(br#"{"_ARRAY_DIMENSIONS": ["y", "x"]}"#, &registry, Strictness::Strict)
            .unwrap();
    let NodeMetadata::Array(array) = node.with_v2_attributes(attributes) else { panic!() };
    assert_eq!(array.dimension_names().unwrap(), [Some("y".to_string()), Some("x".to_string())]);
    assert_eq!(
        [array.key_encoding().decode("1.20", 2), array.key_encoding().decode("1.02", 2)],
        [Some(vec![1, 20]), None]
    );
}

#[test]
fn a_type_that_v3_cannot_spell_is_not_written() {
    use zcodecs::{ChunkGrid, CodecChain, DataType, Field, FillValue, NdArrayType};

    let write = |data_type: DataType| {
        let (grid, fill_value) = (ChunkGrid::new(&[1], &[1]).unwrap(), FillValue::zero(&data_type).unwrap());
        let codecs = CodecChain::new(zcodecs::bytes::BytesCodec::little());
        ArrayMetadata::new(grid, data_type, fill_value, codecs).unwrap().to_v3_json()
    };
    let pair = |scalar| DataType::NdArray(NdArrayType::new(scalar, &[Some(2)]).unwrap());
    write(pair(DataType::UINT16)).unwrap();
    let small_floats = pair(DataType::from_name("float8_e5m2").unwrap());
    for data_type in [DataType::Struct(vec![Field::new("a", small_floats.clone()).unwrap()]), small_floats] {
        assert!(write(data_type).unwrap_err().message().contains("core number type"));
    }
}
