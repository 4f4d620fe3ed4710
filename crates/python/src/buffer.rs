//! Python's buffers as slices. All the `unsafe` of this crate is here.
//!
//! A buffer stays in place for as long as it is held. As with NumPy and zlib, nothing stops another Python thread
//! from using it meanwhile, so callers must not change a buffer that a call reads, nor touch one that it writes.

use std::ops::Range;

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use zcodecs::{ArrayView, ArrayViewMut, Result};

/// Memory to read, whose strides are not negative.
///
/// An array of elements comes with an extra first axis, because a buffer with no axes has no shape to read.
pub struct Buffer {
    held: PyUntypedBuffer,
    strides: Vec<usize>,
    /// From the first item to the end of the last.
    len: usize,
}

impl FromPyObject<'_, '_> for Buffer {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let held = PyUntypedBuffer::get(&object)?;
        // Overwriting references would crash the interpreter.
        if held.format().to_bytes().contains(&b'O') || held.suboffsets().is_some() {
            return Err(PyTypeError::new_err("a buffer of objects or pointers is not supported"));
        }
        let (mut strides, mut len) = (Vec::new(), Some(held.item_size()));
        for (&count, &stride) in held.shape().iter().zip(held.strides()) {
            let stride = if count > 1 { usize::try_from(stride).ok() } else { Some(0) };
            len = len.and_then(|len| len.checked_add(stride?.checked_mul(count.saturating_sub(1))?));
            strides.extend(stride);
        }
        let len = len.filter(|&len| isize::try_from(len).is_ok());
        let len = len.ok_or_else(|| PyValueError::new_err("a buffer's strides cannot be negative"))?;
        Ok(Self { len: if held.len_bytes() == 0 { 0 } else { len }, strides, held })
    }
}

impl Buffer {
    /// The length along each axis but the extra one.
    pub fn shape(&self) -> &[usize] {
        self.held.shape().get(1..).unwrap_or_default()
    }

    /// The strides in bytes along each axis but the extra one.
    pub fn strides(&self) -> &[usize] {
        self.strides.get(1..).unwrap_or_default()
    }

    pub fn item_size(&self) -> usize {
        self.held.item_size()
    }

    pub fn view(&self) -> Result<ArrayView<'_>> {
        ArrayView::strided(self.as_ref(), self.shape(), self.strides(), self.item_size())
    }

    fn addresses(&self) -> Range<usize> {
        let start = self.held.buf_ptr().addr();
        start..start + self.len
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        if self.len == 0 {
            return &[];
        }
        // SAFETY: the exporter keeps its items in one allocation until `held` is dropped, and with no negative
        // stride they lie within `len` bytes of the first. `Output::all` refuses to write over a call's inputs.
        unsafe { std::slice::from_raw_parts(self.held.buf_ptr().cast(), self.len) }
    }
}

/// Memory to write, which none of a call's other buffers share.
pub struct Output(Buffer);

impl Output {
    /// `inputs` must be all that the call reads.
    pub fn all<'a>(outputs: Vec<Buffer>, inputs: impl Iterator<Item = &'a Buffer>) -> PyResult<Vec<Self>> {
        if outputs.iter().any(|output| output.held.readonly()) {
            return Err(PyValueError::new_err("the output is read-only"));
        }
        let mut written: Vec<_> = outputs.iter().map(Buffer::addresses).filter(|at| !at.is_empty()).collect();
        written.sort_unstable_by_key(|at| at.start);
        let is_written = |at: Range<usize>| {
            let next = written.partition_point(|other| other.end <= at.start);
            !at.is_empty() && written.get(next).is_some_and(|other| other.start < at.end)
        };
        if written.windows(2).any(|pair| pair[0].end > pair[1].start)
            || inputs.map(Buffer::addresses).any(is_written)
        {
            return Err(PyValueError::new_err("the output shares memory with another buffer"));
        }
        Ok(outputs.into_iter().map(Self).collect())
    }

    pub fn new<'a>(output: Buffer, inputs: impl IntoIterator<Item = &'a Buffer>) -> PyResult<Self> {
        Ok(Self::all(vec![output], inputs.into_iter())?.remove(0))
    }

    /// The bytes, the shape, the strides and the item size.
    pub fn parts(&mut self) -> (&mut [u8], &[usize], &[usize], usize) {
        let bytes = match self.0.len {
            0 => &mut [],
            // SAFETY: as for reading. The buffer is writable, and no other slice of this call overlaps it.
            len => unsafe { std::slice::from_raw_parts_mut(self.0.held.buf_ptr().cast(), len) },
        };
        (bytes, self.0.shape(), self.0.strides(), self.0.item_size())
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        self.parts().0
    }

    pub fn view(&mut self) -> Result<ArrayViewMut<'_>> {
        let (bytes, shape, strides, item_size) = self.parts();
        ArrayViewMut::strided(bytes, shape, strides, item_size)
    }
}
