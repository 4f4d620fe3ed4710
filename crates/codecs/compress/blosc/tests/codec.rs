//! The Zarr codecs.

mod common;

use common::{COMPRESSORS, LIMIT, SHUFFLES, fixture, ramp};
use zcodecs_blosc::{BloscCodec, Compressor, Shuffle};
use zcodecs_core::codec::ByteSpec;
use zcodecs_core::json::{FromConfig, Strictness, Value, json};
use zcodecs_core::{
    BytesToBytesCodec, Codec, ErrorKind, Limits, NamedCodec, Registry, Result, Scratch, Size,
};
use zcodecs_test_support::{mixed, noise};

fn entry(name: &str, configuration: Value) -> Value {
    json!({ "name": name, "configuration": configuration })
}

fn strict(name: &str, configuration: Value) -> Result<BloscCodec> {
    BloscCodec::from_config(&entry(name, configuration), &Registry::new())
}

fn on_threads(count: usize) -> Scratch {
    let mut scratch = Scratch::new();
    scratch.options_mut().concurrent_target = count;
    scratch
}

#[test]
fn writes_the_configuration_that_it_reads() {
    let plain =
        json!({ "cname": "zstd", "clevel": 3, "shuffle": "bitshuffle", "typesize": 400, "blocksize": 0 });
    let typed = BloscCodec::new(Compressor::Zstd, 3, Shuffle::Bits, None, Some(400)).unwrap();
    assert_eq!(typed.to_json(), entry("blosc", plain.clone()));
    let numcodecs = json!({ "cname": "snappy", "clevel": 0, "shuffle": -1, "blocksize": 256 });
    for (name, config) in [("blosc", plain), ("numcodecs.blosc", numcodecs)] {
        assert_eq!(strict(name, config.clone()).unwrap().to_json(), entry(name, config));
    }
    let defaults = json!({ "cname": "lz4", "clevel": 5, "shuffle": 1, "blocksize": 0 });
    assert_eq!(strict("numcodecs.blosc", json!({ "typesize": null })).unwrap().config(), Some(defaults));
}

#[test]
fn typesize_counts_only_with_a_shuffle() {
    let unshuffled =
        |typesize| BloscCodec::new(Compressor::Lz4, 1, Shuffle::None, Some(0), typesize).unwrap();
    assert_eq!(unshuffled(Some(4)).config().unwrap()["typesize"], 4);
    assert_eq!(unshuffled(Some(4)).to_canonical_json(), unshuffled(None).to_json());
    assert!(strict("blosc", unshuffled(None).config().unwrap()).is_ok());
    for typesize in [None, Some(0)] {
        let error = BloscCodec::new(Compressor::Lz4, 1, Shuffle::Bytes, None, typesize).unwrap_err();
        assert!(error.message().contains("typesize"));
    }
}

#[test]
fn a_bad_setting_is_named_but_never_blocks_a_read() {
    let frame = fixture("ramp", "c-blosc-zlib-shuffle");
    let mut registry = Registry::new();
    registry.add_compressor::<BloscCodec>();
    let bad = [
        ("cname", json!("lzma")),
        ("clevel", json!(10)),
        ("shuffle", json!(1)),
        ("typesize", json!(0)),
        ("blocksize", json!(-1)),
        ("nthreads", json!(2)),
    ];
    for (key, value) in bad {
        let mut config =
            json!({ "cname": "lz4", "clevel": 5, "shuffle": "shuffle", "typesize": 8, "blocksize": 0 });
        config[key] = value;
        let error = strict("blosc", config.clone()).unwrap_err();
        assert_eq!(error.path(), Some(&*format!("configuration.{key}")));
        let Ok(Codec::Compressor(codec)) = registry.codec(&entry("blosc", config), Strictness::Tolerant)
        else {
            panic!("{key}")
        };
        assert!(codec.decode(&frame, LIMIT).unwrap() == ramp(4003));
    }
    assert_eq!(strict("blosc", json!({})).unwrap_err().problems().count(), 4);
}

#[test]
fn numcodecs_takes_its_typesize_and_automatic_shuffle_from_the_array() {
    let cases = [
        (json!({ "shuffle": -1 }), 1, [4, 1]),
        (json!({ "shuffle": -1 }), 8, [1, 8]),
        (json!({ "shuffle": 2, "typesize": 2 }), 8, [4, 2]),
        (json!({ "shuffle": false }), 400, [0, 1]),
    ];
    for (config, item_size, flags_and_typesize) in cases {
        let mut codec = strict("numcodecs.blosc", config).unwrap();
        codec.bind(ByteSpec::new(Size::Exact(4000), item_size), &Limits::default()).unwrap();
        let frame = codec.encode(&ramp(4000)).unwrap();
        assert_eq!([frame[2] & 5, frame[3]], flags_and_typesize);
    }
}

#[test]
fn a_chunk_too_large_for_a_frame_is_refused_when_bound() {
    let mut codec = strict("numcodecs.blosc", json!({})).unwrap();
    let error = codec.bind(ByteSpec::new(Size::Exact(1 << 31), 1), &Limits::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn threads_change_no_byte() {
    let (mut one, mut three) = (on_threads(1), on_threads(3));
    let inputs = [mixed(5, 400_003), noise(6, 400_003), [noise(7, 399_000), vec![0; 1003]].concat()];
    for (index, compressor) in COMPRESSORS.into_iter().enumerate() {
        let codec = BloscCodec::new(compressor, 1, SHUFFLES[index % 3], Some(30_000), Some(4)).unwrap();
        for data in &inputs {
            let (mut serial, mut parallel) = (vec![0; data.len() + 16], vec![1; data.len() + 16]);
            let len = codec.encode_into(data, &mut serial, &mut one).unwrap();
            assert_eq!(codec.encode_into(data, &mut parallel, &mut three), Ok(len));
            assert!(serial[..len] == parallel[..len]);
            assert_eq!(codec.decode_into(&serial, &mut parallel, &mut three), Ok(data.len()));
            assert!(parallel.starts_with(data));
        }
    }
}

#[test]
fn threads_wait_for_the_delta_filters_first_block() {
    let codec = strict("numcodecs.blosc", json!({})).unwrap();
    let mut output = vec![0; 270_000];
    codec.decode_into(&fixture("ramp", "c-blosc2-delta-long"), &mut output, &mut on_threads(2)).unwrap();
    assert!(output == ramp(270_000));
}

#[test]
fn checksums_of_streams_follow_the_option() {
    let codec = strict("numcodecs.blosc", json!({})).unwrap();
    let mut frame = fixture("ramp", "c-blosc2-zlib");
    let second_block = common::word(&frame, 36);
    frame[second_block - 1] ^= 1;
    let (mut scratch, mut output) = (Scratch::new(), vec![0; 5003]);
    assert_eq!(codec.decode_into(&frame, &mut output, &mut scratch).unwrap_err().kind(), ErrorKind::Checksum);
    scratch.options_mut().validate_checksums = false;
    codec.decode_range(&frame, 3, &mut output[3..], &mut scratch).unwrap().unwrap();
    assert!(output[3..] == ramp(5003)[3..]);
}
