//! The Zarr codec.

use zcodecs_core::{BytesToBytesCodec, CodecOptions, ErrorKind, Scratch};
use zcodecs_test_support::mixed;
use zcodecs_zstd::{Settings, ZstdCodec, compress};

use crate::peers::ruzstd_decode;

#[test]
fn levels_mean_what_they_do_in_zarr() {
    let data = mixed(1, 50_000);
    for (given, kept, used) in
        [(0, 0, 3), (1, 1, 1), (-500, -500, -8), (i32::MIN, -131_072, -8), (99, 22, 22)]
    {
        let codec = ZstdCodec::new(given, false);
        let encoded = codec.encode(&data).unwrap();
        assert_eq!(codec.level(), kept);
        assert!(encoded == compress(&data, Settings::new(used).with_checksum(false)).unwrap());
        assert!(ruzstd_decode(&encoded, None).unwrap() == data);
        assert!(codec.decode(&encoded, data.len()).unwrap() == data);
    }
}

#[test]
fn the_options_decide_whether_a_checksum_is_verified() {
    let codec = ZstdCodec::new(1, true);
    let mut encoded = codec.encode(b"hello").unwrap();
    *encoded.last_mut().unwrap() ^= 1;
    assert_eq!(codec.decode(&encoded, 5).unwrap_err().kind(), ErrorKind::Checksum);
    let mut options = CodecOptions::default();
    options.validate_checksums = false;
    assert_eq!(codec.decode_into(&encoded, &mut [0; 5], &mut Scratch::with_options(options)), Ok(5));
}

#[test]
#[cfg(feature = "json")]
fn metadata_follows_the_rules_of_its_name() {
    use zcodecs_core::NamedCodec;
    use zcodecs_core::json::{FromConfig, Registry, json};

    let read = |name, config| {
        ZstdCodec::from_config(&json!({ "name": name, "configuration": config }), &Registry::new())
    };
    let codec = read("zstd", json!({ "level": -131_072 })).unwrap();
    assert_eq!(codec.config(), Some(json!({ "level": -131_072, "checksum": false })));
    assert_eq!(codec.canonical_config(), Some(json!({ "level": -131_072 })));
    for config in [json!({}), json!({ "level": 23 }), json!({ "level": -131_073 })] {
        let error = read("zstd", config).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Deviation, Some("configuration.level")));
    }
    assert_eq!(
        read("zstd", json!({ "level": 1, "checksum": 1 })).unwrap_err().path(),
        Some("configuration.checksum")
    );
    for (config, level, checksum) in
        [(json!({}), 0, false), (json!({ "level": 99, "checksum": 1 }), 99, true)]
    {
        let codec = read("numcodecs.zstd", config).unwrap();
        assert_eq!((codec.name(), codec.level(), codec.checksum()), ("numcodecs.zstd", level, checksum));
    }
}
