//! The two data types of objects, and their fill values in Zarr v2.

use alloc::string::ToString;
use alloc::vec::Vec;

use rmp::{decode, encode};
use serde_json::Value;
use zcodecs_core::{CustomType, DataType, FillValue};

use crate::msgpack::write;

/// How objects are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// JSON, with `NaN`, `Infinity` and `-Infinity`.
    Json,
    /// MessagePack.
    MessagePack,
}

impl Syntax {
    /// Both of them.
    pub const ALL: [Self; 2] = [Self::Json, Self::MessagePack];

    /// The name of its codec.
    pub const fn codec_name(self) -> &'static str {
        match self {
            Self::Json => "numcodecs.json2",
            Self::MessagePack => "numcodecs.msgpack2",
        }
    }

    /// The name of its data type. Zarr v3 has none of its own for objects.
    pub const fn type_name(self) -> &'static str {
        match self {
            Self::Json => "zcodecs.json",
            Self::MessagePack => "zcodecs.msgpack",
        }
    }

    /// The data type whose elements each spell one object, as a string or as bytes.
    pub fn data_type(self) -> DataType {
        let storage = if self == Self::Json { DataType::String } else { DataType::Bytes };
        DataType::Custom(CustomType::new(self.type_name(), storage))
    }

    /// The syntax of `data_type`, if it is one of objects.
    pub fn of(data_type: &DataType) -> Option<Self> {
        let DataType::Custom(custom) = data_type else { return None };
        Self::ALL.into_iter().find(|syntax| syntax.type_name() == custom.name() && data_type.size().is_none())
    }

    /// The element that a Zarr v2 `fill_value` stands for. MessagePack takes no list and no map here.
    pub fn fill_value(self, object: &Value) -> Option<FillValue> {
        let mut bytes = Vec::new();
        match object {
            _ if self == Self::Json => bytes = object.to_string().into(),
            Value::Null => write(&mut bytes, encode::write_nil),
            Value::Bool(truth) => write(&mut bytes, |buffer| encode::write_bool(buffer, *truth)),
            Value::String(text) => write(&mut bytes, |buffer| encode::write_str(buffer, text)),
            _ if let Some(number) = object.as_u64() => {
                write(&mut bytes, |buffer| encode::write_uint(buffer, number))
            }
            _ if let Some(number) = object.as_i64() => {
                write(&mut bytes, |buffer| encode::write_sint(buffer, number))
            }
            _ => {
                object.as_f64().map(|number| write(&mut bytes, |buffer| encode::write_f64(buffer, number)))?
            }
        }
        Some(FillValue::from_bytes(bytes))
    }

    /// Undoes [`fill_value`](Self::fill_value). What that cannot give is null.
    pub fn object(self, fill_value: &FillValue) -> Value {
        let bytes = fill_value.as_bytes();
        if self == Self::Json {
            return serde_json::from_slice(bytes).unwrap_or_default();
        }
        None.or(decode::read_bool(&mut &*bytes).ok().map(Value::from))
            .or(decode::read_int::<u64, _>(&mut &*bytes).ok().map(Value::from))
            .or(decode::read_int::<i64, _>(&mut &*bytes).ok().map(Value::from))
            .or(decode::read_f64(&mut &*bytes).ok().map(Value::from))
            .or(decode::read_str_from_slice(bytes).ok().map(|(text, _)| text.into()))
            .unwrap_or_default()
    }
}
