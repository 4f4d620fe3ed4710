//! The choice of a stream's format at run time. Each format's own crate tests it against an independent one.

use zcodecs::ErrorKind;
use zcodecs::stream::{AnyDecoder, Format, compress, decompress};
use zcodecs_test_support::mixed;
use zcodecs_test_support::streams::{Lacks, Splits, check_decoder, decode};

#[test]
fn every_format_is_known_by_its_name_and_its_magic_number() {
    let (data, mut any) = (mixed(1, 5000), AnyDecoder::new());
    for &format in Format::ALL {
        assert_eq!(format.to_string().to_uppercase().parse(), Ok(format));
        for level in [None, Some(*format.levels().start())] {
            let stream = compress(&mut format.encoder(level).unwrap(), &data).unwrap();
            assert_eq!(decompress(&mut format.decoder().unwrap(), &stream, data.len()).unwrap(), data);
            if format != Format::Deflate {
                assert_eq!(Format::from_magic(&stream[..6]), Some(format));
                let end = matches!(format, Format::SnappyFrame);
                check_decoder(&mut any, &stream, &data, Lacks { end, ..Lacks::default() }, 1);
                assert_eq!(
                    (decode(&mut any, &stream, Splits::BYTES).unwrap(), any.format()),
                    (data.clone(), Some(format))
                );
            }
        }
        assert_eq!(format.encoder(Some(format.levels().end() + 1)).err().unwrap().kind(), ErrorKind::Config);
    }
    assert!("zip".parse::<Format>().unwrap_err().message().contains("lz4-frame"));
}

#[test]
fn skippable_frames_may_come_first() {
    let skippable = b"\x50\x2a\x4d\x18\x03\0\0\0abc\x5f\x2a\x4d\x18\0\0\0\0";
    let mut any = AnyDecoder::new();
    for format in [Format::Zstd, Format::Lz4Frame] {
        let stream =
            [skippable, &compress(&mut format.encoder(None).unwrap(), b"data").unwrap()[..]].concat();
        for splits in [Splits::NONE, Splits::BYTES] {
            assert_eq!(decode(&mut any, &stream, splits).unwrap(), b"data");
        }
    }
    assert_eq!(decode(&mut any, skippable, Splits::NONE).unwrap(), b"");
    for (data, kind, byte) in [
        (&skippable[..9], ErrorKind::Truncated, 9),
        (b"", ErrorKind::Truncated, 0),
        (b"plain text", ErrorKind::Corrupt, 0),
    ] {
        let fault = decode(&mut any, data, Splits::BYTES).unwrap_err();
        assert_eq!((fault.kind(), fault.byte()), (kind, Some(byte)));
    }
}
