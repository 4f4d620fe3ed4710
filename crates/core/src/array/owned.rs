//! Elements that own their memory.

use alloc::vec::Vec;
use core::fmt;

use super::allowance::Allowance;
use super::layout::Layout;
use super::view::not_fixed;
use super::{ArrayView, ArrayViewMut, read_span, span};
use crate::linked::VARIABLE_LENGTH;
use crate::shape::product;
use crate::{ChunkSpec, DataType, Element, Error, ErrorKind, Result, memory};

/// Decoded elements, little-endian and in C order. Those of variable length share one buffer.
#[derive(Clone)]
pub struct ArrayBytes {
    data_type: DataType,
    layout: Layout,
    slots: Vec<u8>,
    heap: Option<Vec<u8>>,
}

impl ArrayBytes {
    /// Elements whose bytes are all zero, or that are empty if they vary in length.
    pub fn zeroed(shape: &[usize], data_type: DataType) -> Result<Self> {
        let len = product(shape).unwrap_or(usize::MAX).saturating_mul(data_type.slot_size());
        let slots = memory::zeroed(len)?;
        let layout = Layout::contiguous(len, shape, data_type.slot_size())?;
        let heap = data_type.size().is_none().then(|| {
            VARIABLE_LENGTH.link();
            Vec::new()
        });
        Ok(Self { layout, slots, heap, data_type })
    }

    /// A chunk that holds only its fill value.
    pub fn filled(spec: &ChunkSpec) -> Result<Self> {
        let mut array = Self::zeroed(spec.shape(), spec.data_type().clone())?;
        array.view_mut().fill(spec.fill_value())?;
        Ok(array)
    }

    /// Takes over the bytes of fixed-size elements.
    pub fn from_bytes(shape: &[usize], data_type: DataType, bytes: Vec<u8>) -> Result<Self> {
        let layout = Layout::contiguous(bytes.len(), shape, data_type.size().ok_or_else(not_fixed)?)?;
        Ok(Self { data_type, layout, slots: bytes, heap: None })
    }

    /// Copies Rust numbers.
    pub fn from_slice<T: Element>(shape: &[usize], values: &[T]) -> Result<Self> {
        let mut bytes = memory::zeroed(size_of_val(values))?;
        bytes.chunks_exact_mut(size_of::<T>()).zip(values).for_each(|(bytes, value)| value.write_le(bytes));
        Self::from_bytes(shape, T::DATA_TYPE, bytes)
    }

    /// Copies the bytes of each element, such as strings.
    pub fn from_elements(
        shape: &[usize],
        data_type: DataType,
        elements: &[impl AsRef<[u8]>],
    ) -> Result<Self> {
        let mismatch = || {
            let message = format_args!("{} elements do not fill {shape:?}", elements.len());
            Error::detailed(ErrorKind::Usage, "the elements do not fill the shape", message)
        };
        product(shape).filter(|&count| count == elements.len()).ok_or_else(mismatch)?;
        let mut array = Self::zeroed(shape, data_type)?;
        let mut rest = elements.iter().map(AsRef::as_ref);
        array
            .view_mut()
            .write_each(rest.clone().map(<[u8]>::len).sum(), || rest.next().ok_or_else(mismatch))?;
        Ok(array)
    }

    /// Takes over elements of variable length that lie end to end. `offsets` has the start of each, and then the end.
    pub fn from_offsets(
        shape: &[usize],
        data_type: DataType,
        bytes: Vec<u8>,
        offsets: &[usize],
    ) -> Result<Self> {
        let fit = data_type.size().is_none()
            && product(shape).and_then(|count| count.checked_add(1)) == Some(offsets.len())
            && offsets.is_sorted()
            && offsets.last() <= Some(&bytes.len());
        if !fit {
            return Err(Error::new(
                ErrorKind::Usage,
                "the offsets do not fit the shape, the type or the bytes",
            ));
        }
        let mut array = Self::zeroed(shape, data_type)?;
        for (slot, ends) in array.slots.as_chunks_mut().0.iter_mut().zip(offsets.windows(2)) {
            *slot = span(ends[0], ends[1] - ends[0]);
        }
        Ok(Self { heap: Some(bytes), ..array })
    }

    /// The length along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The type of the elements.
    pub fn data_type(&self) -> &DataType {
        &self.data_type
    }

    /// The bytes of all elements, unless they vary in length.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        self.heap.is_none().then_some(&self.slots)
    }

    /// Gives up the bytes of all elements, unless they vary in length.
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        self.heap.is_none().then_some(self.slots)
    }

    /// The bytes of each element, in C order.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let slots = self.slots.chunks_exact(self.layout.slot_size);
        slots.map(|slot| self.heap.as_ref().map_or(slot, |heap| &heap[read_span(slot)]))
    }

    /// The elements as Rust numbers. Fails unless `T` stands for the data type.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.check_type(&T::DATA_TYPE)?;
        let mut values = Vec::new();
        memory::reserve(&mut values, self.layout.count())?;
        values.extend(self.slots.chunks_exact(size_of::<T>()).map(T::read_le));
        Ok(values)
    }

    /// All the elements, to read.
    pub fn view(&self) -> ArrayView<'_> {
        ArrayView { slots: &self.slots, heap: self.heap.as_deref(), layout: self.layout }
    }

    /// All the elements, to write. Replacing one of variable length does not free its old bytes.
    pub fn view_mut(&mut self) -> ArrayViewMut<'_> {
        ArrayViewMut {
            slots: &mut self.slots,
            heap: self.heap.as_mut(),
            allowance: Allowance::ANY,
            layout: self.layout,
        }
    }

    pub(crate) fn check_matches(&self, spec: &ChunkSpec) -> Result<()> {
        self.check_type(spec.data_type())?;
        self.view().check_holds(spec.shape(), spec.data_type())
    }

    fn check_type(&self, expected: &DataType) -> Result<()> {
        if self.data_type == *expected {
            return Ok(());
        }
        let message = format_args!("the elements are {}, not {expected}", self.data_type);
        Err(Error::detailed(ErrorKind::Usage, "the elements are of another data type", message))
    }
}

/// Bit for bit.
impl Eq for ArrayBytes {}

impl PartialEq for ArrayBytes {
    fn eq(&self, other: &Self) -> bool {
        let same_bytes = || match self.as_bytes() {
            Some(bytes) => bytes == other.slots,
            None => self.elements().eq(other.elements()),
        };
        self.data_type == other.data_type && self.shape() == other.shape() && same_bytes()
    }
}

impl fmt::Debug for ArrayBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} of {}, starting ", self.shape(), self.data_type)?;
        f.debug_list().entries(self.elements().take(16)).finish()
    }
}
