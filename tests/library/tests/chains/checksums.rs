//! The checksum codecs against what numcodecs 0.17.1 writes.

use zcodecs::codec::Location::{self, End, Start};
use zcodecs::json::{Strictness, Value, json};
use zcodecs::{BytesToBytesCodec, Codec, ErrorKind, Result};

fn read(name: &str, configuration: Value) -> Result<Box<dyn BytesToBytesCodec>> {
    let metadata = json!({ "name": format!("numcodecs.{name}"), "configuration": configuration });
    match zcodecs::registry().codec(&metadata, Strictness::Strict)? {
        Codec::Compressor(codec) => Ok(codec),
        other => panic!("{other:?}"),
    }
}

fn check(name: &str, configuration: Value, location: Location, sum: [u8; 4]) {
    let data: Vec<u8> = (0..100_001u64).map(|i| ((i * i + 7 * i) % 251) as u8).collect();
    let mut expected = if location == Start { [&sum, &data[..]] } else { [&data[..], &sum] }.concat();
    let codec = read(name, configuration).unwrap();
    assert!(codec.encode(&data).unwrap() == expected, "{codec:?}");
    let rewritten = read(name, codec.config().unwrap()).unwrap();
    assert!(rewritten.decode(&expected, data.len()).unwrap() == data, "{codec:?}");
    expected[50] ^= 1;
    assert_eq!(codec.decode(&expected, data.len()).unwrap_err().kind(), ErrorKind::Checksum);
}

#[test]
fn they_read_and_write_the_same_bytes() {
    for (name, default, sum) in [
        ("adler32", Start, [215, 61, 118, 101]),
        ("crc32", Start, [243, 83, 86, 4]),
        ("crc32c", End, [136, 120, 168, 245]),
    ] {
        check(name, json!({}), default, sum);
        check(name, json!({ "location": null }), default, sum);
        check(name, json!({ "location": "start" }), Start, sum);
        check(name, json!({ "location": "end" }), End, sum);
        let error = read(name, json!({ "location": "middle" })).unwrap_err();
        assert_eq!(error.path(), Some("configuration.location"));
    }
    check("fletcher32", json!({}), End, [171, 8, 197, 45]);

    let name = "jenkins_lookup3";
    check(name, json!({ "prefix": null }), End, [180, 180, 120, 210]);
    check(name, json!({ "initval": 1230 }), End, [30, 55, 114, 22]);
    check(name, json!({ "initval": 7, "prefix": [1, 2, 3, 4, 255] }), End, [26, 76, 112, 42]);
    assert_eq!(read(name, json!({ "initval": -1 })).unwrap_err().path(), Some("configuration.initval"));
}

#[test]
fn fletcher32_reads_the_byte_order_of_old_hdf5() {
    assert_eq!(read("fletcher32", json!({})).unwrap().decode(b"abcde\x29\xc7\x4f\xf0", 5).unwrap(), b"abcde");
}
