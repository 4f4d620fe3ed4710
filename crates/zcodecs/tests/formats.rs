//! The choice of a stream's format at run time. Each format's own crate tests it against an independent one.

use std::io::{Read, Write};

use zcodecs::ErrorKind;
use zcodecs::stream::{AnyDecoder, Decode, FileDecoder, Format, compress, decompress};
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

#[test]
fn a_files_decoder_accounts_for_every_byte() {
    let data = mixed(2, 3000);
    for (format, named) in [(Format::Zlib, true), (Format::Zlib, false), (Format::Deflate, true)] {
        let mut decoder = FileDecoder::new(named.then_some(format)).unwrap();
        let [first, second] =
            [6, 0].map(|level| compress(&mut format.encoder(Some(level)).unwrap(), &data).unwrap());
        let padding = vec![0; if format == Format::Zlib { 5 } else { 0 }];
        let file = [&first[..], &padding, &second, &padding].concat();
        for splits in [Splits::NONE, Splits::BYTES] {
            assert_eq!(decode(decoder.output_limit(6000), &file, splits.clone()).unwrap(), data.repeat(2));
            let fault = decode(&mut decoder, &[&file[..], b"\xffjunk and more"].concat(), splits.clone())
                .unwrap_err();
            assert_eq!((fault.kind(), fault.byte()), (ErrorKind::Corrupt, Some(file.len() as u64)));
            let fault = decode(&mut decoder, &file[..file.len() - 9], splits.clone()).unwrap_err();
            assert_eq!((fault.kind(), fault.byte()), (ErrorKind::Truncated, Some(file.len() as u64 - 9)));
            let fault = decode(decoder.output_limit(5999), &file, splits).unwrap_err();
            assert!(fault.to_string().contains("limit of 5999"), "{fault}");
        }
    }
}

#[test]
fn every_crate_takes_a_level_where_it_takes_settings() {
    use zcodecs::{bz2, deflate, lz4, lzma, zstd};
    let data = mixed(3, 5000);
    macro_rules! check {
        ($format:ident, $($module:ident)::+) => {{
            let mut writer = $($module)::+::Writer::new(Vec::new(), 4).unwrap();
            writer.write_all(&data).unwrap();
            let file = writer.finish().unwrap();
            assert_eq!(file, compress(&mut Format::$format.encoder(Some(4)).unwrap(), &data).unwrap());
            assert_eq!(file, compress(&mut $($module)::+::StreamEncoder::new(4).unwrap(), &data).unwrap());
            let mut content = Vec::new();
            $($module)::+::Reader::new(&file[..]).read_to_end(&mut content).unwrap();
            assert_eq!(content, data);
        }};
    }
    check!(Gzip, deflate);
    check!(Zstd, zstd);
    check!(Lz4Frame, lz4::frame);
    check!(Bz2, bz2);
    check!(Xz, lzma);
    assert_eq!(lz4::compress(&data, -3), lz4::compress(&data, lz4::Mode::Fast(4)));
    assert_eq!(lz4::compress(&data, 9), lz4::compress(&data, lz4::Mode::High(9)));
    assert_eq!(lzma::compress(&data, 2), lzma::compress(&data, lzma::Settings::new(2).unwrap()));
    for error in [lzma::compress(&data, 13).unwrap_err(), lz4::frame::compress(&data, 13).unwrap_err()] {
        assert!(error.kind() == ErrorKind::Config && error.to_string().contains("not 13"), "{error}");
    }
}
