//! Both directions against miniz_oxide, and the promises of the encoder.

use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};
use miniz_oxide::inflate::{decompress_to_vec, decompress_to_vec_zlib};
use proptest::prelude::*;
use zcodecs_deflate::{Decoder, Encoder, ErrorKind, Format, compress, decompress, max_compressed_len};
use zcodecs_test_support::{Random, any_bytes, damaged, mixed, noise, seeded};

/// The strategies are: the default, filtered, literals only, runs only, and fixed codes.
fn theirs(data: &[u8], level: i32, strategy: i32, piece_len: usize) -> Vec<u8> {
    let mut encoder = CompressorOxide::new(create_comp_flags_from_zip_params(level, 15, strategy));
    let mut encoded = Vec::new();
    for (piece, flush) in
        data.chunks(piece_len).map(|piece| (piece, TDEFLFlush::Sync)).chain([(&[][..], TDEFLFlush::Finish)])
    {
        compress_to_output(&mut encoder, piece, flush, |bytes| {
            encoded.extend(bytes);
            true
        });
    }
    encoded
}

fn check_both_ways(data: &[u8]) {
    for level in [1, 5, 9] {
        let encoded = compress(data, Format::Zlib, level).unwrap();
        assert!(decompress_to_vec_zlib(&encoded).unwrap() == data);
        assert!(decompress(&encoded, Format::Zlib, data.len()).unwrap() == data);
    }
    assert!(decompress(&theirs(data, 2, 0, usize::MAX), Format::Zlib, data.len()).unwrap() == data);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn they_read_what_we_write(data in any_bytes(150_000), level in 0..=9u8) {
        let encoded = compress(&data, Format::Zlib, level).unwrap();
        prop_assert!(decompress_to_vec_zlib(&encoded).unwrap() == data);
        prop_assert!(decompress(&encoded, Format::Zlib, data.len()).unwrap() == data);
    }

    #[test]
    fn we_read_what_they_write(data in any_bytes(100_000), level in 0..=6, strategy in 0..=4, piece_log in 6..20) {
        let encoded = theirs(&data, level, strategy, 1usize << piece_log);
        let mut output = vec![0xa5; data.len()];
        prop_assert_eq!(Decoder::new().decompress(&encoded, &mut output, Format::Zlib), Ok(data.len()));
        prop_assert!(output == data);
        if let Some((_, short)) = output.split_last_mut() {
            let error = Decoder::new().decompress(&encoded, short, Format::Zlib).unwrap_err();
            prop_assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
        }
    }

    #[test]
    fn bytes_depend_on_neither_history_nor_room(earlier in any_bytes(80_000), data in any_bytes(40_000), level in 0..=9u8) {
        let expected = compress(&data, Format::Raw, level).unwrap();
        let (mut encoder, mut output) = (Encoder::new(), vec![0; max_compressed_len(earlier.len().max(data.len()))]);
        encoder.compress(&earlier, &mut output, Format::Gzip, 2).unwrap();
        let exact = &mut output[..expected.len()];
        prop_assert_eq!(encoder.compress(&data, exact, Format::Raw, level), Ok(expected.len()));
        prop_assert!(*exact == expected);
        let error = encoder.compress(&data, &mut exact[1..], Format::Raw, level).unwrap_err();
        prop_assert_eq!(error.kind(), ErrorKind::OutputTooSmall);
    }

    #[test]
    fn damage_gives_an_error_or_what_they_read(data in any_bytes(5000), level in 0..=9u8, seed in 0..u64::MAX / 2) {
        let (encoded, mut decoder) = (compress(&data, Format::Raw, level).unwrap(), Decoder::new());
        for seed in seed..seed + 40 {
            let (encoded, mut output) = (damaged(&encoded, seed), [0xa5; 8000]);
            match (decoder.decompress(&encoded, &mut output, Format::Raw), decompress_to_vec(&encoded)) {
                (Ok(len), Ok(expected)) => prop_assert!(output[..len] == expected),
                (Ok(_), Err(error)) => prop_assert!(false, "only they refuse it: {error}"),
                (Err(error), Ok(expected)) => prop_assert!(expected.len() > output.len(), "only we refuse it: {error}"),
                (Err(error), Err(_)) => prop_assert!(error.byte().is_some_and(|byte| byte <= encoded.len() as u64)),
            }
        }
    }
}

#[test]
fn noise_stays_within_the_bound() {
    let data = noise(1, 140_000);
    let mut encoder = Encoder::new();
    for len in (0..300).chain([2047, 2048, 2049, 4100, 65_535, 65_536, 131_071, 140_000]) {
        for level in [0, 1, 6] {
            let mut output = vec![0; max_compressed_len(len)];
            let encoded_len = encoder.compress(&data[..len], &mut output, Format::Gzip, level).unwrap();
            assert!(decompress(&output[..encoded_len], Format::Gzip, len).unwrap() == data[..len]);
        }
    }
    assert_eq!(max_compressed_len(usize::MAX), usize::MAX);
}

#[test]
fn every_short_period_and_the_edge_of_the_window() {
    for period in (1..=70).chain([32_767, 32_768, 32_769]) {
        let data: Vec<u8> = noise(period as u64, period).into_iter().cycle().take(4 * period + 700).collect();
        check_both_ways(&data);
        if period <= 32_768 {
            assert!(compress(&data, Format::Raw, 5).unwrap().len() < period + data.len() / 16 + 20);
        }
    }
}

#[test]
fn inputs_of_many_windows() {
    check_both_ways(&[mixed(3, 300_000), vec![0; 300_000], mixed(4, 200_000)].concat());
}

#[test]
fn the_longest_codewords() {
    let mut random = Random(1);
    let mut data = noise(2, 100);
    while data.len() < 200_000 {
        data.push((random.bits().trailing_zeros() * 8 + random.below(8) as u32) as u8);
        let distance = (20_000 >> random.bits().trailing_zeros().min(14)).min(data.len());
        (0..4 << random.bits().trailing_zeros().min(6)).for_each(|_| data.push(data[data.len() - distance]));
    }
    check_both_ways(&data);
}

#[test]
fn higher_levels_compress_better() {
    let mut random = Random(1);
    let words: Vec<_> = (0..300).map(|seed| noise(seed, 3 + seed as usize % 6)).collect();
    let data: Vec<u8> = (0..20_000).flat_map(|_| &words[random.magnitude(8)]).copied().collect();
    let [stored, fast, middle, best] =
        [0, 1, 5, 9].map(|level| compress(&data, Format::Zlib, level).unwrap().len());
    assert!(stored > data.len() && fast > middle && middle > best, "{stored} {fast} {middle} {best}");
    assert!(best < theirs(&data, 9, 0, usize::MAX).len() * 102 / 100);
    assert_eq!(compress(&data, Format::Zlib, 10).unwrap_err().kind(), ErrorKind::Config);
}
