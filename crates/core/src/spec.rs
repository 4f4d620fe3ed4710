//! The description of a chunk.

use alloc::vec::Vec;

use crate::limits::check_rank;
use crate::shape::product;
use crate::{DataType, Error, ErrorKind, FillValue, Limits, Result};

/// The shape, data type and fill value of a chunk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChunkSpec {
    shape: Vec<usize>,
    data_type: DataType,
    fill_value: FillValue,
    floats_may_be_integers: bool,
}

impl ChunkSpec {
    /// Fails if the fill value has the wrong size, or the chunk could not fit in memory.
    pub fn new(shape: &[usize], data_type: DataType, fill_value: impl Into<FillValue>) -> Result<Self> {
        let fill_value = fill_value.into();
        check_rank(shape.len())?;
        let found = fill_value.as_bytes().len();
        if let Some(size) = data_type.size().filter(|&size| size != found || size == 0) {
            let message =
                format_args!("the fill value has {found} bytes, and an element of {data_type} has {size}");
            return Err(Error::detailed(
                ErrorKind::Usage,
                "the fill value is not one element of the data type",
                message,
            ));
        }
        let bytes = product(shape).and_then(|count| count.checked_mul(data_type.slot_size()));
        Limits::check("the chunk's size in bytes", bytes, "address space", isize::MAX as usize)?;
        Ok(Self { shape: shape.into(), data_type, fill_value, floats_may_be_integers: false })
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
        let spec = Self::new(shape, self.data_type.clone(), self.fill_value.clone())?;
        Ok(spec.with_floats_as_integers(self.floats_may_be_integers))
    }

    /// Sets [`floats_may_be_integers`](Self::floats_may_be_integers), for a caller that runs codecs without a chain.
    #[must_use]
    pub fn with_floats_as_integers(self, floats_may_be_integers: bool) -> Self {
        Self { floats_may_be_integers, ..self }
    }

    /// Whether a stream that states its own type may state signed integers for these floats, because of the
    /// filter before it.
    pub fn floats_may_be_integers(&self) -> bool {
        self.floats_may_be_integers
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

    /// Whether `element` is the fill value: bit for bit, but that any NaN stands for any other. Arithmetic gives
    /// NaNs of either sign, depending on the CPU.
    pub fn is_fill_value(&self, element: &[u8]) -> bool {
        let fill = self.fill_value.as_bytes();
        let (DataType::Float(float) | DataType::Complex(float)) = self.data_type else {
            return element == fill;
        };
        let mut parts = element.chunks(float.size()).zip(fill.chunks(float.size()));
        element.len() == fill.len() && parts.all(|(a, b)| a == b || (float.is_nan(a) && float.is_nan(b)))
    }

    pub(crate) fn has_nan_fill_value(&self) -> bool {
        matches!(self.data_type, DataType::Float(float) | DataType::Complex(float)
            if self.fill_value.as_bytes().chunks(float.size()).any(|part| float.is_nan(part)))
    }

    /// The number of elements.
    pub fn element_count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The decoded size, unless the elements vary in length.
    pub fn byte_len(&self) -> Option<usize> {
        self.data_type.size().map(|size| size * self.element_count())
    }

    /// The decoded size, without the bytes of elements that vary in length.
    pub fn memory_len(&self) -> usize {
        self.element_count() * self.data_type.slot_size()
    }

    /// Fails if a decoded chunk would be past `limits`.
    pub(crate) fn check_limits(&self, limits: &Limits) -> Result<()> {
        limits.check_chunk(&self.shape, self.data_type.slot_size())
    }
}
