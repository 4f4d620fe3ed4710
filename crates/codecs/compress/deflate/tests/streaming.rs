//! Streams, against flate2 with zlib-rs.

use std::io::{Read, Write};

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, GzBuilder};
use zcodecs_deflate::*;
use zcodecs_test_support::streams::{self, Lacks, Splits};
use zcodecs_test_support::{Random, mixed, noise};

const FORMATS: [Format; 3] = [Format::Raw, Format::Zlib, Format::Gzip];

fn their_decoding(stream: &[u8], format: Format) -> Vec<u8> {
    let mut content = Vec::new();
    match format {
        Format::Raw => flate2::read::DeflateDecoder::new(stream).read_to_end(&mut content),
        Format::Zlib => flate2::read::ZlibDecoder::new(stream).read_to_end(&mut content),
        _ => flate2::read::GzDecoder::new(stream).read_to_end(&mut content),
    }
    .unwrap();
    content
}

fn their_encoding(mut encoder: Compress, data: &[u8]) -> Vec<u8> {
    let mut stream = Vec::with_capacity(2 * data.len() + 100);
    let (first, second) = data.split_at(data.len() / 3);
    encoder.compress_vec(first, &mut stream, FlushCompress::Partial).unwrap();
    encoder.compress_vec(second, &mut stream, FlushCompress::Finish).unwrap();
    stream
}

fn encoding(encoder: &mut dyn Encode, data: &[u8]) -> Vec<u8> {
    zcodecs_stream::compress(encoder, data).unwrap()
}

#[test]
fn any_split_gives_the_same() {
    for (index, level) in [0, 1, 2, 6, 9].into_iter().enumerate() {
        let format = FORMATS[index % 3];
        let (mut encoder, mut decoder) =
            (StreamEncoder::new((format, level)).unwrap(), StreamDecoder::new(format));
        streams::check(
            &mut encoder,
            &mut decoder,
            |stream| their_decoding(stream, format),
            Lacks::default(),
            (12, 300_000),
        );
    }
}

#[test]
fn firmware_needs_no_heap() {
    const { assert!(stream_encoder_workspace_len(Settings::small(Format::Gzip)) <= 16 << 10) };
    const {
        assert!(
            stream_decoder_workspace_len(4096) + size_of::<StreamDecoder<&mut [u8]>>() <= 4096 + (12 << 10)
        )
    };
    for (settings, format, window) in [
        (Settings::small(Format::Gzip), Format::Gzip, 4096),
        (Settings::small(Format::Raw).with_window_log(15), Format::Raw, 32768),
        (Settings::new(Format::Zlib, 7).with_window_log(9), Format::Zlib, 512),
        (Settings::new(Format::Raw, 1).with_window_log(10), Format::Raw, 1024),
    ] {
        // Workspaces may be unaligned, and hold anything.
        let mut first = noise(1, stream_encoder_workspace_len(settings) + 1);
        let mut second = noise(2, stream_decoder_workspace_len(window) + 1);
        let mut encoder = StreamEncoder::new_in(settings, &mut first[1..]).unwrap();
        let mut decoder = StreamDecoder::new_in(format, &mut second[1..]);
        streams::check(
            &mut encoder,
            &mut decoder,
            |stream| their_decoding(stream, format),
            Lacks::default(),
            (14, 80_000),
        );

        for data in [mixed(3, 70_000), noise(3, 70_000), vec![]] {
            let (mut stream, mut content) = (vec![0; max_compressed_len(data.len())], vec![0; data.len()]);
            let len =
                compress_in(&data, &mut stream, settings, &mut first[..compress_workspace_len(settings)])
                    .unwrap();
            assert!(their_decoding(&stream[..len], format) == data);
            let workspace = &mut second[..decompress_workspace_len()];
            assert_eq!(decompress_in(&stream[..len], &mut content, format, workspace), Ok(data.len()));
            assert!(content == data);
        }
    }
}

#[test]
fn their_streams_in_any_split() {
    let mut workspace = vec![0; stream_decoder_workspace_len(32768)];
    for seed in 0..20 {
        let data = mixed(seed, Random(seed).magnitude(18));
        let level = Compression::new(seed as u32 % 10);
        let (encoder, format) = match seed % 3 {
            0 => (Compress::new(level, false), Format::Raw),
            1 => (Compress::new(level, true), Format::Zlib),
            _ => (Compress::new_gzip(level, 15), Format::Gzip),
        };
        let stream = their_encoding(encoder, &data);
        streams::check_decoder(&mut StreamDecoder::new(format), &stream, &data, Lacks::default(), seed);
        streams::check_decoder(
            &mut StreamDecoder::new_in(format, &mut workspace),
            &stream,
            &data,
            Lacks::default(),
            seed,
        );
    }
}

#[test]
fn a_stream_has_the_bytes_of_one_call() {
    let data = [mixed(1, 400_000), noise(1, 200_000), mixed(2, 100_000), vec![0; 600_000]].concat();
    for (level, len) in
        [0, 1, 5, 7].into_iter().flat_map(|level| [100, 20_000, data.len()].map(|len| (level, len)))
    {
        let stream = encoding(&mut StreamEncoder::new(level).unwrap(), &data[..len]);
        assert!(stream == compress(&data[..len], Format::Gzip, level).unwrap(), "level {level}, {len} bytes");
    }
}

#[test]
fn messages_share_their_history() {
    let (data, mut random) = (noise(8, 2000).repeat(200), Random(1));
    for settings in [
        Settings::small(Format::Raw),
        (Format::Raw, 1).into(),
        (Format::Raw, 5).into(),
        (Format::Raw, 9).into(),
    ] {
        let (mut encoder, mut decoder) = (StreamEncoder::new(settings).unwrap(), Decompress::new(false));
        let (mut rest, mut total, mut count, mut output) = (&data[..], 0, 0, [0; 2000]);
        while let Some(message) = rest.split_off(..random.magnitude(10)) {
            let progress = encoder.encode(message, &mut output, Flush::Sync).unwrap();
            let (frame, mut content) = (&output[..progress.produced], Vec::with_capacity(2000));
            decoder.decompress_vec(frame, &mut content, FlushDecompress::Sync).unwrap();
            assert!(content == message && frame.ends_with(&[0, 0, 0xff, 0xff]));
            (total, count) = (total + frame.len(), count + 1);
        }
        assert!(total < 3000 + 20 * count, "{settings:?}: {total} bytes in {count} messages");
    }
}

#[test]
fn a_window_that_does_not_fit_is_refused_with_its_size() {
    let (data, mut workspace) = (noise(1, 9000).repeat(2), vec![0; stream_decoder_workspace_len(8192)]);
    for format in FORMATS {
        let stream = compress(&data, format, 6).unwrap();
        let fault =
            streams::decode(&mut StreamDecoder::new_in(format, &mut workspace), &stream, Splits::NONE)
                .unwrap_err();
        assert_eq!(
            (fault.kind(), fault.needed()),
            (ErrorKind::Limit, Some(stream_decoder_workspace_len(32768) as u64))
        );
        let fault = streams::decode(StreamDecoder::new(format).window_limit(8999), &stream, Splits::NONE)
            .unwrap_err();
        assert_eq!((fault.kind(), fault.needed()), (ErrorKind::Limit, Some(32768)));
        let outcome = streams::decode(StreamDecoder::new(format).window_limit(9000), &stream, Splits::NONE);
        assert_eq!(outcome.is_ok_and(|content| content == data), format != Format::Zlib);
    }
    let fault = StreamEncoder::new_in(6, &mut workspace).unwrap_err();
    assert_eq!(fault.needed(), Some(stream_encoder_workspace_len(6.into()) as u64));
    assert_eq!(
        StreamEncoder::new(Settings::default().with_window_log(16)).unwrap_err().kind(),
        ErrorKind::Config
    );
}

#[test]
fn preset_dictionaries() {
    for (len, format) in [(1, Format::Zlib), (700, Format::Raw), (700, Format::Zlib), (50_000, Format::Zlib)]
    {
        let content = noise(1, len);
        let dictionary = Dictionary::new(&content).unwrap();
        let data = [&content[len - len.min(600)..], b"and more"].concat();
        let mut decoder = StreamDecoder::with_dictionary(format, dictionary.clone());
        let judge = |stream: &[u8]| {
            let (mut theirs, mut decoded) =
                (Decompress::new(format == Format::Zlib), Vec::with_capacity(20_000));
            if format == Format::Zlib {
                let error = theirs.decompress_vec(stream, &mut decoded, FlushDecompress::None).unwrap_err();
                assert_eq!(error.needs_dictionary(), Some(dictionary.id()));
            }
            theirs.set_dictionary(&content).unwrap();
            let rest = &stream[if format == Format::Zlib { 6 } else { 0 }..];
            theirs.decompress_vec(rest, &mut decoded, FlushDecompress::Finish).unwrap();
            decoded
        };
        for settings in [Settings::small(format), Settings::new(format, 1), Settings::new(format, 6)] {
            let mut encoder = StreamEncoder::with_dictionary(settings, dictionary.clone()).unwrap();
            let stream = encoding(&mut encoder, &data);
            assert!(judge(&stream) == data && stream.len() < 50, "{settings:?}: {} bytes", stream.len());
            streams::check(&mut encoder, &mut decoder, judge, Lacks::default(), (4, 9000));
            let mut output = vec![0; stream.len()];
            Encoder::new().compress_with_dictionary(&data, &mut output, settings, &dictionary).unwrap();
            assert_eq!(output, stream);
        }
        let mut theirs = Compress::new(Compression::default(), format == Format::Zlib);
        theirs.set_dictionary(&content).unwrap();
        let (stream, mut output) = (their_encoding(theirs, &data), vec![0; data.len()]);
        assert_eq!(
            Decoder::new().decompress_with_dictionary(&stream, &mut output, format, &dictionary),
            Ok(data.len())
        );
        assert_eq!(output, data);
        if format == Format::Zlib {
            let mut other = StreamDecoder::with_dictionary(format, Dictionary::from_static(b"other"));
            let message = streams::decode(&mut other, &stream, Splits::NONE).unwrap_err().to_string();
            assert!(message.contains(&format!("{:#010x}", dictionary.id())), "{message}");
        }
    }
    let mut gzip = StreamEncoder::with_dictionary(6, Dictionary::from_static(b"no")).unwrap();
    assert_eq!(gzip.encode(b"", &mut [], Flush::None).unwrap_err().kind(), ErrorKind::Config);
}

#[test]
fn gzip_header_fields() {
    let mut header = GzipHeader::new();
    header.name = Some(b"a.csv");
    header.comment = Some(b"");
    header.extra = Some(b"AB\x01\0\0");
    (header.mtime, header.os) = (1_700_000_000, 3);

    let ours = encoding(&mut StreamEncoder::with_gzip_header(6, header).unwrap(), b"data");
    let reader = flate2::read::GzDecoder::new(&ours[..]);
    let read = reader.header().unwrap();
    assert_eq!((read.filename(), read.comment(), read.extra()), (header.name, header.comment, header.extra));
    assert_eq!((read.mtime(), read.operating_system()), (header.mtime, 3));
    assert_eq!(their_decoding(&ours, Format::Gzip), b"data");

    let builder = GzBuilder::new().filename("a.csv").comment("").extra(header.extra.unwrap());
    let mut writer = builder.mtime(header.mtime).operating_system(3).write(Vec::new(), Compression::fast());
    writer.write_all(b"data").unwrap();
    let theirs = writer.finish().unwrap();
    assert_eq!(GzipHeader::parse(&theirs), Ok(header));
    assert_eq!(GzipHeader::parse(&theirs[..20]).unwrap_err().kind(), ErrorKind::Truncated);
    let mut decoder = StreamDecoder::default();
    let members = [compress(b"my ", Format::Gzip, 1).unwrap(), vec![0; 2], theirs, vec![0; 2]].concat();
    for splits in [Splits::NONE, Splits::BYTES] {
        assert_eq!(streams::decode(&mut decoder, &members, splits).unwrap(), b"my data");
        assert_eq!(decoder.gzip_header(), Some(header));
    }

    header.name = Some(b"a\0b");
    assert_eq!(StreamEncoder::with_gzip_header(6, header).unwrap_err().kind(), ErrorKind::Config);
}
