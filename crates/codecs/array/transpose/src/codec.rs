//! The codec's configuration and the shape that it gives, as Zarr v3's "Transpose codec" specifies them. The
//! chain moves the elements.

use alloc::vec::Vec;

use zcodecs_core::codec::BoundFilter;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{
    ArrayToArrayCodec, ChunkSpec, DataType, Error, ErrorKind, FillValue, MAX_RANK, NamedCodec, Result,
};

/// The Zarr `transpose` codec.
#[derive(Clone, Debug)]
pub struct TransposeCodec(Order);

#[derive(Clone, Debug)]
enum Order {
    Axes(Vec<usize>),
    /// `"C"` or `"F"`, from a draft of the specification. They fit any number of axes.
    #[cfg(feature = "json")]
    Letter {
        reversed: bool,
    },
}

impl TransposeCodec {
    /// Axis `i` of the encoded chunk is axis `order[i]` of the decoded one. Fails unless that is a permutation.
    pub fn new(order: &[usize]) -> Result<Self> {
        if order.len() <= MAX_RANK && (0..order.len()).all(|axis| order.contains(&axis)) {
            return Ok(Self(Order::Axes(order.into())));
        }
        let message = format_args!("{order:?} is not a permutation of the axes, counted from 0");
        Err(Error::detailed(ErrorKind::Config, "the order is not a permutation of the axes", message)
            .in_codec("transpose"))
    }

    fn order(&self, rank: usize) -> Result<Vec<usize>> {
        match &self.0 {
            Order::Axes(order) if order.len() == rank => Ok(order.clone()),
            Order::Axes(order) => {
                let message = format_args!("has {} axes, and the chunk has {rank}", order.len());
                Err(Error::detailed(
                    ErrorKind::Config,
                    "the order and the chunk differ in their number of axes",
                    message,
                )
                .in_member("configuration.order"))
            }
            #[cfg(feature = "json")]
            Order::Letter { reversed } => {
                Ok((0..rank).map(|axis| if *reversed { rank - 1 - axis } else { axis }).collect())
            }
        }
    }
}

impl NamedCodec for TransposeCodec {
    fn name(&self) -> &'static str {
        "transpose"
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        Some(match &self.0 {
            Order::Axes(order) => json!({ "order": order }),
            Order::Letter { reversed } => json!({ "order": if *reversed { "F" } else { "C" } }),
        })
    }
}

impl ArrayToArrayCodec for TransposeCodec {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        self.order(decoded.shape().len()).map(BoundFilter::Permute)
    }

    #[inline]
    fn only_permutes(&self) -> bool {
        true
    }

    fn encoded_fill_value(&self, _: &DataType, fill_value: &FillValue) -> Result<FillValue> {
        Ok(fill_value.clone())
    }

    fn encoded_shape(&self, decoded_shape: &[usize]) -> Result<Vec<usize>> {
        Ok(self.order(decoded_shape.len())?.iter().map(|&axis| decoded_shape[axis]).collect())
    }

    fn decoded_shape(&self, encoded_shape: &[usize]) -> Option<Vec<usize>> {
        let mut shape = encoded_shape.to_vec();
        for (axis, &len) in self.order(shape.len()).ok()?.into_iter().zip(encoded_shape) {
            shape[axis] = len;
        }
        Some(shape)
    }
}

#[cfg(feature = "json")]
impl FromConfig for TransposeCodec {
    const NAMES: &'static [&'static str] = &["transpose"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let order = config.member("order").required();
        if let Some(letter @ ("C" | "F")) = order.value()?.as_str() {
            order.tolerate(format_args!("expected a list of axes, found \"{letter}\""));
            return Some(Self(Order::Letter { reversed: letter == "F" }));
        }
        order.accept(Self::new(&order.axes(|axis| axis.integer(0..=MAX_RANK - 1))?))
    }
}
