//! Fill values in JSON: "Permitted fill values" among Zarr v3's data types, and "Fill value encoding" in Zarr
//! v2.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::member::{loose_integer, quote};
use super::{Member, Value, json};
use crate::{DataType, Field, FillValue, Number};

const NOT_A_TIME: i64 = i64::MIN;

impl Member<'_> {
    /// A number in any spelling that a fill value has. `"+Infinity"` is read too.
    pub fn number(&self) -> Option<Number> {
        self.expect(r#"a number, "NaN", "Infinity", "-Infinity" or "0x..." "#.trim_end(), |value| match value
        {
            Value::Number(number) => number.as_i128().map(Number::Int).or(number.as_f64().map(Number::Float)),
            Value::String(text) => match text.as_str() {
                "NaN" => Some(Number::Float(f64::NAN)),
                "Infinity" | "+Infinity" => Some(Number::Float(f64::INFINITY)),
                "-Infinity" => Some(Number::Float(f64::NEG_INFINITY)),
                _ if let Some(digits) = text.strip_prefix("0x") => {
                    let bits = u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
                    Some(Number::Bits(bits, digits.len().try_into().ok()?))
                }
                _ => {
                    let number = text.parse().map(Number::Int).or(text.parse().map(Number::Float)).ok()?;
                    self.tolerate(format_args!("expected a number, found {}", quote(value)));
                    Some(number)
                }
            },
            _ => None,
        })
    }

    /// A fill value of `data_type`.
    pub fn fill_value(&self, data_type: &DataType) -> Option<FillValue> {
        self.element(data_type).map(FillValue::from_bytes)
    }

    fn element(&self, data_type: &DataType) -> Option<Vec<u8>> {
        let value = self.value?;
        let size = data_type.slot_size();
        let padded = |mut bytes: Vec<u8>| {
            self.expect(format_args!("a value of at most {size} bytes"), |_| {
                (bytes.len() <= size).then_some(())
            })?;
            bytes.resize(size, 0);
            Some(bytes)
        };
        let is_zero = value.as_f64() == Some(0.0);
        match data_type {
            DataType::Int(_) | DataType::Float(_) => self.real(data_type),
            DataType::Custom(custom) => self.element(custom.storage()),
            DataType::DateTime(_) | DataType::TimeDelta(_) if value == "NaT" => {
                Some(NOT_A_TIME.to_le_bytes().into())
            }
            DataType::DateTime(_) | DataType::TimeDelta(_) => self.real(&DataType::INT64),
            DataType::Bool if let Some(bit @ (0 | 1)) = loose_integer(value) => {
                self.tolerate(format_args!("expected true or false, found {}", quote(value)));
                Some([bit as u8].into())
            }
            DataType::Bool => Some([self.boolean()?.into()].into()),
            // zarr-python long wrote its default fill value, 0, whatever the type.
            _ if is_zero => {
                self.tolerate(format_args!("0 is not a value of {data_type}"));
                self.accept(FillValue::zero(data_type)).map(|zero| zero.as_bytes().into())
            }
            // GDAL's nodata value is one number, which it takes for the real part.
            DataType::Complex(part) if value.is_number() || value.is_string() => {
                let real = self.real(&DataType::Float(*part))?;
                self.tolerate("expected a real and an imaginary part, found only the first");
                padded(real)
            }
            DataType::Complex(part) => {
                self.expect("a real and an imaginary part", |value| {
                    value.as_array().filter(|parts| parts.len() == 2)
                })?;
                Some(self.list_of(|item| item.real(&DataType::Float(*part)))?.concat())
            }
            DataType::String if value.is_array() => {
                self.tolerate("expected a string, found a list of bytes");
                self.expect("UTF-8", |_| String::from_utf8(self.bytes()?).ok()).map(String::into_bytes)
            }
            DataType::String => Some(self.string()?.into()),
            DataType::FixedUtf32(_) => {
                padded(self.string()?.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect())
            }
            DataType::FixedBytes(_)
                if let Some(text) = value.as_str().filter(|text| BASE64_STANDARD.decode(text).is_err()) =>
            {
                self.tolerate("expected base64, found plain text");
                padded(text.into())
            }
            DataType::FixedBytes(_) => padded(self.bytes()?),
            DataType::Struct(fields) if value.is_object() => self.fields(fields),
            DataType::Bytes => self.bytes(),
            DataType::NdArray(array) if data_type.size().is_none() => {
                let (bytes, row) = (self.bytes()?, array.row_size());
                self.expect(format_args!("whole rows of {row} bytes"), |_| {
                    bytes.len().is_multiple_of(row).then_some(bytes)
                })
            }
            DataType::RawBytes(_) | DataType::Struct(_) | DataType::NdArray(_) => {
                let bytes = self.bytes()?;
                self.expect(format_args!("{size} bytes"), |_| (bytes.len() == size).then_some(bytes))
            }
        }
    }

    fn real(&self, data_type: &DataType) -> Option<Vec<u8>> {
        let mut member = self.clone();
        if let Some([only]) = self.value?.as_array().map(Vec::as_slice) {
            self.tolerate("expected a number, found a list of one");
            member.value = Some(only);
        }
        let mut number = member.number()?;
        if let (DataType::Int(_), Number::Float(float)) = (data_type, number)
            && let Some(integer) = loose_integer(&float.into())
        {
            self.tolerate(format_args!("expected the integer {integer}, found {number}"));
            number = Number::Int(integer);
        }
        self.accept(number.to_element(data_type)).map(|element| element.as_bytes().into())
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        if self.value?.is_array() {
            return self.list_of(|byte| byte.integer(0..=u8::MAX));
        }
        self.expect("a list of bytes, or base64", |value| BASE64_STANDARD.decode(value.as_str()?).ok())
    }

    fn fields(&self, fields: &[Field]) -> Option<Vec<u8>> {
        let object = self.value?.as_object()?;
        if object.len() > fields.len() {
            self.refuse("has a key that is not a field");
        }
        let parts: Vec<_> =
            fields.iter().map(|field| self.get(field.name()).required().element(field.data_type())).collect();
        parts.into_iter().collect::<Option<Vec<_>>>().map(|parts| parts.concat())
    }
}

impl Number {
    /// The JSON spelling.
    pub fn to_json(self) -> Value {
        match self {
            Self::Int(value) => {
                serde_json::Number::from_i128(value).map_or(json!(value as f64), Value::Number)
            }
            Self::Float(value) if value.is_finite() => value.into(),
            _ => self.to_string().into(),
        }
    }
}

impl FillValue {
    /// The `fill_value` member of Zarr v3 metadata, or `null` if this is no element of `data_type`.
    pub fn to_json(&self, data_type: &DataType) -> Value {
        let fits = data_type.size().is_none_or(|size| size == self.as_bytes().len());
        if fits { element_to_json(self.as_bytes(), data_type) } else { Value::Null }
    }
}

fn element_to_json(bytes: &[u8], data_type: &DataType) -> Value {
    match data_type {
        DataType::Bool => (bytes != [0]).into(),
        DataType::Int(_) | DataType::Float(_) => {
            Number::from_element(data_type, bytes).map(Number::to_json).into()
        }
        DataType::Complex(part) => {
            bytes.chunks(part.size()).map(|bytes| element_to_json(bytes, &DataType::Float(*part))).collect()
        }
        DataType::DateTime(_) | DataType::TimeDelta(_) => element_to_json(bytes, &DataType::INT64),
        DataType::RawBytes(_) => bytes.into(),
        DataType::String => String::from_utf8_lossy(bytes).into(),
        DataType::FixedUtf32(_) => {
            let points = bytes.as_chunks().0.iter().map(|point| char::from_u32(u32::from_le_bytes(*point)));
            let text: String = points.map(|point| point.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
            text.trim_end_matches('\0').into()
        }
        DataType::FixedBytes(_) => BASE64_STANDARD
            .encode(&bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
            .into(),
        DataType::Bytes | DataType::NdArray(_) => BASE64_STANDARD.encode(bytes).into(),
        DataType::Struct(fields) => {
            let mut rest = bytes;
            let entry = |field: &Field| {
                let bytes;
                (bytes, rest) = rest.split_at(field.data_type().slot_size());
                // As `raw_bytes`, which is how a field of that type is spelt.
                let is_raw = matches!(field.data_type(), DataType::RawBytes(_));
                let data_type = if is_raw { &DataType::Bytes } else { field.data_type() };
                (String::from(field.name()), element_to_json(bytes, data_type))
            };
            fields.iter().map(entry).collect()
        }
        DataType::Custom(custom) => element_to_json(bytes, custom.storage()),
    }
}
