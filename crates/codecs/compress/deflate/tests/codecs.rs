//! The Zarr codecs.
#![cfg(feature = "json")]

use zcodecs_core::json::{FromConfig, Strictness, Value, json};
use zcodecs_core::{BytesToBytesCodec, NamedCodec, Registry, Scratch};
use zcodecs_deflate::{ErrorKind, Format, GzipCodec, ZlibCodec, compress};

fn entry(name: &str, configuration: Value) -> Value {
    json!({ "name": name, "configuration": configuration })
}

#[test]
fn numcodecs_names_have_its_defaults() {
    let (data, registry) = (zcodecs_test_support::mixed(1, 9000), Registry::new());
    for (configuration, level) in [(json!({}), 1), (json!({ "level": -1 }), 6), (json!({ "level": 0 }), 0)] {
        let gzip =
            GzipCodec::from_config(&entry("numcodecs.gzip", configuration.clone()), &registry).unwrap();
        let zlib = ZlibCodec::from_config(&entry("numcodecs.zlib", configuration), &registry).unwrap();
        assert_eq!(gzip.to_canonical_json(), entry("numcodecs.gzip", json!({ "level": level })));
        assert_eq!(gzip.encode(&data), compress(&data, Format::Gzip, level));
        assert_eq!(zlib.encode(&data), compress(&data, Format::Zlib, level));
        assert_eq!(zlib.decode(&zlib.encode(&data).unwrap(), 9000).unwrap(), data);
    }
}

#[test]
fn a_bad_level_blocks_writing_but_not_reading() {
    let mut registry = Registry::new();
    registry.add_compressor::<GzipCodec>();
    for configuration in [json!({}), json!({ "level": -1 }), json!({ "level": 10 })] {
        let entry = entry("gzip", configuration);
        assert_eq!(
            registry.codec(&entry, Strictness::Strict).unwrap_err().path(),
            Some("configuration.level")
        );
        assert!(registry.codec(&entry, Strictness::Tolerant).is_ok());
    }
    assert_eq!(GzipCodec::new(10).unwrap_err().kind(), ErrorKind::Config);
    assert_eq!(GzipCodec::new(9).unwrap().to_json(), entry("gzip", json!({ "level": 9 })));
}

#[test]
fn the_options_say_whether_checksums_count() {
    let (codec, mut scratch) = (ZlibCodec::new(1).unwrap(), Scratch::new());
    let mut encoded = codec.encode(b"data").unwrap();
    *encoded.last_mut().unwrap() ^= 1;
    for validate in [false, true] {
        scratch.options_mut().validate_checksums = validate;
        assert_eq!(codec.decode_into(&encoded, &mut [0; 4], &mut scratch).is_err(), validate);
    }
}
