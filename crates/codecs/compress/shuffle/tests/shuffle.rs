//! The public functions and the codec. Expected bytes come from numcodecs and c-blosc2.

use zcodecs_core::codec::ByteSpec;
use zcodecs_core::json::{Strictness, Value, json};
use zcodecs_core::{Codec, Limits, Registry, Size};
use zcodecs_shuffle::*;

fn apply(function: fn(&[u8], &mut [u8], usize) -> Result<()>, data: &[u8], item_size: usize) -> Vec<u8> {
    let mut output = vec![0xa5; data.len() + 1];
    function(data, &mut output, item_size).unwrap();
    assert_eq!(output.pop(), Some(0xa5));
    output
}

#[test]
fn a_tail_is_copied() {
    let data: Vec<u8> = (0..21).map(|i: u32| (i * i * 37 + 11) as u8).collect();
    let planes =
        [11, 91, 75, 219, 11, 48, 168, 192, 120, 208, 159, 63, 127, 95, 223, 88, 32, 136, 144, 56, 219];
    assert_eq!(apply(shuffle, &data, 4), planes);
    assert_eq!(apply(unshuffle, &planes, 4), data);
    let rows = [255, 255, 170, 255, 238, 40, 244, 66, 0, 0, 0, 102, 195, 77, 82, 180, 11, 208, 223, 56, 219];
    assert_eq!(apply(bitshuffle, &data, 2), rows);
    assert_eq!(apply(bitunshuffle, &rows, 2), data);
    for function in [shuffle, unshuffle, bitshuffle, bitunshuffle] {
        assert_eq!(apply(function, &data, usize::MAX), data);
        assert_eq!(apply(function, &[], 4), [0_u8; 0]);
    }
}

#[test]
fn planes_may_lie_apart() {
    let mut items = [0; 7];
    unshuffle_planes(&[&[1, 4], &[2, 5], &[3, 6]], &mut items).unwrap();
    assert_eq!(items, [1, 2, 3, 4, 5, 6, 0]);
    assert_eq!(unshuffle_planes(&[], &mut []), Ok(()));
}

#[test]
fn bad_arguments_are_errors() {
    assert_eq!(shuffle(&[1, 2], &mut [0; 2], 0).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(bitshuffle(&[1, 2], &mut [0], 1).unwrap_err().kind(), ErrorKind::OutputTooSmall);
    assert_eq!(unshuffle_planes(&[&[1], &[]], &mut [0; 2]).unwrap_err().kind(), ErrorKind::Usage);
    assert_eq!(ShuffleCodec::new(0).unwrap_err().kind(), ErrorKind::Config);
}

/// The bytes 0 to 8, encoded as items of `item_size`.
fn encoded(zero: Option<ZeroElementSize>, metadata: Value, item_size: usize) -> Result<Vec<u8>> {
    let mut registry = Registry::new();
    registry.add_compressor::<ShuffleCodec>();
    if let Some(zero) = zero {
        registry.add_codec("numcodecs.shuffle", ShuffleCodec::reader(zero));
    }
    let Codec::Compressor(mut codec) = registry.codec(&metadata, Strictness::Tolerant)? else {
        unreachable!()
    };
    codec.bind(ByteSpec::new(Size::Exact(9), item_size), &Limits::default())?;
    let encoded = codec.encode(&UNSHUFFLED)?;
    assert_eq!(codec.decode(&encoded, 9)?, UNSHUFFLED);
    Ok(encoded)
}

const UNSHUFFLED: [u8; 9] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const BY_TWO: [u8; 9] = [0, 2, 4, 6, 1, 3, 5, 7, 8];

#[test]
fn elementsize_is_read_as_numcodecs_does() {
    let with = |size: Value| encoded(None, json!({ "id": "shuffle", "elementsize": size }), 8);
    assert_eq!(encoded(None, json!({ "id": "shuffle" }), 8).unwrap(), [0, 4, 1, 5, 2, 6, 3, 7, 8]);
    assert_eq!(with(json!("2")).unwrap(), BY_TWO);
    assert_eq!(with(json!(-1)).unwrap(), UNSHUFFLED);
    assert_eq!(with(json!("two")).unwrap_err().kind(), ErrorKind::Config);
}

#[test]
fn elementsize_0_needs_a_meaning_on_multi_byte_types() {
    let with = |zero, item_size| encoded(zero, json!({ "id": "shuffle", "elementsize": 0 }), item_size);
    let error = with(None, 2).unwrap_err();
    assert!(
        error.message().contains("netCDF-C") && error.path() == Some("configuration.elementsize"),
        "{error}"
    );
    assert_eq!(with(None, 1).unwrap(), UNSHUFFLED);
    assert_eq!(with(Some(ZeroElementSize::ItemSize), 2).unwrap(), BY_TWO);
    assert_eq!(with(Some(ZeroElementSize::NoShuffle), 2).unwrap(), UNSHUFFLED);
}
