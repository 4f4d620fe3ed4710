//! The settings that both predictors have, and the rows that those make of a chunk.

use alloc::format;
use alloc::vec::Vec;

#[cfg(feature = "json")]
use zcodecs_core::json::{Config, Value, json};
use zcodecs_core::{ChunkSpec, DataType, Error, ErrorKind, NumpyType, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Counted from the end if it is negative.
    pub axis: i32,
    pub distance: usize,
    /// The shape and the type that the chunk's bytes are taken for, if not its own.
    pub shape: Option<Vec<usize>>,
    pub numpy_type: Option<NumpyType>,
}

/// A chunk as rows of samples.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub sample_size: usize,
    /// In bytes. It is never 0, even for a chunk that has none.
    pub len: usize,
    /// How many samples back the prediction of one lies. It is at most a row's bytes.
    pub distance: usize,
}

impl Rows {
    pub fn new(sample_size: usize, samples: usize, distance: usize) -> Self {
        let len = samples.max(1) * sample_size;
        Self { sample_size, len, distance: distance.clamp(1, len) }
    }
}

fn misfit(member: &str, message: alloc::string::String) -> Error {
    Error::new(ErrorKind::Config, message).in_member(member)
}

impl Settings {
    pub const LAST_AXIS: Self = Self { axis: -1, distance: 1, shape: None, numpy_type: None };

    pub fn new(axis: i32, distance: usize) -> Result<Self> {
        if distance == 0 {
            return Err(Error::new(ErrorKind::Config, "the distance must be at least 1"));
        }
        Ok(Self { axis, distance, ..Self::LAST_AXIS })
    }

    #[cfg(feature = "json")]
    pub fn read(config: &Config<'_>) -> Self {
        Self {
            axis: config.member("axis").integer(i32::MIN..=i32::MAX).unwrap_or(-1),
            distance: config.member("dist").integer(1..=usize::MAX).unwrap_or(1),
            shape: config.member("shape").nullable().axes(|len| len.integer(0..=usize::MAX)),
            numpy_type: config.member("dtype").nullable().numpy_type(),
        }
    }

    #[cfg(feature = "json")]
    pub fn to_json(&self) -> Value {
        let mut config = json!({ "axis": self.axis, "dist": self.distance });
        if let Some(shape) = &self.shape {
            config["shape"] = shape.clone().into();
        }
        if let Some(of) = &self.numpy_type {
            config["dtype"] = of.type_string().map_or_else(|| of.data_type().to_json(), Value::from);
        }
        config
    }

    pub fn numpy_types(&self) -> Option<[NumpyType; 2]> {
        self.numpy_type.clone().map(|of| [of.clone(), of])
    }

    pub fn rows(&self, chunk: &ChunkSpec) -> Result<Rows> {
        let data_type = chunk.data_type();
        let size = sample_size(data_type).ok_or_else(|| {
            Error::new(ErrorKind::Config, format!("needs numbers of 8, 16, 32 or 64 bits, not {data_type}"))
        })?;
        if let Some(stated) = self.numpy_type.as_ref().filter(|of| of.data_type().size() != Some(size)) {
            let message = format!("is {}, and the chunk has {data_type}", stated.data_type());
            return Err(misfit("configuration.dtype", message));
        }
        let shape = self.shape.as_deref().unwrap_or(chunk.shape());
        let product = |lens: &[usize]| lens.iter().fold(1, |count: usize, &len| count.saturating_mul(len));
        if product(shape) != chunk.element_count() {
            let message = format!("is {shape:?}, and the chunk has the shape {:?}", chunk.shape());
            return Err(misfit("configuration.shape", message));
        }
        // A single element counts as one axis.
        let shape = if shape.is_empty() { &[1] } else { shape };
        let axis = i64::from(self.axis) + if self.axis < 0 { shape.len() as i64 } else { 0 };
        let Some(row @ [_, pixel @ ..]) = usize::try_from(axis).ok().and_then(|axis| shape.get(axis..))
        else {
            let message = format!("is {}, and the chunk has {} axes", self.axis, shape.len());
            return Err(misfit("configuration.axis", message));
        };
        let samples = product(row).min(chunk.element_count());
        Ok(Rows::new(size, samples, product(pixel).saturating_mul(self.distance)))
    }
}

/// The size of the types in which every pattern of bits is a value, as a difference may be any.
fn sample_size(data_type: &DataType) -> Option<usize> {
    match *data_type {
        DataType::INT8 | DataType::UINT8 => Some(1),
        DataType::COMPLEX64 | DataType::DateTime(_) | DataType::TimeDelta(_) => Some(8),
        DataType::Int(_) | DataType::Float(_) => data_type.size().filter(|&size| size > 1),
        _ => None,
    }
}
