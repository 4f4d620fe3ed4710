//! The Zarr codecs.
#![cfg(feature = "json")]

use zcodecs_core::json::{FromConfig, Value, json};
use zcodecs_core::{
    ArrayBytes, ArrayToBytesCodec, ChunkSpec, DataType, ErrorKind, NamedCodec, Registry, Result,
};
use zcodecs_zfp::{Mode, NumberType, Settings, ZfpCodec, ZfpyCodec, compress, decompress};

fn read<C: FromConfig>(config: &Value) -> Result<C> {
    C::from_config(&json!({ "name": C::NAMES[0], "configuration": config }), &Registry::new())
}

fn wave(shape: &[usize]) -> (ArrayBytes, ChunkSpec) {
    let values: Vec<f32> =
        (0..shape.iter().product()).map(|index: usize| (index as f32 / 7.0).cos()).collect();
    (ArrayBytes::from_slice(shape, &values).unwrap(), ChunkSpec::new(shape, DataType::FLOAT32, 0f32).unwrap())
}

/// The codec writes, and reads, the plain stream with these settings.
fn check(codec: &impl ArrayToBytesCodec, shape: &[usize], settings: Settings) {
    let (chunk, spec) = wave(shape);
    let stream = compress(chunk.as_bytes().unwrap(), settings).unwrap();
    assert_eq!(codec.encode(&chunk, &spec).unwrap(), stream);
    assert_eq!(
        codec.decode(&stream, &spec).unwrap().into_bytes(),
        decompress(&stream, settings, 1 << 20).ok()
    );
}

#[test]
fn zfp_has_five_modes() {
    for (config, mode) in [
        (json!({ "mode": "reversible" }), Mode::Reversible),
        (json!({ "mode": "fixed_rate", "rate": 10.5 }), Mode::FixedRate(10.5)),
        (json!({ "mode": "fixed_precision", "precision": 19 }), Mode::FixedPrecision(19)),
        (json!({ "mode": "fixed_accuracy", "tolerance": 0.05 }), Mode::FixedAccuracy(0.05)),
        (
            json!({ "mode": "expert", "minbits": 1, "maxbits": 130, "maxprec": 19, "minexp": -2 }),
            Mode::Expert { min_bits: 1, max_bits: 130, max_precision: 19, min_exponent: -2 },
        ),
    ] {
        let codec: ZfpCodec = read(&config).unwrap();
        assert_eq!((codec.config(), ZfpCodec::new(mode)), (Some(config), Ok(codec.clone())));
        for shape in [&[][..], &[50], &[5, 9], &[2, 5, 3, 6]] {
            check(&codec, shape, Settings::new(NumberType::F32, shape, mode).unwrap());
        }
    }
}

#[test]
fn zfp_needs_every_parameter_for_reading() {
    for (config, key) in [
        (json!({}), "mode"),
        (json!({ "mode": "fixed_rate" }), "rate"),
        (json!({ "mode": "fixed_rate", "rate": -1 }), "rate"),
        (json!({ "mode": "reversible", "write_header": true }), "write_header"),
        (json!({ "mode": "expert", "minbits": 9, "maxbits": 8, "maxprec": 1, "minexp": 0 }), "maxbits"),
    ] {
        let error = read::<ZfpCodec>(&config).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Config, Some(&*format!("configuration.{key}"))));
    }
}

#[test]
fn zfp_reads_a_fixed_rate_that_was_meant_for_three_dimensions() {
    let mode = Mode::Expert { min_bits: 128, max_bits: 128, max_precision: 64, min_exponent: -1074 };
    for shape in [&[50][..], &[5, 9], &[2, 5, 3, 6]] {
        let ((chunk, spec), writer) = (wave(shape), ZfpCodec::new(mode).unwrap());
        let stream = writer.encode(&chunk, &spec).unwrap();
        let decoded = ZfpCodec::new(Mode::FixedRate(2.0)).unwrap().decode(&stream, &spec).unwrap();
        assert_eq!(decoded, writer.decode(&stream, &spec).unwrap());
    }
}

#[test]
fn zfpy_follows_numcodecs() {
    for (config, mode) in [
        (json!({}), Mode::Reversible),
        (
            json!({ "mode": 2, "rate": -1, "tolerance": 3, "compression_kwargs": { "rate": -1 } }),
            Mode::Reversible,
        ),
        (json!({ "mode": 3, "precision": -1 }), Mode::Reversible),
        (json!({ "mode": 2, "rate": 12 }), Mode::FixedRate(12.0)),
        (json!({ "mode": 3, "precision": 18 }), Mode::FixedPrecision(18)),
        (json!({ "tolerance": 0.01 }), Mode::FixedAccuracy(0.01)),
    ] {
        let codec: ZfpyCodec = read(&config).unwrap();
        assert_eq!(read(&codec.config().unwrap()), ZfpyCodec::new(mode));
        let settings = |shape| Settings::new(NumberType::F32, shape, mode).unwrap().with_header().unwrap();
        check(&codec, &[5, 9], settings(&[5, 9]));
        check(&codec, &[2, 3, 2, 3, 2], settings(&[72]));
    }
}

#[test]
fn a_stream_must_match_its_chunk() {
    fn kind(codec: &impl ArrayToBytesCodec, other: &ChunkSpec) -> ErrorKind {
        let (chunk, spec) = wave(&[8, 8]);
        codec.decode(&codec.encode(&chunk, &spec).unwrap(), other).unwrap_err().kind()
    }
    let (zfp, zfpy) = (ZfpCodec::new(Mode::Reversible).unwrap(), ZfpyCodec::new(Mode::Reversible).unwrap());
    assert_eq!(kind(&zfp, &wave(&[4, 8]).1), ErrorKind::Corrupt);
    assert_eq!(kind(&zfp, &wave(&[80, 80]).1), ErrorKind::Truncated);
    assert_eq!(kind(&zfpy, &wave(&[8, 9]).1), ErrorKind::Corrupt);
    assert_eq!(kind(&zfpy, &ChunkSpec::new(&[8, 8], DataType::INT32, 0).unwrap()), ErrorKind::Corrupt);
    assert_eq!(kind(&zfpy, &ChunkSpec::new(&[8, 8], DataType::UINT8, 0u8).unwrap()), ErrorKind::Config);
}
