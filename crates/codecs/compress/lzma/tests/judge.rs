//! Both directions against lzma-rust2.

use std::io::{Read, Write};

use lzma_rust2 as judge;
use proptest::prelude::*;
use zcodecs_lzma::{Check, Decoder, Encoder, ErrorKind, Filter, Format, MatchFinder, Mode, Settings};
use zcodecs_lzma::{Flush, StreamDecoder, StreamEncoder};
use zcodecs_lzma::{compress, decompress, decompress_as, max_compressed_len};
use zcodecs_test_support::streams::{self, Lacks, Splits};
use zcodecs_test_support::{Random, any_bytes, mixed, noise, seeded};

const CHECKS: [(Check, judge::CheckType); 4] = [
    (Check::None, judge::CheckType::None),
    (Check::Crc32, judge::CheckType::Crc32),
    (Check::Crc64, judge::CheckType::Crc64),
    (Check::Sha256, judge::CheckType::Sha256),
];
/// Small, so that matches go out of reach and the match finder's ring wraps.
const DICTIONARY: u32 = 5000;

fn read_all(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn their_options(preset: u32, (lc, lp, pb): (u32, u32, u32)) -> judge::LzmaOptions {
    judge::LzmaOptions { dict_size: 1 << 16, lc, lp, pb, ..judge::LzmaOptions::with_preset(preset) }
}

fn their_xz(data: &[u8], change: impl FnOnce(&mut judge::XzOptions)) -> Vec<u8> {
    let mut options = judge::XzOptions::with_preset(1);
    options.lzma_options.dict_size = 1 << 16;
    change(&mut options);
    let mut writer = judge::XzWriter::new(Vec::new(), options).unwrap();
    writer.write_all(data).unwrap();
    writer.finish().unwrap()
}

fn check_our_xz(data: &[u8], settings: &Settings) -> usize {
    let encoded = compress(data, *settings).unwrap();
    assert!(read_all(judge::XzReader::new(&encoded[..], false)) == data);
    assert!(decompress(&encoded, data.len()).unwrap() == data);
    encoded.len()
}

fn context_bits() -> impl Strategy<Value = (u32, u32, u32)> {
    (0..=4u32).prop_flat_map(|lc| (Just(lc), 0..=4 - lc, 0..=4u32))
}

fn tunings() -> impl Strategy<Value = Settings> {
    let mode = prop_oneof![Just(Mode::Fast), Just(Mode::Normal)];
    let finder = prop_oneof![Just(MatchFinder::HashChain), Just(MatchFinder::BinaryTree)];
    let nice_len = prop_oneof![2..20u32, 2..=273u32, Just(273)];
    (mode, finder, nice_len, 0..9u32, prop_oneof![Just(4096), Just(DICTIONARY)]).prop_map(
        |(mode, finder, nice_len, depth, dictionary)| {
            let settings = Settings::default().with_mode(mode).with_match_finder(finder).with_depth(depth);
            settings.with_nice_len(nice_len).unwrap().with_dictionary_size(dictionary).unwrap()
        },
    )
}

fn branch_filters(start_offset: u32) -> [(Filter, judge::FilterType, u32); 8] {
    use judge::FilterType::*;
    [
        (Filter::X86 { start_offset }, BcjX86),
        (Filter::PowerPc { start_offset }, BcjPpc),
        (Filter::Ia64 { start_offset }, BcjIa64),
        (Filter::Arm { start_offset }, BcjArm),
        (Filter::ArmThumb { start_offset }, BcjArmThumb),
        (Filter::Sparc { start_offset }, BcjSparc),
        (Filter::Arm64 { start_offset }, BcjArm64),
        (Filter::RiscV { start_offset }, BcjRiscv),
    ]
    .map(|(ours, theirs)| (ours, theirs, start_offset))
}

/// A filter, and the judge's name and number for it.
fn filters() -> impl Strategy<Value = (Filter, judge::FilterType, u32)> {
    prop_oneof![
        prop_oneof![1..=8u32, Just(256)].prop_map(|distance| (
            Filter::Delta { distance },
            judge::FilterType::Delta,
            distance
        )),
        (0..8usize, 0..1u32 << 26).prop_map(|(kind, offset)| branch_filters(16 * offset)[kind]),
    ]
}

/// Dense in the opcodes and the operand bytes that the branch filters look for.
fn branchy(seed: u64, len: usize) -> Vec<u8> {
    let pieces: [&[u8]; 20] = [
        &[0xe8],
        &[0xe9],
        &[0],
        &[0xff],
        &[0xfe],
        &[1],
        &[0xeb],
        &[0x48],
        &[0x40, 0],
        &[0x7f, 0xff],
        &[0x94],
        &[0, 0x90],
        &[0xf3, 0x12, 0xfd],
        &[0x16],
        &[0x50],
        &[0xef, 0x30],
        &[0x17, 0x31],
        &[0x97, 0],
        &[0x97, 0x10, 5, 9, 0xe7, 0x80, 0x90],
        &[0x17, 0],
    ];
    let (mut random, mut bytes) = (Random(seed), Vec::new());
    while bytes.len() < len {
        bytes.extend(*pieces.get(random.below(28)).unwrap_or(&&[random.bits() as u8][..]));
    }
    bytes[..len].to_vec()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn xz_both_ways(data in any_bytes(20_000), preset in 0..=9u8, extreme: bool, check in 0..4usize) {
        let settings = if extreme { Settings::extreme(preset) } else { Settings::new(preset) };
        check_our_xz(&data, &settings.unwrap().with_format(Format::Xz(CHECKS[check].0)));
        let theirs = their_xz(&data, |options| {
            options.lzma_options = their_options(preset.into(), (3, 0, 2));
            options.check_type = CHECKS[check].1;
        });
        prop_assert_eq!(decompress(&theirs, data.len()).unwrap(), data);
    }

    #[test]
    fn filters_both_ways(seed: u64, len in 0..3000usize, chain in prop::collection::vec(filters(), 1..=3)) {
        let data = branchy(seed, len);
        let add = |settings: Settings, &(filter, ..): &(Filter, _, _)| settings.with_filter(filter).unwrap();
        let settings = chain.iter().fold(Settings::new(0).unwrap(), add);
        check_our_xz(&data, &settings);
        let theirs = their_xz(&data, |options| {
            chain.iter().rev().for_each(|&(_, filter, number)| options.prepend_pre_filter(filter, number));
        });
        prop_assert_eq!(&decompress(&theirs, len).unwrap(), &data);
        for raw in [Format::RawLzma1, Format::RawLzma2].map(|format| settings.with_format(format)) {
            prop_assert_eq!(&decompress_as(&compress(&data, raw).unwrap(), raw, len).unwrap(), &data);
        }
    }

    #[test]
    fn they_read_our_other_formats(data in any_bytes(30_000), settings in tunings(), (lc, lp, pb) in context_bits()) {
        let settings = settings.with_context_bits(lc, lp, pb).unwrap();
        let ours = |format| compress(&data, settings.with_format(format)).unwrap();
        let (alone, raw1, raw2) = (ours(Format::Alone), ours(Format::RawLzma1), ours(Format::RawLzma2));
        prop_assert_eq!(&read_all(judge::LzmaReader::new_mem_limit(&alone[..], u32::MAX, None).unwrap()), &data);
        let reader = judge::LzmaReader::new(&raw1[..], u64::MAX, lc, lp, pb, DICTIONARY, None).unwrap();
        prop_assert_eq!(&read_all(reader), &data);
        prop_assert_eq!(&read_all(judge::Lzma2Reader::new(&raw2[..], DICTIONARY, None)), &data);
    }

    #[test]
    fn we_read_their_other_formats(data in any_bytes(10_000), preset in 0..=6u32, bits in context_bits()) {
        let options = their_options(preset, bits);
        let lzma1 = |header, marker, size| {
            let mut writer = judge::LzmaWriter::new(Vec::new(), &options, header, marker, size).unwrap();
            writer.write_all(&data).unwrap();
            writer.finish().unwrap()
        };
        let size = Some(data.len() as u64);
        for (marker, size) in [(true, None), (false, size), (true, size)] {
            prop_assert_eq!(&decompress(&lzma1(true, marker, size), data.len()).unwrap(), &data);
        }
        let raw = Settings::default().with_context_bits(bits.0, bits.1, bits.2).unwrap().with_format(Format::RawLzma1);
        prop_assert_eq!(&decompress_as(&lzma1(false, true, None), raw, data.len()).unwrap(), &data);

        let mut writer = judge::Lzma2Writer::new(Vec::new(), judge::Lzma2Options { lzma_options: options, chunk_size: None });
        writer.write_all(&data).unwrap();
        let raw = Settings::default().with_format(Format::RawLzma2);
        prop_assert_eq!(&decompress_as(&writer.finish().unwrap(), raw, data.len()).unwrap(), &data);
    }

    #[test]
    fn output_depends_only_on_input(
        earlier in any_bytes(9000),
        data in any_bytes(6000),
        [first, second] in [tunings(), tunings()],
        format in prop_oneof![Just(Format::Xz(Check::Crc32)), Just(Format::Alone)],
    ) {
        let (mut encoder, mut decoder) = (Encoder::new(), Decoder::new());
        let mut buffer = vec![0xaa; max_compressed_len(9000)];
        let len = encoder.compress(&earlier, &mut buffer, first).unwrap();
        decoder.decompress(&buffer[..len], &mut vec![0; earlier.len()]).unwrap();

        let settings = second.with_format(format);
        let expected = compress(&data, settings).unwrap();
        for room in [expected.len() / 2, expected.len() - 1] {
            let error = encoder.compress(&data, &mut buffer[..room], settings).unwrap_err();
            prop_assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
        }
        let exact = &mut buffer[..expected.len()];
        prop_assert_eq!(encoder.compress(&data, exact, settings), Ok(expected.len()));
        prop_assert_eq!(&*exact, &expected);

        let mut output = vec![0xaa; data.len()];
        prop_assert_eq!(decoder.decompress(&expected, &mut output), Ok(data.len()));
        prop_assert_eq!(&output, &data);
        if let Some(short) = output.get_mut(1..) {
            prop_assert_eq!(decoder.decompress(&expected, short).unwrap_err().kind(), ErrorKind::OutputTooSmall);
        }
    }
}

#[test]
fn stored_and_packed_chunks_in_every_order() {
    let (stored, packed) = (noise(1, 140_000), mixed(5, 100_000));
    let long = noise(2, 5000).repeat(500);
    let orders = [
        [&stored[..], &packed, &noise(3, 140_000), &packed].concat(),
        [&long[..], &stored, &packed].concat(),
    ];
    for (data, preset) in orders.iter().flat_map(|data| [(data, 1), (data, 4)]) {
        check_our_xz(data, &Settings::new(preset).unwrap());
    }
    for data in orders {
        assert!(decompress(&their_xz(&data, |_| {}), data.len()).unwrap() == data);
    }
    assert!(check_our_xz(&stored, &Settings::default()) < stored.len() + 80);
}

#[test]
fn several_blocks_and_streams() {
    let data = mixed(7, 40_000);
    let blocks = their_xz(&data, |options| {
        options.lzma_options.dict_size = 4096;
        options.set_block_size(9000.try_into().ok());
        options.prepend_pre_filter(judge::FilterType::Delta, 2);
    });
    let sha256 = their_xz(b"more", |options| options.check_type = judge::CheckType::Sha256);
    let encoded = [&blocks[..], &[0; 8], &their_xz(b"", |_| {}), &sha256, &[0; 4]].concat();
    assert!(decompress(&encoded, 50_000).unwrap() == [&data[..], b"more"].concat());
}

/// From `printf 'two blocks' | xz -T2 --block-size=5 -C crc32`.
#[test]
fn block_headers_with_sizes() {
    let hex = "\
        fd377a585a0000016922de3602c00905210116009c8e210101000474776f206200000000fc812b4902c0090521011600\
        9c8e21010100046c6f636b7300000000976d31fc00021905190500009dc85e353e300d8b020000000001595a";
    let bytes =
        (0..hex.len()).step_by(2).map(|index| u8::from_str_radix(&hex[index..index + 2], 16).unwrap());
    assert_eq!(decompress(&bytes.collect::<Vec<_>>(), 10).unwrap(), b"two blocks");
}

#[test]
fn dictionary_resets_inside_a_stream() {
    let data = mixed(8, 300_000);
    let lzma_options = judge::LzmaOptions { dict_size: 4096, ..judge::LzmaOptions::with_preset(0) };
    let options = judge::Lzma2Options { lzma_options, chunk_size: 5001.try_into().ok() };
    let mut writer = judge::Lzma2Writer::new(Vec::new(), options);
    for piece in data.chunks(7001) {
        writer.write_all(piece).unwrap();
        writer.flush().unwrap();
    }
    let raw = Settings::default().with_format(Format::RawLzma2);
    assert!(decompress_as(&writer.finish().unwrap(), raw, data.len()).unwrap() == data);
}

#[test]
fn every_branch_filter_both_ways() {
    let data = branchy(1, 40_001);
    let stream_of = |settings: Settings| compress(&data, settings.with_format(Format::RawLzma2)).unwrap();
    for (filter, theirs, offset) in [branch_filters(0), branch_filters(0x0800_1230)].concat() {
        let settings = Settings::new(0).unwrap().with_filter(filter).unwrap();
        assert!(stream_of(settings) != stream_of(Settings::new(0).unwrap()), "{filter:?} finds nothing");
        check_our_xz(&data, &settings);
        let theirs = their_xz(&data, |options| options.prepend_pre_filter(theirs, offset));
        assert!(streams::decode(&mut StreamDecoder::new(), &theirs, Splits::seeded(3)).unwrap() == data);
    }
}

#[test]
fn streams_split_anywhere() {
    let small = |preset| Settings::new(preset).unwrap().with_dictionary_size(DICTIONARY).unwrap();
    let delta = small(1).with_filter(Filter::Delta { distance: 3 }).unwrap();
    let thumb = delta.with_filter(Filter::ArmThumb { start_offset: 0 }).unwrap();
    let xz: fn(&[u8]) -> Vec<u8> = |stream| read_all(judge::XzReader::new(stream, false));
    let alone: fn(&[u8]) -> Vec<u8> =
        |stream| read_all(judge::LzmaReader::new_mem_limit(stream, u32::MAX, None).unwrap());
    let raw: fn(&[u8]) -> Vec<u8> = |stream| read_all(judge::Lzma2Reader::new(stream, DICTIONARY, None));
    for (settings, judge, flush) in [
        (small(6), xz, false),
        (delta.with_format(Format::Xz(Check::Sha256)), xz, false),
        (thumb.with_format(Format::Xz(Check::Crc32)), xz, false),
        (small(1).with_format(Format::Alone), alone, true),
        (small(1).with_format(Format::RawLzma2), raw, false),
    ] {
        let (mut encoder, mut decoder) =
            (StreamEncoder::new(settings).unwrap(), StreamDecoder::with_settings(settings));
        streams::check(&mut encoder, &mut decoder, judge, Lacks { flush, end: false }, (16, 20_000));
    }
}

/// Long enough for the encoder's buffer to slide twice, with stored chunks among the packed ones.
#[test]
fn a_long_stream_has_the_bytes_of_one_call() {
    let data = [mixed(5, 200_000), noise(1, 140_000), branchy(2, 50_000), noise(2, 4990).repeat(50)].concat();
    let filtered = Settings::new(4).unwrap().with_filter(Filter::X86 { start_offset: 0 }).unwrap();
    for settings in [filtered, Settings::new(1).unwrap().with_format(Format::Alone)] {
        let (settings, mut stream) = (settings.with_dictionary_size(DICTIONARY).unwrap(), Vec::new());
        let mut encoder = StreamEncoder::new(settings).unwrap();
        streams::encode(&mut encoder, &data, Flush::Finish, &mut Splits::seeded(1), &mut stream);
        assert!(stream == compress(&data, settings).unwrap());
        assert!(streams::decode(&mut StreamDecoder::new(), &stream, Splits::seeded(2)).unwrap() == data);
    }
}

/// A binary tree must not take a node whose bytes are not all there yet.
#[test]
fn many_flushes_keep_the_matches_right_and_near() {
    let (mut random, mut data, mut stream) = (Random(1), Vec::new(), Vec::new());
    let mut encoder =
        StreamEncoder::new(Settings::new(6).unwrap().with_dictionary_size(1 << 16).unwrap()).unwrap();
    for _ in 0..3000 {
        let line: Vec<u8> =
            (0..1 + random.below(12)).flat_map(|_| [*b"abababab", *b"abababba"][random.below(2)]).collect();
        streams::encode(&mut encoder, &line, Flush::Sync, &mut Splits::seeded(0), &mut stream);
        data.extend(line);
    }
    streams::encode(&mut encoder, &[], Flush::Finish, &mut Splits::seeded(0), &mut stream);
    assert!(read_all(judge::XzReader::new(&stream[..], false)) == data);
    assert!(stream.len() < data.len() / 3, "{} of {}", stream.len(), data.len());
}

#[test]
fn their_streams_split_anywhere() {
    let data = mixed(7, 40_000);
    let blocks = their_xz(&data, |options| {
        options.lzma_options.dict_size = 4096;
        options.set_block_size(15_000.try_into().ok());
    });
    let mut writer =
        judge::LzmaWriter::new(Vec::new(), &their_options(6, (3, 0, 2)), true, false, Some(40_000)).unwrap();
    writer.write_all(&data).unwrap();
    for stream in [blocks, writer.finish().unwrap()] {
        streams::check_decoder(&mut StreamDecoder::new(), &stream, &data, Lacks::default(), 0);
    }
}
