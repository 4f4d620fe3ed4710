//! The compressors, shuffles and checksums by themselves.

use std::io::{BufRead, Read, Write};

use zcodecs::*;

use crate::Outcome;

const DATA: &[u8; 64] = b"to be or not to be, to be or not to be, to be or not to be, ....";
const LIMIT: usize = 8 << 20;

/// Reusable coders, with room for `bound` bytes between them, give `DATA` back.
fn check(
    bound: usize,
    compress: impl FnOnce(&mut [u8]) -> Result<usize>,
    decompress: impl FnOnce(&[u8], &mut [u8]) -> Result<usize>,
) -> Result<()> {
    let (mut encoded, mut decoded) = (vec![0; bound], [0; 64]);
    let len = compress(&mut encoded)?;
    assert_eq!((decompress(&encoded[..len], &mut decoded)?, &decoded), (64, DATA));
    Ok(())
}

#[test]
fn zstd_in_one_piece() -> Outcome {
    use zcodecs_zstd::{
        Decoder, Dictionary, Encoder, Settings, compress, decompress, decompressed_len, max_compressed_len,
    };

    let settings = Settings::new(19).with_checksum(false).with_ldm(true).with_window_log(20)?;
    assert_eq!(decompress(&compress(DATA, settings)?, LIMIT)?, DATA);
    assert_eq!(decompressed_len(&compress(DATA, -1)?)?, Some(64));
    let (mut encoder, mut decoder, bound) = (Encoder::new(), Decoder::new(), max_compressed_len(64));
    decoder.validate_checksums(false);
    check(
        bound,
        |output| encoder.compress(DATA, output, 3),
        |data, output| decoder.decompress(data, output),
    )?;

    let dictionary = Dictionary::new(&DATA[..20])?;
    assert_eq!((dictionary.id(), dictionary.content()), (0, Dictionary::raw(&DATA[..20])?.content()));
    Ok(check(
        bound,
        |output| encoder.compress_with_dictionary(DATA, output, Settings::default(), &dictionary),
        |data, output| decoder.decompress_with_dictionary(data, output, &dictionary),
    )?)
}

#[test]
fn zstd_streams() -> Outcome {
    use zstd::{Dictionary, Reader, StreamDecoder, StreamEncoder, Writer};

    let dictionary = Dictionary::raw(&DATA[..20])?;
    for (mut encoder, mut decoder) in [
        (StreamEncoder::new(1)?, StreamDecoder::new()),
        (
            StreamEncoder::with_dictionary(1, dictionary.clone())?,
            StreamDecoder::with_dictionary(dictionary.clone()),
        ),
    ] {
        let (mut input, mut stream, mut content) = (&DATA[..], Vec::new(), Vec::<u8>::new());
        while !input.is_empty() {
            stream.extend(encoder.push(&mut input)?);
        }
        stream.extend(encoder.flush()?);
        stream.extend(encoder.reset()?);
        stream.extend(encoder.finish()?);
        decoder.window_limit(LIMIT).validate_checksums(true).reset();
        let mut input = &stream[..];
        while !input.is_empty() {
            content.extend(decoder.push(&mut input)?);
        }
        decoder.finish()?;
        assert_eq!(content, DATA);
    }

    let mut writer = Writer::new(Vec::new(), 3)?;
    writer.write_all(DATA)?;
    writer.flush()?;
    assert_eq!(writer.get_ref().len(), writer.get_mut().len());
    let (first, second) = (writer.reset(Vec::new())?, writer.finish()?);
    let mut reader = Reader::new(&second[..]);
    assert!(reader.window_limit(LIMIT).validate_checksums(true).fill_buf()?.is_empty());
    reader.reset(&first[..]);
    assert_eq!(std::io::read_to_string(&mut reader)?.as_bytes(), DATA);
    assert!(reader.get_ref().is_empty() && reader.get_mut().is_empty() && reader.into_inner().is_empty());

    let (mut writer, mut content) = (Writer::with_dictionary(Vec::new(), 3, dictionary.clone())?, Vec::new());
    writer.write_all(DATA)?;
    Reader::with_dictionary(&writer.finish()?[..], dictionary).read_to_end(&mut content)?;
    assert_eq!(content, DATA);
    Ok(())
}

#[test]
fn blosc() -> Outcome {
    use zcodecs_blosc::{Compressor::*, *};

    let (mut encoder, mut decoder, mut part) = (Encoder::new(), Decoder::new(), [0; 5]);
    for (compressor, shuffle) in [Blosclz, Lz4, Lz4hc, Snappy, Zlib, Zstd]
        .into_iter()
        .zip([Shuffle::None, Shuffle::Bytes, Shuffle::Bits].repeat(2))
    {
        let settings = Settings::new(compressor, 5u8)?.with_shuffle(shuffle, 2).with_block_size(0);
        let frame = compress(DATA, settings)?;
        decoder.decompress_range(&frame, 3, &mut part, MAX_LEN)?;
        assert_eq!(
            (decompress(&frame, LIMIT)?, decompressed_len(&frame)?, &part),
            (DATA.into(), 64, b"be or")
        );
        check(
            max_compressed_len(64),
            |output| encoder.compress(DATA, output, settings),
            |data, output| decoder.decompress(data, output),
        )?;
    }
    assert_eq!(Lz4hc.name(), "lz4hc");
    Ok(())
}

#[test]
fn deflate_and_bz2() -> Outcome {
    for format in [deflate::Format::Raw, deflate::Format::Zlib, deflate::Format::Gzip] {
        assert_eq!(deflate::decompress(&deflate::compress(DATA, format, 9u8)?, format, LIMIT)?, DATA);
        check(
            deflate::max_compressed_len(64),
            |output| deflate::Encoder::new().compress(DATA, output, format, 1u8),
            |data, output| deflate::Decoder::new().validate_checksums(true).decompress(data, output, format),
        )?;
    }
    assert_eq!(bz2::decompress(&bz2::compress(DATA, 9u8)?, LIMIT)?, DATA);
    Ok(check(
        bz2::max_compressed_len(64),
        |output| bz2::Encoder::new().compress(DATA, output, 1u8),
        |data, output| bz2::Decoder::new().validate_checksums(true).decompress(data, output),
    )?)
}

#[test]
fn lz4_snappy_and_blosclz() -> Outcome {
    assert_eq!(lz4::decompress(&lz4::compress(DATA, lz4::Mode::High(9u8))?, LIMIT)?, DATA);
    check(
        lz4::max_compressed_len(64),
        |output| lz4::Encoder::new().compress(DATA, output, lz4::Mode::Fast(1i32)),
        |data, output| lz4::Decoder::new().decompress(data, output),
    )?;
    assert_eq!(snappy::decompress(&snappy::compress(DATA)?, LIMIT)?, DATA);
    check(
        snappy::max_compressed_len(64),
        |output| snappy::Encoder::new().compress(DATA, output),
        |data, output| snappy::Decoder::new().decompress(data, output),
    )?;
    assert_eq!(blosclz::decompress(&blosclz::compress(DATA, 9u8)?, LIMIT)?, DATA);
    Ok(check(
        blosclz::max_compressed_len(64),
        |output| blosclz::Encoder::new().compress(DATA, output, 5u8),
        |data, output| blosclz::Decoder::new().decompress(data, output),
    )?)
}

#[test]
fn lzma() -> Outcome {
    use lzma::*;

    let tuned =
        Settings::extreme(1u8)?.with_dictionary_size(4096)?.with_context_bits(0, 2, 2)?.with_nice_len(32)?;
    let filtered =
        tuned.with_filter(Filter::Delta { distance: 2 })?.with_filter(Filter::X86 { start_offset: 0 })?;
    for check in [Check::None, Check::Crc32, Check::Crc64, Check::Sha256] {
        let settings = filtered.with_mode(Mode::Fast).with_match_finder(MatchFinder::HashChain).with_depth(4);
        assert_eq!(decompress(&compress(DATA, settings.with_format(Format::Xz(check)))?, LIMIT)?, DATA);
    }
    for format in [Format::Alone, Format::RawLzma1, Format::RawLzma2] {
        let settings =
            tuned.with_format(format).with_mode(Mode::Normal).with_match_finder(MatchFinder::BinaryTree);
        assert_eq!(decompress_as(&compress(DATA, settings)?, settings, LIMIT)?, DATA);
        check(
            settings.max_compressed_len(64),
            |output| Encoder::new().compress(DATA, output, settings),
            |data, output| Decoder::new().decompress_as(data, output, settings),
        )?;
    }
    Ok(check(
        max_compressed_len(64),
        |output| Encoder::new().compress(DATA, output, Settings::new(0u8)?),
        |data, output| Decoder::new().validate_checksums(true).decompress(data, output),
    )?)
}

#[test]
fn pcodec() -> Outcome {
    use pcodec::{NumberType::*, *};

    for kind in [I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64] {
        let stream = compress(
            DATA,
            kind,
            Settings::new(8u8)?.with_mode(ModeSpec::Auto).with_page_len(16 / kind.size())?,
        )?;
        assert_eq!((number_type(&stream)?, decompress(&stream, kind, LIMIT)?), (Some(kind), DATA.into()));
    }
    for delta in [DeltaSpec::Auto, DeltaSpec::Consecutive(2), DeltaSpec::Lookback] {
        let settings = Settings::default().with_mode(ModeSpec::Classic).with_delta(delta)?;
        check(
            max_compressed_len(64, U16, settings),
            |output| Encoder::new().compress(DATA, output, U16, settings),
            |data, output| Decoder::new().decompress(data, output, U16),
        )?;
    }
    Ok(())
}

#[test]
fn zfp() -> Outcome {
    use zfp::{NumberType::*, *};

    for kind in [I8, I16, I32, I64, U8, U16, U32, U64, F16, BF16, F32, F64] {
        let settings = Settings::new(kind, &[64 / kind.size()], Mode::Reversible)?;
        check(
            max_compressed_len(settings),
            |output| Encoder::new().compress(DATA, output, settings),
            |data, output| Decoder::new().decompress(data, output, settings),
        )?;
    }
    let (ones, expert) = (
        1f32.to_le_bytes().repeat(4),
        Mode::Expert { min_bits: 1, max_bits: 99, max_precision: 9, min_exponent: -9 },
    );
    for mode in [Mode::FixedRate(16.0), Mode::FixedPrecision(9), Mode::FixedAccuracy(0.1), expert] {
        let stream = compress(&ones, Settings::new(F32, &[4], mode)?.with_header()?)?;
        let settings = Settings::from_header(&stream)?;
        assert_eq!((settings.number_type(), settings.shape()), (F32, &[4][..]));
        assert_eq!(decompress(&stream, settings, LIMIT)?, ones);
    }
    Ok(())
}

#[test]
fn shuffles_and_checksums() -> Outcome {
    let (mut there, mut back) = ([0; 8], [0; 8]);
    shuffle::shuffle(b"a1b2c3d4", &mut there, 2)?;
    shuffle::unshuffle(&there, &mut back, 2)?;
    assert_eq!((&there, &back), (b"abcd1234", b"a1b2c3d4"));
    shuffle::bitshuffle(&[1; 8], &mut there, 1)?;
    shuffle::bitunshuffle(&there, &mut back, 1)?;
    assert_eq!((there, back), ([255, 0, 0, 0, 0, 0, 0, 0], [1; 8]));

    let sums = [crc32::checksum, crc32c::checksum, adler32::checksum].map(|checksum| checksum(b"123456789"));
    assert_eq!(sums, [0xcbf4_3926, 0xe306_9283, 0x091e_01de]);
    assert_eq!((fletcher32::checksum(&[1, 2]), lookup3::checksum(b"", 0)), (0x0102_0102, 0xdead_beef));
    Ok(())
}
