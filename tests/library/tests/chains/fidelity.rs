//! Values come back, or are refused: fill values, numbers out of range, and what a chain says of itself.

use zcodecs::json::{Strictness, Value, json};
use zcodecs::{
    ArrayBytes, ArrayMetadata, ChunkGrid, ChunkSpec, DataType, Element, ErrorKind, NumpyType, Scratch,
};
use zcodecs_library_tests::{bind, codec, little, shard, spec, transpose, zstd};

const NAT: i64 = i64::MIN;

fn numcodec(name: &str, configuration: Value) -> Value {
    codec(&format!("numcodecs.{name}"), configuration)
}

fn delta(dtype: &str, astype: &str) -> Value {
    numcodec("delta", json!({ "dtype": dtype, "astype": astype }))
}

fn astype(decoded: &str, encoded: &str) -> Value {
    numcodec("astype", json!({ "decode_dtype": decoded, "encode_dtype": encoded }))
}

fn scaled(scale: Value, offset: Value, astype: &str) -> Value {
    numcodec("fixedscaleoffset", json!({ "scale": scale, "offset": offset, "astype": astype }))
}

fn bitround(keepbits: u32) -> Value {
    codec("bitround", json!({ "keepbits": keepbits }))
}

fn numpy(name: &str) -> DataType {
    NumpyType::parse(name).unwrap().data_type().clone()
}

/// What comes back through a filter, or the index of the element that it refuses.
fn through<T: Element>(filter: Value, values: &[T]) -> Result<Vec<T>, u64> {
    let chain = bind(&json!([filter, little()]), &spec(&[values.len()], T::DATA_TYPE));
    match chain.encode(&ArrayBytes::from_slice(&[values.len()], values).unwrap()) {
        Ok(encoded) => Ok(chain.decode(&encoded).unwrap().to_vec().unwrap()),
        Err(error) if error.kind() == ErrorKind::Value => Err(error.element().unwrap()),
        Err(error) => panic!("{error}"),
    }
}

fn stored(filter: Value, times: &[i64]) -> Vec<i64> {
    let chain = bind(&json!([filter, little()]), &spec(&[times.len()], DataType::INT64));
    let encoded = chain.encode(&ArrayBytes::from_slice(&[times.len()], times).unwrap()).unwrap();
    encoded.as_chunks().0.iter().map(|time| i64::from_le_bytes(*time)).collect()
}

fn read(filter: Value, stored: &[i64]) -> Vec<i64> {
    let chain = bind(&json!([filter, little()]), &spec(&[stored.len()], DataType::INT64));
    let bytes: Vec<u8> = stored.iter().flat_map(|time| time.to_le_bytes()).collect();
    chain.decode(&bytes).unwrap().to_vec().unwrap()
}

#[test]
fn a_fill_value_must_come_back_in_a_new_array_and_need_not_in_a_stored_one() {
    let clamp = codec("cast_value", json!({ "data_type": "uint8", "out_of_range": "clamp" }));
    let low_bits = codec("packbits", json!({ "last_bit": 3 }));
    for (data_type, codecs, kept, lost) in [
        ("float32", json!([clamp, little()]), json!(255), json!(-9999)),
        ("float32", json!([shard(&[2], json!([clamp, little()]))]), json!(-0.0), json!(0.5)),
        ("float32", json!([bitround(7), shard(&[2], json!([little()]))]), json!("NaN"), json!(-9999)),
        ("float64", json!([scaled(json!(10), json!(1000), "u1"), little()]), json!(1000), json!(0)),
        ("float64", json!([scaled(json!(10), json!(0), "i2"), little()]), json!(0), json!("NaN")),
        ("float64", json!([astype("f8", "f4"), little()]), json!("NaN"), json!(1e20)),
        ("uint8", json!([low_bits]), json!(15), json!(255)),
    ] {
        let document = |fill_value: &Value| {
            let grid = json!({ "name": "regular", "configuration": { "chunk_shape": [4] } });
            json!({
                "zarr_format": 3, "node_type": "array", "shape": [4], "data_type": data_type, "chunk_grid": grid,
                "chunk_key_encoding": { "name": "default" }, "fill_value": fill_value, "codecs": codecs,
            })
        };
        let open = |fill_value, strictness| {
            ArrayMetadata::from_json(
                document(fill_value).to_string().as_bytes(),
                &zcodecs::registry(),
                strictness,
            )
        };
        open(&kept, Strictness::Strict).unwrap();
        let array = open(&lost, Strictness::Tolerant).unwrap();
        let (data_type, fill_value) = (array.data_type().clone(), array.fill_value().clone());
        let created = ArrayMetadata::new(
            ChunkGrid::new(&[4], &[4]).unwrap(),
            data_type,
            fill_value,
            array.codecs().clone(),
        );
        for error in [open(&lost, Strictness::Strict).unwrap_err(), created.unwrap_err()] {
            assert_eq!((error.kind(), error.path()), (ErrorKind::Deviation, Some("fill_value")), "{codecs}");
        }
    }
}

#[test]
fn a_chain_says_whether_it_is_lossless_and_whether_it_keeps_decoded_values() {
    let zfp = |config| codec("zfp", config);
    let packed =
        [codec("scale_offset", json!({ "scale": 10 })), codec("cast_value", json!({ "data_type": "int16" }))];
    for (dtype, codecs, expected) in [
        ("f4", json!([transpose(&[0]), little(), zstd()]), [true, true]),
        ("f4", json!([shard(&[2], json!([numcodec("pcodec", json!({}))]))]), [true, true]),
        ("f4", json!([zfp(json!({ "mode": "reversible" }))]), [true, true]),
        ("i4", json!([delta("i4", "i4"), little()]), [true, true]),
        ("f4", json!([bitround(7), shard(&[2], json!([little()]))]), [false, true]),
        ("f8", json!([astype("f8", "f4"), little()]), [false, true]),
        ("f4", json!([packed[0], packed[1], little()]), [false, true]),
        ("f4", json!([scaled(json!(100), json!(0), "i2"), delta("i2", "i2"), little()]), [false, true]),
        ("f4", json!([scaled(json!(100), json!(0), "i2"), delta("i2", "i1"), little()]), [false, false]),
        (
            "f4",
            json!([shard(&[2], json!([zfp(json!({ "mode": "fixed_rate", "rate": 8 }))]))]),
            [false, false],
        ),
        ("i4", json!([delta("i4", "i1"), little()]), [false, false]),
        ("f4", json!([delta("f4", "f4"), little()]), [false, false]),
    ] {
        let chain = bind(&codecs, &spec(&[4], numpy(dtype)));
        assert_eq!([chain.is_lossless(), chain.keeps_values()], expected, "{codecs}");
    }
}

#[test]
fn any_nan_is_a_nan_fill_value() {
    let omits = |data_type: DataType, fill: &[u32], bits: &[u32]| {
        let bytes = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
        let shape = [bits.len() / fill.len()];
        let spec =
            ChunkSpec::new(&shape, data_type.clone(), zcodecs::FillValue::from_bytes(bytes(fill))).unwrap();
        let chunk = ArrayBytes::from_bytes(&shape, data_type, bytes(bits)).unwrap();
        bind(&json!([little()]), &spec).can_omit(&chunk.view(), &Scratch::new())
    };
    let (nan, negative, signalling, infinity) = (0x7fc0_0000, 0xffc0_0000, 0x7f80_0001, 0x7f80_0000);
    assert!(omits(DataType::FLOAT32, &[nan], &[negative, nan, signalling]));
    assert!(!omits(DataType::FLOAT32, &[nan], &[negative, infinity]));
    assert!(!omits(DataType::FLOAT32, &[0], &[0, 1 << 31]));
    assert!(!omits(DataType::UINT32, &[nan], &[negative]));
    assert!(omits(DataType::COMPLEX64, &[nan, 0], &[negative, 0]));
    assert!(!omits(DataType::COMPLEX64, &[nan, 0], &[nan, nan]));
}

#[test]
fn filters_refuse_what_numpy_would_wrap_or_lose() {
    assert_eq!(through(delta("i4", "i1"), &[0, 100, 200, 300]), Ok(vec![0, 100, 200, 300]));
    assert_eq!(through(delta("i4", "i1"), &[0, 100, 300, 301]), Err(2));
    assert_eq!(through(delta("i4", "i1"), &[128, 129]), Err(0));
    assert_eq!(
        through(delta("i4", "i1"), &(0..900).map(|n| n + n / 700 * 200).collect::<Vec<_>>()),
        Err(700)
    );
    assert_eq!(through(delta("u8", "i2"), &[5u64, 7]), Ok(vec![5, 7]));
    assert_eq!(through(delta("f4", "f4"), &[1.0, f32::NAN, 3.0]), Err(2));
    assert!(through(delta("f4", "f4"), &[1.0, f32::NAN, f32::NAN]).unwrap()[2].is_nan());
    assert_eq!(through(delta("f8", "i2"), &[1.0, 2.5]), Err(1));
    assert_eq!(through(delta("?", "?"), &[false, true, true]), Ok(vec![false, true, true]));
    assert_eq!(through(delta("?", "?"), &[false, true, false]), Err(2));

    assert_eq!(through(astype("i4", "u1"), &[255, 256]), Err(1));
    assert_eq!(through(astype("f4", "i4"), &[-2147483648f32, 2147483648.0]), Err(1));
    assert_eq!(through(astype("f8", "u1"), &[-0.5, 255.5, f64::NAN]), Err(2));
    assert_eq!(through(astype("f8", "f4"), &[f64::INFINITY, 1e39]), Err(1));
    // 0 is the fill value, which pads chunks.
    assert_eq!(through(scaled(json!(10), json!(1000), "u1"), &[1025.5, 0.0, 1000.0, 1025.6]), Err(3));
    assert_eq!(through(scaled(json!(10), json!(0), "i2"), &[25u8, 26]), Err(1));
    assert_eq!(through(scaled(json!(1), json!(100), "i2"), &[40u16, 200]), Ok(vec![40, 200]));
}

#[test]
fn the_largest_floats_stay_finite() {
    let quantize = numcodec("quantize", json!({ "digits": 3 }));
    assert_eq!(through(quantize, &[9.96921e36f32, 0.5]), Ok(vec![9.96921e36, 0.5]));
    let largest = f32::from_bits(0x7f7f_0000);
    assert_eq!(through(bitround(7), &[f32::MIN, f32::INFINITY]), Ok(vec![-largest, f32::INFINITY]));
}

#[test]
fn bools_that_numcodecs_has_stored_as_differences_come_back() {
    let chain = bind(&json!([delta("?", "?"), little()]), &spec(&[4], DataType::Bool));
    assert_eq!(chain.decode(&[1, 1, 0, 1]).unwrap().to_vec::<bool>().unwrap(), [true, false, false, true]);
}

#[test]
fn differences_of_times_keep_nat() {
    for dtype in ["m8[s]", "M8[ns]"] {
        let filter = || delta(dtype, dtype);
        // As numcodecs stores 5, 6, NaT, NaT, and 5, NaT, 7, 8, of which it keeps no more.
        assert_eq!(stored(filter(), &[5, 6, NAT, NAT]), [5, 1, NAT, NAT]);
        assert_eq!(read(filter(), &[5, 1, NAT, NAT]), [5, 6, NAT, NAT]);
        assert_eq!(read(filter(), &[5, NAT, NAT, 1]), [5, NAT, NAT, NAT]);
        // Release 0.1 wrapped every difference.
        assert_eq!(read(filter(), &[5, NAT.wrapping_sub(5), 0]), [5, NAT, NAT]);
        for times in [&[5, NAT, 7, 8][..], &[NAT, 3, NAT, 0], &[0, NAT, NAT, 0], &[NAT], &[0, NAT]] {
            assert_eq!(through(filter(), times).as_deref(), Ok(times));
        }
        assert_eq!(through(filter(), &[NAT, 0, 1]), Err(1));
    }
    assert_eq!(stored(delta("m8[ms]", "m8[s]"), &[1000, 3000, NAT]), [1, 2, NAT]);
    assert_eq!(through(delta("m8[ms]", "m8[s]"), &[1000, 3000, NAT]), Ok(vec![1000, 3000, NAT]));
    assert_eq!(through(delta("m8[ms]", "m8[s]"), &[1000i64, 3001]), Err(1));
}

/// The expected counts are NumPy's.
#[test]
fn astype_changes_the_unit_of_times() {
    for (decoded, encoded, there, back) in [
        ("M8[s]", "M8[D]", [-2, -1, 1], [-172800, -86400, 86400]),
        ("datetime64[D]", "datetime64[M]", [-3286, -1, 3285], [-100016, -31, 99984]),
        ("m8[D]", "m8[M]", [-3286, -1, 3285], [-100016, -31, 99985]),
        ("M8[W]", "M8[M]", [-22999, -1, 22998], [-100003, -5, 99998]),
        ("M8[D]", "M8[5M]", [-658, -1, 657], [-100137, -153, 99984]),
        ("m8[M]", "m8[Y]", [-8334, -1, 8333], [-100008, -12, 99996]),
        ("M8[7s]", "M8[3m]", [-3889, -1, 3888], [-100003, -26, 99977]),
        ("M8[s]", "m8[ms]", [-100001, -1, 100001], [-100001, -1, 100001]),
    ] {
        let times = [-100001, -1, 100001, NAT];
        assert_eq!(
            stored(astype(decoded, encoded), &times),
            [&there[..], &[NAT]].concat(),
            "{decoded} {encoded}"
        );
        assert_eq!(
            through(astype(decoded, encoded), &times),
            Ok([&back[..], &[NAT]].concat()),
            "{decoded} {encoded}"
        );
    }
    assert_eq!(through(astype("M8[Y]", "M8[ns]"), &[292i64, 293]), Err(1));
}

#[test]
fn a_stream_may_hold_integers_only_after_numcodecs_bitround() {
    let floats = ArrayBytes::from_slice(&[2, 2], &[1.5f32, -2.0, 0.25, 8.0]).unwrap();
    let integers =
        ArrayBytes::from_bytes(&[2, 2], DataType::INT32, floats.as_bytes().unwrap().into()).unwrap();
    let (round, of_floats) =
        (numcodec("bitround", json!({ "keepbits": 8 })), spec(&[2, 2], DataType::FLOAT32));
    for serializer in ["pcodec", "zfpy"].map(|name| numcodec(name, json!({}))) {
        let sharded = shard(&[1, 2], json!([serializer]));
        for rest in [vec![serializer], vec![transpose(&[1, 0]), sharded]] {
            let rounding = bind(&json!([std::slice::from_ref(&round), &rest[..]].concat()), &of_floats);
            let theirs = bind(&json!(rest), &spec(&[2, 2], DataType::INT32)).encode(&integers).unwrap();
            let plain = bind(&json!(rest), &of_floats);
            assert_eq!(rounding.decode(&theirs).unwrap(), floats);
            assert_eq!(rounding.decode(&plain.encode(&floats).unwrap()).unwrap(), floats);
            assert_eq!(plain.decode(&theirs).unwrap_err().kind(), ErrorKind::Corrupt);
        }
    }
}

#[test]
fn types_and_fill_values_as_numpy_and_gdal_spell_them() {
    for (alias, code) in
        [("int", "i8"), ("short", "i2"), ("B", "u1"), (">d", ">f8"), ("timedelta64[10s]", "m8[10s]")]
    {
        assert_eq!(NumpyType::parse(alias).unwrap(), NumpyType::parse(code).unwrap());
    }
    let open = |document: Value| {
        ArrayMetadata::from_json(document.to_string().as_bytes(), &zcodecs::registry(), Strictness::Tolerant)
            .unwrap()
    };
    let v2 = |dtype: Value, fill_value: Value| {
        open(
            json!({ "zarr_format": 2, "shape": [1], "chunks": [1], "order": "C", "dtype": dtype, "fill_value": fill_value }),
        )
    };
    let complex = |real: f32| [real.to_le_bytes(), [0; 4]].concat();
    assert_eq!(v2(json!("<c8"), json!(-1.0)).fill_value().as_bytes(), complex(-1.0));
    assert_eq!(v2(json!("<c8"), json!("NaN")).fill_value().as_bytes(), complex(f32::NAN));
    let v3 = open(json!({
        "zarr_format": 3, "node_type": "array", "shape": [1], "data_type": "complex64", "fill_value": null,
        "chunk_grid": { "name": "regular", "configuration": { "chunk_shape": [1] } },
        "chunk_key_encoding": { "name": "default" }, "codecs": [little()],
    }));
    assert_eq!(v3.fill_value().as_bytes(), complex(0.0));

    let padded = v2(json!([["flag", "|u1"], ["", "|V3"], ["count", "<u4"], ["", "|V1"]]), Value::Null);
    let (data_type, fill_value) =
        (padded.data_type().to_json(), padded.fill_value().to_json(padded.data_type()));
    assert_eq!(data_type["configuration"]["fields"][1]["data_type"]["name"], "raw_bytes");
    assert_eq!(fill_value, json!({ "flag": 0, "f1": "AAAA", "count": 0, "f3": "AA==" }));
    assert_eq!(
        zcodecs::registry().data_type(&data_type, Strictness::Strict).as_ref(),
        Ok(padded.data_type())
    );
}
