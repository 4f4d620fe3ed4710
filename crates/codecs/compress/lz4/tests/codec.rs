//! The codec `numcodecs.lz4`.

use zcodecs_core::{BytesToBytesCodec, ErrorKind};
use zcodecs_lz4::Lz4Codec;
use zcodecs_test_support::mixed;

#[test]
fn we_read_numcodecs() {
    let codec = Lz4Codec::default();
    assert_eq!(codec.decode(b"d\0\0\0_zarr \x05\0GPzarr ", 100).unwrap(), b"zarr ".repeat(20));
    assert_eq!(codec.decode(&[0; 5], 0).unwrap(), b"");
}

#[test]
fn lz4_flex_reads_ours() {
    // The zeros come close to the highest ratio that a header may declare.
    for data in [vec![], mixed(1, 100_000), vec![0; 1 << 22]] {
        let encoded = Lz4Codec::new(3).encode(&data).unwrap();
        assert!(lz4_flex::block::decompress_size_prepended(&encoded).unwrap() == data);
        assert!(Lz4Codec::default().decode(&encoded, data.len()).unwrap() == data);
    }
}

#[test]
fn a_wrong_header_or_block_is_named() {
    let cases: [(&[u8], _, _); 5] = [
        (b"\x01\0", ErrorKind::Truncated, "2 bytes are too few for the header of 4 (at byte 0)"),
        (
            b"\0\0\0\x40\x10a",
            ErrorKind::Truncated,
            "declares 1073741824 bytes, which the 2 that follow cannot hold (at byte 0)",
        ),
        (
            b"\x02\0\0\0\x10a",
            ErrorKind::Corrupt,
            "decodes to 1 bytes, not the 2 that it declares (at byte 0)",
        ),
        (
            b"\x01\0\0\0\x20ab",
            ErrorKind::Corrupt,
            "decodes to more than the 1 bytes that it declares (at byte 0)",
        ),
        (b"\x05\0\0\0\x10a\0\0\0", ErrorKind::Corrupt, "a match has an offset of 0 (at byte 8)"),
    ];
    for (encoded, kind, message) in cases {
        let error = Lz4Codec::default().decode(encoded, usize::MAX).unwrap_err();
        assert_eq!((error.kind(), error.to_string()), (kind, format!("numcodecs.lz4: {message}")));
    }
}

#[test]
#[cfg(feature = "json")]
fn any_acceleration_is_kept_and_the_default_is_1() {
    use zcodecs_core::NamedCodec;
    use zcodecs_core::json::{FromConfig, Registry, json};

    let entry =
        |acceleration| json!({ "name": "numcodecs.lz4", "configuration": { "acceleration": acceleration } });
    let read = |entry| Lz4Codec::from_config(&entry, &Registry::new());
    assert_eq!(read(json!({ "name": "numcodecs.lz4" })).unwrap().to_json(), entry(json!(1)));
    for acceleration in [-1, 0, 10, 1_000_000] {
        assert_eq!(read(entry(json!(acceleration))).unwrap().to_json(), entry(json!(acceleration)));
    }
    assert_eq!(read(entry(json!("fast"))).unwrap_err().path(), Some("configuration.acceleration"));
}
