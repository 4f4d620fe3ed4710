//! Data types and numbers.

use zcodecs::json::{Strictness, json};
use zcodecs::{
    CustomType, DataType, Endian, Field, FillValue, FloatType, IntType, NdArrayType, Number, NumpyType,
    Registry, Rounding, TimeScale, TimeUnit,
};

use crate::Outcome;

#[test]
fn names() {
    use {FloatType::*, IntType::*};
    let integers = [Int2, Int4, Int8, Int16, Int32, Int64, UInt2, UInt4, UInt8, UInt16, UInt32, UInt64];
    let floats = [
        Float16,
        Float32,
        Float64,
        BFloat16,
        Float8E3M4,
        Float8E4M3,
        Float8E4M3Fn,
        Float8E4M3Fnuz,
        Float8E4M3B11Fnuz,
        Float8E5M2,
        Float8E5M2Fnuz,
        Float8E8M0Fnu,
        Float6E2M3Fn,
        Float6E3M2Fn,
        Float4E2M1Fn,
    ];
    let others = [
        DataType::Bool,
        DataType::String,
        DataType::Bytes,
        DataType::RawBytes(2),
        DataType::Complex(Float16),
    ];
    for data_type in integers.map(DataType::Int).into_iter().chain(floats.map(DataType::Float)).chain(others)
    {
        assert_eq!(DataType::from_name(&data_type.to_string()), Some(data_type));
    }
    let constants = [
        DataType::INT8,
        DataType::INT16,
        DataType::INT32,
        DataType::INT64,
        DataType::UINT8,
        DataType::UINT16,
        DataType::UINT32,
        DataType::UINT64,
        DataType::FLOAT16,
        DataType::FLOAT32,
        DataType::FLOAT64,
        DataType::COMPLEX64,
        DataType::COMPLEX128,
    ];
    assert_eq!(
        constants.map(|data_type| data_type.size()),
        [1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16].map(Some)
    );
}

#[test]
fn types_with_settings() -> Outcome {
    use TimeUnit::*;
    let mut types = vec![DataType::FixedBytes(3), DataType::FixedUtf32(3)];
    for unit in [
        Year,
        Month,
        Week,
        Day,
        Hour,
        Minute,
        Second,
        Millisecond,
        Microsecond,
        Nanosecond,
        Picosecond,
        Femtosecond,
        Attosecond,
        Generic,
    ] {
        let scale = TimeScale::new(unit, 1).ok_or("a factor of 1 is valid")?;
        assert_eq!((scale.unit(), scale.factor()), (unit, 1));
        types.extend([DataType::DateTime(scale), DataType::TimeDelta(scale)]);
    }
    let field = Field::new("x", DataType::INT8)?;
    assert_eq!((field.name(), field.data_type()), ("x", &DataType::INT8));
    let ragged = NdArrayType::new(DataType::FLOAT32, &[None, Some(2)])?;
    assert_eq!(
        (ragged.scalar(), ragged.shape(), ragged.row_size()),
        (&DataType::FLOAT32, &[None, Some(2)][..], 8)
    );
    types.extend([DataType::Struct(vec![field]), DataType::NdArray(ragged)]);
    for data_type in types {
        assert_eq!(Registry::new().data_type(&data_type.to_json(), Strictness::Strict)?, data_type);
    }

    let custom = CustomType::new("example.id", DataType::UINT8).with_configuration(json!({}));
    assert_eq!(
        (custom.name(), custom.storage(), custom.configuration()),
        ("example.id", &DataType::UINT8, Some(&json!({})))
    );

    let numpy = NumpyType::new(DataType::INT16, Endian::Big);
    assert_eq!((numpy.data_type(), numpy.type_string().as_deref()), (&DataType::INT16, Some(">i2")));
    assert!(match numpy.endian().ok_or("it has one byte order")? {
        Endian::Little => false,
        Endian::Big => true,
    });
    assert_eq!(NumpyType::parse(">i2"), Some(numpy));
    Ok(())
}

#[test]
fn numbers() -> Outcome {
    use Rounding::*;
    let (half, nibble) = (FloatType::Float16, IntType::Int4);
    assert_eq!(
        (half.bits(), half.mantissa_bits(), half.size(), half.to_f64(half.max())),
        (16, 10, 2, 65504.0)
    );
    assert_eq!((half.nan(), half.infinity(true)), (Some(0x7e00), Some(0xfc00)));
    let rounded = [NearestEven, NearestAway, TowardsZero, TowardsPositive, TowardsNegative]
        .map(|rounding| half.from_f64(2049.0, rounding).map(|bits| half.to_f64(bits)));
    assert_eq!(rounded, [2048.0, 2050.0, 2048.0, 2050.0, 2048.0].map(Some));
    assert_eq!((nibble.bits(), nibble.size(), nibble.is_signed()), (4, 1, true));
    assert_eq!((nibble.range(), nibble.value(15)), (-8..=7, -1));

    assert_eq!(
        [Number::from(1i32), 1i64.into(), 0.5.into()],
        [Number::Int(1), Number::Int(1), Number::Float(0.5)]
    );
    assert_eq!(Number::Int(2).to_element(&DataType::FLOAT32)?, FillValue::from(2f32));
    assert_eq!(Number::from_element(&DataType::INT8, &[255]).map(Number::to_json), Some(json!(-1)));
    assert_eq!(FillValue::from(f32::NAN).to_json(&DataType::FLOAT32), json!("NaN"));
    Ok(())
}
