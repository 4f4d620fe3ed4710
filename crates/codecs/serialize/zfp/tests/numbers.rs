//! The types that zfp lacks, and the values and settings that it cannot hold.

use half::{bf16, f16};
use zcodecs_test_support::noise;
use zcodecs_zfp::NumberType::{self, *};
use zcodecs_zfp::{ErrorKind, Mode, Settings, compress, decompress};

fn flat(number_type: NumberType, bytes: &[u8], mode: Mode) -> Settings {
    Settings::new(number_type, &[bytes.len() / number_type.size()], mode).unwrap()
}

#[test]
fn every_narrow_or_unsigned_value_is_reversible() {
    let bytes: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
    for number_type in [I8, U8, I16, U16, F16, BF16, U32, U64] {
        let settings = flat(number_type, &bytes, Mode::Reversible);
        let stream = compress(&bytes, settings).unwrap();
        assert!(decompress(&stream, settings, bytes.len()).unwrap() == bytes, "{number_type:?}");
    }
}

/// Checks both directions against the 32-bit type, with the specification's conversions.
fn check_conversion(
    number_type: NumberType,
    wide_type: NumberType,
    promote: fn(u32) -> u32,
    demote: fn(u32) -> u32,
) {
    let size = number_type.size();
    let mut narrow = noise(1, 4000);
    if size == 4 || wide_type == F32 {
        // Clearing the top bits but one keeps floats finite and integers in range.
        narrow.chunks_mut(size).for_each(|bytes| bytes[size - 1] &= if size == 4 { 0x3f } else { 0xbf });
    }
    let load = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    let wide: Vec<u8> = narrow.chunks(size).flat_map(|bytes| promote(load(bytes)).to_le_bytes()).collect();
    let mode = Mode::FixedPrecision(6);
    let (settings, wide_settings) = (flat(number_type, &narrow, mode), flat(wide_type, &wide, mode));
    let stream = compress(&wide, wide_settings).unwrap();
    assert!(compress(&narrow, settings).unwrap() == stream, "{number_type:?}");
    let decoded = decompress(&stream, wide_settings, wide.len()).unwrap();
    let demoted =
        decoded.chunks(4).flat_map(|bytes| demote(load(bytes)).to_le_bytes().into_iter().take(size));
    assert!(demoted.eq(decompress(&stream, settings, narrow.len()).unwrap()), "{number_type:?}");
}

#[test]
fn conversions_follow_the_specification() {
    check_conversion(I8, I32, |x| (x as i8 as u32) << 23, |x| (x as i32 >> 23).clamp(-128, 127) as u32);
    check_conversion(I16, I32, |x| (x as i16 as u32) << 15, |x| (x as i32 >> 15).clamp(-32768, 32767) as u32);
    check_conversion(
        U8,
        I32,
        |x| x.wrapping_sub(128) << 23,
        |x| ((x as i32 >> 23) + 128).clamp(0, 255) as u32,
    );
    check_conversion(
        U16,
        I32,
        |x| x.wrapping_sub(32768) << 15,
        |x| ((x as i32 >> 15) + 32768).clamp(0, 65535) as u32,
    );
    check_conversion(U32, I32, |x| x, |x| (x as i32).max(0) as u32);
    let (widen, narrow) = (
        |x| f16::from_bits(x as u16).to_f32().to_bits(),
        |x| f16::from_f32(f32::from_bits(x)).to_bits().into(),
    );
    check_conversion(F16, F32, widen, narrow);
    check_conversion(BF16, F32, |x| x << 16, |x| bf16::from_f32(f32::from_bits(x)).to_bits().into());
}

#[test]
fn values_that_would_be_destroyed_are_refused_by_position() {
    let lossy = Mode::FixedRate(16.0);
    for (number_type, mode, good, bad) in [
        (F64, lossy, f64::MAX.to_bits(), f64::NAN.to_bits()),
        (F32, lossy, f32::MIN.to_bits().into(), f32::NEG_INFINITY.to_bits().into()),
        (F16, lossy, 0x7bff, 0x7c00),
        (I32, lossy, (1 << 30) - 1, 1 << 30),
        (I64, lossy, (-1i64 << 62) as u64, (-1i64 << 62) as u64 - 1),
        (U32, lossy, (1 << 30) - 1, u32::MAX.into()),
    ] {
        let settings = Settings::new(number_type, &[6, 7], mode).unwrap();
        let attempt = |value: u64| {
            let (size, mut bytes) = (number_type.size(), vec![0; 42 * number_type.size()]);
            bytes[40 * size..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
            compress(&bytes, settings).map(drop).map_err(|error| (error.kind(), error.element()))
        };
        assert_eq!(
            (attempt(good), attempt(bad)),
            (Ok(()), Err((ErrorKind::Value, Some(40)))),
            "{number_type:?}"
        );
    }
}

#[test]
fn a_tolerance_holds_or_is_refused() {
    let attempt = |number_type, bytes: &[u8], tolerance| {
        let settings = flat(number_type, bytes, Mode::FixedAccuracy(tolerance));
        compress(bytes, settings).map(drop).map_err(|error| (error.kind(), error.element()))
    };
    let floats =
        |large: f32| [280.0, 280.0, 280.0, 280.0, large, 280.3, 279.1, 281.7].map(f32::to_le_bytes).concat();
    assert_eq!(attempt(F32, &floats(1e4), 0.01), Ok(()));
    assert!(matches!(attempt(F32, &floats(9.96921e36), 0.01), Err((ErrorKind::Value, Some(4..)))));
    // The transform rounds away the lowest bits of integers, unless they were promoted.
    let integers: Vec<u8> =
        noise(3, 200).into_iter().flat_map(|byte| i32::from(byte).to_le_bytes()).collect();
    assert_eq!((attempt(I32, &integers, 16.0), attempt(I16, &integers, 0.5)), (Ok(()), Ok(())));
    assert_eq!(attempt(I32, &integers, 0.5).unwrap_err().0, ErrorKind::Value);
}

#[test]
fn bad_settings_are_refused() {
    let expert = |min_bits, max_bits, max_precision| Mode::Expert {
        min_bits,
        max_bits,
        max_precision,
        min_exponent: 0,
    };
    let rates = [-1.0, f64::NAN, 1e9].map(Mode::FixedRate);
    let others =
        [Mode::FixedAccuracy(f64::NAN), expert(9, 8, 1), expert(1, 8, 0), expert(1 << 20, 1 << 20, 1)];
    for mode in rates.into_iter().chain(others) {
        assert_eq!(Settings::new(F32, &[4], mode).unwrap_err().kind(), ErrorKind::Config, "{mode:?}");
    }
    let shaped = |shape: &[usize]| Settings::new(F32, shape, Mode::Reversible);
    assert_eq!(shaped(&[1; 5]).unwrap_err().kind(), ErrorKind::Config);
    assert_eq!(shaped(&[usize::MAX, 2]).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(shaped(&[1, 1, 1, 4097]).unwrap().with_header().unwrap_err().kind(), ErrorKind::Config);
    assert_eq!(compress(&[0; 5], shaped(&[]).unwrap()).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(compress(&[], shaped(&[3, 0]).unwrap()), Ok(Vec::new()));
}

#[test]
fn a_header_is_held_to_the_streams_length() {
    let settings = Settings::new(F64, &[2, 3], Mode::FixedAccuracy(0.5)).unwrap().with_header().unwrap();
    let mut stream = compress(&[0; 48], settings).unwrap();
    assert_eq!(Settings::from_header(&stream), Ok(settings));
    assert_eq!(decompress(&stream, settings, 47).unwrap_err().kind(), ErrorKind::Limit);
    // This adds 2^20 to the length of a row.
    stream[7] |= 1;
    assert_eq!(decompress(&stream, settings, usize::MAX).unwrap_err().kind(), ErrorKind::Truncated);
}

/// The streams and values are libzfp 1.0.1's. zfp-rs keeps no planes here.
#[test]
fn a_preamble_that_is_over_max_bits_lifts_the_limit() {
    let settings = |number_type, bits, max_precision, min_exponent| {
        let mode = Mode::Expert { min_bits: bits, max_bits: bits, max_precision, min_exponent };
        Settings::new(number_type, &[8], mode).unwrap()
    };
    let numbers: [i8; 8] = [1, 2, 3, 4, -5, 6, 70, 8];
    let floats = |numbers: [i8; 8]| numbers.map(|number| f32::from(number).to_le_bytes()).concat();
    let integers = numbers.map(|number| i32::from(number).to_le_bytes()).concat();

    let (lossy, stream) = (settings(F32, 3, 6, -944), 0x0531_4b43_a26f_0100_u64.to_be_bytes());
    assert_eq!(compress(&floats(numbers), lossy).unwrap(), stream);
    assert_eq!(decompress(&stream, lossy, 32).unwrap(), floats([1, 2, 3, 4, 2, 6, 74, 14]));

    let reversible = settings(I32, 2, 32, -1100);
    let stream = 0x1f00_0000_f03e_0000_1008_4cbe_3f0f_0000_u128.to_be_bytes();
    assert_eq!(compress(&integers, reversible).unwrap(), stream);
    assert_eq!(decompress(&stream, reversible, 32).unwrap(), integers);
}

/// As in libzfp 1.0.1. zfp-rs gives some of these zeros a sign.
#[test]
fn a_reversible_block_with_the_exponent_0_is_all_zeros() {
    let settings = Settings::new(F64, &[7, 6], Mode::Reversible).unwrap();
    assert_eq!(decompress(&[1, 0, 0x18, 0x0a, 0x36, 0xb3], settings, 336).unwrap(), [0; 336]);
}
