//! The codec against what numcodecs 0.17.1 writes.
#![cfg(feature = "json")]

use zcodecs_core::json::{FromConfig, Value, json};
use zcodecs_core::{BytesToBytesCodec, ErrorKind, NamedCodec, Registry, Result};
use zcodecs_crc32c::NumcodecsCrc32cCodec;

fn read(configuration: Value) -> Result<NumcodecsCrc32cCodec> {
    NumcodecsCrc32cCodec::from_config(
        &json!({ "name": "numcodecs.crc32c", "configuration": configuration }),
        &Registry::new(),
    )
}

#[test]
fn reads_and_writes_the_same_bytes() {
    let data: Vec<u8> = (0..100_001u64).map(|i| ((i * i + 7 * i) % 251) as u8).collect();
    let cases: [(Value, [&[u8]; 2]); _] = [
        (json!({}), [&data[..], &[136, 120, 168, 245]]),
        (json!({"location": null}), [&data[..], &[136, 120, 168, 245]]),
        (json!({"location": "start"}), [&[136, 120, 168, 245], &data[..]]),
        (json!({"location": "end"}), [&data[..], &[136, 120, 168, 245]]),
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
    assert_eq!(read(json!({"location": "middle"})).unwrap_err().path(), Some("configuration.location"));
}
