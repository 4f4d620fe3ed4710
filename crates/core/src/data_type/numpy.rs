//! Data types as NumPy spells them, with their byte order: "Data type encoding" in the Zarr v2 specification.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::{DataType, Field, FloatType, IntType, NdArrayType, TimeScale, TimeUnit};
use crate::Result;

/// The order of the bytes of a stored number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Endian {
    /// Least significant first.
    #[default]
    Little,
    /// Most significant first.
    Big,
}

/// A data type with a byte order, as Zarr v2, numcodecs and `.npy` files give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumpyType {
    data_type: DataType,
    /// One for each scalar field, depth first, or one for all.
    endians: Vec<Endian>,
}

/// NumPy's other names for each type, as they are on 64-bit Linux and macOS. Zarr v3 shares the rest.
const ALIASES: [(&str, &str); 14] = [
    ("b1", "? bool_"),
    ("i1", "b byte"),
    ("u1", "B ubyte"),
    ("i2", "h short"),
    ("u2", "H ushort"),
    ("i4", "i intc"),
    ("u4", "I uintc"),
    ("i8", "l q n p int int_ intp long longlong"),
    ("u8", "L Q N P uint uintp ulong ulonglong"),
    ("f2", "e half"),
    ("f4", "f single"),
    ("f8", "d float float_ double"),
    ("c8", "F csingle"),
    ("c16", "D complex complex_ cdouble"),
];

impl NumpyType {
    /// `data_type` with all its numbers in one byte order.
    pub fn new(data_type: DataType, endian: Endian) -> Self {
        let endian = if data_type.size() == Some(1) { Endian::Little } else { endian };
        Self { data_type, endians: [endian].into() }
    }

    /// Reads a type string such as `<f4`, `|S5` or `>M8[10us]`, or another of NumPy's spellings, such as `short`,
    /// `d` or `datetime64[s]`. Without a byte order it is little-endian.
    pub fn parse(text: &str) -> Option<Self> {
        let mut endian = if text.starts_with('>') { Endian::Big } else { Endian::Little };
        let text = text.strip_prefix(['<', '>', '|', '=']).unwrap_or(text);
        let alias = ALIASES.iter().find(|(_, names)| names.split(' ').any(|name| name == text));
        let text = alias.map_or(text, |(code, _)| code);
        let (kind, rest) = match (text.strip_prefix("datetime64"), text.strip_prefix("timedelta64")) {
            (Some(scale), _) => return Some(Self::new(DataType::DateTime(time_scale(scale)?), endian)),
            (_, Some(scale)) => return Some(Self::new(DataType::TimeDelta(time_scale(scale)?), endian)),
            _ => text.split_at_checked(1)?,
        };
        let count = rest.parse::<usize>().ok().filter(|_| !rest.starts_with('+'));
        let bits = count.and_then(|bytes| bytes.checked_mul(8));
        let data_type = match kind {
            "b" if rest == "1" => DataType::Bool,
            "i" => DataType::Int(IntType::from_name(&format!("int{}", bits?))?),
            "u" => DataType::Int(IntType::from_name(&format!("uint{}", bits?))?),
            "f" => DataType::Float(FloatType::from_name(&format!("float{}", bits?))?),
            "c" => DataType::from_name(&format!("complex{}", bits?))?,
            "S" => DataType::FixedBytes(count?),
            "U" => DataType::FixedUtf32(count?),
            "V" => DataType::RawBytes(count?),
            "M" => DataType::DateTime(time_scale(rest.strip_prefix('8')?)?),
            "m" => DataType::TimeDelta(time_scale(rest.strip_prefix('8')?)?),
            _ => return None,
        };
        if matches!(kind, "S" | "V") {
            endian = Endian::Little;
        }
        (count != Some(0)).then(|| Self::new(data_type, endian))
    }

    /// A struct whose fields keep their own byte orders. A field with a shape is an array of its type.
    pub fn structured(fields: impl IntoIterator<Item = (String, Self, Vec<usize>)>) -> Result<Self> {
        let (mut members, mut endians) = (Vec::new(), Vec::new());
        for (name, field, shape) in fields {
            // Padding is listed as raw bytes with no name, and NumPy names such a field by its position.
            let name = if name.is_empty() { format!("f{}", members.len()) } else { name };
            endians.extend((0..scalar_fields(&field.data_type)).map(|index| field.endian_of(index)));
            let shape: Vec<_> = shape.into_iter().map(Some).collect();
            let mut data_type = field.data_type;
            if !shape.is_empty() {
                data_type = DataType::NdArray(NdArrayType::new(data_type, &shape)?);
            }
            members.push(Field::new(name, data_type)?);
        }
        if endians.windows(2).all(|pair| pair[0] == pair[1]) {
            endians.resize(1, Endian::Little);
        }
        Ok(Self { data_type: DataType::Struct(members), endians })
    }

    /// The type, without its byte order.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }

    /// The byte order, unless a struct's fields differ in it.
    pub fn endian(&self) -> Option<Endian> {
        if let [endian] = self.endians[..] { Some(endian) } else { None }
    }

    /// The byte order of a struct's scalar field, counted depth first.
    pub fn endian_of(&self, field: usize) -> Endian {
        self.endians.get(field).or(self.endians.first()).copied().unwrap_or_default()
    }

    /// The type string, if NumPy has one for this type. A struct has none.
    pub fn type_string(&self) -> Option<String> {
        let size = self.data_type.size()?;
        let time = |kind: char, scale: TimeScale| match (scale.unit(), scale.factor()) {
            (TimeUnit::Generic, _) => format!("{kind}8"),
            (unit, 1) => format!("{kind}8[{}]", unit.name()),
            (unit, factor) => format!("{kind}8[{factor}{}]", unit.name()),
        };
        let code = match self.data_type {
            DataType::Bool => "b1".into(),
            DataType::Int(int) if int.bits() >= 8 => {
                format!("{}{size}", if int.is_signed() { 'i' } else { 'u' })
            }
            DataType::FLOAT16 | DataType::FLOAT32 | DataType::FLOAT64 => format!("f{size}"),
            DataType::COMPLEX64 | DataType::COMPLEX128 => format!("c{size}"),
            DataType::FixedBytes(len) => return Some(format!("|S{len}")),
            DataType::RawBytes(len) => return Some(format!("|V{len}")),
            DataType::FixedUtf32(len) => format!("U{len}"),
            DataType::DateTime(scale) => time('M', scale),
            DataType::TimeDelta(scale) => time('m', scale),
            _ => return None,
        };
        let order = match self.endian()? {
            _ if size == 1 => '|',
            Endian::Little => '<',
            Endian::Big => '>',
        };
        Some(format!("{order}{code}"))
    }
}

fn scalar_fields(data_type: &DataType) -> usize {
    match data_type {
        DataType::Struct(fields) => fields.iter().map(|field| scalar_fields(field.data_type())).sum(),
        DataType::NdArray(array) => scalar_fields(array.scalar()),
        DataType::Custom(custom) => scalar_fields(custom.storage()),
        _ => 1,
    }
}

/// Reads `[10us]`, `[s]` or nothing.
fn time_scale(text: &str) -> Option<TimeScale> {
    if text.is_empty() {
        return TimeScale::new(TimeUnit::Generic, 1);
    }
    let text = text.strip_prefix('[')?.strip_suffix(']')?;
    let (factor, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let factor = if factor.is_empty() { 1 } else { factor.parse().ok()? };
    TimeScale::new(TimeUnit::NAMES.iter().find(|(name, _)| *name == unit)?.1, factor)
}
