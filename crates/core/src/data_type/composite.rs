//! Types that are made of other types.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::DataType;
#[cfg(feature = "json")]
use crate::json::Value;
use crate::linked::{COMPOSITE_TYPES, Composite};
use crate::{Error, ErrorKind, Result};

/// A field of a [`DataType::Struct`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    linked: Composite,
    name: String,
    data_type: DataType,
}

impl Field {
    /// Fails unless `data_type` has a fixed size.
    pub fn new(name: impl Into<String>, data_type: DataType) -> Result<Self> {
        if data_type.size().is_none() {
            return Err(Error::new(ErrorKind::Config, "a field must have a fixed size"));
        }
        Ok(Self { linked: Composite::new(), name: name.into(), data_type })
    }

    /// The field's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The field's type.
    #[inline]
    pub fn data_type(&self) -> &DataType {
        COMPOSITE_TYPES.require();
        &self.data_type
    }
}

/// The scalar type and the shape of elements that are arrays, in C order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NdArrayType {
    linked: Composite,
    scalar: Box<DataType>,
    shape: Vec<Option<usize>>,
}

impl NdArrayType {
    /// `None` in `shape` is a length that varies from element to element.
    pub fn new(scalar: DataType, shape: &[Option<usize>]) -> Result<Self> {
        if scalar.size().is_none_or(|size| size == 0) {
            return Err(Error::new(ErrorKind::Config, "an ndarray's scalars must have a fixed size"));
        }
        if shape.is_empty() || shape.contains(&Some(0)) {
            return Err(Error::new(
                ErrorKind::Config,
                "an ndarray's shape needs an axis, and no length of 0",
            ));
        }
        Ok(Self { linked: Composite::new(), scalar: Box::new(scalar), shape: shape.into() })
    }

    /// The type of the numbers in an element.
    #[inline]
    pub fn scalar(&self) -> &DataType {
        COMPOSITE_TYPES.require();
        &self.scalar
    }

    /// The shape of an element.
    #[inline]
    pub fn shape(&self) -> &[Option<usize>] {
        COMPOSITE_TYPES.require();
        &self.shape
    }

    /// The bytes that the fixed axes span. Every element's size is a multiple of this.
    pub fn row_size(&self) -> usize {
        self.shape.iter().flatten().fold(self.scalar.slot_size(), |size, &len| size.saturating_mul(len))
    }
}

/// A data type that is defined outside zcodecs.
///
/// It is stored as a built-in type is, which gives it its size, its byte order and the JSON spelling of
/// its fill values. Codecs that compute on numbers do not see through it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CustomType {
    linked: Composite,
    name: String,
    storage: Box<DataType>,
    #[cfg(feature = "json")]
    configuration: Option<Value>,
}

impl CustomType {
    /// A type called `name` whose elements are laid out as `storage`'s are.
    pub fn new(name: impl Into<String>, storage: DataType) -> Self {
        Self {
            linked: Composite::new(),
            name: name.into(),
            storage: Box::new(storage),
            #[cfg(feature = "json")]
            configuration: None,
        }
    }

    /// The name in metadata.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The type that it is stored as.
    #[inline]
    pub fn storage(&self) -> &DataType {
        COMPOSITE_TYPES.require();
        &self.storage
    }

    /// Adds the configuration to write in metadata.
    #[cfg(feature = "json")]
    #[must_use]
    pub fn with_configuration(self, configuration: Value) -> Self {
        Self { configuration: Some(configuration), ..self }
    }

    /// The configuration in metadata.
    #[cfg(feature = "json")]
    pub fn configuration(&self) -> Option<&Value> {
        self.configuration.as_ref()
    }
}
