//! The codec's configuration: "Configuration parameters" in Zarr v3's "Bytes codec".

use alloc::boxed::Box;

use zcodecs_core::codec::BoundSerializer;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{
    ArrayToBytesCodec, ChunkSpec, DataType, Endian, Error, ErrorKind, Limits, NamedCodec, NumpyType, Result,
};

use crate::bound::BoundBytes;
use crate::conversion::Conversion;

/// The Zarr `bytes` codec.
#[derive(Clone, Debug)]
pub struct BytesCodec(Order);

#[derive(Clone, Debug)]
enum Order {
    Uniform(Option<Endian>),
    /// A Zarr v2 struct, whose fields may differ.
    ByField(NumpyType),
}

impl BytesCodec {
    /// The codec with this byte order. `None` suits only types that have none.
    pub fn new(endian: Option<Endian>) -> Self {
        Self(Order::Uniform(endian))
    }

    /// The little-endian codec.
    pub fn little() -> Self {
        Self::new(Some(Endian::Little))
    }

    /// The big-endian codec.
    pub fn big() -> Self {
        Self::new(Some(Endian::Big))
    }

    /// The codec that lays elements out as NumPy does for this type. Zarr v3 metadata cannot express a
    /// struct whose fields differ in byte order.
    pub fn for_numpy(numpy_type: &NumpyType) -> Self {
        numpy_type
            .endian()
            .map_or_else(|| Self(Order::ByField(numpy_type.clone())), |endian| Self::new(Some(endian)))
    }

    /// Whether `data_type` has a byte order that this codec does not give.
    pub fn lacks_endian_for(&self, data_type: &DataType) -> bool {
        matches!(self.0, Order::Uniform(None)) && Conversion::of(data_type, &mut || Endian::Big).swaps()
    }
}

impl NamedCodec for BytesCodec {
    fn name(&self) -> &'static str {
        "bytes"
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let Order::Uniform(Some(endian)) = self.0 else { return None };
        Some(json!({ "endian": if endian == Endian::Big { "big" } else { "little" } }))
    }
}

impl ArrayToBytesCodec for BytesCodec {
    fn bind(&self, decoded: &ChunkSpec, _: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let data_type = decoded.data_type();
        let Some(item_size) = data_type.size() else {
            let message = format_args!("needs elements of a fixed size, and those of {data_type} vary");
            return Err(Error::detailed(ErrorKind::Config, "needs elements of a fixed size", message));
        };
        // The specification has older structs without a byte order read as little-endian.
        if self.lacks_endian_for(data_type) && !matches!(data_type, DataType::Struct(_)) {
            let message = format_args!("is required for {data_type}");
            return Err(Error::detailed(ErrorKind::Config, "the data type needs a byte order", message)
                .in_member("configuration.endian"));
        }
        let mut field = 0;
        let conversion = Conversion::of(data_type, &mut || match &self.0 {
            Order::Uniform(endian) => endian.unwrap_or_default(),
            Order::ByField(numpy_type) => {
                field += 1;
                numpy_type.endian_of(field - 1)
            }
        });
        Ok(Box::new(BoundBytes::new(decoded.shape(), item_size, conversion)))
    }
}

#[cfg(feature = "json")]
impl FromConfig for BytesCodec {
    const NAMES: &'static [&'static str] = &["bytes"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let member = config.member("endian");
        match member.value() {
            None => Some(Self::new(None)),
            Some(Value::Null) => {
                member.tolerate("expected a byte order, found null");
                Some(Self::new(None))
            }
            Some(_) => {
                Some(Self::new(Some(member.choice(&[("little", Endian::Little), ("big", Endian::Big)])?)))
            }
        }
    }
}
