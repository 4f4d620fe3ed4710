//! The codec against what numcodecs 0.17.1 writes.
#![cfg(feature = "json")]

use zcodecs_core::json::{FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, ErrorKind, NamedCodec, Registry, Result};
use zcodecs_lookup3::Lookup3Codec;

fn read(configuration: Value) -> Result<Lookup3Codec> {
    Lookup3Codec::from_config(
        &json!({ "name": "numcodecs.jenkins_lookup3", "configuration": configuration }),
        &Registry::new(),
    )
}

#[test]
fn reads_and_writes_the_same_bytes() {
    let data: Vec<u8> = (0..100_001u64).map(|i| ((i * i + 7 * i) % 251) as u8).collect();
    let cases: [(Value, [&[u8]; 2]); _] = [
        (json!({"prefix": null}), [&data[..], &[180, 180, 120, 210]]),
        (json!({"initval": 1230}), [&data[..], &[30, 55, 114, 22]]),
        (json!({"initval": 7, "prefix": [1, 2, 3, 4, 255]}), [&data[..], &[26, 76, 112, 42]]),
    ];
    for (configuration, parts) in cases {
        let (codec, mut expected) = (read(configuration).unwrap(), parts.concat());
        assert!(codec.encode(&data).unwrap() == expected);
        assert!(read(codec.config().unwrap()).unwrap().decode(&expected, data.len()).unwrap() == data);
        expected[50] ^= 1;
        assert_eq!(codec.decode(&expected, data.len()).unwrap_err().kind(), ErrorKind::Checksum);
    }
}

#[test]
fn refuses_a_bad_configuration() {
    assert_eq!(read(json!({"initval": -1})).unwrap_err().path(), Some("configuration.initval"));
}
