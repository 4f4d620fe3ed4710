//! Both directions against lzma-rust2.

use std::io::{Read, Write};

use lzma_rust2 as judge;
use proptest::prelude::*;
use zcodecs_lzma::{Check, Decoder, Encoder, ErrorKind, Filter, Format, MatchFinder, Mode, Settings};
use zcodecs_lzma::{compress, decompress, decompress_as, max_compressed_len};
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

fn filters() -> impl Strategy<Value = Filter> {
    prop_oneof![
        prop_oneof![1..=8u32, Just(256)].prop_map(|distance| Filter::Delta { distance }),
        prop_oneof![Just(0), 0..1u32 << 30].prop_map(|start_offset| Filter::X86 { start_offset }),
    ]
}

/// Dense in the opcodes and the operand bytes that the x86 filter looks for.
fn branchy(seed: u64, len: usize) -> Vec<u8> {
    let mut random = Random(seed);
    (0..len).map(|_| [0xe8, 0xe9, 0, 0xff, 0xfe, 1, random.bits() as u8][random.below(7)]).collect()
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
        let add = |settings: Settings, &filter: &Filter| settings.with_filter(filter).unwrap();
        let settings = chain.iter().fold(Settings::new(0).unwrap(), add);
        check_our_xz(&data, &settings);
        let theirs = their_xz(&data, |options| {
            for filter in chain.iter().rev() {
                match *filter {
                    Filter::Delta { distance } => options.prepend_pre_filter(judge::FilterType::Delta, distance),
                    Filter::X86 { start_offset } => options.prepend_pre_filter(judge::FilterType::BcjX86, start_offset),
                    _ => unreachable!(),
                }
            }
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
fn a_filter_that_we_lack_is_refused_by_name() {
    use judge::FilterType::*;
    let names = ["PowerPC", "IA-64", "ARM", "ARM-Thumb", "SPARC", "ARM64", "RISC-V"];
    for (filter, name) in
        [BcjPpc, BcjIa64, BcjArm, BcjArmThumb, BcjSparc, BcjArm64, BcjRiscv].into_iter().zip(names)
    {
        let error =
            decompress(&their_xz(b"code", |options| options.prepend_pre_filter(filter, 0)), 9).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().starts_with(&format!("the {name} filter")), "{error}");
    }
}
