//! The description of a chunk.

use alloc::format;
use alloc::vec::Vec;

use crate::array::{check_rank, product};
use crate::{DataType, Error, ErrorKind, FillValue, Limits, Result};

/// The shape, data type and fill value of a chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChunkSpec {
    shape: Vec<usize>,
    data_type: DataType,
    fill_value: FillValue,
}

impl ChunkSpec {
    /// Fails if the fill value has the wrong size, or the chunk could not fit in memory.
    pub fn new(shape: &[usize], data_type: DataType, fill_value: impl Into<FillValue>) -> Result<Self> {
        let fill_value = fill_value.into();
        check_rank(shape.len())?;
        let found = fill_value.as_bytes().len();
        if let Some(size) = data_type.size().filter(|&size| size != found || size == 0) {
            let message =
                format!("the fill value has {found} bytes, and an element of {data_type} has {size}");
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let bytes = product(shape).and_then(|count| count.checked_mul(data_type.slot_size()));
        Limits::check("the chunk's size in bytes", bytes, "address space", isize::MAX as usize)?;
        Ok(Self { shape: shape.into(), data_type, fill_value })
    }

    /// [`new`](Self::new) for a shape from untrusted input, so that a refusal names one of `limits`.
    pub fn with_limits(
        shape: &[usize],
        data_type: DataType,
        fill_value: impl Into<FillValue>,
        limits: &Limits,
    ) -> Result<Self> {
        limits.check_chunk(shape, data_type.slot_size())?;
        Self::new(shape, data_type, fill_value)
    }

    /// The same data type and fill value with another shape.
    pub fn with_shape(&self, shape: &[usize]) -> Result<Self> {
        Self::new(shape, self.data_type.clone(), self.fill_value.clone())
    }

    /// The length along each axis, in elements.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The type of the elements.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }

    /// The value of elements that are not stored.
    pub fn fill_value(&self) -> &FillValue {
        &self.fill_value
    }

    /// The number of elements.
    pub fn element_count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The decoded size, unless the elements vary in length.
    pub fn byte_len(&self) -> Option<usize> {
        self.data_type.size().map(|size| size * self.element_count())
    }

    /// Fails if a decoded chunk would be past `limits`.
    #[doc(hidden)]
    pub fn check_limits(&self, limits: &Limits) -> Result<()> {
        limits.check_chunk(&self.shape, self.data_type.slot_size())
    }
}
