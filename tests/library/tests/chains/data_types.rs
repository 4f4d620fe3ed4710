//! Data types and fill values in JSON.

use zcodecs::json::{Parser, Strictness, Value, json};
use zcodecs::{DataType, FillValue, FloatType, NumpyType, Registry, Result};
use zcodecs_library_tests::codec;

fn read(data_type: &Value, fill_value: &Value, strictness: Strictness) -> Result<(DataType, FillValue)> {
    let data_type = Registry::new().data_type(data_type, Strictness::Strict)?;
    let fill_value =
        Parser::run(&Registry::new(), fill_value, strictness, |member| member.fill_value(&data_type))?;
    Ok((data_type, fill_value))
}

#[test]
fn every_spelling_gives_its_bytes_and_is_written_back() {
    let point = codec(
        "struct",
        json!({ "fields": [{ "name": "id", "data_type": "uint8" }, { "name": "x", "data_type": "float16" }] }),
    );
    let cases: Vec<(Value, Value, &[u8])> = vec![
        (json!("bool"), json!(true), &[1]),
        (json!("int16"), json!(-2), &[0xfe, 0xff]),
        (json!("uint64"), json!(u64::MAX), &[0xff; 8]),
        (json!("int4"), json!(-8), &[0xf8]),
        (json!("float16"), json!(0.1), &[0x66, 0x2e]),
        (json!("float16"), json!(70000), &[0, 0x7c]),
        (json!("bfloat16"), json!("NaN"), &[0xc0, 0x7f]),
        (json!("float32"), json!(-0.0), &[0, 0, 0, 0x80]),
        (json!("float32"), json!("-Infinity"), &[0, 0, 0x80, 0xff]),
        (json!("float32"), json!("0x7fc00123"), &[0x23, 1, 0xc0, 0x7f]),
        (json!("float32"), json!(16_777_217), &[0, 0, 0x80, 0x4b]),
        (json!("float64"), json!(5e-324), &[1, 0, 0, 0, 0, 0, 0, 0]),
        (json!("float8_e4m3fnuz"), json!("NaN"), &[0x80]),
        (json!("float8_e8m0fnu"), json!(4), &[129]),
        (json!("float4_e2m1fn"), json!(-6), &[0x0f]),
        (json!("complex64"), json!([1, "NaN"]), &[0, 0, 0x80, 0x3f, 0, 0, 0xc0, 0x7f]),
        (json!("complex_float8_e5m2"), json!(["Infinity", 1]), &[0x7c, 0x3c]),
        (json!("r24"), json!([1, 2, 255]), &[1, 2, 255]),
        (json!("string"), json!("é"), &[0xc3, 0xa9]),
        (json!("bytes"), json!([1, 2, 3]), &[1, 2, 3]),
        (json!("variable_length_bytes"), json!("AQID"), &[1, 2, 3]),
        (
            codec("numpy.datetime64", json!({ "unit": "μs", "scale_factor": 10 })),
            json!("NaT"),
            &[0, 0, 0, 0, 0, 0, 0, 0x80],
        ),
        (codec("fixed_length_utf32", json!({ "length_bytes": 8 })), json!("é"), &[0xe9, 0, 0, 0, 0, 0, 0, 0]),
        (point, json!({ "x": 1, "id": 7 }), &[7, 0, 0x3c]),
        (
            codec("structured", json!({ "fields": [["a", "int8"], ["b", "int16"]] })),
            json!("AQID"),
            &[1, 2, 3],
        ),
        (codec("ndarray", json!({ "dtype": "uint8", "shape": [null, 3] })), json!("AQID"), &[1, 2, 3]),
    ];
    for (data_type, spelling, bytes) in cases {
        let (data_type, fill_value) = read(&data_type, &spelling, Strictness::Strict).unwrap();
        assert_eq!(fill_value.as_bytes(), bytes, "{data_type} {spelling}");
        let written = read(&data_type.to_json(), &fill_value.to_json(&data_type), Strictness::Strict);
        assert_eq!(written.unwrap(), (data_type, fill_value));
    }
}

#[test]
fn a_value_that_the_type_lacks_is_refused_even_when_reading() {
    let cases = json!([
        ["int8", 128],
        ["uint8", -1],
        ["int32", 0.5],
        ["int32", "NaN"],
        ["uint2", 4],
        ["bool", 2],
        ["float32", "0x7fc0"],
        ["float32", true],
        ["float4_e2m1fn", "NaN"],
        ["float8_e4m3fnuz", "Infinity"],
        ["complex64", [1]],
        ["r16", [1]],
        ["r16", [1, 256]],
        ["string", 3],
        ["bytes", "not base64"],
        ["r12", [1]],
        ["r0", []],
        ["r99999999999999992", []],
    ]);
    for case in cases.as_array().unwrap() {
        assert!(read(&case[0], &case[1], Strictness::Tolerant).is_err(), "{case}");
    }
}

#[test]
fn narrow_floats_have_the_values_of_their_specifications() {
    for bits in 0..=u16::MAX {
        let same =
            |ours: f64, theirs: f64| ours.to_bits() == theirs.to_bits() || (ours.is_nan() && theirs.is_nan());
        assert!(same(FloatType::Float16.to_f64(bits.into()), half::f16::from_bits(bits).to_f64()));
        assert!(same(FloatType::BFloat16.to_f64(bits.into()), half::bf16::from_bits(bits).to_f64()));
    }
    // The least positive and the largest value, as `ml_dtypes.finfo` gives them.
    let ranges = [
        (FloatType::Float8E3M4, -6, 15.5),
        (FloatType::Float8E4M3, -9, 240.0),
        (FloatType::Float8E4M3Fn, -9, 448.0),
        (FloatType::Float8E4M3Fnuz, -10, 240.0),
        (FloatType::Float8E4M3B11Fnuz, -13, 30.0),
        (FloatType::Float8E5M2, -16, 57344.0),
        (FloatType::Float8E5M2Fnuz, -17, 57344.0),
        (FloatType::Float6E2M3Fn, -3, 7.5),
        (FloatType::Float6E3M2Fn, -4, 28.0),
        (FloatType::Float4E2M1Fn, -1, 6.0),
    ];
    for (float, least, largest) in ranges {
        assert_eq!((float.to_f64(1), float.to_f64(float.max())), (2f64.powi(least), largest), "{float:?}");
    }
    assert_eq!([0, 254].map(|bits| FloatType::Float8E8M0Fnu.to_f64(bits)), [2f64.powi(-127), 2f64.powi(127)]);
}

#[test]
fn numpy_type_strings_are_read_and_written() {
    for text in [
        "|b1",
        "|i1",
        ">u2",
        "<i8",
        "<f2",
        ">f8",
        "<c8",
        ">c16",
        "|S5",
        ">U3",
        "|V7",
        "<M8[ns]",
        ">m8[10us]",
        "<M8",
    ] {
        assert_eq!(NumpyType::parse(text).and_then(|parsed| parsed.type_string()).as_deref(), Some(text));
    }
    assert_eq!(NumpyType::parse(">i1"), NumpyType::parse("|i1"));
    for text in ["", "<", "<i3", "<f16", "|S0", "|O", "<M8[0s]", "<M8[x]", "é4", "<u99999999999999999999"] {
        assert_eq!(NumpyType::parse(text), None, "{text}");
    }
}

#[test]
fn names_in_another_case_are_read_and_reported() {
    let registry = zcodecs::registry();
    let codecs = json!([{ "name": "Bytes ", "configuration": { "endian": " BIG" } }]);
    let chain = registry.chain(&codecs, Strictness::Tolerant).unwrap();
    assert_eq!(chain.to_json(), json!([zcodecs_library_tests::big()]));
    assert_eq!(registry.chain(&codecs, Strictness::Strict).unwrap_err().problems().count(), 2);
    assert_eq!(registry.data_type(&json!("Float32"), Strictness::Tolerant), Ok(DataType::FLOAT32));
    assert_eq!(
        registry.data_type(&json!("Float32"), Strictness::Strict).unwrap_err().kind(),
        zcodecs::ErrorKind::Deviation
    );
    let unit = |unit: &str| {
        let data_type =
            json!({ "name": "numpy.timedelta64", "configuration": { "unit": unit, "scale_factor": 1 } });
        registry.data_type(&data_type, Strictness::Tolerant).unwrap().to_json()["configuration"]["unit"]
            .take()
    };
    assert_eq!([unit("m "), unit("M "), unit("MS")], ["m", "M", "ms"]);
}
