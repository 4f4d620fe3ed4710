//! The raw format, held against snap.

use proptest::prelude::*;
use zcodecs_snappy::{Decoder, Encoder, ErrorKind, compress, decompress, max_compressed_len};
use zcodecs_test_support::{any_bytes, damaged, noise, seeded};

fn snap_compress(data: &[u8]) -> Vec<u8> {
    snap::raw::Encoder::new().compress_vec(data).unwrap()
}

fn check_encoding(data: &[u8]) {
    let encoded = compress(data).unwrap();
    assert!(snap::raw::Decoder::new().decompress_vec(&encoded).unwrap() == data);
    assert!(decompress(&encoded, data.len()).unwrap() == data);
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn snap_reads_ours(data in any_bytes(200_000)) {
        check_encoding(&data);
    }

    #[test]
    fn we_read_snap(data in any_bytes(200_000), spare in 0..100_usize) {
        let mut output = vec![0xa5; data.len() + spare];
        let len = Decoder::new().decompress(&snap_compress(&data), &mut output).unwrap();
        prop_assert!(output[..len] == data);
    }

    #[test]
    fn bytes_depend_on_neither_room_nor_history(data in any_bytes(20_000)) {
        let expected = compress(&data).unwrap();
        let mut encoder = Encoder::new();
        let longer = [&data[data.len() / 3..], &data].concat();
        encoder.compress(&longer, &mut vec![0; max_compressed_len(longer.len())]).unwrap();
        let mut output = vec![0xa5; expected.len()];
        prop_assert_eq!(encoder.compress(&data, &mut output[1..]).unwrap_err().kind(), ErrorKind::OutputTooSmall);
        prop_assert_eq!(encoder.compress(&data, &mut output), Ok(expected.len()));
        prop_assert!(output == expected);
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn damage_gives_what_snap_gives(data in any_bytes(3000), seed: u64) {
        let encoded = damaged(&snap_compress(&data), seed);
        let (mut ours, mut theirs) = (vec![0xa5; data.len()], vec![0; data.len()]);
        prop_assert_eq!(
            Decoder::new().decompress(&encoded, &mut ours).map(|len| &ours[..len]).ok(),
            snap::raw::Decoder::new().decompress(&encoded, &mut theirs).map(|len| &theirs[..len]).ok()
        );
    }
}

#[test]
fn every_length_of_literals_and_runs_keeps_the_bound() {
    for len in (0..600).chain(65535..65539).chain([(1 << 24) + 1]) {
        check_encoding(&noise(1, len));
        check_encoding(&vec![7; len]);
    }
}

#[test]
fn forms_that_encoders_avoid_are_read() {
    // Counts of three and four bytes, a copy with a four-byte offset, and a copy of one byte.
    let encoded = b"\x09\xf8\x01\0\0ab\xfc\0\0\0\0c\x13\x03\0\0\0\x02\x02\0";
    assert_eq!(decompress(encoded, 9).unwrap(), b"abcabcaba");
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let message = |encoded: &[u8]| decompress(encoded, 8).unwrap_err().to_string();
    assert_eq!(message(b""), "snappy: the input ends too early (at byte 0)");
    assert_eq!(
        message(b"\xff\xff\xff\xff\x10"),
        "snappy: the declared length does not fit 32 bits (at byte 0)"
    );
    assert_eq!(
        message(b"\xff\xff\xff\xff\x0f\0a"),
        "snappy: the input ends too early: it declares 4294967295 bytes, and only 2 follow (at byte 0)"
    );
    assert_eq!(
        message(b"\x02\0a"),
        "snappy: the input ends too early, after 1 of the 2 bytes that it declares (at byte 3)"
    );
    assert_eq!(
        message(b"\x01\0a\0b"),
        "snappy: decodes to more than it declares, which is 1 bytes (at byte 3)"
    );
    assert_eq!(message(b"\x05\0a\x01\0"), "snappy: a match has an offset of 0 (at byte 3)");
    assert_eq!(message(b"\x09\0a\x11\x01"), "snappy: decodes to more than the limit of 8 bytes");
}
