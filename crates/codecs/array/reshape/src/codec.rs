//! The codec's configuration and the shape that it gives: `codecs/reshape` of zarr-extensions. The chain
//! moves the elements.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::codec::BoundFilter;
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::{ArrayToArrayCodec, ChunkSpec, Error, ErrorKind, NamedCodec, Result};

/// The length of one axis of the encoded chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    /// This many elements.
    Fixed(usize),
    /// The product of these axes of the decoded chunk.
    Axes(Vec<usize>),
    /// Whatever the other axes leave: `-1` in metadata.
    Rest,
}

impl Length {
    fn axes(&self) -> &[usize] {
        if let Self::Axes(axes) = self { axes } else { &[] }
    }
}

/// The Zarr `reshape` codec.
#[derive(Clone, Debug)]
pub struct ReshapeCodec {
    shape: Vec<Length>,
}

fn product(lengths: &[usize]) -> Option<usize> {
    lengths.iter().try_fold(1usize, |product, &len| product.checked_mul(len))
}

impl ReshapeCodec {
    /// Fails if a length is 0, if more than one is [`Length::Rest`], or if the axes named do not rise.
    pub fn new(shape: Vec<Length>) -> Result<Self> {
        let problems = [
            (shape.contains(&Length::Fixed(0)), "a length cannot be 0"),
            (shape.iter().filter(|len| **len == Length::Rest).count() > 1, "only one length can be -1"),
            (
                !shape.iter().flat_map(Length::axes).is_sorted_by(|a, b| a < b),
                "the axes named must be in rising order",
            ),
        ];
        let problems = problems.into_iter().filter(|(found, _)| *found);
        Error::join(problems.map(|(_, why)| Error::new(ErrorKind::Config, why).in_codec("reshape")))?;
        Ok(Self { shape })
    }
}

impl NamedCodec for ReshapeCodec {
    fn name(&self) -> &'static str {
        "reshape"
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let entry = |len: &Length| match len {
            Length::Fixed(len) => json!(len),
            Length::Axes(axes) => json!(axes),
            Length::Rest => json!(-1),
        };
        Some(json!({ "shape": self.shape.iter().map(entry).collect::<Value>() }))
    }
}

impl ArrayToArrayCodec for ReshapeCodec {
    fn bind(&self, decoded: &ChunkSpec) -> Result<BoundFilter> {
        self.encoded_shape(decoded.shape()).map(|_| BoundFilter::Reshape)
    }

    fn encoded_shape(&self, decoded: &[usize]) -> Result<Vec<usize>> {
        let refuse = |why: String| Error::new(ErrorKind::Config, why).in_member("configuration.shape");
        let length = |len: &Length| match len {
            Length::Fixed(len) => Some(*len),
            _ => {
                len.axes().iter().try_fold(1usize, |product, &axis| product.checked_mul(*decoded.get(axis)?))
            }
        };
        let encoded: Option<Vec<_>> = self.shape.iter().map(length).collect();
        let mut encoded =
            encoded.ok_or_else(|| refuse(format!("names an axis that the shape {decoded:?} lacks")))?;
        if let Some(rest) = self.shape.iter().position(|len| *len == Length::Rest) {
            encoded[rest] =
                product(decoded).and_then(|count| count.checked_div(product(&encoded)?)).unwrap_or(0);
        }
        if product(&encoded).is_none() || product(&encoded) != product(decoded) {
            return Err(refuse(format!("cannot hold exactly the elements of the shape {decoded:?}")));
        }
        // An axis that is made of named ones must be just those: as many elements lie before it, and after
        // it, on both sides.
        for (index, len) in self.shape.iter().enumerate() {
            if let (Some(&first), Some(&last)) = (len.axes().first(), len.axes().last())
                && (product(&encoded[..index]) != product(&decoded[..first])
                    || product(&encoded[index + 1..]) != product(&decoded[last + 1..]))
            {
                return Err(refuse(format!(
                    "axis {index} does not line up with the axes {:?} of {decoded:?}",
                    len.axes()
                )));
            }
        }
        Ok(encoded)
    }

    /// Many shapes encode to the same one.
    fn decoded_shape(&self, _: &[usize]) -> Option<Vec<usize>> {
        None
    }
}

#[cfg(feature = "json")]
impl FromConfig for ReshapeCodec {
    const NAMES: &'static [&'static str] = &["reshape"];

    fn read(config: &Config<'_>) -> Option<Self> {
        let shape = config.member("shape").required();
        let lengths = shape.axes(|len| match len.value()? {
            Value::Array(_) => len.axes(|axis| axis.integer(0..=usize::MAX)).map(Length::Axes),
            value if value == -1 => Some(Length::Rest),
            _ => len.integer(1..=usize::MAX).map(Length::Fixed),
        });
        shape.accept(Self::new(lengths?))
    }
}
