//! The Zarr codec and its configuration.
#![cfg(feature = "json")]

use zcodecs_bz2::{Bz2Codec, ErrorKind};
use zcodecs_core::json::{Registry, Strictness, json};
use zcodecs_core::{BytesToBytesCodec, Scratch};

#[test]
fn the_level_defaults_to_1_and_never_blocks_a_read() {
    let level = |config, strictness| {
        let metadata = json!({ "name": "numcodecs.bz2", "configuration": config });
        let codec = Registry::new().add_compressor::<Bz2Codec>().codec(&metadata, strictness);
        codec.ok().map(|codec| codec.as_named().config().unwrap()["level"].as_u64().unwrap())
    };
    assert_eq!(level(json!({}), Strictness::Strict), Some(1));
    assert_eq!(level(json!({ "level": 9 }), Strictness::Strict), Some(9));
    assert_eq!(level(json!({ "level": 0 }), Strictness::Strict), None);
    assert_eq!(level(json!({ "level": 0, "other": 1 }), Strictness::Tolerant), Some(1));
    assert_eq!(Bz2Codec::new(10).unwrap_err().kind(), ErrorKind::Config);
}

#[test]
fn the_crcs_can_be_skipped() {
    let (codec, mut scratch, mut output) = (Bz2Codec::new(7).unwrap(), Scratch::new(), [0; 10]);
    let mut encoded = codec.encode(b"some bytes").unwrap();
    assert!(encoded.starts_with(b"BZh7"));
    encoded[10] ^= 1;
    assert_eq!(
        codec.decode_into(&encoded, &mut output, &mut scratch).unwrap_err().kind(),
        ErrorKind::Checksum
    );
    scratch.options_mut().validate_checksums = false;
    assert_eq!(codec.decode_into(&encoded, &mut output, &mut scratch), Ok(10));
    assert_eq!(&output, b"some bytes");
}
