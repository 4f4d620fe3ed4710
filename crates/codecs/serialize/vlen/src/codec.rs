//! The codecs' configuration, and the data types that each takes.

use alloc::boxed::Box;
use alloc::format;

use zcodecs_core::codec::BoundSerializer;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{
    ArrayToBytesCodec, ChunkSpec, DataType, Endian, Error, ErrorKind, Limits, NamedCodec, NdArrayType,
    NumpyType, Result,
};

use crate::bound::{BoundVlen, Content};

/// One of the codecs for variable-length elements.
#[derive(Clone, Debug)]
pub struct VlenCodec {
    name: &'static str,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Bytes,
    Utf8,
    NdArray,
    Array(NumpyType),
}

impl VlenCodec {
    /// `vlen-bytes`, for the `bytes` data type.
    pub fn bytes() -> Self {
        Self { name: "vlen-bytes", kind: Kind::Bytes }
    }

    /// `vlen-utf8`, for the `string` data type.
    pub fn utf8() -> Self {
        Self { name: "vlen-utf8", kind: Kind::Utf8 }
    }

    /// `vlen-ndarray`, for an `ndarray` data type whose first axis, and no other, varies.
    pub fn ndarray() -> Self {
        Self { name: "vlen-ndarray", kind: Kind::NdArray }
    }

    /// `numcodecs.vlen-array`, for an `ndarray` data type with one axis of `scalar`s.
    pub fn array(scalar: NumpyType) -> Self {
        Self { name: "numcodecs.vlen-array", kind: Kind::Array(scalar) }
    }

    /// The one data type that the codec takes, unless it takes several.
    pub fn data_type(&self) -> Option<DataType> {
        match &self.kind {
            Kind::Bytes => Some(DataType::Bytes),
            Kind::Utf8 => Some(DataType::String),
            Kind::NdArray => None,
            Kind::Array(scalar) => {
                NdArrayType::new(scalar.data_type().clone(), &[None]).ok().map(DataType::NdArray)
            }
        }
    }

    fn content(&self, data_type: &DataType) -> Option<Content> {
        match (&self.kind, data_type) {
            (_, DataType::Custom(custom)) => self.content(custom.storage()),
            (Kind::Bytes, DataType::Bytes) => Some(Content::Rows { size: 1, swap: 1 }),
            (Kind::Utf8, DataType::String) => Some(Content::Text),
            (Kind::NdArray, DataType::NdArray(array)) => {
                let varies = array.shape().iter().enumerate().all(|(axis, len)| len.is_none() == (axis == 0));
                varies.then(|| Content::Rows { size: array.row_size(), swap: 1 })
            }
            (Kind::Array(scalar), DataType::NdArray(array))
                if self.data_type().as_ref() == Some(data_type) =>
            {
                let swap = match (scalar.endian()?, array.scalar()) {
                    (Endian::Little, _) => 1,
                    (Endian::Big, DataType::Struct(_)) => return None,
                    (Endian::Big, DataType::Complex(part)) => part.size(),
                    (Endian::Big, DataType::FixedUtf32(_)) => 4,
                    (Endian::Big, _) => array.row_size(),
                };
                Some(Content::Rows { size: array.row_size(), swap })
            }
            _ => None,
        }
    }
}

impl NamedCodec for VlenCodec {
    fn name(&self) -> &'static str {
        self.name
    }

    /// zarr-python writes an empty configuration, and some of its versions need one.
    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        self.canonical_config().or(Some(json!({})))
    }

    #[cfg(feature = "json")]
    fn canonical_config(&self) -> Option<Value> {
        let Kind::Array(scalar) = &self.kind else { return None };
        Some(
            json!({ "dtype": scalar.type_string().map_or_else(|| scalar.data_type().to_json(), Value::from) }),
        )
    }
}

impl ArrayToBytesCodec for VlenCodec {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let data_type = decoded.data_type();
        let content = self.content(data_type).ok_or_else(|| {
            let wanted = match self.kind {
                Kind::Bytes => "bytes",
                Kind::Utf8 => "string",
                Kind::NdArray => "ndarray, with a shape that varies in its first axis and no other",
                Kind::Array(_) => "ndarray, with the codec's dtype and one axis that varies",
            };
            Error::new(
                ErrorKind::Config,
                format!("cannot encode this {data_type}: it needs the data type {wanted}"),
            )
        })?;
        let too_many = |_| Error::new(ErrorKind::Config, "a chunk can hold at most 2^32 - 1 elements");
        Ok(Box::new(BoundVlen { count: decoded.element_count().try_into().map_err(too_many)?, content }))
    }
}

#[cfg(feature = "json")]
impl FromConfig for VlenCodec {
    const NAMES: &'static [&'static str] = &[
        "vlen-bytes",
        "vlen-utf8",
        "vlen-ndarray",
        "numcodecs.vlen-bytes",
        "numcodecs.vlen-utf8",
        "numcodecs.vlen-array",
    ];

    fn read(config: &Config<'_>) -> Option<Self> {
        let kind = match config.name().trim_start_matches("numcodecs.") {
            "vlen-bytes" => Kind::Bytes,
            "vlen-utf8" => Kind::Utf8,
            "vlen-ndarray" => Kind::NdArray,
            _ => Kind::Array(config.member("dtype").required().numpy_type()?),
        };
        Some(Self { name: config.name(), kind })
    }
}
