//! Frames that lie.

mod common;

use common::{LIMIT, fixture, fixtures, word};
use zcodecs_blosc::{Decoder, ErrorKind, decompress, decompressed_len};
use zcodecs_test_support::damaged;

fn with_word(frame: &[u8], at: usize, value: i32) -> Vec<u8> {
    let mut frame = frame.to_vec();
    frame[at..at + 4].copy_from_slice(&value.to_le_bytes());
    frame
}

#[track_caller]
fn assert_names(frame: &[u8], field: &str) {
    let error = decompress(frame, usize::MAX).unwrap_err();
    assert!(error.message().contains(field), "{error}");
    assert!(
        matches!(error.kind(), ErrorKind::Corrupt | ErrorKind::Truncated | ErrorKind::Unsupported),
        "{error}"
    );
    assert!(error.byte().is_some() && error.codec() == Some("blosc"), "{error}");
}

#[test]
fn errors_name_the_field_that_lies() {
    let frame = fixture("ramp", "c-blosc-typesize-20");
    let (len, first_block) = (frame.len() as i32, word(&frame, 16));
    let lies = [
        ("nbytes", 4, vec![-1, 0, 999, 4002, 4004, 6000, i32::MAX]),
        ("blocksize", 8, vec![-1, 0, 1, 980, 1020, 4004, i32::MAX]),
        ("cbytes", 12, vec![-1, 0, 15, 16, 40, len - 1, len + 1, i32::MAX]),
        ("bstarts", 20, vec![-1, 0, 35, len, i32::MAX]),
        ("csize", first_block, vec![-7, 0, len, i32::MAX, i32::MIN]),
    ];
    for (field, at, values) in lies {
        values.into_iter().for_each(|value| assert_names(&with_word(&frame, at, value), field));
    }
    for (field, at, value) in [
        ("version", 0, 0),
        ("version", 0, 7),
        ("versionlz", 1, 2),
        ("flags", 2, 0xb1),
        ("flags", 2, 0x39),
        ("flags", 2, 0x35),
        ("typesize", 3, 0),
    ] {
        let mut frame = frame.clone();
        frame[at] = value;
        assert_names(&frame, field);
    }
    assert_names(&with_word(&fixture("ramp", "c-blosc-stored"), 4, 101), "nbytes");
    assert_names(&with_word(&fixture("ramp", "c-blosc-lz4-shuffle"), 8, 3999), "blocksize");
    assert_names(&with_word(&fixture("special", "value"), 4, 241), "nbytes");
}

#[test]
fn a_size_that_the_streams_cannot_reach_is_not_believed() {
    for name in ["blosclz", "lz4", "snappy", "zlib", "zstd"] {
        let frame = fixture("ramp", &format!("c-blosc-{name}-shuffle"));
        let frame = with_word(&with_word(&frame, 4, 1 << 30), 8, 1 << 30);
        assert!(decompressed_len(&frame).unwrap_err().message().contains("nbytes and blocksize"));
    }
}

#[test]
fn blocks_cannot_share_a_stream() {
    let frame = fixture("ramp", "c-blosc-typesize-20");
    let first_block = word(&frame, 16) as i32;
    assert_names(&with_word(&frame, 32, first_block), "overlap");
}

#[test]
fn every_cut_is_an_error() {
    for (name, frame) in fixtures("ramp") {
        for len in 0..frame.len() {
            assert_eq!(decompress(&frame[..len], LIMIT).unwrap_err().kind(), ErrorKind::Truncated, "{name}");
        }
    }
}

#[test]
fn damage_neither_panics_nor_lets_earlier_bytes_through() {
    let mut used = Decoder::new();
    for (name, frame) in [fixtures("ramp"), fixtures("special")].concat() {
        for seed in 0..400 {
            let frame = damaged(&frame, seed);
            let (mut clean, mut dirty) = (vec![0; 1 << 16], vec![0xa5; 1 << 16]);
            let result = Decoder::new().decompress(&frame, &mut clean);
            assert_eq!(used.decompress(&frame, &mut dirty), result, "{name} {seed}");
            let part = used.decompress_range(&frame, 50, &mut [0; 40], 1 << 16);
            if let Ok(len) = result {
                assert!(clean[..len] == dirty[..len], "{name} {seed}");
                assert_eq!(part.is_ok(), len >= 90, "{name} {seed}");
            }
        }
    }
}
