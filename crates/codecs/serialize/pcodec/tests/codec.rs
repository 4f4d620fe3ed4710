//! The Zarr codec.
#![cfg(feature = "json")]

use pco::metadata::{DeltaEncoding, Mode};
use pco::standalone::{DecompressorItem, FileDecompressor};
use zcodecs_core::json::{FromConfig, Value, json};
use zcodecs_core::{
    ArrayBytes, ArrayToBytesCodec, ChunkSpec, DataType, ErrorKind, NamedCodec, Registry, Result,
};
use zcodecs_pcodec::PcodecCodec;
use zcodecs_test_support::Random;

fn read(config: Value) -> Result<PcodecCodec> {
    PcodecCodec::from_config(
        &json!({ "name": "numcodecs.pcodec", "configuration": config }),
        &Registry::new(),
    )
}

fn spec(len: usize) -> ChunkSpec {
    ChunkSpec::new(&[len], DataType::INT64, 0i64).unwrap()
}

/// What pco finds in each page of a random walk in steps of 1000: its length, mode, delta encoding and bins.
fn pages(config: Value) -> Vec<(usize, Mode, DeltaEncoding, u32)> {
    let (codec, mut random, mut sum) = (read(config).unwrap(), Random(3), 0);
    assert_eq!(read(codec.config().unwrap()), Ok(codec.clone()));
    let walk = |_| {
        sum += 1000 * random.magnitude(9) as i64;
        sum
    };
    let chunk = ArrayBytes::from_slice(&[2000], &(0..2000).map(walk).collect::<Vec<i64>>()).unwrap();
    let stream = codec.encode(&chunk, &spec(2000)).unwrap();
    assert_eq!(codec.decode(&stream, &spec(2000)), Ok(chunk));

    let ((file, mut rest), mut pages) = (FileDecompressor::new(&stream[..]).unwrap(), Vec::new());
    while let DecompressorItem::Chunk(mut page) = file.chunk_decompressor::<i64, _>(rest).unwrap() {
        let meta = page.meta().clone();
        pages.push((page.n(), meta.mode, meta.delta_encoding, meta.per_latent_var.primary.ans_size_log));
        page.read(&mut [0; 2048]).unwrap();
        rest = page.into_src();
    }
    pages
}

#[test]
fn every_setting_takes_effect() {
    use DeltaEncoding::*;
    let first = |config| pages(config).remove(0);
    assert!(matches!(first(json!({})), (2000, Mode::IntMult(_), Consecutive { order: 1, .. }, 1..)));
    assert_eq!(first(json!({ "level": 0 })).3, 0);
    assert_eq!(first(json!({ "mode_spec": "classic", "delta_encoding_order": null })).1, Mode::Classic);
    assert!(matches!(first(json!({ "delta_spec": "try_lookback" })).2, Lookback { .. }));
    for delta_spec in ["none", "no_op"] {
        assert_eq!(first(json!({ "delta_spec": delta_spec })).2, NoOp);
    }
    for delta_spec in ["auto", "try_consecutive"] {
        let config = json!({ "delta_spec": delta_spec, "delta_encoding_order": 3 });
        assert!(matches!(first(config).2, Consecutive { order: 3, .. }));
    }
    let paged = pages(json!({ "paging_spec": "equal_pages_up_to", "equal_pages_up_to": 900 }));
    assert_eq!(paged.iter().map(|page| page.0).collect::<Vec<_>>(), [667, 667, 666]);
}

#[test]
fn bad_settings_name_their_member_and_only_block_writing() {
    for (config, key) in [
        (json!({ "level": 13 }), "level"),
        (json!({ "mode_spec": "dict" }), "mode_spec"),
        (json!({ "equal_pages_up_to": 0 }), "equal_pages_up_to"),
        (json!({ "delta_spec": "try_consecutive" }), "delta_encoding_order"),
        (json!({ "delta_spec": "no_op", "delta_encoding_order": 1 }), "delta_encoding_order"),
    ] {
        let error = read(config).unwrap_err();
        assert_eq!(
            (error.kind(), error.path()),
            (ErrorKind::Deviation, Some(&*format!("configuration.{key}")))
        );
    }
}

#[test]
fn a_stream_must_match_its_chunk() {
    let codec = PcodecCodec::default();
    let stream = codec.encode(&ArrayBytes::from_slice(&[3], &[1i64, 2, 3]).unwrap(), &spec(3)).unwrap();
    for len in [2, 4] {
        assert_eq!(codec.decode(&stream, &spec(len)).unwrap_err().kind(), ErrorKind::Corrupt);
    }
    let flags = ChunkSpec::new(&[3], DataType::Bool, 0u8).unwrap();
    assert_eq!(codec.decode(&stream, &flags).unwrap_err().kind(), ErrorKind::Config);
}
