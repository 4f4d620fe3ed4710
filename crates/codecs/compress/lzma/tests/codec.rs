//! The Zarr codec and its configuration.
#![cfg(feature = "json")]

use zcodecs_core::json::{Registry, Strictness, Value, json};
use zcodecs_core::{BytesToBytesCodec, Codec, Scratch};
use zcodecs_lzma::{
    Check, ErrorKind, Filter, Format, LzmaCodec, MatchFinder, Mode, Result, Settings, compress,
};
use zcodecs_test_support::mixed;

const LZMA1: u64 = 0x4000_0000_0000_0001;
const EXTREME: u32 = 1 << 31;

fn read(config: &Value, strictness: Strictness) -> Result<Box<dyn BytesToBytesCodec>> {
    let metadata = json!({ "name": "numcodecs.lzma", "configuration": config });
    match Registry::new().add_compressor::<LzmaCodec>().codec(&metadata, strictness)? {
        Codec::Compressor(codec) => Ok(codec),
        other => panic!("{other:?}"),
    }
}

#[test]
fn configurations_mean_what_they_do_in_python() -> Result<()> {
    let usual = Settings::default();
    let tuned = usual.with_dictionary_size(5000)?.with_context_bits(1, 2, 3)?.with_nice_len(9)?.with_depth(3);
    let cases = [
        (json!({}), usual),
        (json!({ "format": 1, "check": -1, "preset": null, "filters": null }), usual),
        (json!({ "check": 0, "preset": 0 }), Settings::new(0)?.with_format(Format::Xz(Check::None))),
        (json!({ "check": 1 }), usual.with_format(Format::Xz(Check::Crc32))),
        (json!({ "check": 4, "preset": 9 | EXTREME }), Settings::extreme(9)?),
        (json!({ "check": 10 }), usual.with_format(Format::Xz(Check::Sha256))),
        (json!({ "format": 2, "check": 0, "preset": 3 }), Settings::new(3)?.with_format(Format::Alone)),
        (json!({ "format": 2, "filters": [{ "id": LZMA1 }] }), usual.with_format(Format::Alone)),
        (
            json!({ "filters": [{ "id": 4, "start_offset": 7 }, { "id": 3 }, { "id": 33 }] }),
            usual.with_filter(Filter::X86 { start_offset: 7 })?.with_filter(Filter::Delta { distance: 1 })?,
        ),
        (
            json!({ "filters": [{ "id": 8 }, { "id": 33 }] }),
            usual.with_filter(Filter::ArmThumb { start_offset: 0 })?,
        ),
        (
            json!({ "format": 3, "filters": [{ "id": 3, "dist": 4 }, { "id": 33, "preset": 1 }] }),
            Settings::new(1)?.with_format(Format::RawLzma2).with_filter(Filter::Delta { distance: 4 })?,
        ),
        (
            json!({ "format": 3, "filters": [{
                "id": LZMA1, "dict_size": 5000, "lc": 1, "lp": 2, "pb": 3, "mode": 1, "nice_len": 9, "mf": 3, "depth": 3
            }] }),
            tuned
                .with_mode(Mode::Fast)
                .with_match_finder(MatchFinder::HashChain)
                .with_format(Format::RawLzma1),
        ),
    ];
    let data = mixed(4, 9000);
    for (config, settings) in cases {
        let (codec, encoded) = (read(&config, Strictness::Strict)?, compress(&data, settings)?);
        assert_eq!(format!("{codec:?}"), format!("{:?}", LzmaCodec::new(settings)?), "{config}");
        assert!(codec.encode(&data)? == encoded && codec.decode(&encoded, data.len())? == data, "{config}");
        let written = read(&codec.config().unwrap(), Strictness::Strict)?;
        assert_eq!(format!("{written:?}"), format!("{codec:?}"), "{config}");
    }
    Ok(())
}

#[test]
fn what_only_an_encoder_needs_never_blocks_a_read() {
    let (xz, alone, raw) = (Format::Xz(Check::Crc32), Format::Alone, Format::RawLzma2);
    let cases = [
        (json!({ "format": 0 }), "format", xz),
        (json!({ "format": 0 }), "format", alone),
        (json!({ "check": 2 }), "check", xz),
        (json!({ "format": 2, "check": 4 }), "check", alone),
        (json!({ "preset": 10 }), "preset", xz),
        (json!({ "threads": 2 }), "threads", xz),
        (json!({ "preset": 1, "filters": [{ "id": 33 }] }), "preset", xz),
        (json!({ "filters": [{ "id": 12 }, { "id": 33 }] }), "filters[0].id", xz),
        (json!({ "filters": [{ "id": 3, "dist": 0 }, { "id": 33 }] }), "filters[0].dist", xz),
        (json!({ "filters": [{ "id": LZMA1 }] }), "filters", xz),
        (json!({ "format": 2, "filters": [{ "id": 3 }, { "id": LZMA1 }] }), "filters", alone),
        (json!({ "format": 3, "filters": [{ "id": 33, "lc": 4, "lp": 1 }] }), "filters[0]", raw),
        (json!({ "format": 3, "filters": [{ "id": 33, "dict_size": 1 }] }), "filters[0].dict_size", raw),
    ];
    for (config, path, format) in cases {
        let error = read(&config, Strictness::Strict).unwrap_err();
        assert_eq!(error.path(), Some(&*format!("configuration.{path}")), "{error}");
        let encoded = compress(b"some bytes", Settings::default().with_format(format)).unwrap();
        assert_eq!(read(&config, Strictness::Tolerant).unwrap().decode(&encoded, 99).unwrap(), b"some bytes");
    }
}

#[test]
fn a_raw_stream_needs_its_filters() {
    let cases = [
        (json!(null), "is required"),
        (json!([]), "the last filter must be"),
        (json!([{ "id": 33 }, { "id": 33 }]), "only the last filter"),
        (json!([{ "id": 3 }, { "id": 3 }, { "id": 3 }, { "id": 3 }, { "id": 33 }]), "at most three"),
        (json!([{ "id": 3, "distance": 4 }, { "id": 33 }]), "not a known key"),
        (json!([{ "id": LZMA1, "lc": 4, "lp": 1 }]), "lc + lp"),
        (json!([{ "id": 12 }, { "id": 33 }]), "the filter with id 12 is unknown"),
        (json!([{ "id": 10, "start_offset": 2 }, { "id": 33 }]), "a multiple of 4"),
    ];
    for (filters, cause) in cases {
        let error = read(&json!({ "format": 3, "filters": filters }), Strictness::Tolerant).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
    assert!(read(&json!({ "format": 4 }), Strictness::Tolerant).is_err());
}

#[test]
fn the_check_can_be_skipped() {
    let (codec, mut scratch, mut output) = (LzmaCodec::default(), Scratch::new(), [0; 10]);
    let mut encoded = codec.encode(b"some bytes").unwrap();
    // The index and the footer come after it.
    *encoded.iter_mut().nth_back(8 + 12).unwrap() ^= 1;
    assert_eq!(
        codec.decode_into(&encoded, &mut output, &mut scratch).unwrap_err().kind(),
        ErrorKind::Checksum
    );
    scratch.options_mut().validate_checksums = false;
    assert_eq!(codec.decode_into(&encoded, &mut output, &mut scratch), Ok(10));
    assert_eq!(&output, b"some bytes");
}
