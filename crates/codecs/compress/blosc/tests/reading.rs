//! Frames that c-blosc and c-blosc2 wrote.

mod common;

use common::{LIMIT, fixture, fixtures, ramp, word};
use zcodecs_blosc::{Decoder, ErrorKind, decompress};

fn assert_holds(frame: &[u8], expected: &[u8], name: &str) {
    assert!(decompress(frame, LIMIT).unwrap() == expected, "{name}");
    let (mut decoder, len) = (Decoder::new(), expected.len());
    for range in [0..0, 0..len, 1..2, 5..len / 2, len / 2..len - 1, len - 3..len, len..len] {
        let mut part = vec![0xa5; range.len()];
        decoder.decompress_range(frame, range.start, &mut part, LIMIT).unwrap();
        assert!(part == expected[range.clone()], "{name} {range:?}");
    }
}

#[test]
fn reads_whole_frames_and_ranges() {
    for (name, frame) in fixtures("ramp") {
        assert_holds(&frame, &ramp(word(&frame, 4)), &name);
    }
}

#[test]
fn ignores_bytes_after_the_frame() {
    for (name, mut frame) in fixtures("ramp") {
        frame.extend([0xff; 19]);
        assert_holds(&frame, &ramp(word(&frame, 4)), &name);
    }
}

#[test]
fn reads_special_and_truncated_values() {
    let cases = [
        ("zeros", vec![0; 240]),
        ("uninitialised", vec![0; 240]),
        ("nan32", [0, 0, 0xc0, 0x7f].repeat(60)),
        ("nan64", [0, 0, 0, 0, 0, 0, 0xf8, 0x7f].repeat(30)),
        ("value", b"abc".repeat(80)),
        ("truncated-floats", 1.25_f32.to_le_bytes().repeat(600)),
        ("truncated-integers", 0x1234_0000_u32.to_le_bytes().repeat(600)),
    ];
    for (name, expected) in cases {
        assert_holds(&fixture("special", name), &expected, name);
    }
}

#[test]
fn refuses_plug_ins_and_containers_by_name() {
    for (name, frame) in fixtures("refused") {
        let error = decompress(&frame, LIMIT).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        assert!(error.message().contains(&name), "{error}");
    }
}

/// Before 1.11 there was no flag for unsplit blocks, and the item size alone decided.
#[test]
fn does_not_split_long_items_whatever_the_flag() {
    let mut frame = fixture("ramp", "c-blosc-typesize-20");
    frame[2] &= !0x10;
    assert_holds(&frame, &ramp(4003), "old flags");
}

#[test]
fn a_range_touches_only_its_blocks() {
    let mut frame = fixture("ramp", "c-blosc-typesize-20");
    let (second, third) = (word(&frame, 20), word(&frame, 24));
    frame[36..second].fill(0xff);
    frame[third..].fill(0xff);
    let mut part = [0; 1000];
    Decoder::new().decompress_range(&frame, 1000, &mut part, LIMIT).unwrap();
    assert_eq!(part, ramp(2000)[1000..]);
    let error = Decoder::new().decompress_range(&frame, 1001, &mut part, LIMIT).unwrap_err();
    assert_eq!(error.place(), Some("block 2"));
}

#[test]
fn holds_to_the_callers_bounds() {
    let frame = fixture("ramp", "c-blosc-lz4-shuffle");
    let mut decoder = Decoder::new();
    assert_eq!(decompress(&frame, 4002).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(decoder.decompress(&frame, &mut [0; 4002]).unwrap_err().kind(), ErrorKind::OutputTooSmall);
    assert_eq!(decoder.decompress(&frame, &mut [0; 5000]), Ok(4003));
    assert_eq!(decoder.decompress_range(&frame, 0, &mut [0], 4002).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(decoder.decompress_range(&frame, 4003, &mut [0], LIMIT).unwrap_err().kind(), ErrorKind::Usage);
}
